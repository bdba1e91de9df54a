"""The arguments that commands share, and the worlds and policies that they name."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Annotated

from cyclopts import Parameter

import relrl
from relrl.errors import InputError, did_you_mean

_BLOCKS = "blocks:"
_WORLD_KEYS = ("size",)

World = Annotated[
    list[str],
    Parameter(help="A PDDL domain and its problem files or folders, or a built-in world such as blocks:arrange."),
]
PolicyOrRandom = Annotated[str, Parameter(help="A policy file, or 'random' to choose among the legal actions.")]
Seed = Annotated[int, Parameter(help="The seed of all that is random.", metavar="N")]
RandomTies = Annotated[bool, Parameter(help="Choose at random among the matches of the rule that fires.")]
Json = Annotated[bool, Parameter(help="Print the result as one JSON object.")]


@Parameter(name="*", group="World options")
@dataclass(frozen=True, kw_only=True)
class WorldOptions:
    size: Annotated[
        str | None, Parameter(help="The blocks in a built-in world: 5, or a range. [default: 3-5]", metavar="N[-M]")
    ] = None
    world_set: Annotated[
        list[str] | None, Parameter(help="A setting of a built-in world. Known: size.", metavar="KEY=VALUE")
    ] = None
    goal: Annotated[str | None, Parameter(help="A goal in place of the world's own.", metavar="QUERY")] = None
    max_steps: Annotated[int | None, Parameter(help="The most steps that an episode may take.", metavar="N")] = None


DEFAULTS = WorldOptions()


def open_world(words: list[str], options: WorldOptions) -> "relrl.Model":
    settings = parse_settings([*(options.world_set or ()), *([] if options.size is None else [f"size={options.size}"])])
    world = _built_in(words, settings) if words[0].startswith(_BLOCKS) else _pddl(words, settings)
    return world if options.goal is None else relrl.with_goal(world, options.goal)


def open_policy(word: str) -> "relrl.Policy | None":
    return None if word == "random" else relrl.load(word)


def parse_settings(assignments: Iterable[str]) -> dict[str, str]:
    settings: dict[str, str] = {}
    for assignment in assignments:
        key, equals, value = assignment.partition("=")
        if not key or not equals:
            raise InputError(f"expected a setting as KEY=VALUE, but found '{assignment}'.")
        if settings.setdefault(key, value) != value:
            raise InputError(f"'{key}' is set twice, to '{settings[key]}' and to '{value}'.")
    return settings


def _built_in(words: list[str], settings: dict[str, str]) -> "relrl.Model":
    name, *extra = words
    if extra:
        raise InputError(f"the world {name} makes its own problems, so '{extra[0]}' cannot follow it.")
    for key in settings:
        if key not in _WORLD_KEYS:
            hint = did_you_mean(key, _WORLD_KEYS)
            raise InputError(f"'{key}' is not a setting of the world {name}.{hint} Known: {', '.join(_WORLD_KEYS)}.")
    return relrl.blocks(name.removeprefix(_BLOCKS), _parse_size(settings.get("size", "3-5")))


def _pddl(words: list[str], settings: dict[str, str]) -> "relrl.Model":
    if settings:
        raise InputError(f"a PDDL world has no setting '{next(iter(settings))}'. Its problems are those in its files.")
    return relrl.pddl(*words)


def _parse_size(text: str) -> tuple[int, int]:
    match = re.fullmatch(r"([0-9]{1,9})(?:-([0-9]{1,9}))?", text)
    if not match:
        raise InputError(f"the size must be a number such as 5, or a range such as 3-5, not '{text}'.")
    return int(match[1]), int(match[2] or match[1])
