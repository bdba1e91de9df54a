"""Boltzmann exploration and its schedules."""

import math
import random
from collections.abc import Sequence

from relrl.learners.rrl.learners import QLearning

_COOLING = math.log(100)


class Boltzmann:
    """Picks an action with a chance in proportion to T ** -value."""

    def __init__(self, settings: QLearning, rng: random.Random) -> None:
        self._settings, self._rng = settings, rng
        # The logarithm is kept, as a geometric schedule soon falls below the smallest float.
        self._start = self._log_temperature = math.log(settings.temperature)

    @property
    def temperature(self) -> float:
        return math.exp(self._log_temperature)

    def schedule(self, episode: int) -> None:
        """Set the temperature for an episode. They count from 1."""
        age = episode / self._settings.half_life
        fall = {"harmonic": math.log1p(age), "geometric": age * math.log(2), "constant": 0}[self._settings.schedule]
        self._log_temperature = self._start - fall

    def cool(self) -> None:
        """Divide all later temperatures by 100."""
        self._start -= _COOLING

    def pick(self, values: Sequence[float]) -> int:
        """The place of one of the values."""
        scale = -self._log_temperature
        favourite = max(values) if scale > 0 else min(values)
        weights = [math.exp(scale * (value - favourite)) for value in values]
        return self._rng.choices(range(len(values)), weights)[0]

    def pick_best(self, values: Sequence[float]) -> int:
        """The place of one of the highest values."""
        best = max(values)
        return self._rng.choice([place for place, value in enumerate(values) if value == best])
