"""How a body holds in a replay's state, or how far it gets. The engine answers every question."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from relrl.errors import InputError
from relrl.logic.normal import scope_of
from relrl.logic.rewriting import renamed
from relrl.logic.terms import Body, Literal, Or, Predicate, Term, Var, variables
from relrl.policy.explaining.replay import Bindings, Question, Replay
from relrl.worlds.blackbox.memo import Memo


class Match(NamedTuple):
    """Literals that hold together. Each disjunction has given way to a branch of it."""

    body: Body
    bindings: Bindings


class NearMiss(NamedTuple):
    """Some literals that hold together, and the next, which holds with no match of theirs."""

    prefix: Body
    given: Bindings
    held: Match
    missing: Body
    others: bool
    """Whether those literals have other matches too."""


class Matcher:
    """Takes bodies as one part of a policy has them. `names` are those that its predicates have in the program."""

    def __init__(self, replay: Replay, names: Mapping[Predicate, str]) -> None:
        self._replay, self._names = replay, names
        self._questions: dict[object, Question] = {}
        self._variables = Memo[Body, tuple[Var, ...]](variables)
        self._scopes = Memo(scope_of)
        self._orders: dict[object, list[tuple[Body, tuple[Var, ...]]]] = {}

    def question(self, body: Body, head: Term, outputs: Sequence[Var] = ()) -> Question:
        """A question whose inputs are the arguments of a head."""
        return Question(self._replay, renamed(body, self._names), head.args, outputs)

    def solutions(self, body: Body, given: Bindings, wanted: Sequence[Var] = (), most: int = 1) -> list[Bindings]:
        """The given bindings, extended in some distinct ways to the wanted variables."""
        question, inputs = self._compiled(body, given, wanted)
        return [{**given, **answer} for answer in question.answers(tuple(map(given.__getitem__, inputs)), most)]

    def matches(self, body: Body, given: Bindings, most: int = 1) -> Iterator[Match]:
        """Some of the ways in which a body holds."""
        place = next((place for place, literal in enumerate(body) if isinstance(literal, Or)), None)
        if place is None:
            yield from (Match(body, found) for found in self.solutions(body, given, self._scopes[body], most))
        elif self.solutions(body, given) and isinstance(disjunction := body[place], Or):
            for branch in disjunction.branches:
                yield from self.matches((*body[:place], *branch, *body[place + 1 :]), given, most)

    def near_miss(self, body: Body, given: Bindings) -> NearMiss | None:
        """The first literal at which a body fails, or None if it holds."""
        held: Body = ()
        bindings, others = given, False
        for prefix, wanted in self._order(body, given):
            try:
                found = self.solutions(prefix, given, wanted, most=2)
            except InputError:  # Arithmetic without a result, whose guard comes later.
                continue
            if not found:
                return NearMiss(held, given, next(self.matches(held, bindings)), prefix[len(held) :], others)
            held, bindings, others = prefix, found[0], len(found) > 1
        return None

    def _compiled(self, body: Body, given: Bindings, wanted: Sequence[Var]) -> tuple[Question, list[Var]]:
        inputs = [variable for variable in self._variables[body] if variable in given]
        outputs = [variable for variable in wanted if variable not in given]
        key = body, *inputs, None, *outputs
        if (question := self._questions.get(key)) is None:
            question = self._questions[key] = self.question(body, Term("given", *inputs), outputs)
        return question, inputs

    def _order(self, body: Body, given: Bindings) -> list[tuple[Body, tuple[Var, ...]]]:
        """Ever longer parts of a body, as it is written, but with no literal before what binds its variables."""
        key = body, *(variable for variable in self._variables[body] if variable in given)
        if key not in self._orders:
            shared, order, rest = _shared(body), [], list(body)
            prefix: Body = ()
            while rest:
                ready = (literal for literal in rest if self._is_safe((*prefix, literal), given, shared))
                last = tuple(rest) if (first := next(ready, None)) is None else (first,)
                prefix, rest = (*prefix, *last), [literal for literal in rest if literal not in last]
                wanted = shared if first is not None else scope_of(body)
                order.append((prefix, tuple(variable for variable in variables(prefix) if variable in wanted)))
            self._orders[key] = order
        return self._orders[key]

    def _is_safe(self, body: Body, given: Bindings, shared: Sequence[Var]) -> bool:
        try:
            self._compiled(body, given, [variable for variable in variables(body) if variable in shared])
        except InputError:
            return False
        return True


def _shared(body: Body) -> tuple[Var, ...]:
    """The variables that stand for one value throughout a body, unlike those local to a negation or a branch."""
    exported = (
        variable
        for place, literal in enumerate(body)
        for variable in _bound_in_branches(literal)
        if variable in variables(body[:place], body[place + 1 :])
    )
    return variables(scope_of(body), tuple(exported))


def _bound_in_branches(literal: Literal) -> Iterator[Var]:
    for branch in literal.branches if isinstance(literal, Or) else ():
        yield from scope_of(branch)
        for inner in branch:
            yield from _bound_in_branches(inner)
