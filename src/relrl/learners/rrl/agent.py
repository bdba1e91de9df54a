"""Q-learning and P-learning, with tables or with trees (Dzeroski, De Raedt and Driessens 2001)."""

import random

import numpy as np

from relrl.kernels import Indices, Reals
from relrl.kernels.growing import Growing
from relrl.learners.rrl.arena import Arena
from relrl.learners.rrl.exploration import Boltzmann
from relrl.learners.rrl.functions import Function
from relrl.learners.rrl.learners import QLearning
from relrl.learners.rrl.memory import TIE, Memory, Transition

_GROWTH = 1.1
_STANDARD_ERRORS = 2
"""Under chance, an action is optimal unless it is worse than the best by more than so many."""


class LatestValues:
    """Examples that keep the latest value that each pair was given."""

    def __init__(self) -> None:
        self._values = Growing(np.empty(0))

    def set(self, pairs: list[int], values: list[float], count: int) -> tuple[Indices, Reals]:
        """Give some of `count` pairs a value. Returns those that have one, and the values of all."""
        self._values.extend(np.nan, count - len(self._values))
        self._values.rows[pairs] = values
        return np.flatnonzero(~np.isnan(self._values.rows)).astype(np.int32), np.nan_to_num(self._values.rows)


class Agent:
    """Learns a Q-function, a P-function or both, and explores by the P-function if it has one."""

    def __init__(
        self, arena: Arena, memory: Memory, q: Function | None, p: Function | None, settings: QLearning, seed: int
    ) -> None:
        """Without `q`, the P-function's labels come from the pairs' own targets."""
        self._arena, self._memory, self._q, self._p, self._settings = arena, memory, q, p, settings
        policy = p or q
        assert policy
        self.policy, self.exploration = policy, Boltzmann(settings, random.Random(seed))
        self._q_examples, self._p_examples = LatestValues(), LatestValues()
        self._values: dict[int, list[float]] = {}
        self.lacks_positives = False
        self._fitted = 0, 0
        """The episodes and the memory's revision that the functions were last fitted to."""

    def run_episode(self, number: int, *, is_last: bool) -> None:
        """One pass of Q-RRL, and then of P-RRL's loop."""
        self.exploration.schedule(number)
        episode = self._explore()
        at_last = is_last or self._arena.is_out_of_steps
        if self._settings.targets == "backup" or at_last or self._has_grown(number):
            examples = self._backed_up(episode) if self._settings.targets == "backup" else self._swept()
            if self._q:
                self._q.fit(*examples, at_last=at_last and not self._p)
            if self._p:
                labels = self._labels_by(self._q, episode) if self._q else self._labels_by_targets()
                self._p.fit(*labels, at_last=at_last)
                self.lacks_positives = not labels[1][labels[0]].any()
            self._values, self._fitted = {}, (number, self._memory.revision)

    def _has_grown(self, number: int) -> bool:
        """Whether there is enough new experience to learn from: a share more of it, or any in a share more episodes."""
        (episodes, revision), now = self._fitted, self._memory.revision
        if self._q and self._p:
            return True  # The Q-tree labels the states of each episode.
        if self._settings.refit == "always":
            return now > revision
        return now > revision * _GROWTH or (now > revision and number > episodes * _GROWTH)

    def play_greedily(self) -> tuple[int, list[Transition], bool]:
        """An episode without exploration: its start, its steps, and whether it missed a goal or got stuck."""
        arena, memory, seen = self._arena, self._memory, set()
        episode: list[Transition] = []
        arena.reset()
        start = arena.state
        while not arena.is_over:
            values = self._values_in(arena.state)
            if (self._p and not any(values)) or (arena.state in seen and arena.pays_for_goal and not memory.has_chance):
                return start, episode, True
            seen.add(arena.state)
            episode += self._take(memory.pairs[arena.state][self.exploration.pick_best(values)])
        return start, episode, arena.pays_for_goal and not arena.solved

    def _explore(self) -> list[Transition]:
        arena, memory, episode = self._arena, self._memory, []
        arena.reset()
        while not arena.is_over:
            choices, values = memory.pairs[arena.state], self._values_in(arena.state)
            if self._settings.untried_first and (untried := memory.untried[arena.state]):
                episode += self._take(untried[self.exploration.pick([values[p - choices.start] for p in untried])])
            else:
                episode += self._take(choices[self.exploration.pick(values)])
        return episode

    def _take(self, pair: int) -> list[Transition]:
        if step := self._arena.perform(pair):
            self._memory.record(step)
        return [step] if step else []

    def _values_in(self, state: int) -> list[float]:
        if state not in self._values:
            self._values[state] = self.policy.values(self._memory.pairs[state])
        return self._values[state]

    def _swept(self) -> tuple[Indices, Reals]:
        memory = self._memory
        memory.sweep()
        return np.append(memory.tried.rows, memory.final.rows), memory.q.rows

    def _backed_up(self, episode: list[Transition]) -> tuple[Indices, Reals]:
        """The paper's update, from the last step to the first, by the Q-function of the episode before."""
        assert self._q
        memory, targets = self._memory, dict.fromkeys(self._final_pairs(), 0.0)
        best = {state: max(values, default=0) for state, values in self._by_state(self._q, episode).items()}
        for step in reversed(episode):
            targets[step.pair] = step.reward + step.discount * best[step.successor]
        return self._q_examples.set(list(targets), list(targets.values()), len(memory.actions))

    def _labels_by(self, q: Function, episode: list[Transition]) -> tuple[Indices, Reals]:
        """The paper's labels: all actions of the episode's states, by the new Q-function."""
        labels: dict[int, float] = {}
        for state, values in self._by_state(q, episode).items():
            best = max(values, default=0)
            pairs = self._memory.pairs[state]
            labels.update(zip(pairs, [value >= best - TIE * abs(best) for value in values], strict=True))
        labels.update(dict.fromkeys(self._final_pairs(), 0))
        return self._p_examples.set(list(labels), list(labels.values()), len(self._memory.actions))

    def _labels_by_targets(self) -> tuple[Indices, Reals]:
        """Labels for the tried actions of all states, as far as there is evidence.

        An action is not optimal if another did better. The best one is, if no other is untried or could do better.
        """
        memory, tried, q = self._memory, self._memory.tried.rows, self._memory.q.rows
        states, margin = memory.state_of.rows[tried], _STANDARD_ERRORS * memory.error.rows[tried]
        best = np.full(len(memory.pairs), -np.inf)
        np.maximum.at(best, states, q[tried] - margin)
        is_best = q[tried] + margin >= best[states] - TIE * abs(best[states])
        is_known = np.bincount(states, minlength=len(best))[states] == np.bincount(memory.state_of.rows)[states]
        if self._arena.pays_for_goal:
            is_known = (is_known & (memory.value.rows[states] > 0)) | (q[tried] >= 1)
        labels = np.zeros(len(q))
        labels[tried] = is_best
        return np.append(tried[is_known | ~is_best], memory.final.rows), labels

    def _by_state(self, function: Function, episode: list[Transition]) -> dict[int, list[float]]:
        """The values of all actions in each of an episode's states."""
        states = dict.fromkeys(state for step in episode for state in (step.state, step.successor))
        pairs = self._memory.pairs
        values = iter(function.values([pair for state in states for pair in pairs[state]]))
        return {state: [next(values) for _ in pairs[state]] for state in states}

    def _final_pairs(self) -> range:
        return self._memory.pairs[self._arena.state] if self._arena.solved else range(0)
