"""Seeded random walks through a world, as a record that can be compared."""

import hashlib
import random
from collections.abc import Iterator
from typing import NamedTuple

from relrl.logic.terms import Body, Term
from relrl.worlds.world import World

_EPISODES = 20
_EPISODE_STEPS = 1000


class Moment(NamedTuple):
    """A state of a walk, and how it was reached. The first of an episode has no action."""

    episode: int
    step: int
    action: Term | None
    reward: float
    facts: frozenset[Term]
    goal: Body
    terminated: bool
    truncated: bool
    solved: bool | None
    legal: tuple[Term, ...]

    @property
    def when(self) -> str:
        moment = f"after step {self.step:,}, {self.action}," if self.step else "at the start"
        return f"{moment} of episode {self.episode}"


def walk(world: World, seed: int, steps: int) -> Iterator[Moment]:
    """Several episodes of random actions, with at most so many steps in all."""
    chance = random.Random(f"walk {seed}")
    for episode in range(1, _EPISODES + 1):
        facts, goal = world.reset(seed if episode == 1 else None)
        action, reward, terminated, truncated = None, 0.0, bool(world.solved), False
        last = min(_EPISODE_STEPS, steps // 2)
        for step in range(last + 1):
            legal = () if terminated or truncated else tuple(world.legal_actions())
            yield Moment(
                episode, step, action, reward, frozenset(facts), goal, terminated, truncated, world.solved, legal
            )
            if not legal or step == last:
                break
            facts, reward, terminated, truncated = world.step(action := chance.choice(legal))
            steps -= 1


def digest(world: World, seed: int, steps: int) -> str:
    """A text that is the same in any process, if the world's walks are."""
    record, before = hashlib.sha256(), frozenset[Term]()
    for moment in walk(world, seed, steps):
        changes, before = sorted(map(str, moment.facts ^ before)), moment.facts
        record.update(repr((changes, moment.reward, moment.goal, moment.action)).encode(errors="replace"))
    return record.hexdigest()
