"""Episodes of a policy on a black box."""

import itertools
import random
from collections.abc import Iterator
from typing import Literal, NamedTuple

from relrl.policy.agent import Agent, NoAction
from relrl.worlds.world import Start, World

Ending = Literal["solved", "finished", "dead end", "stuck", "timeout"]
"""Only a world without a goal has "finished" episodes. "stuck" means that no rule fired while an action was legal."""


class Trial(NamedTuple):
    """How one episode went. The return is discounted as the world says."""

    ending: Ending
    steps: int
    return_: float


def trials(agent: Agent | None, world: World, seed: int = 0) -> Iterator[Trial]:
    """The world's episodes for a seed, without end. With no agent, actions are drawn from the legal ones."""
    chance = random.Random(f"actions {seed}")  # The world may well seed the same generator with the same number.
    for episode_seed in itertools.chain([seed], itertools.repeat(None)):
        yield _play(agent, world, world.reset(episode_seed), chance)


def _play(agent: Agent | None, world: World, start: Start, chance: random.Random) -> Trial:
    """A stuck episode is played out at random. Otherwise, where rewards are negative, giving up would pay."""
    facts, steps, return_, stuck, truncated = start.facts, 0, 0.0, False, False
    over = bool(world.solved)
    if agent:
        agent.reset(*start)
    while not over and (legal := world.legal_actions()):
        try:
            action = agent.act(facts, legal) if agent and not stuck else chance.choice(legal)
        except NoAction:
            stuck = True
            continue
        facts, reward, terminated, truncated = world.step(action)
        return_ += world.discount**steps * reward
        steps += 1
        over = terminated or truncated
    return Trial("stuck" if stuck else _ending(world.solved, truncated), steps, return_)


def _ending(solved: bool | None, truncated: bool) -> Ending:
    if solved is None:
        return "finished"
    return "solved" if solved else "timeout" if truncated else "dead end"
