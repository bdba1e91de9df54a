"""All state-action pairs of problems that are small enough, and which of them are optimal."""

from typing import NamedTuple

import numpy as np

from relrl.kernels import Flags
from relrl.worlds.dynamics import Dynamics
from relrl.worlds.model import Problem
from relrl.worlds.space import StateSpace, explore
from relrl.worlds.zobrist import Zobrist

# Enough for seven blocks, or for a thousand arrangements of five.
_STATES_OF_ONE_PROBLEM = 40_000
_STATES_IN_ALL = 300_000


class Listed(NamedTuple):
    """A problem's space. For each state, whether no earlier space has it; for each edge, whether it is optimal."""

    space: StateSpace
    new: Flags
    optimal: Flags


class Listing:
    """Lists the states of each problem that it is shown, until one is too large, or has chance or no goal."""

    def __init__(self, dynamics: Dynamics) -> None:
        self._dynamics = dynamics
        self._words = Zobrist()
        self._distances: dict[int, int] = {}
        self._states_left = _STATES_IN_ALL
        self.complete = not dynamics.domain.has_chance
        self.spaces: list[Listed] = []

    def add(self, problem: Problem) -> int | None:
        """List a problem's states. Returns the fewest steps that solve it, `UNSOLVABLE`, or None if unknown."""
        self.complete &= problem.has_goal
        if not self.complete:
            return None
        fluents = self._dynamics.domain.fluents
        facts = {fact for fact in problem.facts if fact.key in fluents}
        parts = problem.objects.items(), set(problem.facts) - facts, problem.goal
        setting = self._words[tuple(map(frozenset, parts))]
        start = self._words.key(facts, setting)
        if start not in self._distances:
            limit = min(_STATES_OF_ONE_PROBLEM, self._states_left)
            if space := explore(self._dynamics, problem, max(1, limit), past_goals=True):
                self._keep(space, setting)
            else:
                self.complete = False
        return self._distances.get(start)

    def _keep(self, space: StateSpace, setting: int) -> None:
        keys = self._keys(space, setting)
        optimal = space.distances[space.edges.target] == space.distances[space.edges.source] - 1
        self.spaces.append(Listed(space, np.array([key not in self._distances for key in keys]), optimal))
        self._distances.update(zip(keys, space.distances.tolist(), strict=True))
        self._states_left -= len(space)

    def _keys(self, space: StateSpace, setting: int) -> list[int]:
        atoms, places = np.unique(space.states.atoms, return_inverse=True)
        words = np.array([self._words[fact] for fact in space.database.terms(atoms)], np.uint64)
        sums = np.concatenate([np.zeros(1, np.uint64), np.cumsum(words[places])])
        keys: list[int] = (np.diff(sums[space.states.start]) + np.uint64(setting)).tolist()
        return keys
