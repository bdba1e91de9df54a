"""The blocks worlds by name."""

from typing import Any

from relrl import limits
from relrl.errors import InputError, did_you_mean
from relrl.settings import configured
from relrl.worlds.blocks.visible_goal import Distractors, DistractorSettings, Plain, PlainSettings
from relrl.worlds.blocks.world import GOALS, Blocks
from relrl.worlds.model import Model

WORLDS = (*GOALS, "plain", "distractors")


def blocks(goal: str, /, size: int | tuple[int, int] | None = None, **settings: Any) -> Model:
    """A blocks world with so many blocks, or with between so many and so many.

    By default `plain` and `distractors` have 4, and the others 3 to 5. Those two take the settings `goal_blocks` and
    `shaping`, and `distractors` also `flips`.
    """
    if goal not in WORLDS:
        raise InputError(f"there is no blocks goal '{goal}'.{did_you_mean(goal, WORLDS)} Known: {', '.join(WORLDS)}.")
    if size is None:
        size = (3, 5) if goal in GOALS else 4
    least, most = (size, size) if isinstance(size, int) else size
    if not 2 <= least <= most <= limits.OBJECTS:
        raise InputError(f"the size must be from 2 to {limits.OBJECTS:,} blocks, with the smaller first in a range.")
    sizes, owner = range(least, most + 1), f"the world 'blocks:{goal}'"
    if goal == "plain":
        return Plain(sizes, configured(PlainSettings, settings, owner))
    if goal == "distractors":
        return Distractors(sizes, configured(DistractorSettings, settings, owner))
    for key in settings:
        raise InputError(f"'{key}' is not a setting of {owner}.{did_you_mean(key, ['size'])} Known: size.")
    return Blocks(goal, sizes)
