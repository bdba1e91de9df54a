"""Numbers as values, and the operators on them."""

import math

import numpy as np

from relrl.kernels import inline, inner
from relrl.logic.engine import layout as at

# An operator's code is its place here. Comparisons give 1 or 0.
OPERATORS = (
    *[(name, 2) for name in ("<", "=<", "=:=", "=\\=", "+", "-", "*", "/", "//", "mod", "**", "min", "max")],
    *[(name, 1) for name in ("+", "-", "abs", "sqrt", "exp", "log", "floor", "ceiling")],
)
_LESS, _AT_MOST, _EQUAL, _UNEQUAL = range(4)
_ADD, _SUBTRACT, _MULTIPLY, _DIVIDE, _QUOTIENT, _MODULO, _POWER, _MIN, _MAX = range(4, 13)
_SAME, _NEGATE, _ABS, _SQRT, _EXP, _LOG, _FLOOR, _CEILING = range(13, 21)

SMALLEST = float(np.finfo(np.float64).smallest_normal)


@inline
def to_number(value: int) -> float:
    """The number that a value stands for; NaN for a symbol."""
    return math.nan if 0 <= value < at.SYMBOLS_END else np.int64(value).view(np.float64)


@inline
def to_value(number: float) -> int:
    """The value that stands for a number; UNBOUND unless it is finite."""
    if not abs(number) < math.inf:
        return at.UNBOUND
    return at.ZERO if abs(number) < SMALLEST else int(np.float64(number).view(np.int64))


@inline
def add_exactly(total: float, remainder: float, summand: float) -> tuple[float, float]:
    """Add to a sum that is kept in two doubles, so that it does not depend on the order of its terms (Dekker 1971)."""
    rounded = total + summand
    part = rounded - total
    remainder += (total - (rounded - part)) + (summand - part)
    total = rounded + remainder
    return total, remainder - (total - rounded)


@inner
def compute(operator: int, left: int, right: int) -> int:
    """The value of an operation, or UNBOUND if it has none. A unary operator is given its operand twice."""
    x, y = to_number(left), to_number(right)
    return at.UNBOUND if x != x or y != y else to_value(_apply(operator, x, y))


@inline
def _apply(operator: int, x: float, y: float) -> float:
    if operator == _LESS:
        return 1.0 if x < y else 0.0
    if operator == _AT_MOST:
        return 1.0 if x <= y else 0.0
    if operator == _EQUAL:
        return 1.0 if x == y else 0.0
    if operator == _UNEQUAL:
        return 1.0 if x != y else 0.0
    if operator == _ADD:
        return x + y
    if operator == _SUBTRACT:
        return x - y
    if operator == _MULTIPLY:
        return x * y
    if operator == _DIVIDE:
        return x / y
    if operator == _QUOTIENT:
        return np.trunc(x / y)
    if operator == _MODULO:
        return x - y * np.floor(x / y)
    if operator == _POWER:
        return x**y
    if operator == _MIN:
        return x if x < y else y
    if operator == _MAX:
        return x if x > y else y
    if operator == _NEGATE:
        return -x
    if operator == _ABS:
        return abs(x)
    if operator == _SQRT:
        return math.sqrt(x)
    if operator == _EXP:
        return math.exp(x)
    if operator == _LOG:
        return math.log(x)
    if operator == _FLOOR:
        return np.floor(x)
    if operator == _CEILING:
        return np.ceil(x)
    return x
