"""Every path up to a size that denotes sets of its own in a scene."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from relrl.kernels import BitMatrix
from relrl.learners.rules.budget import Budget
from relrl.learners.rules.language import Move, Path, Step, is_anchored
from relrl.learners.rules.novelty import Novelty
from relrl.learners.rules.scene import Origin, Scene

_WORDS_PER_LEVEL = 20_000_000  # past this, a random part of the paths is grown


class Batch(NamedTuple):
    """Paths of one size, with their sets as columns."""

    origin: Origin
    sort: int
    size: int
    paths: list[Path]
    sets: BitMatrix


def enumerate_paths(
    scene: Scene, origins: list[Origin], depth: int, rng: np.random.Generator, budget: Budget
) -> Iterator[Batch]:
    """Paths by size, leaving out each that denotes the same sets as an earlier one."""
    growers = [_Grower(scene, origin, depth) for origin in origins]
    for grower in growers:
        if grower.origin is not None:
            yield grower.levels[0][0]
    for size in range(1, depth + 1):
        for grower in growers:
            yield from grower.grow(size, rng, budget)


class _Grower:
    """The paths from one origin."""

    def __init__(self, scene: Scene, origin: Origin, depth: int) -> None:
        self.scene, self.origin, self.depth = scene, origin, depth
        sorts = scene.vocabulary.sorts
        self.levels = [
            [Batch(origin, sort, 0, [()], scene.start(origin, sort)) for sort in sorts if origin in (None, sort)]
        ]
        self._steps = {sort: [s for s in scene.vocabulary.steps_from(sort) if scene.has(s.feature)] for sort in sorts}
        self._novelty = {sort: Novelty(len(scene.rows(origin, sort).page)) for sort in sorts}

    def grow(self, size: int, rng: np.random.Generator, budget: Budget) -> Iterator[Batch]:
        features = self.scene.vocabulary.features
        jobs = [
            (batch, step)
            for batch in [*self.levels[size - 1], *(self.levels[size - 2] if size > 2 else ())]
            for step in self._steps[batch.sort]
            if self._allows(batch, step, size)
        ]
        words = sum(
            len(b.paths) * len(self.scene.rows(self.origin, features[s.feature].target_sort).page) for b, s in jobs
        )
        found: dict[int, list[tuple[list[Path], BitMatrix]]] = defaultdict(list)
        for batch, step in jobs:
            paths, sets, sort = batch.paths, batch.sets, features[step.feature].target_sort
            if words > _WORDS_PER_LEVEL:
                chosen = np.flatnonzero(rng.random(len(paths)) < _WORDS_PER_LEVEL / words)
                paths, sets = [paths[index] for index in chosen], sets.take(chosen, axis=1)
            reached = self.scene.take(step, self.origin, sets)
            new = self._novelty[sort].new_columns(reached)
            found[sort].append(([(*paths[index], step) for index in new.tolist()], reached.take(new, axis=1)))
            budget.spend(4 * reached.size + 20_000)
        self.levels.append([])
        for sort, parts in found.items():
            paths = [path for part, _ in parts for path in part]
            batch = Batch(self.origin, sort, size, paths, np.concatenate([sets for _, sets in parts], axis=1))
            if paths and size < self.depth:
                self.levels[size].append(batch)
            anchored = [index for index, path in enumerate(paths) if is_anchored(path)]
            if len(anchored) < len(paths):
                batch = batch._replace(
                    paths=[paths[index] for index in anchored], sets=batch.sets.take(anchored, axis=1)
                )
            if anchored:
                yield batch

    def _allows(self, batch: Batch, step: Step, size: int) -> bool:
        if step.move == Move.REPEAT:
            # From a parameter, a closure would relate all pairs of objects, which is too many in a large world.
            return self.origin is None and batch.size == size - 2
        if batch.size != size - 1:
            return False
        if step.move == Move.FOLLOW:
            return size > 1 or self.origin is not None
        # A filter on a parameter, at either end of a path, can be a condition of its own.
        return self.origin is None if size == 1 else size < self.depth
