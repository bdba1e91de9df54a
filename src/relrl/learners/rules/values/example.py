"""An explored problem with values, and how far a choice of its edges falls short of the best."""

import functools
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from relrl.kernels import Flags, Reals
from relrl.learners.rules.budget import Budget
from relrl.learners.rules.example import Description
from relrl.learners.rules.values.iteration import Values
from relrl.learners.rules.values.process import NEGLIGIBLE, Process
from relrl.learners.rules.vocabulary import Vocabulary
from relrl.worlds.space import StateSpace

_HOPE = 1e-3  # the least chance that it is a fault to throw away


class Shortfall(NamedTuple):
    """The probability lost and the cost added, each summed over the states that count."""

    risk: float
    cost: float
    gives_up: bool
    """Whether a state with a chance is left with none, by a loop or for want of a rule."""


class ValuedExample(Description):
    """A process, with the truth of every feature in each of its states. Episodes begin in the space's `starts`."""

    def __init__(
        self,
        space: StateSpace,
        vocabulary: Vocabulary,
        budget: Budget,
        discount: float | None = None,
        starts: Sequence[int] = (0,),
        importance: Reals | None = None,
    ) -> None:
        self.process = process = Process(space, discount, budget)
        super().__init__(space, vocabulary, process.alive, process.kept)
        self.starts: Flags = np.append(np.isin(np.flatnonzero(process.alive), starts), [False, False])
        self.states: Flags = np.arange(len(self)) < self.alive
        given = np.ones(self.alive) if importance is None else importance[process.alive]
        self._importance = np.append(given / given.mean() if self.alive else given, [0, 0])
        self.has_dead_ends = bool((process.of_edges(process.optimum).risk[~process.idle] > NEGLIGIBLE).any())
        # Most changes to a list leave its choices on most examples as they were.
        self._shortfall = functools.lru_cache(64)(self._find_shortfall)

    def assume_detours(self, detour: float) -> None:
        """An action that was never tried costs this much more than the best."""
        self.process.assume_detours(detour)
        self._shortfall.cache_clear()

    def shortfall(self, taken: Flags, *, all_states: bool) -> Shortfall:
        """Of a complete list that allows these edges."""
        return self._shortfall(np.packbits(taken).tobytes(), all_states)

    def compare(self, values: Values, taken: Flags, *, all_states: bool) -> Shortfall:
        """With the optimum, from all states or from the starts."""
        optimum, counted = self.process.optimum, self.states if all_states else self.starts
        reached = counted if all_states else self.process.reached(taken, counted)
        gives_up = (reached & (values.risk == 1) & (optimum.risk < 1 - _HOPE)).any()
        lost, added = ((ours - best)[counted] for ours, best in zip(values, optimum, strict=True))
        risk, cost = (
            float((self._importance[counted] * loss).sum()) for loss in (lost * (lost > NEGLIGIBLE), added.clip(0))
        )
        return Shortfall(risk, cost, bool(gives_up))

    def _find_shortfall(self, packed: bytes, all_states: bool) -> Shortfall:
        taken = np.unpackbits(np.frombuffer(packed, np.uint8), count=len(self.source)).view(np.bool_)
        return self.compare(self.process.values(taken, self.states), taken, all_states=all_states)
