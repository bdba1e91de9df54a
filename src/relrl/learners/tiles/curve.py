"""How the agent has fared, window by window: the two measures of the paper's Figure 2."""

from collections import defaultdict, deque
from typing import NamedTuple

from relrl.learners.tiles.drivers import Driver
from relrl.learners.tiles.memory import Memory

WINDOW = 500
"""The steps between two points, as in the paper."""

_RECENT_WINDOWS = 20


class _Point(NamedTuple):
    steps: int = 0
    episodes: int = 0
    solved: int = 0
    reward: float = 0.0


class Curve:
    """Unless it is wanted, it keeps only its last few points."""

    def __init__(self, driver: Driver, memory: Memory, *, wanted: bool) -> None:
        self._driver, self._memory, self._wanted = driver, memory, wanted
        self._columns: dict[str, list[float]] = defaultdict(list)
        self._recent = deque([_Point()], _RECENT_WINDOWS + 1)

    @property
    def columns(self) -> dict[str, list[float]]:
        return dict(self._columns)

    def add_point(self) -> None:
        driver, last = self._driver, self._recent[-1]
        if driver.steps == last.steps:
            return
        self._recent.append(now := _Point(driver.steps, driver.episodes, driver.solved, driver.reward))
        point = {
            "steps": now.steps,
            "episodes": now.episodes,
            "reward_per_episode": _per_episode(_Point(), now),
            "recent_reward_per_episode": _per_episode(last, now),
            "weights": self._memory.tiles,
            "respecializations": self._memory.respecializations,
        }
        for name, value in point.items() if self._wanted else ():
            self._columns[name].append(value)

    def __str__(self) -> str:
        first, last = self._recent[0], self._recent[-1]
        text = f"The reward per episode, exploration included, was {_per_episode(_Point(), last):.4g}"
        if first.steps:
            text += f" overall and {_per_episode(first, last):.4g} in the last {last.steps - first.steps:,} steps"
        if self._driver.has_goal:
            solved, begun = last.solved - first.solved, last.episodes - first.episodes
            text += f", with the goal reached {solved:,} times for {begun:,} episodes begun"
        return f"{text}."


def _per_episode(first: _Point, last: _Point) -> float:
    return (last.reward - first.reward) / max(last.episodes - first.episodes, 1)
