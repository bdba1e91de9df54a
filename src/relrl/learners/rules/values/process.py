"""A state space as a Markov decision process, with its optimal values and those of any choice of edges."""

from collections.abc import Iterable

import numpy as np

from relrl.kernels import Flags, Indices, Reals
from relrl.learners.rules.budget import Budget
from relrl.learners.rules.reaching import Successors, spread
from relrl.learners.rules.values.iteration import Outcomes, Terms, Values, iterate
from relrl.worlds.space import UNSOLVABLE, Edges, StateSpace

NEGLIGIBLE = 1e-6
"""A difference in probability that iteration may have left."""

_PENALTY = 1e6  # in units of the dearest step, so that the likeliest way comes before the cheapest
_TOLERANCE = 1e-4
_SWEEPS, _SWEEPS_FOR_OPTIMUM = 400, 20_000
_FARTHEST_SIGHT = 0.99
_SHORTEST_SIGHT = 0.9


def planning_discount(discount: float, horizon: int) -> float:
    """A discount below 1 that stands in for a world's own and for its horizon, as rules cannot see the time."""
    return min(discount, max(_SHORTEST_SIGHT, 1 - 1 / horizon), _FARTHEST_SIGHT)


def first_outcomes(edges: Edges) -> Flags:
    """Of a space's edges, the first of each state and action."""
    return (np.diff(edges.source, prepend=-1) | np.diff(edges.action, prepend=-1)).astype(np.bool_)


def first_matches(matches: Iterable[Indices], source: Indices, states: int) -> tuple[Flags, Flags]:
    """The edges that the first rule with a match allows in each state, and the states that have such a rule."""
    taken, covered = np.zeros(len(source), np.bool_), np.zeros(states, np.bool_)
    for edges in matches:
        sources = source[edges]
        taken[edges[~covered[sources]]] = True
        covered[sources] = True
    return taken, covered


class Process:
    """The states in which there is something to do, and two more: success and failure. An edge is a state and action.

    With a `discount`, only rewards count, and each end is a success. Without one, the goal counts first, and then the
    cost. An outcome of probability 0 stands for an action that was never tried, which is taken to be a detour.
    """

    def __init__(self, space: StateSpace, discount: float | None, budget: Budget) -> None:
        edges, self._discount, self._budget = space.edges, discount, budget
        if discount is None:
            self.alive: Flags = (space.distances > 0) & (space.distances < UNSOLVABLE)
        else:
            self.alive = np.bincount(edges.source, minlength=len(space)) > 0
        self.size = size = int(np.count_nonzero(self.alive))
        lost = ~space.is_goal & (discount is None)
        number = np.where(self.alive, np.cumsum(self.alive) - 1, size + lost).astype(np.int32)
        rows = self.alive[edges.source]
        self.kept: Flags = rows & first_outcomes(edges)
        self.source = number[edges.source[self.kept]]
        edge, target, probability = np.cumsum(self.kept)[rows] - 1, number[edges.target[rows]], edges.probability[rows]
        self.tried: Flags = self._sums(edge, probability) > 0
        cost = self._sums(edge, probability * edges.cost[rows])
        if discount is None:
            # A step that is free, or that pays, would make a loop look as good as progress.
            cost = cost.clip(0) + (0.01 * cost[cost > 0].mean() if (cost > 0).any() else 1)
        self._scale = float(np.abs(cost).max(initial=0)) or 1.0
        self._order = np.argsort(space.distances[self.alive], kind="stable").astype(np.int32)
        self._set_outcomes(edge, target, probability * (discount or 1), cost)
        self.optimum = self._start_values()
        self._iterate(self.tried, np.zeros(size + 2, np.bool_), self.optimum, _TOLERANCE / 100, _SWEEPS_FOR_OPTIMUM)

    def assume_detours(self, detour: float) -> None:
        """From now on, an untried action ends as well as the best one would, at this much more cost."""
        outcomes, untried = self._outcomes, np.flatnonzero(~self.tried)
        risk, last = self.optimum.risk[self.source[untried]], outcomes.first_outcome[untried + 1] - 1
        outcomes.cost[untried] = self.optimum.cost[self.source[untried]] + detour
        outcomes.weight[last] = risk

    def values(self, taken: Flags, covered: Flags) -> Values:
        """Covered states take the worst of their taken edges, and others the best. With none, a state fails."""
        values = self._start_values() if self._discount is None else Values(*map(np.copy, self.optimum))
        self._iterate(taken, covered, values, _TOLERANCE, _SWEEPS)
        return values

    def of_edges(self, values: Values) -> Values:
        """The value of taking each edge, and going on as `values` has it."""
        outcomes = self._outcomes
        risk, cost = (self._sums(self._edge, outcomes.weight * column[outcomes.target]) for column in values)
        return Values(risk, cost + outcomes.cost)

    def regrets(self, values: Values) -> Values:
        """What each edge loses against its state's value."""
        edges = self.of_edges(values)
        return Values(edges.risk - values.risk[self.source], edges.cost - values.cost[self.source])

    def reached(self, taken: Flags, starts: Flags) -> Flags:
        """The states that some edges can lead to, other than success and failure."""
        reached = starts.copy()
        reached[self.size :] = True
        successors = Successors(self._outcomes.first_edge, self._outcomes.first_outcome, self._outcomes.target)
        spread(successors, taken, reached, np.empty(len(reached), np.int32))
        reached[self.size :] = False
        return reached

    def _set_outcomes(self, edge: Indices, target: Indices, weight: Reals, cost: Reals) -> None:
        """An outcome that changes nothing is solved for, which spares many sweeps. Each edge's last is failure."""
        stays, count = target == self.source[edge], len(self.source)
        leaves = 1 - self._sums(edge, weight * stays)
        self.idle: Flags = self._sums(edge, weight * ~stays) == 0
        """The edges that lead nowhere, as far as is known."""
        hopeless = self.idle & (self._discount is None)
        leaves[hopeless] = 1
        keys = np.append(edge[~stays] * (self.size + 2) + target[~stays], np.arange(1, count + 1) * (self.size + 2) - 1)
        keys, merged = np.unique(keys, return_inverse=True)
        self._edge, target = np.divmod(keys, self.size + 2)
        self._outcomes = Outcomes(
            self._order,
            np.searchsorted(self.source, np.arange(self.size + 3)).astype(np.int32),
            cost / leaves,
            np.searchsorted(self._edge, np.arange(count + 1)).astype(np.int32),
            target.astype(np.int32),
            np.bincount(merged, np.append(weight[~stays], hopeless), len(keys)) / leaves[self._edge],
        )

    def _start_values(self) -> Values:
        """Towards a goal, risk falls from 1, so a loop that never ends keeps it."""
        risk = np.full(self.size + 2, float(self._discount is None))
        risk[self.size :] = 0, 1
        return Values(risk, np.zeros(self.size + 2))

    def _iterate(self, taken: Flags, covered: Flags, values: Values, tolerance: float, sweeps: int) -> None:
        terms = Terms(_PENALTY * self._scale, tolerance * self._scale, sweeps)
        scratch = np.empty(len(taken) + self.size, np.int32)
        self._budget.spend(20_000 + 4 * iterate(self._outcomes, taken, covered, terms, scratch, values))

    def _sums(self, edge: Indices, amounts: Reals) -> Reals:
        return np.bincount(edge, amounts, len(self.source)).astype(np.float64)
