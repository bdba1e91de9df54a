"""Episodes that are played for what they show."""

import itertools
import random
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress

from relrl.learners.rules.budget import Budget
from relrl.learners.rules.experience.recorder import Recorder
from relrl.logic.terms import Term
from relrl.policy.agent import NoAction
from relrl.policy.policy import Policy

_SURVEYS, _SURVEY_STEPS = 32, 25
_FRESH_SEEDS = 8
_PROBLEMS_AT_LEAST = 3
_NOISE = 0.3
_IDLE_TRY = 4
_MISSES = 20


class Explorer:
    """Each of its methods stops early once the share `most` of the user's limits is used."""

    def __init__(self, world: Recorder, states: int, budget: Budget, rng: random.Random) -> None:
        self._world, self._states, self._budget, self._rng = world, states, budget, rng
        self.most = 1.0

    def survey(self) -> None:
        """Short random walks, which show what problems there are and which facts change."""
        self._world.find_cycle(self._seed())
        self._walk()
        if self._world.drop_fractions():
            self._walk()

    def explore(self, problems: Iterable[Sequence[int]], tries: int, steps: int) -> None:
        """In one problem after another, go to the nearest action with too few tries, until there is none (R-max)."""
        world, end = self._world, self._world.steps + steps
        for starts in problems:
            own_end = min(end, world.steps + steps // _PROBLEMS_AT_LEAST)
            if self._goes_on(own_end) and not self._is_large(starts):
                for start in starts:
                    # What is left may be out of reach: too unlikely, or past the step limit.
                    misses, patience = 0, _MISSES if self._world.memory.has_chance else 1
                    while misses < patience and self._goes_on(own_end) and self._way_from(start, tries):
                        misses = 0 if self._visit(start, tries, own_end) else misses + 1

    def wander(self, policy: Policy, steps: int) -> None:
        """Follow a policy, with some random actions."""
        world, agent, end = self._world, policy.agent(seed=self._seed()), self._world.steps + steps

        def choose() -> Term:
            with suppress(NoAction):
                if self._rng.random() > _NOISE:
                    return agent.act(world.facts, world.legal_actions())
            return self._rng.choice(world.legal_actions())

        for position in range(steps):
            if self._goes_on(end):
                agent.reset(*world.reset(self._seed(position)))
                self._play(choose, end)

    def _walk(self) -> None:
        world = self._world
        for position in range(_SURVEYS):
            world.reset(self._seed(position))
            self._play(lambda: self._rng.choice(world.legal_actions()), world.steps + _SURVEY_STEPS)

    def _visit(self, start: int, tries: int, end: int) -> bool:
        """One episode in a start's problem. Returns whether it came to an action with too few tries."""
        world, way, arrivals = self._world, dict[int, Term](), []

        def choose() -> Term | None:
            if wanted := self._wanted(world.state, tries):
                arrivals.append(world.state)
                way.clear()
                return self._rng.choice(wanted)
            if way.get(world.state) not in world.legal_actions():
                way.clear()
                way.update(self._way_from(world.state, tries))
            return way.pop(world.state, None)

        self._begin(start, tries)
        self._play(choose, end)
        return bool(arrivals)

    def _begin(self, start: int, tries: int) -> None:
        """The old seed would bring the old luck too, so where there is chance, new ones are tried first."""
        world, memory, seed = self._world, self._world.memory, self._world.memory.seeds[start]
        for _ in range(_FRESH_SEEDS * memory.has_chance):
            world.reset(self._seed(seed))
            if memory.problem(world.state) == memory.problem(start) and self._way_from(world.state, tries):
                return
        world.reset(seed)

    def _play(self, choose: Callable[[], Term | None], end: int) -> None:
        world = self._world
        while self._goes_on(end) and world.legal_actions() and (action := choose()):
            if world.step(action).truncated:
                return

    def _way_from(self, origin: int, tries: int) -> dict[int, Term]:
        """The action to take in each state on the way to the nearest one that has too few tries."""
        earlier, way = {}, {}
        for state, before in self._world.memory.reach([origin]):
            earlier[state] = before
            if wanted := self._wanted(state, tries):
                step: tuple[int, Term] | None = state, self._rng.choice(wanted)
                while step:
                    way[step[0]], step = step[1], earlier[step[0]]
                break
        self._budget.spend(4_000 * len(earlier))
        return way

    def _wanted(self, state: int, tries: int) -> list[Term]:
        """A state's least tried actions, if they have too few tries. One that has done nothing so far needs fewer."""
        own = self._world.memory.states[state]
        if untried := [action for action in own.legal if action not in own.tries]:
            return untried
        counts = [
            done.count * (_IDLE_TRY if done.outcomes.get(state) == done.count else 1)
            for done in map(own.tries.__getitem__, own.legal)
        ]
        least = min(counts, default=tries)
        return [action for action, count in zip(own.legal, counts, strict=True) if count == least < tries]

    def _is_large(self, starts: Sequence[int]) -> bool:
        return next(itertools.islice(self._world.memory.reach(starts), self._states, None), None) is not None

    def _goes_on(self, end: int) -> bool:
        return self._world.steps < end and self._world.used < self.most

    def _seed(self, position: int = 0) -> int:
        return self._world.new_seed(self._rng, position)
