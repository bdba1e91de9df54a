"""GQ(lambda) (Maei and Sutton 2010) for any linear function with few active features, in that paper's symbols."""

import math
from typing import NamedTuple

from relrl.kernels import Indices, RealMatrix, Reals, inline, kernel
from relrl.learners.tiles.layout import SECONDARY, TRACE, WEIGHT

_SMALLEST_TRACE = 1e-4


class DivergedError(Exception):
    """A weight is no longer a finite number."""


class Vector(NamedTuple):
    """The rows of the weights at which a vector is not zero, and its values there."""

    rows: Indices
    values: Reals


class Rates(NamedTuple):
    alpha: float
    eta: float
    gamma: float
    lambda_: float


@inline
def dot(weights: RealMatrix, column: int, vector: Vector) -> float:
    total = 0.0
    for place in range(len(vector.rows)):
        total += weights[vector.rows[place], column] * vector.values[place]
    return total


@inline
def _add(weights: RealMatrix, column: int, factor: float, vector: Vector) -> None:
    for place in range(len(vector.rows)):
        weights[vector.rows[place], column] += factor * vector.values[place]


@inline
def decay_traces(weights: RealMatrix, traced: Indices, count: int, factor: float) -> int:
    """Scale the traces of the rows `traced[:count]`, and return how many of them still have one."""
    kept = 0
    for row in traced[:count]:
        weights[row, TRACE] *= factor
        if abs(weights[row, TRACE]) < _SMALLEST_TRACE:
            weights[row, TRACE] = 0
        else:
            traced[kept] = row
            kept += 1
    return kept


@kernel
def update(
    weights: RealMatrix, traced: Indices, count: int, phi: Vector, rho: float, r: float, phi_bar: Vector, rates: Rates
) -> int:
    """Learn from one step, and return how many rows have a trace.

    `phi` is for the action taken, and `rho` the ratio of its chances under the target policy and the behaviour.
    `phi_bar` is what the target policy expects next: nothing, after the end. Theta is WEIGHT, and w is SECONDARY.
    """
    alpha, eta, gamma, lambda_ = rates
    delta = r + gamma * dot(weights, WEIGHT, phi_bar) - dot(weights, WEIGHT, phi)
    count = decay_traces(weights, traced, count, gamma * lambda_ * rho)
    for row in phi.rows:
        if not weights[row, TRACE]:
            traced[count] = row
            count += 1
    _add(weights, TRACE, 1.0, phi)

    w_phi, w_e, size = dot(weights, SECONDARY, phi), 0.0, 0.0
    for row in traced[:count]:
        w_e += weights[row, SECONDARY] * weights[row, TRACE]
        weights[row, WEIGHT] += alpha * delta * weights[row, TRACE]
        weights[row, SECONDARY] += alpha * eta * delta * weights[row, TRACE]
        size += abs(weights[row, WEIGHT])
    _add(weights, WEIGHT, -alpha * gamma * (1 - lambda_) * w_e, phi_bar)
    _add(weights, SECONDARY, -alpha * eta * w_phi, phi)
    if not math.isfinite(size + dot(weights, WEIGHT, phi_bar) + dot(weights, SECONDARY, phi)):
        raise DivergedError
    return count
