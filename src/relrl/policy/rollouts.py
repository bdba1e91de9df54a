"""Many episodes in one call, which leaves the engine only to go from one problem to the next."""

import itertools
from collections import Counter
from collections.abc import Iterator, Sequence, Set
from functools import cached_property
from typing import NamedTuple

import numpy as np

from relrl.errors import InputError
from relrl.kernels import Flags, Indices, Reals, Words, inline, kernel
from relrl.logic.engine import Database
from relrl.logic.engine import layout as at
from relrl.logic.engine.derive import refresh
from relrl.logic.engine.store import commit_changes, random_below
from relrl.logic.terms import Term
from relrl.policy.acting import RANDOM_MATCH, choose
from relrl.policy.compatibility import require_compatible
from relrl.policy.player import Player
from relrl.policy.policy import Policy
from relrl.settings import require_positive
from relrl.worlds.arena import Arena
from relrl.worlds.encoding import Encoder
from relrl.worlds.implied import without_implied_types
from relrl.worlds.listing import put_legal_actions
from relrl.worlds.model import Model, Problem, step_limit
from relrl.worlds.snapshots import flipped
from relrl.worlds.transitions import holds, put_changes, restart, schema_of, stage_effects

_EPISODE, _STEP, _BEGUN, _RANDOM, _LEGAL, _CHANGES = range(6)


class _Log(NamedTuple):
    """Episode e has the steps from `starts[e]` on, and step s flips the atoms `changes[changed[s]:changed[s + 1]]`.

    `marks` says how far the kernel has got, and how much room it needs for `legal` actions and for changes.
    """

    starts: Words
    solved: Flags
    actions: Indices
    rewards: Reals
    changed: Words
    changes: Indices
    legal: Indices
    marks: Words


class _Round(NamedTuple):
    """The episodes of one problem, which end before the episode numbered `until`."""

    schemas: int
    goal: int
    goal_reward: float
    max_steps: int
    until: int
    uniform: bool
    memory: Words


class Rollouts:
    """Episodes, with those of one problem adjacent. Terms are made only for the ones that are looked at."""

    def __init__(self, encoder: Encoder, played: Sequence[tuple[Problem, Database]], log: _Log) -> None:
        self._encoder, self._played, self._log = encoder, played, log
        self.problems = [problem for problem, _ in played]
        """The problem of each episode."""
        self.starts = log.starts
        """Episode e has the steps from `starts[e]` up to `starts[e + 1]`."""
        self.lengths: Words = np.diff(log.starts)
        self.solved = log.solved
        self.rewards = log.rewards[: log.starts[-1]]
        """The reward of every step of every episode."""

    def __len__(self) -> int:
        return len(self.problems)

    @cached_property
    def returns(self) -> Reals:
        """Each episode's discounted sum of rewards."""
        episode = np.repeat(np.arange(len(self)), self.lengths)
        discounts = np.array([problem.discount for problem in self.problems], np.float64)
        weights = discounts[episode] ** (np.arange(len(episode)) - self.starts[episode])
        return np.bincount(episode, weights * self.rewards, len(self)).astype(np.float64)

    def actions(self, episode: int) -> list[Term]:
        steps = self._steps(episode)
        return self._played[episode][1].terms(self._log.actions[steps.start : steps.stop])

    def states(self, episode: int) -> Iterator[Set[Term]]:
        """An episode's facts at the start and after each step, as a `Simulator` shows them."""
        (problem, state), log = self._played[episode], self._log
        changes = (state.terms(log.changes[log.changed[step] : log.changed[step + 1]]) for step in self._steps(episode))
        return itertools.accumulate(changes, flipped, initial=frozenset(self._encoder.facts(problem)))

    def _steps(self, episode: int) -> range:
        return range(self.starts[:-1][episode], self.starts[1:][episode])


def rollouts(
    policy: Policy | None, world: Model, *, episodes: int, seed: int = 0, max_steps: int | None = None
) -> Rollouts:
    """Play a world's first episodes, with ties broken at random. `None` draws each action from all the legal ones.

    An episode ends at the goal, at the step limit, or where no action is legal or no rule fires.
    """
    require_positive({"the number of episodes": episodes})
    if not isinstance(world, Model) or (policy and policy.subroutines):
        raise InputError("rollouts need a model, and a policy without subroutines. Use `evaluate` for the others.")
    if policy:
        require_compatible(policy, world.domain)
    player = Player(policy, without_implied_types(world.domain))
    arena, log = Arena(player.dynamics), _new_log(episodes)
    arena.state.seed(seed)
    log.marks[_RANDOM] = arena.state.heap[at.RANDOM]
    played: list[tuple[Problem, Database]] = []
    for problem, count in Counter(itertools.islice(world.episodes(seed), episodes)).items():
        arena.begin(problem)
        played += [(problem, arena.state)] * count
        limit, dynamics = step_limit(problem, max_steps), player.dynamics
        round_ = _Round(
            dynamics.schemas, arena.goal, float(problem.goal_reward), limit, len(played), not policy, arena.memory
        )
        while not arena.state.run(_roll, round_, player.rules, dynamics.fluents, arena.start, log):
            log = _enlarged(log)
    return Rollouts(player.dynamics.encoder, played, log)


def _new_log(episodes: int) -> _Log:
    starts, changed, marks = (np.zeros(size, np.int64) for size in (episodes + 1, 1024, _CHANGES + 1))
    actions, changes, legal = np.empty((3, 1024), np.int32)
    return _Log(starts, np.zeros(episodes, np.bool_), actions, np.empty(1024), changed, changes, legal, marks)


def _enlarged(log: _Log) -> _Log:
    steps = log.marks[_STEP] + 2
    needed = {"actions": steps, "rewards": steps, "changed": steps}
    needed |= {"legal": log.marks[_LEGAL], "changes": log.marks[_CHANGES]}
    short = {name: size for name, size in needed.items() if len(getattr(log, name)) < size}
    return log._replace(**{name: np.pad(getattr(log, name), (0, size)) for name, size in short.items()})


@kernel
def _roll(
    code: Words, heap: Words, round_: _Round, rules: Indices, fluents: Indices, start: Indices, log: _Log
) -> bool:
    """Go on with a round, and return whether it is over. If not, the log needs more room."""
    marks = log.marks
    while marks[_EPISODE] < round_.until:
        episode, step = marks[_EPISODE], marks[_STEP]
        # A step that is begun again, in a larger heap or log, draws the same numbers.
        heap[at.RANDOM] = marks[_RANDOM]
        if not marks[_BEGUN]:
            restart(code, heap, fluents, start)
            marks[_BEGUN] = 1
        refresh(code, heap)
        solved = log.solved[episode] = holds(code, heap, round_.goal, 0)
        over = solved or step - log.starts[episode] == round_.max_steps
        action = 0 if over else _choose(code, heap, round_, rules, log)
        if marks[_LEGAL] > len(log.legal) or step + 2 > len(log.changed):
            return False
        if action:
            cost = stage_effects(code, heap, schema_of(code, heap, round_.schemas, action), action)
            marks[_CHANGES] = put_changes(heap, log.changes, log.changed[step])
            if marks[_CHANGES] > len(log.changes):
                return False
            log.actions[step], log.rewards[step], log.changed[step + 1] = action, 0.0 - cost, marks[_CHANGES]
            marks[_STEP] = step + 1
            commit_changes(heap)
        else:
            if solved and step > log.starts[episode]:
                log.rewards[step - 1] += round_.goal_reward
            log.starts[episode + 1], marks[_EPISODE], marks[_BEGUN] = step, episode + 1, 0
        marks[_RANDOM] = heap[at.RANDOM]
    return True


@inline
def _choose(code: Words, heap: Words, round_: _Round, rules: Indices, log: _Log) -> int:
    if not round_.uniform:
        return choose(code, heap, rules, RANDOM_MATCH)
    count = log.marks[_LEGAL] = put_legal_actions(code, heap, round_.schemas, round_.memory, log.legal, 0)
    return int(log.legal[random_below(heap, count)]) if 0 < count <= len(log.legal) else 0
