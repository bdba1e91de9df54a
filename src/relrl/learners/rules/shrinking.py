"""Turning a failure on a large problem into a small problem that shows it, and can be explored whole."""

import dataclasses
import random
from collections.abc import Callable, Iterable, Iterator

from relrl.learners.rules.budget import Budget
from relrl.learners.rules.census import Census
from relrl.learners.rules.trials import Examiner, Failure
from relrl.logic.terms import Compare, Literal, Not, Or, Term
from relrl.worlds.dynamics import Dynamics
from relrl.worlds.goals import ground_atom
from relrl.worlds.model import Problem
from relrl.worlds.relaxation import Relaxation
from relrl.worlds.space import StateSpace, explore

_SEEDS = (None, 1, 2, 3)


class Shrinker:
    """Delta debugging of problems: drops goals and drops or merges objects, for as long as the policy still fails."""

    def __init__(self, dynamics: Dynamics, census: Census, states: int, rng: random.Random, budget: Budget) -> None:
        self._dynamics, self._census, self._states, self._rng, self._budget = dynamics, census, states, rng, budget
        self._signature = dynamics.domain.signature
        self.relaxation = Relaxation(dynamics.domain, dynamics.encoder)

    def explore(self, problem: Problem, states: int | None = None) -> StateSpace | None:
        states = states or self._states
        space = explore(self._dynamics, problem, states)
        self._budget.spend(200_000 + (2_000 * len(space) + 400 * len(space.edges.source) if space else 4_000 * states))
        return space

    def counterexample(self, examiner: Examiner, failure: Failure, attempts: int = 4) -> StateSpace | None:
        """A small solvable problem that the policy fails on, made from some state of a failed episode."""

        def fails(problem: Problem) -> bool:
            return isinstance(examiner.attempt(problem, _SEEDS), Failure)

        for attempt in range(attempts):
            # The last state shows the fault best, but it may be a dead end already.
            steps = [failure.steps, self._rng.randint(0, failure.steps), 0][attempt % 3]
            problem = examiner.after(failure.problem, failure.seed, steps)
            self._census.record(problem)
            if not self._ruled_out(problem) and (space := self._shrink(problem, fails, strict=attempt < 3)):
                return space
        return None

    def _shrink(self, problem: Problem, fails: Callable[[Problem], bool], *, strict: bool) -> StateSpace | None:
        chain = [problem, *self._reductions(problem, lambda p: fails(p) and not self._ruled_out(p), strict)]
        for smaller in reversed(chain):
            space = self.explore(smaller)
            if space is None:
                return None
            if space.solvable:
                break
        else:
            return None
        if smaller is chain[-1]:
            return space
        # The relaxation let a needed object go. From here on, problems are small enough to be solved exactly.
        spaces = [space]

        def fails_and_solvable(problem: Problem) -> bool:
            if fails(problem) and not self._ruled_out(problem) and (space := self.explore(problem)) and space.solvable:
                spaces.append(space)
                return True
            return False

        list(self._reductions(smaller, fails_and_solvable, strict))
        return spaces[-1]

    def _ruled_out(self, problem: Problem) -> bool:
        self._budget.spend(100_000 + 5_000 * len(problem.facts))
        return self.relaxation.rules_out(problem)

    def _reductions(self, problem: Problem, keeps: Callable[[Problem], bool], strict: bool) -> Iterator[Problem]:
        """Ever smaller problems that `keeps` accepts. Large pieces are tried first."""
        atoms = {literal: ground_atom(self._signature, literal) for literal in problem.goal}
        place = {name: index for index, name in enumerate([*self._signature.predicates, *problem.objects])}
        goals = sorted((g for g, atom in atoms.items() if atom), key=lambda g: [place[part] for part in atoms[g] or ()])
        fixed = {*self._signature.constants, *_symbols([g for g, atom in atoms.items() if not atom])}
        objects = [name for name in problem.objects if name not in fixed]
        self._rng.shuffle(goals)
        self._rng.shuffle(objects)
        wanted = _symbols(goals)
        objects.sort(key=lambda name: name not in wanted)
        groups: list[list[Literal] | list[str]] = [goals, objects]
        self._rng.shuffle(groups)
        for group in [*groups, *groups]:
            for piece in _pieces(group):
                smaller = self._without(problem, set(piece), fixed, strict)
                if smaller and keeps(smaller):
                    yield (problem := smaller)
        for name in objects:
            for other in self._partners(problem, name):
                smaller = self._merged(problem, name, other, strict)
                if smaller and keeps(smaller):
                    yield (problem := smaller)
                    break
        for piece in [*goals, *objects]:
            smaller = self._without(problem, {piece}, fixed, strict)
            if smaller and keeps(smaller):
                yield (problem := smaller)

    def _without(self, problem: Problem, gone: set[Literal | str], fixed: set[str], strict: bool) -> Problem | None:
        """The problem less some goals and objects, and less the objects that this leaves unlike any real one."""
        if gone.isdisjoint(problem.objects) and gone.isdisjoint(problem.goal):
            return None
        while gone:
            self._budget.spend(20_000 + 3_000 * len(problem.facts))
            problem = dataclasses.replace(
                problem,
                objects={name: type_ for name, type_ in problem.objects.items() if name not in gone},
                facts=tuple(fact for fact in problem.facts if gone.isdisjoint(fact[1:])),
                numbers=tuple(fact for fact in problem.numbers if gone.isdisjoint(fact[1:])),
                goal=tuple(g for g in problem.goal if g not in gone and gone.isdisjoint(_symbols([g]))),
            )
            if not problem.goal:
                return None
            gone = {*self._census.misfits(problem, strict=strict)} - fixed
        return problem

    def _partners(self, problem: Problem, name: str) -> list[str]:
        """Objects of the same type to merge one into: first those that share a fact with it."""
        if name not in problem.objects:
            return []
        near = {argument for fact in problem.facts if name in fact[1:] for argument in fact[1:]}
        others = [other for other, type_ in problem.objects.items() if type_ == problem.objects[name] and other != name]
        self._rng.shuffle(others)
        return sorted(others, key=lambda other: other not in near)[:3]

    def _merged(self, problem: Problem, name: str, other: str, strict: bool) -> Problem | None:
        def renamed(atom: Term) -> Term:
            return Term(atom[0], *(other if argument == name else argument for argument in atom[1:]))

        self._budget.spend(20_000 + 5_000 * len(problem.facts))
        facts = dict.fromkeys(renamed(fact) if name in fact else fact for fact in problem.facts)
        goal = dict.fromkeys(renamed(g) if isinstance(g, Term) else g for g in problem.goal)
        merged = dataclasses.replace(
            problem,
            objects={kept: type_ for kept, type_ in problem.objects.items() if kept != name},
            facts=tuple(filter(self._census.is_plausible, facts)),
            numbers=tuple({fact[:-1]: fact for fact in sorted(map(renamed, problem.numbers), key=lambda f: f[-1])}.values()),
            goal=tuple(g for g in goal if name not in _symbols([g])),
        )
        return None if self._census.misfits(merged, strict=strict) else merged


def _pieces(items: list[Literal] | list[str]) -> Iterator[list[Literal] | list[str]]:
    size = max(1, len(items) // 2)
    while True:
        yield from (items[start : start + size] for start in range(0, len(items), size))
        if size == 1:
            return
        size = max(1, size // 3)


def _symbols(literals: Iterable[Literal]) -> set[str]:
    """The objects that goal literals name."""
    found: set[object] = set()
    for literal in literals:
        match literal:
            case Term():
                found.update(literal.args)
            case Compare(_, left, right):
                found.update((left, right))
            case Not(body):
                found |= _symbols(body)
            case Or(branches):
                found.update(*map(_symbols, branches))
    return {value for value in found if isinstance(value, str)}
