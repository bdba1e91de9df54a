"""What each tile learns about the features that it could be split on: a leaf's fringe, and a split tile's rivals."""

from relrl.kernels import Reals, inline
from relrl.learners.tiles import layout as of
from relrl.learners.tiles.layout import Agent, Options
from relrl.learners.tiles.matching import cell_of

_ESTIMATE_CREDIT = 0.3  # The share of the learning rate that the authors gave to an estimate.
_VALUES_WATCHED = 10


@inline
def cell_at(agent: Agent, row: Reals, offer: int, value: float) -> int:
    """Where a fringe has the record of an offer's cell for a value."""
    cell = cell_of(agent, int(row[offer + of.OFFERED]), value, row[offer + of.CUT])
    return offer + of.FIRST_CELL + of.CELL_SIZE * cell


@inline
def no_cell(row: Reals, offer: int) -> int:
    """The record after those of an offer's cells."""
    return offer + int(row[offer + of.SIZE]) - of.CELL_SIZE


@inline
def record(agent: Agent, options: Options, tile: int, target: float, error: float) -> None:
    """Add a TD target to the cell that the action taken was in, for each of a tile's offers."""
    if tile and agent.links[tile, of.CONCRETE]:
        return
    # The root's totals are the scale for all tiles, so it keeps them even once it has no rivals.
    row, offer = agent.fringes[tile], of.FIRST_OFFER
    end = offer if agent.links[tile, of.CONCRETE] else agent.links[tile, of.END]
    is_leaf = agent.links[tile, of.FEATURE] == of.NONE
    agent.links[tile, of.VISITS] = agent.links[tile, of.VISITS] % 2_000_000_000 + 1
    while offer < end:
        value = agent.measures[int(row[offer + of.OFFERED]), of.MEASURE]
        if row[offer + of.CUT] != row[offer + of.CUT]:
            _watch(row, offer, value)
        elif options.criterion == of.EVIDENCE:
            cell = cell_at(agent, row, offer, value)
            row[cell + of.SUM] = row[cell + of.SUM] + target if row[cell + of.COUNT] else target
            row[cell + of.COUNT] += 1
        elif value == value:
            _estimate(agent, row, cell_at(agent, row, offer, value), target, options.learning_rate, is_leaf)
        offer += int(row[offer + of.SIZE])
    if options.criterion == of.EVIDENCE:
        row[of.COUNT] += 1
        row[of.SUM] += target
        row[of.SQUARES] += target * target
        row[of.MISSES] += error * error
        if row[of.COUNT] >= options.memory:
            _forget_half(row, end)


@inline
def restart(agent: Agent, tile: int) -> None:
    """Have the paper's criteria count anew from a split on. The estimates stay."""
    row, offer = agent.fringes[tile], of.FIRST_OFFER
    while offer < agent.links[tile, of.END]:
        row[offer + of.CHANGE] = 0
        for cell in range(offer + of.FIRST_CELL, no_cell(row, offer), of.CELL_SIZE):
            row[cell + of.COUNT] = row[cell + of.ERROR] = 0
        offer += int(row[offer + of.SIZE])


@inline
def _estimate(agent: Agent, row: Reals, cell: int, target: float, rate: float, is_leaf: bool) -> None:
    error, before = target - row[cell + of.ESTIMATE], row[cell + of.ERROR]
    row[cell + of.ESTIMATE] += rate * _ESTIMATE_CREDIT * error
    row[cell + of.ERROR] += abs(error)
    row[cell + of.COUNT] += 1
    if is_leaf:
        agent.totals[of.POPULATION] += row[cell + of.COUNT] == 1
        agent.totals[of.ERRORS] += abs(error)
        agent.totals[of.SQUARED_ERRORS] += row[cell + of.ERROR] ** 2 - before**2


@inline
def _watch(row: Reals, offer: int, value: float) -> None:
    """Cut a number without a range at the mean of its first values, once they differ. They are kept in `no_cell`."""
    if value == value:
        seen = no_cell(row, offer)
        low, high = min(row[offer + of.LOW], value), max(row[offer + of.HIGH], value)
        count, total = row[seen + of.COUNT] + 1, row[seen + of.ERROR] + value
        if count >= _VALUES_WATCHED and low < total / count < high:
            row[offer + of.CUT], count, total = total / count, 0.0, 0.0
        row[offer + of.LOW], row[offer + of.HIGH], row[seen + of.COUNT], row[seen + of.ERROR] = low, high, count, total


@inline
def _forget_half(row: Reals, end: int) -> None:
    for field in range(of.FIRST_OFFER):
        row[field] /= 2
    offer = of.FIRST_OFFER
    while offer < end:
        if row[offer + of.CUT] == row[offer + of.CUT]:
            for cell in range(offer + of.FIRST_CELL, no_cell(row, offer) + 1, of.CELL_SIZE):
                # A count that dwindles for ever would become a denormal number, and slow.
                row[cell + of.COUNT] = row[cell + of.COUNT] / 2 if row[cell + of.COUNT] > 1e-3 else 0
                row[cell + of.SUM] = row[cell + of.SUM] / 2 if row[cell + of.COUNT] else 0
        offer += int(row[offer + of.SIZE])
