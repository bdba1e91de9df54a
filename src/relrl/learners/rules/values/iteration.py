"""Kernels for value iteration on one example, with some of its edges taken."""

from typing import NamedTuple

from relrl.kernels import Flags, Indices, Reals, kernel


class Outcomes(NamedTuple):
    """State s has the edges from `first_edge[s]` on, and edge e the outcomes from `first_outcome[e]` on.

    An outcome's `weight` is its probability times the discount. `order` has the states, nearest to a goal first.
    """

    order: Indices
    first_edge: Indices
    cost: Reals
    first_outcome: Indices
    target: Indices
    weight: Reals


class Values(NamedTuple):
    """For each state or edge, the probability of failing and the expected cost."""

    risk: Reals
    cost: Reals


class Terms(NamedTuple):
    """Failing counts as a cost of `penalty`. Iteration ends when no value moves by `tolerance`, or after `sweeps`."""

    penalty: float
    tolerance: float
    sweeps: int


@kernel
def iterate(outcomes: Outcomes, taken: Flags, covered: Flags, terms: Terms, scratch: Indices, values: Values) -> int:
    """Gauss-Seidel sweeps, in which a covered state takes its worst edge and another its best. Returns the work."""
    count = work = 0
    for state in outcomes.order:
        for edge in range(outcomes.first_edge[state], outcomes.first_edge[state + 1]):
            if taken[edge]:
                scratch[count] = edge
                count += 1
        scratch[count] = -1
        count += 1
    for _ in range(terms.sweeps):
        place, change = 0, 0.0
        for state in outcomes.order:
            sign = -1.0 if covered[state] else 1.0
            least, state_risk, state_cost = 1e300, 1.0, 0.0
            while scratch[place] >= 0:
                edge = scratch[place]
                risk, cost = 0.0, outcomes.cost[edge]
                for outcome in range(outcomes.first_outcome[edge], outcomes.first_outcome[edge + 1]):
                    risk += outcomes.weight[outcome] * values.risk[outcomes.target[outcome]]
                    cost += outcomes.weight[outcome] * values.cost[outcomes.target[outcome]]
                    work += 1
                if risk > 1 - 1e-12:
                    # The cost of a loop would grow without end.
                    risk, cost = 1.0, 0.0
                key = sign * (terms.penalty * risk + cost)
                if key < least:
                    least, state_risk, state_cost = key, risk, cost
                place += 1
            place += 1
            moved = terms.penalty * abs(state_risk - values.risk[state]) + abs(state_cost - values.cost[state])
            change, values.risk[state], values.cost[state] = max(change, moved), state_risk, state_cost
        if change <= terms.tolerance:
            break
    return work + len(taken)
