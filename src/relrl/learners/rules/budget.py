"""When to stop. Work is counted, not timed, so that a seed gives the same policy on any machine."""

import math
from collections.abc import Iterator
from contextlib import contextmanager

from relrl.kernels import wall_seconds

SECOND = 10**9
"""The work that takes about a second."""


class OutOfWorkError(Exception):
    """The work that training may do is done."""


class OutOfTimeError(Exception):
    """The user's time limit has passed."""


class Budget:
    """Work done and allowed. Callers estimate theirs from the sizes of what they did."""

    def __init__(self, work: float = math.inf, seconds: float | None = None) -> None:
        self.limit, self.spent = work, 0
        self._deadline = wall_seconds() + (seconds or math.inf)

    @property
    def seconds_left(self) -> float:
        return self._deadline - wall_seconds()

    @contextmanager
    def at_most(self, work: float) -> Iterator[None]:
        """Leave a block quietly when it has taken so much work."""
        limit = self.limit
        self.limit = min(limit, self.spent + work)
        try:
            yield
        except OutOfWorkError:
            if self.spent > limit:
                raise
        finally:
            self.limit = limit

    def spend(self, work: int) -> None:
        self.spent += work
        if self.spent > self.limit:
            raise OutOfWorkError
        if self.seconds_left < 0:
            raise OutOfTimeError
