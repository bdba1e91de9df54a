"""Checking that a world can be read and run."""

from collections.abc import Callable
from dataclasses import dataclass

from relrl.worlds.dynamics import ACTION, Dynamics
from relrl.worlds.model import Domain, Model, Problem


@dataclass(frozen=True)
class Report:
    """What a world holds. The last three counts are of the first problem's initial state."""

    domain: str
    problems: int
    first_problem: str
    objects: int
    """The domain's constants included."""
    facts: int
    """The problem's own atoms, without types, function values or derived facts."""
    applicable: int
    """The legal actions."""


def check(world: Model, *, seed: int = 0, progress: Callable[[int, int], None] | None = None) -> Report:
    """Read every problem, and raise `InputError` at the first that is bad. `progress` gets how many of how many."""
    first, *others = world.sources(seed)
    problem, total = first.read(), 1 + len(others)
    counts = len(problem.objects), len(problem.facts), _count_legal_actions(world.domain, problem)
    for done, source in enumerate(others, start=2):
        source.read()
        if progress:
            progress(done, total)
    return Report(world.domain.signature.name, total, str(first.path), *counts)


def _count_legal_actions(domain: Domain, problem: Problem) -> int:
    dynamics = Dynamics(domain)
    rules = [schema.rule for schema in domain.schemas]
    queries = [dynamics.program.compile([rule], distinct=True, space=ACTION) for rule in rules]
    return sum(map(dynamics.start(problem).count, queries))
