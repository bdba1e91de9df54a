"""Gymnasium, both ways. Only `environment.py` imports it, as it is an extra."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

from relrl.worlds.blackbox.wrapping import black_box, domain_of
from relrl.worlds.extras import require
from relrl.worlds.gym.encoding import Encoding, survey
from relrl.worlds.model import Model
from relrl.worlds.world import World

if TYPE_CHECKING:
    from relrl.worlds.gym.environment import Environment


def to_gymnasium(
    world: Model | World,
    *,
    objects: Mapping[str, int] | None = None,
    max_steps: int | None = None,
    illegal_reward: float | None = -1.0,
) -> "Environment":
    """A world as an environment with discrete actions, an action mask, and observations of one size.

    `objects` says how many of each exact type to make room for. The default is the most in a model's problems, or on
    random walks through a black box.

    Gymnasium's checker and unmasked agents take illegal actions. One uses up a step, earns `illegal_reward`, changes
    nothing and sets `info["illegal"]`. With `illegal_reward=None` it raises `IllegalActionError`.
    """
    require("gymnasium")
    from relrl.worlds.gym.environment import Environment

    world = world if isinstance(world, Model) else black_box(world)
    encoding = Encoding(domain_of(world).signature, survey(world), objects or {})
    return Environment(world, encoding, max_steps, illegal_reward)
