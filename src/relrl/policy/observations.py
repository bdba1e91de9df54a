"""States and goals as a caller writes them, turned into changes for the engine."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from numbers import Real
from typing import Any, TypeAlias

from relrl.errors import InputError, Location, did_you_mean
from relrl.logic.reader import parse_fact, parse_query
from relrl.logic.signature import OBJECT, Signature
from relrl.logic.terms import Body, Literal, Not, Term, Var
from relrl.policy.policy import Policy
from relrl.worlds.goals import goal_facts
from relrl.worlds.names import atoms_in, companions, require_predicates, state_predicates, why_unknown

Fact: TypeAlias = str | Sequence[Any]
"""`"on(a, b)"`, `("on", "a", "b")`, `["on", "a", "b"]` or a `Term`."""

Goal: TypeAlias = str | Iterable[Fact | Literal]

_Atom: TypeAlias = tuple[Any, ...]
_GOAL = Location("<goal>")

# Nearly all facts are of this form, and the full reader would take ten times as long over each.
_NAME = re.compile(r"[a-z]\w*(?:-[a-z0-9]\w*)*", re.ASCII)
_PLAIN_FACT = re.compile(rf"{_NAME.pattern}\({_NAME.pattern}(?:, ?{_NAME.pattern})*\)", re.ASCII)


def read_goal(policy: Policy, goal: Goal) -> Body:
    """A query, a fact, or a collection of facts and literals, as a body over the policy's predicates."""
    if isinstance(goal, str):
        body = parse_query(goal, _GOAL.file)
    else:
        body = (goal,) if isinstance(goal, Term) else tuple(map(_read_literal, goal))
    if not isinstance(goal, str | Sequence):
        body = tuple(sorted(body, key=repr))
    require_predicates(body, state_predicates(policy.signature, policy.axioms), policy.signature.name, _GOAL)
    return body


class Observations:
    """The states of one episode, each given whole. The engine gets the facts with all the types that they imply."""

    def __init__(self, policy: Policy, goal: Body, objects: Mapping[str, str]) -> None:
        self._signature = signature = policy.signature
        self._known = state_predicates(signature, policy.axioms)
        self._derived = {axiom.head.key for axiom in policy.axioms}
        self._not_observable = {*companions(signature), *(rule.head.key for rule in policy.background)}
        self._types = {
            type_: [signature.type_predicate(ancestor) for ancestor in signature.supertypes(type_)]
            for type_ in (OBJECT, *signature.types)
        }
        self._argument_types = {**signature.predicates, **{names[0]: (type_,) for type_, names in self._types.items()}}
        self._objects = {**signature.constants, **objects}
        self._ranks = _Ranks({name: (-index, "") for index, name in enumerate(self._objects)})
        self._parsed: dict[str, _Atom] = {}
        self._state: dict[_Atom, list[_Atom]] = {}
        """The facts last given, each with the engine's facts that it is a reason for."""
        self._support = Counter(self._fixed_facts(goal))
        """How many reasons each of the engine's facts has to be true."""

    @property
    def facts(self) -> list[_Atom]:
        """All that the engine should hold now."""
        return self._ordered(self._support)

    def observe(self, facts: Iterable[Fact]) -> tuple[list[_Atom], list[_Atom]]:
        """Move to a state, and return the facts that the engine gains and loses. Bad facts change nothing."""
        state = self._read_state(facts)
        added = {fact: self._implied(fact) for fact in state - self._state.keys()}
        gained = [implied for facts in added.values() for implied in facts]
        lost = [implied for fact in self._state.keys() - state for implied in self._state.pop(fact)]
        self._state.update(added)
        support = self._support
        new = {fact for fact in gained if fact not in support}
        support.update(gained)
        support.subtract(lost)
        gone = {fact for fact in lost if not support[fact]}
        for fact in gone:
            del support[fact]
        if self._signature.defaults and any(fact[0] == self._types[OBJECT][0] for fact in new):
            new.update(self._assume_defaults())
        return self._ordered(new), self._ordered(gone)

    def untyped(self) -> list[Any]:
        """The objects whose type nobody stated, and which may well have a narrower one than their facts imply."""
        signature = self._signature
        general = {ancestor for names in self._types.values() for ancestor in names[1:]}
        narrow = {names[0] for names in self._types.values()} - general
        typed = {fact[1] for fact in self._support if fact[0] in narrow}
        stated = {fact[1] for fact in self._state if fact[0] in general}
        objects = {fact[1] for fact in self._support if fact[0] == signature.type_predicate(OBJECT)}
        return sorted(objects - typed - stated - self._objects.keys(), key=repr)

    def empty_types(self) -> list[str]:
        """The types without any object. An object that occurs in no fact is known only if it is declared."""
        in_use = {fact[0] for fact in self._support}
        return [type_ for type_ in self._signature.types if self._types[type_][0] not in in_use]

    def _assume_defaults(self) -> list[_Atom]:
        """Declare the untyped objects to be what such objects were in training, and return their type facts."""
        defaults, facts = self._signature.defaults, []
        for name in self.untyped():
            known = [type_ for type_, predicates in self._types.items() if (predicates[0], name) in self._support]
            if default := defaults.get(max(known, key=lambda type_: len(self._types[type_]))):
                self._objects[name] = default
                facts += [(predicate, name) for predicate in self._types[default]]
        self._support.update(facts)
        return facts

    def _fixed_facts(self, goal: Body) -> list[_Atom]:
        facts: list[_Atom] = [*goal_facts(self._signature, goal)]
        for atom in atoms_in(goal):
            facts += self._type_facts(atom)
        for name, type_ in self._objects.items():
            if type_ not in self._types:
                raise InputError(_why_no_type(self._signature, name, type_))
            facts += [(predicate, name) for predicate in self._types[type_]]
        return facts

    def _read_state(self, facts: Iterable[Fact]) -> set[_Atom]:
        if isinstance(facts, str):
            raise InputError("a state is a collection of facts, not one string. Write ['on(a, b)', 'clear(a)'].")
        state = set()
        for fact in facts:
            try:
                state.add(self._parse(fact) if isinstance(fact, str) else tuple(fact))
            except TypeError:
                raise _not_a_fact(fact) from None
        return state

    def _parse(self, text: str) -> _Atom:
        if text not in self._parsed:
            self._parsed[text] = _parse(text)
        return self._parsed[text]

    def _validate(self, fact: _Atom) -> None:
        if not _is_atom(fact):
            raise _not_a_fact(fact)
        key = fact[0], len(fact) - 1
        if key in self._not_observable:
            cause = f"the policy works out '{fact[0]}' for itself, from the state and the goal. Leave it out."
            raise InputError(f"in the fact {Term(*fact)}: {cause}")
        if key not in self._known:
            cause = why_unknown(key, self._known, f"a predicate of domain '{self._signature.name}'")
            raise InputError(f"in the fact {Term(*fact)}: {cause}")

    def _implied(self, fact: _Atom) -> list[_Atom]:
        self._validate(fact)
        # A world may well report its own derived facts. The axioms derive them again.
        return [] if (fact[0], len(fact) - 1) in self._derived else [fact, *self._type_facts(fact)]

    def _type_facts(self, atom: _Atom) -> list[_Atom]:
        typed = zip(atom[1:], self._argument_types.get(atom[0], ()), strict=False)
        return [(name, arg) for arg, type_ in typed if not isinstance(arg, Var) for name in self._types.get(type_, ())]

    def _ordered(self, facts: Iterable[_Atom]) -> list[_Atom]:
        """Ties between matches follow the order of the facts, so it must not be that of a set."""
        predicates, rank = self._signature.names, self._ranks.__getitem__
        return sorted(facts, key=lambda fact: (predicates[fact[0]], *map(rank, fact[1:])))


class _Ranks(dict[Any, tuple[int, str]]):
    """Declared objects are in the order that a world would give them. Other values follow, by their text."""

    def __missing__(self, value: Any) -> tuple[int, str]:
        return self.setdefault(value, (1, repr(value)))


def _read_literal(item: Fact | Literal) -> Literal:
    if isinstance(item, str):
        return Not((_parse(item.removeprefix("not ")),)) if item.startswith("not ") else _parse(item)
    if isinstance(item, Literal):
        return item
    if isinstance(item, Sequence) and _is_atom(tuple(item)):
        return Term(*item)
    raise _not_a_fact(item)


def _parse(text: str) -> Term:
    if _PLAIN_FACT.fullmatch(text):
        return Term(*_NAME.findall(text))
    try:
        return parse_fact(text)
    except InputError as error:
        raise InputError(f"in the fact {text!r}: {error.cause}") from None


def _is_value(value: Any) -> bool:
    return isinstance(value, str) or _is_atom(value) or (isinstance(value, Real) and math.isfinite(value))


def _is_atom(item: Any) -> bool:
    return isinstance(item, tuple) and bool(item) and isinstance(item[0], str) and all(map(_is_value, item[1:]))


def _not_a_fact(item: object) -> InputError:
    return InputError(f"{item!r} is not a fact. Write a name with names or finite numbers, as in ('on', 'a', 'b').")


def _why_no_type(signature: Signature, name: str, type_: str) -> str:
    hint = did_you_mean(str(type_), signature.types)
    return f"the object '{name}' is given the type '{type_}', which domain '{signature.name}' does not have.{hint}"
