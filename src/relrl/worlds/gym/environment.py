"""A world as a Gymnasium environment."""

import copy
import math
from collections.abc import Iterable
from functools import partial
from typing import Any

import gymnasium
import numpy as np
from gymnasium.envs.registration import EnvSpec
from numpy.typing import NDArray

from relrl.errors import InputError
from relrl.logic.terms import Term
from relrl.worlds.blackbox.memo import Memo
from relrl.worlds.blackbox.wrapping import black_box
from relrl.worlds.goals import goal_facts
from relrl.worlds.gym.encoding import Encoding
from relrl.worlds.model import Model
from relrl.worlds.world import IllegalActionError, World

Observation = NDArray[np.float32]

_STARTS_TRIED = 1000
_MOST_MISSES = 1000  # The world never sees an illegal action, so its own step limit cannot end a run of them.


class Environment(gymnasium.Env[Observation, np.int64]):
    """`info["action_mask"]` and `action_masks()` mark the legal actions, and `legal` gives their terms by number."""

    def __init__(
        self, world: Model | World, encoding: Encoding, max_steps: int | None, illegal_reward: float | None
    ) -> None:
        self.world, self.encoding = black_box(world, max_steps), encoding
        self._max_steps, self._illegal_reward, self._seeded = max_steps, illegal_reward, False
        low, high = np.zeros(encoding.size, np.float32), np.ones(encoding.size, np.float32)
        for entries in encoding.numeric_entries():
            # Half of the range, so that the width of the space is finite too.
            low[entries], high[entries] = np.finfo(np.float32).min / 2, np.finfo(np.float32).max / 2
        self.observation_space = gymnasium.spaces.Box(low, high)
        self.action_space = gymnasium.spaces.Discrete(encoding.action_count)
        self.spec = EnvSpec("relrl/World-v0", partial(_twin, world, encoding, max_steps, illegal_reward))
        self.legal: dict[int, Term] = {}

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        """Begin the next episode that has something to do: Gymnasium's cannot be over before the first step."""
        super().reset(seed=seed)
        if seed is None and not self._seeded:
            seed = int(self.np_random.integers(2**31))
        self._seeded = True
        for _ in range(_STARTS_TRIED):
            (self._facts, goal), seed = self.world.reset(seed), None
            if not self.world.solved and self.world.legal_actions():
                break
        else:
            raise InputError("every episode is over before it begins.")
        self.encoding.begin(self._facts)
        self._numbers = Memo(self.encoding.number)
        self._observation = np.zeros(self.encoding.size, np.float32)
        self._write(gained=[*self._facts, *goal_facts(self.world.signature, goal)], lost=())
        self._steps_left, self._misses = self._max_steps or math.inf, 0
        return self._observation.copy(), self._offer(self.world.legal_actions())

    def step(self, action: np.int64 | int) -> tuple[Observation, float, bool, bool, dict[str, Any]]:
        if not self.legal:
            raise gymnasium.error.ResetNeeded("the episode is over, or has not begun. Call reset().")
        if int(action) not in self.legal:
            return self._refuse(int(action))
        before, (self._facts, reward, terminated, truncated) = self._facts, self.world.step(self.legal[int(action)])
        gained = self._facts - before
        self.encoding.admit(gained)
        self._write(gained, lost=before - self._facts)
        self._steps_left -= 1
        legal = () if terminated else self.world.legal_actions()
        truncated = bool(legal) and (truncated or self._steps_left <= 0)
        return self._observation.copy(), reward, not legal, truncated, self._offer(legal)

    def action_masks(self) -> NDArray[np.bool_]:
        """The mask under the name that sb3-contrib looks for."""
        return self._mask.astype(np.bool_)

    def _refuse(self, action: int) -> tuple[Observation, float, bool, bool, dict[str, Any]]:
        if self._illegal_reward is None or not 0 <= action < self.encoding.action_count:
            raise IllegalActionError(f"action {action} is not legal in this state.")
        self._steps_left -= 1
        self._misses += 1
        truncated = self._steps_left <= 0 or self._misses >= _MOST_MISSES
        info = self._info() | {"illegal": True}
        return self._observation.copy(), float(self._illegal_reward), False, truncated, info

    def _write(self, gained: Iterable[Term], lost: Iterable[Term]) -> None:
        observation, entries = self._observation, self.encoding.entries
        for fact in lost:
            for place, _ in entries(fact):
                observation[place] = 0
        for fact in gained:
            for place, value in (places := entries(fact)):
                if observation[place] and len(places) > 1:
                    raise InputError(f"{fact} has no place of its own: another fact differs only in its numbers.")
                observation[place] = value

    def _offer(self, legal: Iterable[Term]) -> dict[str, Any]:
        self.legal = {self._numbers[action]: action for action in legal}
        self._mask = np.zeros(self.encoding.action_count, np.int8)
        self._mask[list(self.legal)] = 1
        return self._info()

    def _info(self) -> dict[str, Any]:
        success = {} if (solved := self.world.solved) is None else {"is_success": solved}
        return {"action_mask": self._mask.copy(), "illegal": False, **success}


def _twin(world: Model | World, encoding: Encoding, max_steps: int | None, illegal_reward: float | None) -> Environment:
    own = world if isinstance(world, Model) else copy.deepcopy(world)
    return Environment(own, copy.copy(encoding), max_steps, illegal_reward)
