"""A Gymnasium environment as a black box."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any

from relrl.errors import InputError
from relrl.logic.signature import Signature
from relrl.worlds.blackbox.blame import caller, place_of
from relrl.worlds.blackbox.facts import Fact, Goal
from relrl.worlds.blackbox.wrapping import black_box
from relrl.worlds.extras import require
from relrl.worlds.world import World

Actions = Mapping[Any, Any]
"""Action terms, each with the environment's own action for it."""


def from_gymnasium(
    env: Any,
    signature: Signature,
    *,
    facts: Callable[[Any], Iterable[Fact]],
    actions: Actions | Callable[[Any], Actions],
    solved: Callable[[Any, float], bool] | None = None,
    goal: Goal | Callable[[Any], Goal] = (),
    discount: float = 1.0,
    masked: bool = True,
) -> World:
    """An environment, or the id of one, as a world.

    `facts` describes an observation. `actions` maps action terms to the environment's actions, or is a function from an
    observation to such a mapping. If `masked`, those that `info["action_mask"]` rules out are not legal.

    When an episode terminates, `solved` is asked with the last observation and reward whether that was success. `goal`
    is what a policy is shown as the goal, or a function for it of the first observation. With neither, the world has
    only rewards.
    """
    env = require("gymnasium").make(env) if isinstance(env, str) else env
    return black_box(_Environment(env, signature, facts, actions, solved, goal, discount, masked))


class _Environment:
    def __init__(
        self,
        env: Any,
        signature: Signature,
        facts: Callable[[Any], Iterable[Fact]],
        actions: Actions | Callable[[Any], Actions],
        solved: Callable[[Any, float], bool] | None,
        goal: Goal | Callable[[Any], Goal],
        discount: float,
        masked: bool,
    ) -> None:
        self._where = caller()
        self.env, self.signature, self.discount = env, signature, discount
        self.max_steps = _time_limit(env)
        self._facts, self._actions, self._solved, self._goal, self._masked = facts, actions, solved, goal, masked
        self._valid: set[int] = set()
        self._offered: Actions = {}
        self.solved: bool | None = None
        # Faults in what these return are theirs, not those of the methods below.
        self.culprits = {"reset": facts, "step": facts, "legal_actions": actions}

    def reset(self, seed: int | None = None) -> tuple[Iterable[Fact], Goal]:
        self._observation, self._info = self.env.reset(seed=seed)
        self.solved = False if self._solved else None
        return self._facts(self._observation), self._goal(self._observation) if callable(self._goal) else self._goal

    def legal_actions(self) -> Iterable[Fact]:
        offered = self._actions(self._observation) if callable(self._actions) else self._actions
        if not isinstance(offered, Mapping):
            cause = "the actions must map terms to the environment's actions, as in {'pickup': 4}."
            raise InputError(cause, place_of(self._actions))
        if offered is not self._offered or callable(self._actions):
            for term, action in offered.items():
                if type(action) is not int or action not in self._valid:
                    self._check(term, action)
        self._offered = offered
        if self._masked and (mask := self._info.get("action_mask")) is not None:
            return [term for term, action in offered.items() if self._allows(mask, action)]
        return offered.keys()

    def step(self, action: Fact) -> tuple[Iterable[Fact], float, bool, bool]:
        self._observation, reward, terminated, truncated, self._info = self.env.step(self._offered[action])
        if terminated and self._solved:
            self.solved = bool(self._solved(self._observation, reward))
        return self._facts(self._observation), float(reward), terminated, truncated

    def _check(self, term: object, action: Any) -> None:
        if not self.env.action_space.contains(action):
            cause = f"{term!r} is mapped to {action!r}, which is not in the action space {self.env.action_space}."
            raise InputError(cause, place_of(self._actions) or self._where)
        if type(action) is int:
            self._valid.add(action)

    def _allows(self, mask: Any, action: Any) -> bool:
        """A mask is as `Space.sample` takes it: an array for `Discrete`, and one for each part for `MultiDiscrete`."""
        place = action - getattr(self.env.action_space, "start", 0)
        if isinstance(mask, tuple):
            return all(part[index] for part, index in zip(mask, place, strict=True))
        return bool(mask[place])


def _time_limit(env: Any) -> int | None:
    """Gymnasium's own, or MiniGrid's."""
    limit = getattr(env.spec, "max_episode_steps", None) or getattr(env.unwrapped, "max_steps", None)
    return limit if isinstance(limit, int) else None
