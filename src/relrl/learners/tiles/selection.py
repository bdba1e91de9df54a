"""What a tile remembers of its earlier choices: the blacklist, boost and concrete (Bloch and Laird, section 3)."""

from relrl.kernels import Reals, inline
from relrl.learners.tiles import layout as of
from relrl.learners.tiles.layout import Agent, Options

_BOOST_SCALE = 0.1
_STABLE_VISITS = 300


@inline
def is_available(options: Options, row: Reals, offer: int) -> bool:
    """Whether an offer has cells yet, and is not blacklisted for having been chosen before."""
    is_blacklisted = options.respecialize == of.BLACKLIST and row[offer + of.BOOST] > 0
    return row[offer + of.CUT] == row[offer + of.CUT] and not is_blacklisted


@inline
def boost(options: Options, row: Reals, offer: int) -> float:
    return _BOOST_SCALE * row[offer + of.BOOST] if options.respecialize >= of.BOOSTED else 0.0


@inline
def note_selection(agent: Agent, options: Options, tile: int) -> None:
    """Boost the feature that a tile has just been split on, by 1, then 2 and so on. With no other left, it is final."""
    links, row = agent.links, agent.fringes[tile]
    links[tile, of.SELECTIONS] += 1
    row[links[tile, of.INCUMBENT] + of.BOOST] += links[tile, of.SELECTIONS]
    offer = of.FIRST_OFFER
    while offer < links[tile, of.END] and row[offer + of.BOOST]:
        offer += int(row[offer + of.SIZE])
    is_exhausted = options.respecialize == of.BLACKLIST and offer == links[tile, of.END]
    links[tile, of.CONCRETE] = is_exhausted or options.respecialize == of.NEVER


@inline
def set_if_stable(agent: Agent, options: Options, tile: int) -> None:
    """Make a split concrete once it has stood for long enough."""
    links = agent.links
    if options.respecialize == of.BOOSTED_CONCRETE and links[tile, of.FEATURE] != of.NONE:
        links[tile, of.CONCRETE] |= links[tile, of.VISITS] >= _STABLE_VISITS
