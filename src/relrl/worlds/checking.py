"""Checking that a world can be read and run."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import chain, islice

from relrl.errors import InputError
from relrl.logic.signature import OBJECT
from relrl.logic.terms import Body, Rule, Term, Var, variables
from relrl.worlds.blackbox.inspection import Inspection
from relrl.worlds.blackbox.wrapping import guarded
from relrl.worlds.dynamics import Dynamics
from relrl.worlds.model import Domain, Model, Problem
from relrl.worlds.world import BlackBox, World

_COMPARED = 3


@dataclass(frozen=True)
class Report:
    """What a world holds. A black box's problems are the episodes that were tried."""

    domain: str
    problems: int
    first_problem: str
    objects: int
    """Of the first problem's initial state, like the next two. The domain's constants are included."""
    facts: int
    """The problem's own atoms, without types, function values or derived facts."""
    applicable: int
    """The legal actions."""
    warnings: tuple[str, ...] = ()
    """What is allowed in a black box, but is often a mistake."""


def check(
    world: Model | World,
    *,
    seed: int = 0,
    max_steps: int | None = None,
    progress: Callable[[int, int], None] | None = None,
) -> Report:
    """Read every problem of a model, or walk through a black box, and raise `InputError` at the first fault.

    `progress` gets how many problems are read, of how many.
    """
    if not isinstance(world, Model):
        return _check_black_box(guarded(world, max_steps), seed)
    first, *others = world.sources(seed)
    problem, total = first.read(), 1 + len(others)
    if not problem.path:
        _require_seeded(world, seed)
    counts = len(problem.objects), len(problem.facts), _count_legal_actions(world.domain, problem)
    for done, source in enumerate(others, start=2):
        source.read()
        if progress:
            progress(done, total)
    return Report(world.domain.signature.name, total, str(first.path), *counts)


def _check_black_box(box: BlackBox, seed: int) -> Report:
    signature, inspection = box.signature, Inspection(box, seed)
    first, last = inspection.moments[0], inspection.moments[-1]
    objects = sum(fact.name == signature.type_predicate(OBJECT) for fact in first.facts)
    facts = sum(fact.name in signature.predicates for fact in first.facts)
    warnings = tuple(inspection.warnings())
    return Report(signature.name, last.episode, "episode 1", objects, facts, len(first.legal), warnings)


def _require_seeded(world: Model, seed: int) -> None:
    once, again = ([(each.facts, each.goal) for each in islice(world.episodes(seed), _COMPARED)] for _ in range(2))
    if once != again:
        raise InputError("the same seed gives other starts. Draw all that is random from the generator that is given.")


def _count_legal_actions(domain: Domain, problem: Problem) -> int:
    dynamics = Dynamics(domain)
    state, program = dynamics.start(problem), dynamics.program

    def count(rule: Rule) -> int:
        return state.count(program.compile([rule], distinct=True))

    rules = [schema.rule for schema in domain.schemas]
    return sum(math.prod(map(count, _factors(rule))) for rule in rules if state.holds(program.compile([rule])))


def _factors(rule: Rule) -> Iterator[Rule]:
    """The parts of a rule that share no variable. If it has solutions, they are all combinations of theirs."""
    parts: dict[frozenset[Var], Body] = {}
    for literal in filter(variables, rule.body):
        own = frozenset(variables(literal))
        linked = [shared for shared in parts if shared & own]
        parts[own.union(*linked)] = (*chain.from_iterable(map(parts.pop, linked)), literal)
    for own, body in parts.items():
        yield Rule(Term(rule.head.name, *(each for each in rule.head.args if each in own)), body, rule.where)
