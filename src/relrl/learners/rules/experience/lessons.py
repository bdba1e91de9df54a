"""Examples for the rule search, from what has been experienced so far."""

import random
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

import numpy as np

from relrl.learners.learner import Task
from relrl.learners.rules.budget import Budget
from relrl.learners.rules.census import Census
from relrl.learners.rules.derived.comparisons import comparisons
from relrl.learners.rules.derived.definitions import Background
from relrl.learners.rules.experience.estimates import one_step_spaces
from relrl.learners.rules.experience.recorder import Recorder
from relrl.learners.rules.experience.sketch import Sketch, Sketcher
from relrl.learners.rules.experience.spaces import Sample, known_part, problem_of, sample_of
from relrl.learners.rules.sorts import as_atom
from relrl.learners.rules.values.example import ValuedExample
from relrl.learners.rules.values.process import planning_discount
from relrl.learners.rules.vocabulary import Vocabulary
from relrl.logic.terms import Term
from relrl.worlds.dynamics import Dynamics
from relrl.worlds.model import Model, Problem
from relrl.worlds.space import StateSpace, explore

_PROBLEMS = 60
_CENSUS = 200
_COVERED, _WELL_COVERED = 0.75, 0.9
_NO_HORIZON = 1000
_SIGHT_OF_ESTIMATES = 0.95
_MISSES = 4


class Lessons:
    """A vocabulary, and the problems that it describes: the given ones first, as far as there is room."""

    def __init__(self, task: Task, world: Recorder, problems: Sequence[Sequence[int]], states: int, budget: Budget):
        self._task, self._world, self._memory, self._states, self._budget = task, world, world.memory, states, budget
        self._discount = planning_discount(world.discount, world.horizon or _NO_HORIZON)
        problems = problems[:_PROBLEMS]
        reached = [[state for state, _ in self._memory.reach(starts)] for starts in problems]
        budget.spend(20_000_000 + 20_000 * len(self._memory.states))
        self._extended: Callable[[int, Term], Term]
        if isinstance(task.world, Model):
            domain, bindings, self._extended = task.world.domain, {}, lambda state, action: action
        else:
            sketcher = Sketcher(task.signature, self._memory)
            domain, bindings, self._extended = sketcher.domain, sketcher.bindings, sketcher.extended
        census, every = Census(domain), 1 + sum(map(len, reached)) // _CENSUS
        for state in [state for own in reached for state in own][::every]:
            census.record(problem_of(task.signature, self._memory, [state]))
        outlines = [self._outline(own) for own in reached]
        given = (*task.background, *comparisons(Background(domain, task.background), outlines))
        self.vocabulary = Vocabulary(domain, outlines, given, census, wide=False, bindings=bindings)
        self._dynamics = Dynamics(
            replace(domain, schemas=()) if isinstance(domain, Sketch) else domain, self.vocabulary.background
        )
        self._samples = list(self._take_samples(problems))

    def tables(self) -> Iterator[list[ValuedExample]]:
        """Examples with the values of their own states: of a model's small problems, or else of experience."""
        world, vocabulary = self._world, self.vocabulary
        discounts = [None] * world.has_goal + [self._discount] * (not world.has_goal or world.pays_on_the_way)
        # Without chance, one try of an action tells all, so even a part of a problem is reliable.
        known = [
            each for each in self._samples if not self._memory.has_chance or each.coverage(has_chance=True) >= _COVERED
        ]
        for discount in discounts:
            spaces = [(space, 1) for space in self._explored()] or [
                (known_part(each.space, has_goal=discount is None), each.starts) for each in known
            ]
            examples = [ValuedExample(space, vocabulary, self._budget, discount, range(n)) for space, n in spaces]
            if examples := [example for example in examples if example.starts.any()]:
                yield examples

    def estimates(self, rng: random.Random) -> Iterator[list[ValuedExample]]:
        """Examples with estimated values, unless each problem is known well enough for a table."""
        samples = [sample for sample in self._samples if sample.counts.any()]
        if any(sample.coverage(has_chance=self._memory.has_chance) < _WELL_COVERED for sample in samples):
            discount, generator = min(self._discount, _SIGHT_OF_ESTIMATES), np.random.default_rng(rng.getrandbits(64))
            spaces = one_step_spaces(samples, self.vocabulary, discount, generator, self._budget)
            yield [
                ValuedExample(space, self.vocabulary, self._budget, discount, range(len(space)), importance)
                for space, importance in spaces
                if importance.any()
            ]

    def _explored(self) -> Iterator[StateSpace]:
        task, misses, room = self._task, 0, 4 * self._states
        problems = task.world.problems(task.seed) if isinstance(task.world, Model) else ()
        for problem in sorted(problems, key=lambda problem: len(problem.objects)):
            if misses < _MISSES and room > 0:
                space = explore(self._dynamics, problem, self._states)
                self._budget.spend(200_000 + (1_000 * len(space.edges.source) if space else 20_000 * self._states))
                misses, room = misses + (space is None), room - len(space or ())
                yield from [_with_goal_reward(space)] if space else []

    def _take_samples(self, problems: Sequence[Sequence[int]]) -> Iterator[Sample]:
        room = 6 * self._states
        for starts in problems:
            if room > 0:
                most = max(2 * self._states, len(starts))
                sample = sample_of(self._memory, starts, most, self._dynamics, self._extended)
                self._budget.spend(2_000_000 + 30_000 * len(sample.space) + 3_000 * len(sample.counts))
                room -= len(sample.space)
                yield sample

    def _outline(self, states: Sequence[int]) -> Problem:
        """A problem with the facts and the actions of many states at once, which shows what sorts objects have."""
        memory, ever, some = self._memory, 0, states[:: 1 + len(states) // _CENSUS]
        for state in states:
            ever |= memory.states[state].key[1]
        actions = {self._extended(state, action): None for state in some for action in memory.states[state].legal}
        facts: tuple[Term, ...] = (*memory.facts(ever), *map(as_atom, actions))
        return Problem(self._task.signature.name, {}, facts, memory.states[states[0]].key[0])


def _with_goal_reward(space: StateSpace) -> StateSpace:
    cost = space.edges.cost - space.problem.goal_reward * space.is_goal[space.edges.target]
    return replace(space, edges=space.edges._replace(cost=cost))
