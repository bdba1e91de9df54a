"""The arguments that commands share, and the worlds and policies that they name."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

import relrl
from relrl.errors import InputError

World = Annotated[
    list[str],
    Parameter(
        help="A PDDL or RDDL domain and its problem files or folders; a world in Python, as in my_world.py:make; or a "
        "built-in world such as blocks:arrange."
    ),
]
PolicyOrRandom = Annotated[str, Parameter(help="A policy file, or 'random' to choose among the legal actions.")]
Seed = Annotated[int, Parameter(help="The seed of all that is random.", metavar="N")]
RandomTies = Annotated[bool, Parameter(help="Choose at random among the matches of the rule that fires.")]
Html = Annotated[Path | None, Parameter(help="Write a web page that needs no other file.", metavar="FILE")]
Json = Annotated[bool, Parameter(help="Print the result as one JSON object.")]


@Parameter(name="*", group="World options")
@dataclass(frozen=True, kw_only=True)
class WorldOptions:
    size: Annotated[
        str | None, Parameter(help="The size of a built-in or Python world: 5, or a range.", metavar="N[-M]")
    ] = None
    world_set: Annotated[
        list[str] | None, Parameter(help="A setting of a built-in or Python world.", metavar="KEY=VALUE")
    ] = None
    goal: Annotated[
        str | None,
        Parameter(
            help="A goal in place of the world's own; or a rule such as 'makeOn(A, B) :- on(A, B)', for a random "
            "instance each episode.",
            metavar="QUERY",
        ),
    ] = None
    max_steps: Annotated[int | None, Parameter(help="The most steps that an episode may take.", metavar="N")] = None

    @property
    def settings(self) -> dict[str, str]:
        return parse_settings([*(self.world_set or ()), *([] if self.size is None else [f"size={self.size}"])])


DEFAULTS = WorldOptions()


def open_world(words: list[str], options: WorldOptions) -> "relrl.Model | relrl.World":
    from relrl.worlds.naming import named_world

    world = named_world(words, options.settings)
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
