"""A function's results, remembered."""

from collections.abc import Callable
from typing import TypeVar

_Key = TypeVar("_Key")
_Value = TypeVar("_Value")

REMEMBERED = 2**17
"""A world that counts can show new facts for ever."""


class Memo(dict[_Key, _Value]):
    """It forgets all when it is full. Unlike `lru_cache`, a copy of it calls the method of its owner's copy."""

    def __init__(self, function: Callable[[_Key], _Value], most: float = REMEMBERED) -> None:
        self._function, self._most = function, most

    def __missing__(self, key: _Key) -> _Value:
        if len(self) >= self._most:
            self.clear()
        value = self[key] = self._function(key)
        return value
