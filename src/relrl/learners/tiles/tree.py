"""The tree of tiles: finding an action's, splitting one, and taking a split back."""

import math

import numpy as np

from relrl.kernels import Indices, Words, inline, inner, kernel
from relrl.learners.tiles import layout as of
from relrl.learners.tiles.gq import decay_traces
from relrl.learners.tiles.layout import Agent, Options
from relrl.learners.tiles.matching import cell_of, measure
from relrl.learners.tiles.selection import note_selection


class UnknownExtensionsError(Exception):
    """The extensions of the feature `counters[WANTED]` must be worked out."""


class NoRoomError(Exception):
    """The arrays need more rows for tiles, or fringes of the width `counters[WANTED]`."""


@inline
def descend(code: Words, heap: Words, agent: Agent, action: int) -> tuple[int, float]:
    """An action's finest tile, and its Q."""
    links, weights = agent.links, agent.weights
    tile, value = 0, weights[0, of.WEIGHT]
    while links[tile, of.FEATURE] != of.NONE:
        feature = links[tile, of.FEATURE]
        cell = cell_of(agent, feature, measure(code, heap, agent, feature, action), weights[tile, of.THRESHOLD])
        if cell == agent.features[feature, of.CELLS]:
            break
        tile = links[tile, of.CHILD]
        for _ in range(cell):
            tile = links[tile, of.SIBLING]
        value += weights[tile, of.WEIGHT]
    return tile, value


@inline
def path_sum(agent: Agent, tile: int) -> float:
    """The sum of the weights from the root down to a tile."""
    total = agent.weights[0, of.WEIGHT]
    while tile:
        total += agent.weights[tile, of.WEIGHT]
        tile = agent.links[tile, of.PARENT]
    return total


@kernel
def plant(agent: Agent, tile: int, features: Indices) -> None:
    """Offer some features to a leaf that has no offers. If it is the root, make it first."""
    if not tile:
        _clear(agent, 0)
        agent.counters[of.TILES] = agent.counters[of.USED] = 1
    for feature in features:
        _offer(agent, tile, feature, agent.measures[feature, of.LEAST], agent.measures[feature, of.MOST], 1, 0.0)


@kernel
def graft(agent: Agent, options: Options, tile: int, feature: int, cut: float) -> None:
    """Split a leaf as a saved tile coding has it. If the leaf has no such offer, it gets one."""
    row, offer = agent.fringes[tile], of.FIRST_OFFER
    while offer < agent.links[tile, of.END] and row[offer + of.OFFERED] != feature:
        offer += int(row[offer + of.SIZE])
    prepare(agent, tile, feature, _offer_size(agent, feature))
    if offer == agent.links[tile, of.END]:
        _offer(agent, tile, feature, -math.inf, math.inf, 1, 0.0)
    row[offer + of.CUT] = cut
    split(agent, tile, offer)
    note_selection(agent, options, tile)


@inner
def prepare(agent: Agent, tile: int, feature: int, extra: int) -> None:
    """Raise, with nothing changed, unless all is ready for a split whose fringes have some extra width."""
    features, counters = agent.features, agent.counters
    if features[feature, of.EXTENSIONS] == of.NONE:
        counters[of.WANTED] = feature
        raise UnknownExtensionsError
    width = agent.links[tile, of.END] + extra
    for extension in agent.extensions[features[feature, of.EXTENSIONS] : features[feature, of.EXTENSIONS_END]]:
        width += _offer_size(agent, extension)
    if width > agent.fringes.shape[1] or counters[of.TILES] + features[feature, of.CELLS] > len(agent.links):
        counters[of.WANTED] = width
        raise NoRoomError


@inner
def split(agent: Agent, tile: int, offer: int) -> None:
    """Give a leaf a child for each cell of an offer. Their weights are zero, so Q does not change."""
    links, row = agent.links, agent.fringes[tile]
    feature = int(row[offer + of.OFFERED])
    links[tile, of.FEATURE], links[tile, of.INCUMBENT], links[tile, of.VISITS] = feature, offer, 0
    agent.weights[tile, of.THRESHOLD] = row[offer + of.CUT]
    for cell in range(agent.features[feature, of.CELLS] - 1, -1, -1):
        child = _take_row(agent)
        links[child, of.PARENT], links[child, of.DEPTH] = tile, links[tile, of.DEPTH] + 1
        links[child, of.SIBLING], links[tile, of.CHILD] = links[tile, of.CHILD], child
        _inherit_offers(agent, child, cell)


@inner
def collapse(agent: Agent, top: int) -> None:
    """Free all the tiles within one, which becomes a leaf again."""
    links, counters = agent.links, agent.counters
    counters[of.TRACED] = decay_traces(agent.weights, agent.lists[of.ELIGIBLE], counters[of.TRACED], 0.0)
    while links[top, of.CHILD]:
        tile = top
        while links[tile, of.CHILD]:
            tile = links[tile, of.CHILD]
        links[links[tile, of.PARENT], of.CHILD] = links[tile, of.SIBLING]
        links[tile, of.SIBLING], counters[of.FREE] = counters[of.FREE], tile
        counters[of.TILES] -= 1
    links[top, of.FEATURE] = of.NONE


@inline
def _take_row(agent: Agent) -> int:
    counters = agent.counters
    tile = counters[of.FREE] or counters[of.USED]
    if counters[of.FREE]:
        counters[of.FREE] = agent.links[tile, of.SIBLING]
    else:
        counters[of.USED] += 1
    counters[of.TILES] += 1
    _clear(agent, tile)
    return tile


@inline
def _clear(agent: Agent, tile: int) -> None:
    agent.links[tile, :] = 0
    agent.weights[tile, :] = 0
    agent.fringes[tile, : of.FIRST_OFFER] = 0
    agent.links[tile, of.FEATURE], agent.links[tile, of.END] = of.NONE, of.FIRST_OFFER


@inline
def _inherit_offers(agent: Agent, child: int, cell: int) -> None:
    """A child is offered its parent's other features, and what the split's own feature can be refined to."""
    features, measures, parent = agent.features, agent.measures, agent.links[child, of.PARENT]
    row, offer, value = agent.fringes[parent], of.FIRST_OFFER, path_sum(agent, parent)
    while offer < agent.links[parent, of.END]:
        feature, level = int(row[offer + of.OFFERED]), int(row[offer + of.LEVEL])
        low, high, kind = row[offer + of.LOW], row[offer + of.HIGH], features[feature, of.KIND]
        features[feature, of.MARK] = 1
        is_incumbent = offer == agent.links[parent, of.INCUMBENT]
        if is_incumbent:
            low, high, level = row[offer + of.CUT] if cell else low, high if cell else row[offer + of.CUT], level + 1
        if not is_incumbent or kind == of.REAL or (kind == of.INTEGER and high - low > 1):
            _offer(agent, child, feature, low, high, level, value)
        offer += int(row[offer + of.SIZE])
    feature = agent.links[parent, of.FEATURE]
    for extension in agent.extensions[features[feature, of.EXTENSIONS] : features[feature, of.EXTENSIONS_END]]:
        if cell == 0 and not features[extension, of.MARK]:
            _offer(agent, child, extension, measures[extension, of.LEAST], measures[extension, of.MOST], 1, value)
    offer = of.FIRST_OFFER
    while offer < agent.links[parent, of.END]:
        features[int(row[offer + of.OFFERED]), of.MARK] = 0
        offer += int(row[offer + of.SIZE])


@inline
def _offer_size(agent: Agent, feature: int) -> int:
    return of.FIRST_CELL + of.CELL_SIZE * (agent.features[feature, of.CELLS] + 1)


@inner
def _offer(agent: Agent, tile: int, feature: int, low: float, high: float, level: int, value: float) -> None:
    """Add an offer to a fringe. Its cells' estimates start from a value."""
    row, offer, size = agent.fringes[tile], agent.links[tile, of.END], _offer_size(agent, feature)
    agent.links[tile, of.END] += size
    row[offer : offer + size] = 0
    kind = agent.features[feature, of.KIND]
    if kind >= of.INTEGER:
        if math.isinf(agent.measures[feature, of.MOST]) or math.isinf(high - low):
            low, high = math.inf, -math.inf
        row[offer + of.LOW], row[offer + of.HIGH] = low, high
        row[offer + of.CUT] = np.floor((low + high) / 2) if kind == of.INTEGER else (low + high) / 2
    row[offer + of.OFFERED], row[offer + of.SIZE], row[offer + of.LEVEL] = feature, size, level
    for cell in range(offer + of.FIRST_CELL, offer + size, of.CELL_SIZE):
        row[cell + of.ESTIMATE] = value
