"""A world from a user's Python file, named as `my_world.py:make`. This runs the file."""

import ast
import contextlib
import inspect
import re
import sys
import types
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any

import msgspec

from relrl.errors import InputError, Location, did_you_mean
from relrl.worlds.blackbox.blame import blamed, place_of
from relrl.worlds.blackbox.mixture import mixture
from relrl.worlds.blackbox.wrapping import black_box
from relrl.worlds.model import Model
from relrl.worlds.world import World

_NAMED = re.compile(r"(?P<file>.*\.py)(?::(?P<name>[^:/\\]*))?", re.IGNORECASE | re.DOTALL)
_MOST_SIZES = 100


def python_file(word: str) -> Path | None:
    """The file, if a word names a world in Python."""
    return Path(match["file"]) if (match := _NAMED.fullmatch(word)) else None


def python_world(word: str, settings: Mapping[str, Any] | None = None, sizes: range | None = None) -> Model | World:
    """The world that a file holds under a name, by default `make`: the world itself, its class, or a function for it.

    Settings are that function's keyword arguments, and may be text. It is called once for each of `sizes`.
    """
    match = _NAMED.fullmatch(word)
    if not match:
        raise InputError(f"expected a file and a name, as in my_world.py:make, but found '{word}'.")
    if sizes and len(sizes) > _MOST_SIZES:
        raise InputError(f"a world in Python is made once for each size, so a range may hold at most {_MOST_SIZES}.")
    path, name, given = Path(match["file"]), match["name"] or "make", dict(settings or {})
    variants = [given | {"size": str(size)} for size in sizes] if sizes else [given]
    maker = None
    try:
        maker = _look_up(_run(path), name, path)
        return mixture([_make(maker, name, variant) for variant in variants])
    except (Exception, SystemExit) as error:
        fault = blamed(error, maker)
        raise InputError(fault.cause, fault.where or Location(str(path))) from error


def python_object(word: str) -> Any:
    """What a file defines under a name, as in `my_learner.py:MyLearner`."""
    path, name = python_file(word), word.rpartition(":")[2]
    assert path
    try:
        module = _run(path)
    except (Exception, SystemExit) as error:
        fault = blamed(error)
        raise InputError(fault.cause, fault.where or Location(str(path))) from error
    if not hasattr(module, name):
        hint = did_you_mean(name, vars(module)) or f" Name what it defines, as in {path}:Name."
        raise InputError(f"the file defines no '{name}'.{hint}", Location(str(path)))
    return getattr(module, name)


def _run(path: Path) -> types.ModuleType:
    """As an import, but under a name that shadows no library, and with no bytecode left behind to go stale."""
    if not path.is_file():
        raise InputError("cannot read the file: there is no such file.", Location(str(path)))
    code = compile(path.read_bytes(), str(path), "exec", dont_inherit=True)
    module = types.ModuleType(f"relrl_world_{path.stem}")
    module.__file__, sys.modules[module.__name__] = str(path.resolve()), module
    if (folder := str(path.resolve().parent)) not in sys.path:
        sys.path.append(folder)
    exec(code, vars(module))
    return module


def _look_up(module: types.ModuleType, name: str, path: Path) -> Any:
    if not hasattr(module, name):
        own = [key for key, value in vars(module).items() if _may_be_a_world(value, module)]
        hint = did_you_mean(name, own) or f" Name the world, or what makes it, as in {path}:{(own or ['make'])[-1]}."
        raise InputError(f"the file defines no '{name}'.{hint}", Location(str(path)))
    return getattr(module, name)


def _may_be_a_world(value: object, module: types.ModuleType) -> bool:
    return isinstance(value, Model) or getattr(value, "__module__", None) == module.__name__


def _make(maker: Any, name: str, settings: Mapping[str, Any]) -> Model | World:
    if callable(maker):
        world = maker(**keyword_arguments(maker, name, settings, "--world-set"))
    elif settings:
        raise InputError(f"'{name}' is one fixed world, so it has no setting '{next(iter(settings))}'.")
    else:
        world = maker
    if world is None:
        raise InputError(f"'{name}' gives None. It must return the world.", place_of(maker))
    return world if isinstance(world, Model) else black_box(world)


def keyword_arguments(maker: Callable[..., Any], name: str, settings: Mapping[str, Any], option: str) -> dict[str, Any]:
    """Settings, which may be text, as a function's parameters want them. `option` sets one on the command line."""
    parameters = inspect.signature(maker).parameters.values()
    named = {each.name: each for each in parameters if each.kind in (each.POSITIONAL_OR_KEYWORD, each.KEYWORD_ONLY)}
    if not any(each.kind == each.VAR_KEYWORD for each in parameters):
        _require_known(settings, named, name)
    for key, each in named.items():
        if each.default is each.empty and key not in settings:
            flag = "--size N" if (option, key) == ("--world-set", "size") else f"{option} {key}=VALUE"
            raise InputError(f"'{name}' needs a value for '{key}'. Give it with {flag}.")
    return {key: _value(key, value, named.get(key), maker) for key, value in settings.items()}


def _require_known(settings: Iterable[str], known: Mapping[str, object], name: str) -> None:
    for key in settings:
        if key not in known:
            others = f"Known: {', '.join(known)}." if known else "It takes none."
            raise InputError(f"'{key}' is not a setting of '{name}'.{did_you_mean(key, known)} {others}")


def _value(key: str, text: Any, parameter: inspect.Parameter | None, maker: Callable[..., Any]) -> Any:
    """Text as the parameter's type says, else as its default's, else as the Python literal that it may be."""
    if not isinstance(text, str):
        return text
    kind = _type_of(parameter, maker) if parameter else Any
    if kind is str:
        return text
    value = {"true": True, "false": False}.get(text.lower(), text)
    with contextlib.suppress(ValueError, SyntaxError):
        value = ast.literal_eval(text)
    # A default of 0 does not mean that 0.5 is wrong.
    if kind is int and parameter and parameter.annotation is parameter.empty and isinstance(value, float):
        return value
    try:
        return Path(text) if kind is Path else msgspec.convert(value, kind, strict=False)
    except msgspec.ValidationError as error:
        raise InputError(f"bad value '{text}' for the setting '{key}': {error}.") from None


def _type_of(parameter: inspect.Parameter, maker: Callable[..., Any]) -> Any:
    if isinstance(parameter.annotation, str):
        with contextlib.suppress(NameError):  # A name may be imported for type checkers only.
            return inspect.signature(maker, eval_str=True).parameters[parameter.name].annotation
    elif parameter.annotation is not parameter.empty:
        return parameter.annotation
    return type(parameter.default) if type(parameter.default) in (bool, int, float, str) else Any
