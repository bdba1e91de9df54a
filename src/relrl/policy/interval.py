"""A confidence interval for a mean. Importing SciPy for it would take longer than most evaluations."""

import math
import statistics
from collections.abc import Iterable, Sequence

from relrl import limits
from relrl.errors import InputError

_Z = statistics.NormalDist().inv_cdf(0.975)
_FEW_DEGREES = {1: 12.7062, 2: 4.3027, 3: 3.1824, 4: 2.7764, 5: 2.5706, 6: 2.4469, 7: 2.3646}


def require_averageable(returns: Iterable[float]) -> None:
    if not all(abs(return_) < limits.RETURN for return_ in returns):
        raise InputError(
            f"an episode's return is beyond {limits.RETURN:g}, too large to average. Scale the rewards down."
        )


def interval(values: Sequence[float]) -> tuple[float, float] | None:
    """Student's 95% interval for the mean; None for a single value."""
    if len(values) < 2:
        return None
    mean = statistics.fmean(values)
    radius = _t(len(values) - 1) * statistics.stdev(values) / math.sqrt(len(values))
    return mean - radius, mean + radius


def _t(degrees: int) -> float:
    """The 97.5% quantile. Past the table, the Cornish-Fisher expansion is right to within 0.001."""
    z = _Z
    terms = z, (z**3 + z) / 4, (5 * z**5 + 16 * z**3 + 3 * z) / 96, (3 * z**7 + 19 * z**5 + 17 * z**3 - 15 * z) / 384
    return _FEW_DEGREES.get(degrees) or sum(term / degrees**power for power, term in enumerate(terms))
