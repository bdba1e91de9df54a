"""The statistics behind stopping and pruning. Importing SciPy for them would take longer than most fits."""

import functools
import math

import numpy as np

from relrl.kernels import kernel

# C4.5's table from a confidence level to a normal deviate. Its rough interpolation is part of the method's results.
_LEVELS = (0, 0.001, 0.005, 0.01, 0.05, 0.10, 0.20, 0.40, 1.00)
_DEVIATES = (4.0, 3.09, 2.58, 2.33, 1.65, 1.28, 0.84, 0.25, 0.00)

_NEGLIGIBLE = 1e-30


@kernel
def f_test(share: float, degrees: int) -> float:
    """The chance that a random split removes at least this share of the variance: the tail of F(1, degrees).

    That is the two tails of Student's t, which have a finite series (Abramowitz and Stegun 26.7.3 and 26.7.4).
    """
    if degrees < 1:
        return 1.0
    share = min(share, 1.0)
    sine, cosine = math.sqrt(share), math.sqrt(1 - share)
    series = term = 1.0
    for step in range(2 + degrees % 2, degrees - 1, 2):
        term *= (1 - share) * (step - 1) / step
        series += term
        if term < _NEGLIGIBLE:
            break
    if degrees % 2 == 0:
        return 1 - sine * series
    return 1 - (math.asin(sine) + (sine * cosine * series if degrees > 1 else 0)) * 2 / math.pi


def c45_errors(examples: int, errors: int, confidence: float) -> float:
    """A pessimistic count of a leaf's errors: the upper end of their confidence interval (Quinlan 1993)."""
    if not errors:
        return examples * (1 - math.pow(confidence, 1 / examples))
    square, wrong = _deviate(confidence) ** 2, errors + 0.5
    radius = math.sqrt(square * (wrong * (1 - wrong / examples) + square / 4))
    return examples * (wrong + square / 2 + radius) / (examples + square)


@functools.lru_cache(1)
def _deviate(confidence: float) -> float:
    return float(np.interp(confidence, _LEVELS, _DEVIATES))
