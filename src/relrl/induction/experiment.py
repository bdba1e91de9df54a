"""From a data set's files to a tree and its score."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import numpy as np

from relrl.errors import InputError, Location
from relrl.files import PathLike
from relrl.induction.constants import natural_order
from relrl.induction.dataset import Dataset, Score
from relrl.induction.formats.ace import SUFFIXES, read_ace
from relrl.induction.formats.boostsrl import read_boostsrl
from relrl.induction.formats.folds import read_folds
from relrl.induction.prediction import leaves, missing_predicates
from relrl.induction.settings import configure
from relrl.induction.tilde import Tilde
from relrl.induction.tree import Tree
from relrl.kernels import Indices, cpu_seconds
from relrl.logic.terms import Value

ScoredOn = Literal["folds", "test", "training"]


@dataclass(frozen=True)
class Induction:
    """A tree for all the training examples, and how well such a tree predicts."""

    tree: Tree
    examples: int
    fit_seconds: float
    """CPU time for this tree, from facts in memory."""
    score: Score
    scored_on: ScoredOn
    remarks: tuple[str, ...]


def read_dataset(path: PathLike, tree: Tree | None = None) -> Dataset:
    """The data set of an ACE settings file or a BoostSRL folder.

    For a `tree` to predict, a .kb file or one folder of examples is enough, and a test folder is preferred.
    """
    path, expected = Path(path), tree.target if tree else None
    if not path.exists():
        raise InputError("there is no such file or folder.", Location(str(path)))
    if path.is_dir() and len(settings := list(path.glob("[!.]*.s"))) == 1:
        [path] = settings
    if path.is_dir():
        return read_boostsrl(path, expected)
    if path.suffix not in SUFFIXES:
        raise InputError("expected an ACE settings file (.s), or a BoostSRL folder.", Location(str(path)))
    return read_ace(path, expected)


def induce(
    data: Dataset | PathLike,
    *,
    settings: Mapping[str, Any] | None = None,
    folds: int | PathLike | None = None,
    seed: int = 0,
    progress: Callable[[int, int], None] = lambda done, total: None,
) -> Induction:
    """Learn a tree with TILDE. `settings` override the data set's own.

    It is scored on `folds` (a number, or a folder that lists them), or else on the data set's test examples, or else
    on the training examples. The seed chooses the folds and any validation set.
    """
    if seed < 0:
        raise InputError(f"the seed must be 0 or more, not {seed}.")
    configure(settings or {})  # A mistyped setting need not wait for the data to be read.
    dataset = data if isinstance(data, Dataset) else read_dataset(data)
    start = cpu_seconds()
    tilde = Tilde(dataset, configure({**dataset.settings, **(settings or {})}))
    tree = tilde.induce(tilde.store.rows, seed)
    seconds = cpu_seconds() - start
    if tilde.dead_modes and not tree.tests:
        raise tilde.dead_modes[0]  # It is the likely reason why there is no test.
    remarks = *dataset.remarks, *tilde.remarks, *tilde.explain(tree)
    scored_on: ScoredOn
    if folds is not None:
        scored_on, result = "folds", _cross_validate(tilde, _split(dataset, folds, seed), seed, progress)
    elif dataset.test:
        scored_on, result = "test", dataset.test.score(tree.predict(dataset.test))
        remarks += tuple(missing_predicates(tree, dataset.test))
    else:
        reached = leaves(tree, tilde.store, tilde.store.rows)
        scored_on, result = "training", dataset.score([leaf.value for leaf in reached])
    assert result
    return Induction(tree, len(dataset.examples), seconds, result, scored_on, remarks)


def _cross_validate(
    tilde: Tilde, folds: list[Indices], seed: int, progress: Callable[[int, int], None]
) -> Score | None:
    store = tilde.store
    predictions: dict[int, Value] = {}
    for done, fold in enumerate(folds):
        progress(done, len(folds))
        tree = tilde.induce(np.setdiff1d(store.rows, fold), seed)
        predictions |= {row: leaf.value for row, leaf in zip(fold.tolist(), leaves(tree, store, fold), strict=True)}
    return store.dataset.score([*map(predictions.get, range(len(store.rows)))])


def _split(dataset: Dataset, folds: int | PathLike, seed: int) -> list[Indices]:
    """Random folds are dealt in order of value, so that each has its share of every class."""
    count = len(dataset.examples)
    if folds == "":
        raise InputError("expected a number of folds, or a folder with a file for each.")
    if not isinstance(folds, int | np.integer):
        listed = read_folds(Path(folds), dataset.examples)
        if len(listed[0]) == count:
            raise InputError("a fold with all the examples leaves none to learn from.", Location(str(folds)))
        return [np.array(rows, np.int32) for rows in listed]
    if not 2 <= folds <= count:
        raise InputError(f"the number of folds must be from 2 to the number of examples, {count}, not {folds}.")
    shuffled = np.random.default_rng(seed).permutation(count).tolist()
    order = sorted(shuffled, key=lambda row: natural_order(dataset.examples[row].target or 0))
    return [np.array(order[fold::folds], np.int32) for fold in range(folds)]
