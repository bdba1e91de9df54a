"""Features made from templates, which bring in new variables as the tree grows.

This is the future work of Bloch and Laird's paper, done as TILDE refines a query. Where a Boolean feature holds, the
objects that made it hold are there to ask about: its extensions are the same query with one more template.
"""

import itertools
import string
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from relrl.errors import Location
from relrl.logic.printer import format_body, format_term
from relrl.logic.signature import NUMBER, OBJECT, Signature, fresh_name
from relrl.logic.terms import Aggregate, Argument, Body, Compare, Predicate, Rule, Term, Var, substitute, variables
from relrl.policy.features import BOOLEAN, REAL, Feature
from relrl.worlds.names import companions

ANY_ACTION = Var("_")

_LOOKAHEAD = 128


class Template(NamedTuple):
    """A query whose inputs are filled with distinct known variables. Its other variables are new."""

    inputs: tuple[Var, ...]
    body: Body
    where: Location | None = None


_Typed = tuple[Template, Mapping[Var, str]]


class _Query(NamedTuple):
    action: Term | Var
    body: Body
    value: Var | None = None
    where: Location | None = None


class Grammar:
    """If it does not `grow`, the templates are only ever asked about an action's own arguments."""

    def __init__(self, signature: Signature, templates: Iterable[Template], *, grow: bool) -> None:
        self._signature, self._grow = signature, grow
        self._kinds = {signature.type_predicate(type_): type_ for type_ in (OBJECT, *signature.types)}
        self._argument_types = argument_types(signature)
        self._templates = [(template, self._types_in(template.body)) for template in templates]
        tests = [typed for typed in self._templates if _is_test(*typed)]
        self._tests = [[typed for typed in tests if min(len(typed[0].inputs), 2) == inputs] for inputs in (1, 2)]

    def first_features(self) -> Iterator[Feature]:
        """The templates without inputs, and the others on the arguments of each action."""
        starts = [_Query(ANY_ACTION, ()), *(_Query(action, ()) for action in general_actions(self._signature))]
        for start in starts:
            yield from self._with_lookahead(start, variables(start.action) if isinstance(start.action, Term) else ())

    def extensions(self, feature: Feature) -> Iterator[Feature]:
        """The features to offer where a feature holds. Each asks about one of the variables that it brought in last."""
        if self._grow and feature.kind == BOOLEAN and len(feature.rules) == 1:
            action, body = feature.rules[0].head[2], feature.rules[0].body
            query = _Query(Term(action) if isinstance(action, str) else action, body)
            if newest := _newest(query):
                yield from self._with_lookahead(query, newest)

    def _with_lookahead(self, query: _Query, needed: Sequence[Var]) -> Iterator[Feature]:
        """That an object exists seldom tells anything, so one test of it is offered along with it.

        Each offer costs time at every step. So tests that relate it to other objects are left out if they are many.
        """
        steps = list(self._steps(query, needed, self._templates))
        opened = [step for step in steps if self._grow and not step.value and _newest(step) != _newest(query)]
        for templates in self._tests:
            tests = (test for step in opened for test in self._steps(step, _newest(step), templates))
            found = list(itertools.islice(tests, _LOOKAHEAD + 1))
            steps += found if len(found) <= _LOOKAHEAD else []
        return map(_feature, steps)

    def _steps(self, query: _Query, needed: Sequence[Var], templates: Sequence[_Typed]) -> Iterator[_Query]:
        """The query with one more template, among whose inputs is one of the needed variables, if any are needed."""
        known, wanted = self._types_in(query.body, query.action), set(needed)
        for template, types in templates:
            choices = [[name for name in known if self._fits(known[name], types.get(to))] for to in template.inputs]
            for inputs in itertools.product(*choices):
                if (not wanted.isdisjoint(inputs) if wanted else not inputs) and len(set(inputs)) == len(inputs):
                    yield from self._instances(query, known, template, types, inputs)

    def _instances(
        self,
        query: _Query,
        known: Mapping[Var, str],
        template: Template,
        types: Mapping[Var, str],
        inputs: tuple[Var, ...],
    ) -> Iterator[_Query]:
        names: dict[Var, Argument] = dict(zip(template.inputs, inputs, strict=True))
        taken, numbers = {variable.name for variable in variables(query.action, query.body)}, []
        for variable in variables(template.body):
            if variable not in names:
                stem = "_" if variable.name.startswith("_") else "X"
                names[variable] = new = Var(next(f"{stem}{n}" for n in itertools.count(1) if f"{stem}{n}" not in taken))
                taken.add(new.name)
                numbers += [new] * (types.get(variable) == NUMBER and len(template.body) == 1)
        added = substitute(template.body, names)
        if not all(literal in query.body or self._is_implied(literal, known) for literal in added):
            longer = _Query(query.action, (*query.body, *added), where=template.where)
            yield from [longer._replace(value=number) for number in numbers] or [longer]

    def _is_implied(self, literal: object, known: Mapping[Var, str]) -> bool:
        match literal:
            case Term((name, Var() as variable)) if name in self._kinds and variable in known:
                return self._kinds[name] in self._signature.supertypes(known[variable])
        return False

    def _fits(self, given: str, wanted: str | None) -> bool:
        if NUMBER in (given, wanted):
            return given == wanted
        return not wanted or given in self._signature.supertypes(wanted) or wanted in self._signature.supertypes(given)

    def _types_in(self, body: Body, action: Term | Var = ANY_ACTION) -> dict[Var, str]:
        """The narrowest type of each named variable that an action or a positive atom binds."""
        typed = [(action, self._signature.actions[action.name])] if isinstance(action, Term) else []
        atoms = (literal for literal in body if isinstance(literal, Term))
        typed += [(atom, self._argument_types.get(atom.key, (OBJECT,) * len(atom.args))) for atom in atoms]
        found: dict[Var, str] = {}
        for atom, types in typed:
            for argument, type_ in zip(atom.args, types, strict=True):
                if not isinstance(argument, Var) or argument.name.startswith("_"):
                    continue
                if found.get(argument, OBJECT) in self._signature.supertypes(type_):
                    found[argument] = type_
        return found


def argument_types(signature: Signature) -> dict[Predicate, tuple[str, ...]]:
    """Of the world's predicates, of their companions and of the types."""
    types = {(name, len(arguments)): arguments for name, arguments in signature.predicates.items()}
    types |= {key: signature.predicates[name] for key, (_, name) in companions(signature).items()}
    return types | {(signature.type_predicate(type_), 1): (type_,) for type_ in signature.types}


def general_actions(signature: Signature) -> Iterator[Term]:
    """Each action that has parameters, with A, B and so on for them."""
    for name, types in signature.actions.items():
        letters: list[str] = []
        for letter in itertools.islice(itertools.cycle(string.ascii_uppercase[:20]), len(types)):
            letters.append(fresh_name(letter, letters))
        if letters:
            yield Term(name, *map(Var, letters))


def count(atom: Term) -> Feature:
    """How many facts match an atom."""
    total = Var("N")
    return _feature(_Query(ANY_ACTION, (Aggregate("count", 1, (atom,), total),), total))


def boolean(action: Term, test: Compare) -> Feature:
    return _feature(_Query(action, (test,)))


def _is_test(template: Template, types: Mapping[Var, str]) -> bool:
    """Whether it brings in no object."""
    return all(variable in template.inputs or type_ == NUMBER for variable, type_ in types.items())


def _newest(query: _Query) -> list[Var]:
    """The named variables of the last atom that has any for the first time."""
    known = set(variables(query.action))
    newest: list[Var] = []
    for atom in (literal for literal in query.body if isinstance(literal, Term)):
        new = [variable for variable in variables(atom) if variable not in known and not variable.name.startswith("_")]
        known.update(new)
        newest = new or newest
    return newest


def _feature(query: _Query) -> Feature:
    """It is named after its query."""
    action, body, value, where = query
    name = format_body(body) if isinstance(action, Var) else f"{format_term(action)}: {format_body(body)}"
    if value:
        name = f"{value.name} in {name}"
        return Feature(name, REAL, (Rule(Term(REAL, name, action, value), body, where),))
    return Feature(name, BOOLEAN, (Rule(Term(BOOLEAN, name, action), body, where),))
