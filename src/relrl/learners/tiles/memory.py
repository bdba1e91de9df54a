"""An agent's arrays: made, grown when a kernel asks, and turned into and out of a tile coding."""

import itertools
from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np

from relrl.errors import InputError
from relrl.learners.tiles import layout as of
from relrl.learners.tiles import tree
from relrl.learners.tiles.catalogue import Catalogue
from relrl.learners.tiles.gq import DivergedError
from relrl.learners.tiles.language import Language
from relrl.learners.tiles.layout import Agent, Options
from relrl.learners.tiles.step import BadRewardError, TooManyActionsError
from relrl.logic.engine import Program
from relrl.logic.signature import Signature
from relrl.policy.tiles import Tile, TileCoding

_T = TypeVar("_T")

_MATCHES_PER_FEATURE, _MOST_MATCHES = 1024, 2**19
_FRINGE_WORDS = 2**27  # A gigabyte.
_DIGITS = 6  # Of a saved weight. The learning rate leaves far more noise in it.


class Memory:
    """Starts with one tile, or with a tile coding, whose own definitions of its features then stand."""

    def __init__(
        self, program: Program, signature: Signature, language: Language, options: Options, start: TileCoding | None
    ) -> None:
        self.options = options
        self._catalogue = catalogue = Catalogue(program, signature, language.grammar)
        catalogue.numbers(start.features if start else ())
        catalogue.numbers(filter(None, [language.action_name]))
        offered = catalogue.numbers(language.features)
        cells = sum(catalogue.features[number].cells + 1 for number in offered)
        self.agent = catalogue.installed(_one_tile(len(offered), cells))
        first = language.action_name
        root = start.root if start else Tile(0, first, 0, (Tile(0),) * first.cells) if first else Tile(0)
        if first and root.feature and root.feature.name == first.name:
            # An action's worth often has no link with the state until the kinds of action are told apart.
            offers = [catalogue.that_concern(name, offered) for name in root.feature.values]
            self._graft(0, root, [], *offers)
        else:
            self._graft(0, root, offered)

    @property
    def tiles(self) -> int:
        return int(self.agent.counters[of.TILES])

    @property
    def respecializations(self) -> int:
        return int(self.agent.counters[of.RESPECIALIZATIONS])

    def run(self, call: Callable[[], _T]) -> _T:
        """Make a call that hands `agent` and `options` to a kernel, and again each time that they had to change."""
        while True:
            try:
                return call()
            except tree.UnknownExtensionsError:
                self._catalogue.extend(self._wanted)
                self.agent = self._catalogue.installed(self.agent)
            except tree.NoRoomError:
                self._grow(self._wanted)
            except TooManyActionsError:
                self.agent = self.agent._replace(choices=np.zeros((2 * self._wanted, of.CHOICE_SIZE)))
            except BadRewardError:
                raise InputError(f"{self._when} the reward is not a finite number.") from None
            except DivergedError:
                advice = "Lower learning_rate, or scale the rewards down."
                raise InputError(f"{self._when} a weight is no longer a finite number. {advice}") from None

    def tile(self, number: int = 0) -> Tile:
        """A tile and all within it, as a policy has them."""
        links, weights = self.agent.links, self.agent.weights
        weight, child, children = float(f"{weights[number, of.WEIGHT]:.{_DIGITS}g}"), links[number, of.CHILD], []
        while child:
            children.append(self.tile(child))
            child = links[child, of.SIBLING]
        if not children:
            return Tile(weight)
        threshold = float(weights[number, of.THRESHOLD])
        feature = self._catalogue.features[links[number, of.FEATURE]]
        return Tile(weight, feature, int(threshold) if threshold.is_integer() else threshold, tuple(children))

    @property
    def _wanted(self) -> int:
        return int(self.agent.counters[of.WANTED])

    @property
    def _when(self) -> str:
        return f"after {self.agent.counters[of.DECISIONS]:,} steps,"

    def _graft(self, number: int, tile: Tile, offers: list[int] | None, *within: list[int]) -> None:
        """Copy a tile to a leaf, which may be given offers. So may its children, by `within`."""
        if offers is not None:
            tree.plant(self.agent, number, np.array(offers, np.int32))
        self.agent.weights[number, of.WEIGHT] = tile.weight
        if tile.feature:
            (feature,) = self._catalogue.numbers([tile.feature])
            self.run(lambda: tree.graft(self.agent, self.options, number, feature, tile.threshold))
            child = int(self.agent.links[number, of.CHILD])
            for part, own in itertools.zip_longest(tile.children, within):
                self._graft(child, part, own)
                child = int(self.agent.links[child, of.SIBLING])

    def _grow(self, width: int) -> None:
        agent = self.agent
        rows, old_width = agent.fringes.shape
        rows, width = (2 * rows, old_width) if width <= old_width else (rows, width + width // 8)
        self.agent = agent._replace(
            links=_enlarged(agent.links, rows, of.LINK_SIZE),
            weights=_enlarged(agent.weights, rows, of.WEIGHT_SIZE),
            fringes=_enlarged(agent.fringes, rows, width),
            lists=_enlarged(agent.lists, len(agent.lists), rows),
            amounts=_enlarged(agent.amounts, len(agent.amounts), rows),
        )
        self.options = self.options._replace(most_tiles=min(self.options.most_tiles, _FRINGE_WORDS // width))


def _one_tile(features: int, cells: int) -> Agent:
    matches = min(_MATCHES_PER_FEATURE << features.bit_length(), _MOST_MATCHES)
    return Agent(
        features=np.zeros((0, of.FEATURE_SIZE), np.int32),
        measures=np.zeros((0, of.MEASURE_SIZE)),
        extensions=np.zeros(0, np.int32),
        matches=np.zeros(2 * matches, np.int64),
        links=np.zeros((1, of.LINK_SIZE), np.int32),
        weights=np.zeros((1, of.WEIGHT_SIZE)),
        fringes=np.zeros((1, of.FIRST_OFFER + of.FIRST_CELL * features + of.CELL_SIZE * cells)),
        lists=np.zeros((3, 1), np.int32),
        amounts=np.zeros((2, 1)),
        choices=np.zeros((16, of.CHOICE_SIZE)),
        counters=np.zeros(of.COUNTER_SIZE, np.int64),
        totals=np.zeros(of.TOTAL_SIZE),
    )


def _enlarged(matrix: np.ndarray[Any, Any], rows: int, columns: int) -> np.ndarray[Any, Any]:
    larger = np.zeros((rows, columns), matrix.dtype)
    larger[: matrix.shape[0], : matrix.shape[1]] = matrix
    return larger
