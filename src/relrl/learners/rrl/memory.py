"""The states that an agent has met, the actions that it has tried in them, and what those led to."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from relrl.kernels import IndexMatrix, Indices, RealMatrix, Reals, inline, kernel
from relrl.kernels.growing import Growing
from relrl.logic.terms import Term

TIE = 1e-9
"""Values that differ by a smaller share than this are equal."""

# An edge is one outcome of a pair. A state's edges are a linked list, in which those of one pair are adjacent.
_PAIR, _SUCCESSOR, _NEXT = range(3)
_COUNT, _REWARD, _DISCOUNT = range(3)
_END = -1
_MOST_SWEEPS = 2000


class Transition(NamedTuple):
    """A state-action pair and its outcome. The successor's value is discounted by gamma ** n, or by 0 at the end."""

    state: int
    pair: int
    successor: int
    reward: float
    discount: float


class Memory:
    """States and pairs are numbered as they are met. A state's pairs are adjacent."""

    def __init__(self) -> None:
        self.actions: list[Term] = []
        """The action of each pair."""
        self.pairs: list[range] = []
        """The pairs of each state."""
        self.untried: list[list[int]] = []
        self.state_of = Growing(np.empty(0, np.int32))
        self.tried = Growing(np.empty(0, np.int32))
        self.final = Growing(np.empty(0, np.int32))
        """The pairs of goal states. Their value is 0, and none is optimal."""
        self.q = Growing(np.empty(0))
        """For each tried pair, the mean return of the best known way on, as of the last sweep."""
        self.error = Growing(np.empty(0))
        """The standard error of that mean."""
        self.value = Growing(np.empty(0))
        """For each state, the highest q."""
        self.has_chance = False
        self._heads = Growing(np.empty(0, np.int32))
        self._links = Growing(np.empty((0, 3), np.int32))
        self._amounts = Growing(np.empty((0, 3)))
        self._edges: dict[Transition, int] = {}
        self._first_edges: dict[int, int] = {}
        self.revision = self._swept = 0
        """It grows with each transition that could change a value."""

    def add_state(self, actions: Sequence[Term], *, is_goal: bool) -> int:
        """Number a new state."""
        state, pairs = len(self.pairs), range(len(self.actions), len(self.actions) + len(actions))
        self.actions += actions
        self.pairs.append(pairs)
        self.untried.append(list(pairs))
        self.state_of.extend(state, len(pairs))
        self.q.extend(0, len(pairs))
        self.error.extend(0, len(pairs))
        self.value.extend(0, 1)
        self._heads.extend(_END, 1)
        if is_goal:
            self.final.extend(pairs)
        return state

    def record(self, step: Transition) -> None:
        if step in self._edges:
            self._amounts.rows[self._edges[step], _COUNT] += 1
            self.revision += self.has_chance
            return
        edge = self._edges[step] = len(self._links)
        first = self._first_edges.setdefault(step.pair, edge)
        [link] = self._links.extend([(step.pair, step.successor, _END)])
        self._amounts.extend([(1, step.reward, step.discount)])
        if first == edge:
            self.untried[step.state].remove(step.pair)
            self.tried.extend(step.pair, 1)
            link[_NEXT], self._heads.rows[step.state] = self._heads.rows[step.state], edge
        else:
            self.has_chance = True
            link[_NEXT], self._links.rows[first, _NEXT] = self._links.rows[first, _NEXT], edge
        self.revision += 1

    def sweep(self) -> None:
        """Bring the values up to date, by value iteration over the transitions."""
        if self._swept != self.revision:
            edges = _Edges(self._heads.rows, self._links.rows, self._amounts.rows)
            _sweep(edges, self.q.rows, self.error.rows, self.value.rows)
            self._swept = self.revision


class _Edges(NamedTuple):
    heads: Indices
    links: IndexMatrix
    amounts: RealMatrix


@kernel
def _sweep(edges: _Edges, q: Reals, error: Reals, value: Reals) -> None:
    for sweep in range(_MOST_SWEEPS):
        settled = True
        for index in range(len(value)):
            state = index if sweep % 2 else len(value) - 1 - index
            if edges.heads[state] != _END:
                best = _back_up(edges, state, q, error, value)
                settled &= abs(best - value[state]) <= TIE * TIE**0.5 * abs(best)
                value[state] = best
        if settled:
            return


@inline
def _back_up(edges: _Edges, state: int, q: Reals, error: Reals, value: Reals) -> float:
    """Work out the q of a state's pairs, and return the highest."""
    edge, best = int(edges.heads[state]), -math.inf
    while edge != _END:
        pair = edges.links[edge, _PAIR]
        count = mean = squares = 0.0
        while edge != _END and edges.links[edge, _PAIR] == pair:
            weight, successor = edges.amounts[edge, _COUNT], edges.links[edge, _SUCCESSOR]
            target = edges.amounts[edge, _REWARD] + edges.amounts[edge, _DISCOUNT] * value[successor]
            # West's update, by which one outcome gives its target exactly.
            squares += (target - mean) ** 2 * weight * count / (count + weight)
            count += weight
            mean += (target - mean) * (weight / count)
            edge = int(edges.links[edge, _NEXT])
        q[pair], error[pair], best = mean, math.sqrt(squares) / count, max(best, mean)
    return best
