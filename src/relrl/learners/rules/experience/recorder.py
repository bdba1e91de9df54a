"""A world whose every step is remembered, and charged to the budget and to the user's limits."""

import math
import random
from collections.abc import Sequence, Set

from relrl.learners.learner import Task
from relrl.learners.rules.budget import Budget
from relrl.learners.rules.experience.memory import ENDED, SOLVED, Memory
from relrl.logic.terms import Term, uses
from relrl.worlds.blackbox.wrapping import black_box
from relrl.worlds.world import Start, Step

_LONGEST_CYCLE = 32
_SEEDS_COMPARED = 12


class OutOfExperienceError(Exception):
    """All the episodes or steps that the user allows have been used."""


class Recorder:
    """Here a seed stands for one episode, so that the learner can come back to it.

    Some worlds go through their problems in turn, and give the first for every seed. A seed then also says how many
    episodes to pass over. An episode counts once it has a step.
    """

    def __init__(self, task: Task, budget: Budget) -> None:
        self._world, self._budget, self.memory = black_box(task.world, task.max_steps), budget, Memory()
        self.signature, self.discount = self._world.signature, float(getattr(self._world, "discount", 1))
        self._most_episodes, self._most_steps = task.episodes or math.inf, task.steps or math.inf
        self.episodes = self.steps = self._age = 0
        self.reward = 0.0
        self.horizon: int | None = None
        """The longest episode that was cut off."""
        self.has_goal = True
        self.pays_on_the_way = False
        """Whether a step that ends no episode has had a positive reward."""
        self.cycle = 1
        self._read = {key for rule in (*task.background, *task.axioms) for key, _ in uses(rule.body)}
        self.facts: Set[Term] = frozenset()

    @property
    def solved(self) -> bool | None:
        return self._world.solved

    @property
    def used(self) -> float:
        """The share of the episodes or of the steps allowed, whichever is more."""
        return max(self.episodes / self._most_episodes, self.steps / self._most_steps)

    def new_seed(self, rng: random.Random, position: int = 0) -> int:
        """For a position in the world's cycle of problems."""
        return rng.getrandbits(24) * self.cycle + position % self.cycle

    def describe(self, seed: int) -> str:
        return f"episode {seed % self.cycle + 1} of seed {seed}"

    def find_cycle(self, seed: int) -> None:
        """Compare the first episodes of several seeds with the later ones of one."""
        firsts = [self._peek(seed + offset).facts for offset in range(_SEEDS_COMPARED)]
        common, sizes = frozenset(firsts[0]).intersection(*firsts), {*map(len, firsts)}
        later = [self._peek(None).facts for _ in range(_LONGEST_CYCLE)]
        alike = [facts >= common and (len(sizes) > 1 or len(facts) in sizes) for facts in later]
        self.cycle = next((n for n in range(1, _LONGEST_CYCLE) if all(alike[n - 1 :: n])), _LONGEST_CYCLE)

    def drop_fractions(self) -> bool:
        """Begin a new memory without the numbers that never recur, if any. Those that rules read are only rounded."""
        if continuous := self.memory.continuous():
            rounded = [predicate for predicate in continuous if predicate in self._read]
            self.memory = Memory([predicate for predicate in continuous if predicate not in rounded], rounded)
        return bool(continuous)

    def reset(self, seed: int | None = None) -> Start:
        assert seed is not None
        start = self._peek(seed)
        for _ in range(seed % self.cycle):
            start = self._peek(None)
        self.facts, self._age, solved = start.facts, 0, self._world.solved
        self.has_goal &= solved is not None
        self.discount = float(getattr(self._world, "discount", 1))
        legal = () if solved else self._world.legal_actions()
        self.state = self.start = self.memory.number((start.goal, self.memory.bits(start.facts)), legal)
        self.memory.seeds.setdefault(self.state, seed)
        return start

    def legal_actions(self) -> Sequence[Term]:
        return self.memory.states[self.state].legal if self.state >= 0 else ()

    def step(self, action: Term) -> Step:
        if self.steps >= self._most_steps or (not self._age and self.episodes >= self._most_episodes):
            raise OutOfExperienceError
        self._budget.spend(60_000 + 400 * len(self.facts))
        step, memory, before = self._world.step(action), self.memory, self.state
        self.episodes, self.steps, self._age = self.episodes + (not self._age), self.steps + 1, self._age + 1
        key, self.facts = memory.changed(before, self.facts ^ step.facts), step.facts
        if step.terminated:
            self.state = SOLVED if self._world.solved else ENDED
        else:
            self.state = memory.number(key, self._world.legal_actions())
            self.pays_on_the_way |= step.reward > 0
            if step.truncated:
                self.horizon, state = max(self.horizon or 0, self._age), memory.states[self.state]
                state.cut_off_after = min(state.cut_off_after, self._age)
        self.reward += step.reward
        memory.record(before, action, step.reward, self.state)
        return step

    def _peek(self, seed: int | None) -> Start:
        start = self._world.reset(seed)
        self._budget.spend(100_000 + 2_000 * len(start.facts))
        return start
