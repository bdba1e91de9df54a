"""The arguments of public functions, checked against their annotations."""

import functools
import inspect
import os
import reprlib
from collections.abc import Callable, Iterable, Mapping, Sequence
from numbers import Integral, Real
from types import NoneType, UnionType
from typing import Any, TypeVar, Union, cast, get_args, get_origin

from relrl.errors import InputError

_Function = TypeVar("_Function", bound=Callable[..., Any])
_WORDS = {
    NoneType: "None",
    bool: "True or False",
    int: "a whole number",
    float: "a number",
    str: "a string",
    os.PathLike: "a path",
    Callable: "a function",
    Mapping: "a dict",
}


class ArgumentError(InputError, TypeError):
    """An argument of the wrong type."""


def checked(function: _Function) -> _Function:
    """The function, refusing what it is not written for. Where it takes an int, it gets one for 1e6 or NumPy's 3."""
    signature = inspect.signature(function)

    @functools.wraps(function)
    def call(*args: Any, **keywords: Any) -> Any:
        try:
            bound = signature.bind(*args, **keywords)
        except TypeError as error:
            names = ", ".join(name for name in signature.parameters if name != "self")
            raise ArgumentError(f"{function.__qualname__}({names}): {error}.") from None
        for name, value in bound.arguments.items():
            parameter, place = signature.parameters[name], function.__qualname__
            if parameter.kind is parameter.VAR_POSITIONAL:
                what = f"{place}: each of '{name}'"
                bound.arguments[name] = tuple(_taken(item, parameter.annotation, what) for item in value)
            elif parameter.kind is not parameter.VAR_KEYWORD:
                bound.arguments[name] = _taken(value, parameter.annotation, f"{place}: '{name}'")
        return function(*bound.args, **bound.kwargs)

    return cast(_Function, call)


def _taken(value: Any, hint: Any, what: str) -> Any:
    if not _fits(value, hint):
        found = reprlib.repr(value) if _is_plain(value) else _with_article(type(value).__name__)
        raise ArgumentError(f"{what} must be {_described(hint)}, not {found}.")
    return int(value) if int in _options(hint) and _is_whole(value) else value


def _options(hint: Any) -> tuple[Any, ...]:
    return get_args(hint) if get_origin(hint) in (Union, UnionType) else (hint,)


def _fits(value: Any, hint: Any) -> bool:
    return any(_is_a(value, get_origin(option) or option, get_args(option)) for option in _options(hint))


def _is_a(value: Any, kind: Any, parts: tuple[Any, ...]) -> bool:
    if kind in (Any, inspect.Parameter.empty) or not isinstance(kind, type):
        return True
    if kind is bool:
        return not isinstance(value, Iterable)
    if kind in (int, float):
        return _is_whole(value) if kind is int else isinstance(value, Real)
    if getattr(kind, "_is_protocol", False):
        # What a user's class lacks is said later, at its line.
        return not _is_plain(value)
    if kind in (Iterable, Sequence, tuple):
        if isinstance(value, str) or not isinstance(value, Sequence if kind is tuple else Iterable):
            return False
        if kind is tuple and ... not in parts:
            return len([*value]) == len(parts) and all(map(_fits, value, parts))
        return not isinstance(value, list | tuple) or all(_fits(item, parts[0]) for item in value)
    return isinstance(value, kind)


def _is_whole(value: Any) -> bool:
    return isinstance(value, Integral) or (isinstance(value, float) and value.is_integer())


def _is_plain(value: object) -> bool:
    return type(value).__module__ == "builtins" or isinstance(value, os.PathLike)


def _described(hint: Any) -> str:
    words = []
    for option in _options(hint):
        kind, parts = get_origin(option) or option, get_args(option)
        if kind in (Iterable, Sequence):
            words.append(f"a list in which each item is {_described(parts[0])}")
        elif kind is tuple:
            words.append(f"a tuple ({', '.join(map(_described, parts))})")
        else:
            words.append(_WORDS.get(kind) or _with_article(getattr(kind, "__name__", "value")))
    return " or ".join(dict.fromkeys(words))


def _with_article(name: str) -> str:
    return f"{'an' if name[0] in 'AEIOUaeiou' else 'a'} {name}"
