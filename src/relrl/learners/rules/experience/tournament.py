"""Policies compared by their results on the same episodes."""

import math
import random
import statistics
from collections.abc import Iterator, Sequence

from relrl.learners.rules.experience.recorder import Recorder
from relrl.learners.rules.judging import policy_size
from relrl.policy.policy import Policy
from relrl.policy.trials import Trial, trials

_BATCHES = (8, 24, 64, 200)
_BATCHES_WITH_CHANCE = (8, 24, 64, 256, 1024)
_STEPS = 12_000
_SHARE_OF_LIMITS = 0.1
_CLEARLY, _SURELY, _PROBABLY = 3, 2.5, 1.5  # standard errors
_LITERAL = 0.001  # of the return: what a longer policy must gain for each literal


class Record:
    """A policy's episodes, played as they are asked for. Every other one breaks ties at random."""

    def __init__(self, policy: Policy, world: Recorder, seeds: Sequence[int]) -> None:
        self.policy, self.size, self._world, self._seeds = policy, policy_size(policy), world, seeds
        self._agents = policy.agent(), policy.agent(seed=seeds[0])
        self.trials: list[Trial] = []
        self.starts: list[int] = []
        self.is_safe = False
        """Whether it gives up in no state of the latest tables, which its own episodes may never have met."""
        self._share = 0.0

    def play(self, episodes: int) -> list[Trial]:
        """Its first episodes. Long ones make them fewer, and so do tight limits."""
        world, steps = self._world, sum(trial.steps for trial in self.trials)
        while (played := len(self.trials)) < episodes and self._share < _SHARE_OF_LIMITS:
            if played >= _BATCHES[1] and steps >= _STEPS:
                break
            # Each problem of a cycle gets both kinds of tie.
            agent, used = self._agents[(played + played // world.cycle * (1 - world.cycle % 2)) % 2], world.used
            self.trials.append(next(trials(agent, world, self._seeds[played])))
            self.starts.append(world.start)
            steps, self._share = steps + self.trials[-1].steps, self._share + world.used - used
        return self.trials[:episodes]

    @property
    def failures(self) -> list[int]:
        """The start states of the episodes that did not end well."""
        return [start for start, trial in zip(self.starts, self.trials, strict=False) if not ends_well(trial)]


class Tournament:
    """Keeps the policy that ends well most often, then that with the best return, the fewest steps, the least size."""

    def __init__(self, world: Recorder, rng: random.Random) -> None:
        self._world, self._rng = world, rng
        self._seeds, self._entered = self._new_seeds(), set[tuple[object, ...]]()
        self.best: Record | None = None

    @property
    def has_goal(self) -> bool:
        return self._world.has_goal

    @property
    def is_won(self) -> bool:
        """Whether there is a goal, and the best policy has always reached it."""
        return self._world.has_goal and self.best is not None and not self.best.failures

    def enter(self, policy: Policy, *, is_safe: bool = False) -> bool:
        """Returns whether it does better than the best so far, and is not just safer or shorter."""
        if (key := (policy.rules, policy.background)) in self._entered:
            return False
        self._entered.add(key)
        record, holder = Record(policy, self._world, self._seeds), self.best
        record.is_safe = is_safe
        if holder is None:
            self.best = record
            record.play(_BATCHES[2])
            return True
        verdict = self._compare(record, holder)
        if verdict > 0 or (not verdict and (is_safe, -record.size) > (holder.is_safe, -holder.size)):
            self.best = record
        return verdict > 0

    def retest(self, policy: Policy) -> Record:
        """New episodes, as those that a policy won on flatter it."""
        return Record(policy, self._world, self._new_seeds())

    def _compare(self, record: Record, holder: Record) -> int:
        """The sign of the first difference that is not put down to luck."""
        batches = _BATCHES_WITH_CHANCE if self._world.memory.has_chance else _BATCHES
        longer = record.size - holder.size
        for episodes in batches:
            pairs = list(zip(record.play(episodes), holder.play(episodes), strict=False))
            scores = list(self._scores(pairs, longer))
            # A few episodes can show that a policy is dearer, but not that it is as safe.
            leading = next(filter(None, scores[: 1 if holder.failures else None]), 0)
            if leading <= -_CLEARLY * (1 + 4 / max(1, len(pairs))):
                return -1
            if (
                self._world.memory.has_chance
                and longer > 0
                and len(pairs) >= _BATCHES[2]
                and max(scores) <= 0 > min(scores)
            ):
                return -1
        # Of many longer policies, one is bound to be lucky.
        low, high = -_PROBABLY, _SURELY if longer > 0 else _PROBABLY
        differences = (
            score for score in scores if not (low < score < high if self._world.memory.has_chance else score == 0)
        )
        return next((1 if score > 0 else -1 for score in differences), 0)

    def _scores(self, pairs: Sequence[tuple[Trial, Trial]], longer: float) -> Iterator[float]:
        yield _z_score([ends_well(ours) - ends_well(theirs) for ours, theirs in pairs], 0)
        if self._world.has_goal:
            # Failing early must not count as cheap.
            pairs = [(ours, theirs) for ours, theirs in pairs if ends_well(ours) and ends_well(theirs)]
        measures = [[(ours.return_, theirs.return_) for ours, theirs in pairs]]
        measures += [[(-ours.steps, -theirs.steps) for ours, theirs in pairs]] * self._world.has_goal
        for values in filter(None, measures):
            price = _LITERAL * longer * abs(statistics.fmean(theirs for _, theirs in values))
            yield _z_score([ours - theirs for ours, theirs in values], price)

    def _new_seeds(self) -> list[int]:
        return [self._world.new_seed(self._rng, position) for position in range(_BATCHES_WITH_CHANCE[-1])]


def ends_well(trial: Trial) -> bool:
    return trial.ending in ("solved", "finished")


def _z_score(differences: Sequence[float], price: float) -> float:
    """Of a mean difference, less the price of any extra literals that the better policy has."""
    mean = statistics.fmean(differences) if differences else 0
    if abs(mean) < 1e-9 or 0 < price / mean >= 1:
        return 0
    error = statistics.pstdev(differences) / math.sqrt(max(1, len(differences) - 1))
    mean -= price if price / mean > 0 else 0
    return mean / error if error else math.copysign(math.inf, mean)
