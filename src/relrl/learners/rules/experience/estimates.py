"""What each action is worth where states seldom recur, so that their values cannot be tabled.

A state's value is fitted to its counts of facts, by least-squares temporal differences (Bradtke and Barto 1996). What a
step gained over that value is then fitted by a tree of conditions for each schema, which also speaks for the actions
that were never tried. The values are then fitted again to the steps that the trees approve of, as in policy iteration.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from relrl.kernels import Flags, Indices, RealMatrix, Reals
from relrl.learners.rules.budget import Budget
from relrl.learners.rules.example import Description
from relrl.learners.rules.experience.spaces import Sample
from relrl.learners.rules.graph import Layout
from relrl.learners.rules.pool import Columns, build_pool
from relrl.learners.rules.questions import Matcher
from relrl.learners.rules.scene import Scene
from relrl.learners.rules.values.process import first_outcomes
from relrl.learners.rules.vocabulary import Vocabulary
from relrl.worlds.space import Edges, StateSpace

_PATH_DEPTH = 3
_TREE_DEPTH = 4
_CONDITIONS = 600
_SIGNIFICANT = 16  # a squared z-score, to which each literal adds `_LITERAL`
_LITERAL = 3
_FEWEST_TRIES = 10
_NOTHING = 1e-12
_IMPROVEMENTS = 3
_NEARLY_BEST = 0.3  # of the mean regret
_STATES = 2000


def one_step_spaces(
    samples: Sequence[Sample], vocabulary: Vocabulary, discount: float, rng: np.random.Generator, budget: Budget
) -> list[tuple[StateSpace, Reals]]:
    """Some states of each sample, in which every action ends the episode, and costs what it is estimated to lose.

    They come with their importance, as each is drawn by its visits and stands for others.
    """
    samples = sorted(samples, key=lambda sample: len(sample.space))
    described = [
        Description(space, vocabulary, np.arange(len(space)) < len(space) - 2, first_outcomes(space.edges))
        for space, _, _ in samples
    ]
    layout = Layout(described)
    budget.spend(10_000 * layout.size + 300 * len(layout.source))
    steps, matcher = _Steps(samples, described, len(vocabulary.features), discount), Matcher(layout, vocabulary)
    tried = np.flatnonzero(steps.tries).astype(np.int32)
    pool = build_pool(Scene(layout, vocabulary, np.unique(layout.source[tried])), _PATH_DEPTH, rng, budget, tried)
    trees, regret = [_Tree(columns, matcher, steps.tries) for columns in pool], np.zeros(len(layout.source))
    for _ in range(_IMPROVEMENTS):
        budget.spend(5 * _CONDITIONS * len(tried))
        gains = steps.gains(followed=regret <= _NEARLY_BEST * regret[tried].mean())
        worth, best = np.full(len(regret), gains.min()), np.full(layout.size, -np.inf)
        for columns, tree in zip(pool, trees, strict=True):
            worth[layout.schema == columns.schema] = tree.fit(gains)
        np.maximum.at(best, layout.source, worth)
        # A loss recurs at each step that a policy looks ahead.
        regret = ((best[layout.source] - worth) / (1 - discount)).round(6)
    expected = np.bincount(layout.source, steps.tries, layout.size) * _STATES / steps.tries.sum()
    importance, bounds = expected.clip(1) * (rng.random(layout.size) < expected), layout.first_state[1:-1]
    regrets = np.split(regret, np.searchsorted(layout.source, bounds))
    return list(map(_one_step, samples, np.split(importance, bounds), regrets))


class _Steps:
    """The transitions that were experienced, between counts of facts. Reaching the goal outweighs any cost."""

    def __init__(
        self, samples: Sequence[Sample], described: Sequence[Description], features: int, discount: float
    ) -> None:
        counts = [_counts(description, features) for description in described]
        varied = np.flatnonzero(np.ptp(np.concatenate(counts), axis=0))
        rows, prize = [], max(np.abs(sample.space.edges.cost).max() for sample in samples) / (1 - discount) or 1
        for (space, _, taken), own in zip(samples, counts, strict=True):
            edges = Edges._make(column[taken > 0] for column in space.edges)
            before, after = (own[:, varied][states] for states in (edges.source, edges.target))
            reward = prize * space.is_goal[edges.target] - edges.cost
            rows.append((taken[taken > 0], reward, before, before - discount * after))
        self._times, self._reward, self._before, self._change = map(np.concatenate, zip(*rows, strict=True))
        firsts = np.concatenate([first_outcomes(sample.space.edges) for sample in samples])
        self._edge = (np.cumsum(firsts) - 1)[np.concatenate([sample.counts > 0 for sample in samples])]
        self.tries: Reals = np.bincount(self._edge, self._times, firsts.sum()).astype(np.float64)
        """For each state and action."""

    def gains(self, followed: Flags) -> Reals:
        """Each state and action's mean temporal difference, by the values of a policy that takes only some."""
        before = self._before.T * (self._times * followed[self._edge])
        values = np.linalg.lstsq(before @ self._change, before @ self._reward, rcond=_NOTHING)[0]
        differences = self._times * (self._reward - self._change @ values)
        means: Reals = np.bincount(self._edge, differences, len(self.tries)) / self.tries.clip(1)
        return means.round(6)


def _counts(description: Description, features: int) -> RealMatrix:
    """For each state, how many facts each feature has, and a 1. The two ends of an episode have nothing."""
    incidence = np.zeros((len(description.truth), features + 1), np.float32)
    np.add.at(incidence, (description.links[:, 3], description.links[:, 0]), 1)
    incidence[-1, -1] = 1
    return np.pad(description.truth.T @ incidence, ((0, 2), (0, 0))).astype(np.float64)


def _one_step(sample: Sample, importance: Reals, regret: Reals) -> tuple[StateSpace, Reals]:
    space, firsts = sample.space, first_outcomes(sample.space.edges)
    chosen = importance[space.edges.source[firsts]] > 0
    source, action = space.edges.source[firsts][chosen], space.edges.action[firsts][chosen]
    end = np.full_like(source, len(space) - 1)
    return replace(space, edges=Edges(source, end, action, np.ones(len(source)), regret[chosen])), importance


class _Tree:
    """A regression tree for the gains of one schema's actions. It splits only where chance is no explanation."""

    def __init__(self, columns: Columns, matcher: Matcher, tries: Reals) -> None:
        self._columns, self._matcher, self._holds = columns, matcher, columns.unpack(_CONDITIONS)
        self._tries = tries[columns.edges]

    def fit(self, gains: Reals) -> Reals:
        """Predictions for all the schema's edges, tried or not."""
        self._gains = gains[self._columns.edges]
        count = np.count_nonzero(self._matcher.graph.schema == self._columns.schema)
        return self._grow(np.arange(len(self._tries), dtype=np.int32), _TREE_DEPTH) + np.zeros(count)

    def _grow(self, rows: Indices, depth: int) -> Reals | float:
        tries, gains, holds = self._tries[rows], self._gains[rows], self._holds[rows]
        mean = float(np.average(gains, weights=tries))
        variance = np.mean(tries * (gains - mean) ** 2)
        if not depth or variance < _NOTHING or not holds.size:
            return mean
        yes, excess = np.stack([tries, tries * (gains - mean)]).astype(np.float32) @ holds
        no = tries.sum() - yes
        score = excess**2 * (1 / yes.clip(1) + 1 / no.clip(1)) / variance * (np.minimum(yes, no) >= _FEWEST_TRIES)
        score = (score - _LITERAL * self._columns.sizes[: len(score)]).round(1)
        if score[column := int(score.argmax())] < _SIGNIFICANT:
            return mean
        form, path, _ = self._columns.condition(column, True)
        sides = (self._grow(rows[holds[:, column] == side], depth - 1) for side in (True, False))
        return np.where(self._matcher.holds(self._columns.schema, form, path), *sides)
