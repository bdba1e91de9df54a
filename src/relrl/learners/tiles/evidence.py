"""The default criterion: split, and respecialize, only where an analysis of variance of the TD targets says so."""

import math

from relrl.kernels import Reals, inline
from relrl.learners.tiles import layout as of
from relrl.learners.tiles.fringe import no_cell
from relrl.learners.tiles.layout import Agent, Options
from relrl.learners.tiles.selection import boost, is_available

_FIRST_TEST, _TEST_EVERY = 20, 10
# Targets are correlated and tested over and over, so the bar is far above that of one F-test.
_CONVINCING = 20
_PER_CELL = 3
_ADVANTAGE = 1.5
# Differences far below the spread of all targets are not worth a split, however certain they are.
_NEGLIGIBLE = 1e-4


@inline
def best_supported(agent: Agent, options: Options, tile: int) -> int:
    """The offer that a tile should be split on, in place of any split that it has, or 0."""
    row, links = agent.fringes[tile], agent.links
    if links[tile, of.VISITS] % _TEST_EVERY or row[of.COUNT] < _FIRST_TEST:
        return 0
    root, spread = agent.fringes[0], _spread(row)
    floor = (_NEGLIGIBLE * _spread(root) + 1e-12 * root[of.SQUARES]) / root[of.COUNT]
    incumbent = 0 if links[tile, of.FEATURE] == of.NONE else links[tile, of.INCUMBENT]
    to_beat = _explained(row, incumbent)[0] * (1 + boost(options, row, incumbent)) if incumbent else 0.0
    best, highest, offer = 0, float(_CONVINCING), of.FIRST_OFFER
    while offer < links[tile, of.END]:
        if offer != incumbent and is_available(options, row, offer):
            gain, cells = _explained(row, offer)
            variance = max(spread - gain, 0.0) / max(row[of.COUNT] - cells, 1.0) + floor
            # A split may tell little itself and much with those below it, so a rival must beat the whole subtree.
            is_safe = not incumbent or spread - gain < row[of.MISSES]
            gain *= 1 + boost(options, row, offer)
            score = gain / variance - _PER_CELL * (cells - 2)
            is_better = gain >= max(_ADVANTAGE * to_beat, to_beat + _CONVINCING * variance)
            if is_safe and is_better and highest < score < math.inf:
                best, highest = offer, score
        offer += int(row[offer + of.SIZE])
    return best


@inline
def _spread(row: Reals) -> float:
    """The targets' sum of squares about their mean."""
    return max(row[of.SQUARES] - row[of.SUM] ** 2 / row[of.COUNT], 0.0)


@inline
def _explained(row: Reals, offer: int) -> tuple[float, int]:
    """The sum of squares between an offer's cells, and how many of them have been visited."""
    count = total = squares = 0.0
    cells = 0
    for cell in range(offer + of.FIRST_CELL, no_cell(row, offer) + 1, of.CELL_SIZE):
        if row[cell + of.COUNT]:
            count += row[cell + of.COUNT]
            total += row[cell + of.SUM]
            squares += row[cell + of.SUM] ** 2 / row[cell + of.COUNT]
            cells += 1
    return squares - total**2 / count if cells > 1 else 0.0, cells
