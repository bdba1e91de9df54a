"""Actions and their effects as a user writes them, and the schemas that they become."""

import itertools
import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from numbers import Real
from typing import TypeAlias

from relrl.errors import InputError, Location
from relrl.logic.reader import parse_query
from relrl.logic.signature import NUMBER, Signature
from relrl.logic.terms import Argument, Body, Compare, Literal, Not, Term, Var, substitute, variables
from relrl.worlds import model
from relrl.worlds.blackbox.blame import caller
from relrl.worlds.model import Draw, Effect, Schema


@dataclass(frozen=True)
class Change:
    """An effect that may be left to chance."""

    effect: Effect
    chance: float | Var = 1


@dataclass(frozen=True)
class Alternatives:
    """Effects of which at most one happens."""

    branches: tuple[tuple[float, tuple["Change | Alternatives", ...]], ...]


Effects: TypeAlias = "str | Change | Alternatives | Iterable[Effects]"


@dataclass(frozen=True)
class Action:
    head: Term
    precondition: Body
    effects: tuple[Change | Alternatives, ...]
    where: Location | None

    def schema(self, signature: Signature) -> Schema:
        effects = [self._in_context(effect) for effect in _flat(self.effects, itertools.count())]
        return Schema(self.head, (*self.precondition, *self._type_tests(signature)), tuple(effects), self.where)

    def _in_context(self, effect: Effect) -> Effect:
        """The effect, with the part of the precondition that gives its variables their meaning."""
        draws = [(draw.name, draw.high) for draw in effect.draws]
        wanted = {*variables(effect.adds, effect.deletes, effect.condition, *draws)}.difference(self.head.args)
        linked: dict[Literal, None] = {}
        while more := [each for each in self.precondition if each not in linked and wanted & {*variables(each)}]:
            linked |= dict.fromkeys(more)
            wanted |= {*variables(*more)}.difference(self.head.args)
        return replace(effect, condition=(*linked, *effect.condition))

    def _type_tests(self, signature: Signature) -> Iterator[Term]:
        implied = {
            (argument, type_)
            for atom in self.precondition
            if isinstance(atom, Term)
            for argument, own in zip(atom.args, signature.predicates.get(atom.name, ()), strict=False)
            for type_ in signature.supertypes(own)
        }
        for parameter, type_ in zip(self.head.args, signature.actions[self.head.name], strict=True):
            if type_ != NUMBER and (parameter, type_) not in implied:
                yield Term(signature.type_predicate(type_), parameter)


def action(head: str, *, when: str = "true", then: Effects = (), reward: float | str = -1) -> Action:
    """An action such as `"drive(To)"`, legal for each solution of the query `when`.

    `then` is what becomes true and false, as in `"at(To), not at(From)"`; or an `effect`, a `one_of`, or a list of any
    of these. A variable means the same throughout an action. `reward` is a number, or a variable that `when` binds.
    """
    match _query(head, "action"):
        case [Term() as term] if len({*variables(term)} & {*term.args}) == len(term.args):
            price = [effect(reward=reward)] if reward else []
            return Action(term, _query(when, "precondition"), (*_effects(then), *price), caller())
    raise InputError(f"write an action with a variable of its own for each argument, as in 'move(A, B)', not {head!r}.")


def effect(then: str = "true", *, when: str = "true", chance: float | str = 1, reward: float | str = 0) -> Change:
    """Changes and a reward for each solution of `when` in the state before the action. Deletes apply before adds.

    It happens with a probability of `chance`, for each solution independently. That and `reward` may be variables.
    """
    adds, deletes = [], []
    for literal in _query(then, "effect"):
        match literal:
            case Term():
                adds.append(literal)
            case Not([Term() as atom]):
                deletes.append(atom)
            case _:
                raise InputError(f"an effect lists atoms and 'not' atoms. Move the rest of {then!r} to 'when'.")
    probability, gain, condition = _amount(chance, "chance"), _amount(reward, "reward"), _query(when, "condition")
    if not isinstance(probability, Var) and not 0 <= probability <= 1:
        raise InputError(f"a chance is from 0 to 1, not {chance}.")
    cost = Var(f"{gain.name}'") if isinstance(gain, Var) else 0 - gain
    if isinstance(gain, Var):
        condition += (Compare("is", cost, Term("-", 0, gain)),)
    return Change(Effect(tuple(adds), tuple(deletes), condition, cost), probability)


def one_of(*alternatives: tuple[float, Effects]) -> Alternatives:
    """Effects with their probabilities, of which one happens. If those add up to less than 1, it may be none."""
    model.one_of(Term("trial"), *((probability, ()) for probability, _ in alternatives))  # Refuses a bad sum at once.
    return Alternatives(tuple((probability, _effects(effects)) for probability, effects in alternatives))


def _effects(given: Effects) -> tuple[Change | Alternatives, ...]:
    if isinstance(given, str | Change | Alternatives):
        return (effect(given) if isinstance(given, str) else given,)
    if not isinstance(given, list | tuple):
        raise InputError(f"expected a string, an effect, a one_of or a list of those, but found {given!r}.")
    return tuple(part for item in given for part in _effects(item))


def _flat(parts: Iterable[Change | Alternatives], serials: Iterator[int]) -> Iterator[Effect]:
    for part in parts:
        name = f"draw {next(serials)}"
        if isinstance(part, Alternatives):
            yield from model.one_of(Term(name), *((chance, _flat(each, serials)) for chance, each in part.branches))
        elif part.chance == 1:
            yield part.effect
        elif part.chance:
            atoms = [literal for literal in part.effect.condition if isinstance(literal, Term)]
            named = [var for var in variables(part.effect.adds, part.effect.deletes, *atoms) if var.name[0] != "_"]
            yield replace(part.effect, draws=(Draw(Term(name, *named), high=part.chance),))


def _query(text: str, role: str) -> Body:
    """Each text numbers its `_` from 1, and those of two texts must not be taken for one variable."""
    try:
        body = parse_query(text.strip() or "true")
    except InputError as error:
        raise InputError(f"in the {role} {text!r}: {error.cause}") from None
    apart: dict[Var, Argument] = {var: Var(f"{var.name}{role}") for var in variables(body) if "#" in var.name}
    renamed: Body = substitute(body, apart)
    return renamed


def _amount(value: object, role: str) -> float | Var:
    if isinstance(value, str) and value.isidentifier() and value[0].isupper():
        return Var(value)
    if isinstance(value, Real) and math.isfinite(value):
        return float(value)
    raise InputError(f"a {role} is a number, or a variable such as 'P' that a query binds, not {value!r}.")
