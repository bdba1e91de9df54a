"""The policy's part in a search: it is played from promising states, and where it gets to becomes a successor."""

import numpy as np

from relrl.kernels import Indices, wall_seconds
from relrl.policy.player import Episode, Player
from relrl.policy.search.best_first import BestFirst
from relrl.policy.search.expanding import PAUSED
from relrl.policy.search.task import Task
from relrl.worlds.model import step_limit

_CHECKPOINTS = 8
_MOST_SHARE, _LEAST_SHARE, _DECAY = 1 / 2, 1 / 16, 0.8
_WORK_PER_ROLLOUT = 10_000
"""What Python's part of one takes."""
_WORDS_PER_STEP = 32
"""So many words of a heap are copied in the time of one step of the engine."""


class Guide:
    """Takes a share of the search's work, which shrinks for as long as its rollouts lead to nothing better."""

    def __init__(self, player: Player, task: Task) -> None:
        self._player, self._task = player, task
        self._start = player.dynamics.start(task.problem).copy()
        task.reserve(2 * self._start.heap.nbytes)
        self._share, self._due = _MOST_SHARE, 0.0

    def advise(self, search: BestFirst) -> int:
        """If it is the policy's turn, play it from the search's best state or else its latest. Returns as `advance`."""
        task, began, best = self._task, self._task.state.work, search.best
        node = next((node for node in (best, search.latest) if node not in search.advised), 0)
        if began < self._due or not node:
            return PAUSED
        episode = self._play(search.state_of(node))
        status = self.adopt(search, node, episode)
        helped = status != PAUSED or search.best != best
        self._share = _MOST_SHARE if helped else max(_LEAST_SHARE, self._share * _DECAY)
        played = episode.state.work - self._start.work + len(self._start.heap) / _WORDS_PER_STEP + _WORK_PER_ROLLOUT
        self._due = task.state.work + (task.state.work - began + played) * (1 / self._share - 1)
        return status

    def adopt(self, search: BestFirst, node: int, episode: Episode) -> int:
        """Expand some of the states of an episode that began at a node: the first, the last, and a few in between."""
        search.advised.add(node)
        actions = self._task.state.intern(episode.state.keys(episode.actions))
        stops = np.linspace(len(actions), 1, 1 if episode.status == "solved" else _CHECKPOINTS, dtype=int)
        done, status = 0, PAUSED
        for stop in np.unique(stops) if len(actions) else ():
            if new := search.follow(node, actions[done:stop]):
                node, done, status = new, stop, search.advance(0)
                if status != PAUSED or search.is_dead_end(node):
                    break
        return status

    def _play(self, changed: Indices) -> Episode:
        task, state = self._task, self._start.copy()
        atoms = state.intern(task.state.keys(changed))
        held = state.truths(atoms)
        state.change(atoms[held], atoms[~held])
        seconds = task.deadline - wall_seconds()
        return self._player.play(task.problem, step_limit(task.problem, None), time_limit=seconds, start=state)
