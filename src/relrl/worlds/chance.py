"""Kernels that draw an action's random numbers, or go through all the ways in which they can come out.

While an action is staged, each number has a record in the heap with the interval that it is known to lie in. A sample
starts as a point. To list outcomes, the interval starts whole and is cut by each comparison that it leaves open; a
path says which side to take at each cut.
"""

from relrl.kernels import Words, inline, inner
from relrl.logic.engine import layout as at
from relrl.logic.engine.arithmetic import to_number, to_value
from relrl.logic.engine.machine import fill
from relrl.logic.engine.store import intern, mix

# A draw in the code, with three registers.
LOW, HIGH, VALUE, NAME = 1, 2, 3, 4
# A number in the heap. Its MARK tells which action drew it.
_FROM, _TO = 2, 3
# A path: the outcome's probability, how many cuts are settled and how many have been made, then the side of each.
PROBABILITY, _SETTLED, CUTS, SIDES = range(4)

_DIGITS = 53


@inner
def happens(code: Words, heap: Words, draw: int, drawn: int, path: Words) -> bool:
    """Whether each of a list of draws falls in its range. `code[drawn]` counts the numbers sampled."""
    while draw:
        number = intern(heap, code, fill(code, draw + NAME))
        if heap[number + at.MARK] != heap[at.STAGE_STAMP]:
            heap[number + at.MARK] = heap[at.STAGE_STAMP]
            if len(path):
                heap[number + _FROM], heap[number + _TO] = to_value(0.0), to_value(1.0)
            else:
                code[drawn] += 1
                sample = (mix(heap[at.RANDOM] + code[drawn]) & (1 << _DIGITS) - 1) / (1 << _DIGITS)
                heap[number + _FROM] = heap[number + _TO] = to_value(sample)
        if _is_below(heap, number, code[code[draw + LOW]], path):
            return False
        if not _is_below(heap, number, code[code[draw + HIGH]], path):
            return False
        code[code[draw + VALUE]] = heap[number + _FROM]
        draw = code[draw + at.SIBLING]
    return True


@inline
def _is_below(heap: Words, number: int, bound: int, path: Words) -> bool:
    least, cut, most = to_number(heap[number + _FROM]), to_number(bound), to_number(heap[number + _TO])
    if not least < cut < most:
        return cut > least
    # A path that is too short is noticed by its CUTS, and its last side is overwritten meanwhile.
    side = min(SIDES + path[CUTS], len(path) - 1)
    if path[CUTS] >= path[_SETTLED]:
        path[side] = 0
    path[CUTS] += 1
    heap[number + (_FROM if path[side] else _TO)] = bound
    kept = most - cut if path[side] else cut - least
    path[PROBABILITY] = to_value(to_number(path[PROBABILITY]) / (most - least) * kept)
    return not path[side]


@inline
def first_outcome(path: Words) -> None:
    path[PROBABILITY], path[_SETTLED], path[CUTS] = to_value(1.0), 0, 0


@inline
def next_outcome(path: Words) -> bool:
    """Turn the path that has just been followed into the next one, if there is one."""
    cuts = path[CUTS]
    while cuts and path[SIDES + cuts - 1]:
        cuts -= 1
    first_outcome(path)
    if cuts:
        path[SIDES + cuts - 1], path[_SETTLED] = 1, cuts
    return bool(cuts)
