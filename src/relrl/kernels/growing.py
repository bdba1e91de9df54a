"""Arrays that gain rows."""

from typing import Any, Generic, TypeVar

import numpy as np
from numpy.typing import ArrayLike

_Array = TypeVar("_Array", bound=np.ndarray[Any, Any])


class Growing(Generic[_Array]):
    """An array with spare room. `rows` is a view of those in use, which any growth replaces."""

    __slots__ = "_room", "rows"

    def __init__(self, rows: _Array) -> None:
        self._room = self.rows = rows

    def __len__(self) -> int:
        return len(self.rows)

    def extend(self, rows: ArrayLike, count: int | None = None) -> _Array:
        """Add some rows, or `count` copies of one, and return a view of them."""
        start = len(self.rows)
        end = start + (len(rows) if count is None else count)  # type: ignore[arg-type]
        if end > len(self._room):
            room: Any = np.empty((max(end, 2 * start), *self.rows.shape[1:]), self.rows.dtype)
            room[:start], self._room = self.rows, room
        added: Any = self._room[start:end]
        added[...], self.rows = rows, self._room[:end]  # type: ignore[assignment]
        return added  # type: ignore[no-any-return]
