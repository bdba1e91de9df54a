"""A model's problems, encoded in batches for the compiled loop."""

import itertools
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from relrl.kernels import RealMatrix, Words
from relrl.learners.tiles import episodes
from relrl.learners.tiles import layout as of
from relrl.logic.engine import Symbols
from relrl.logic.signature import GOAL, OBJECT, Signature
from relrl.worlds.course import Course, Starts, Table
from relrl.worlds.dynamics import Dynamics
from relrl.worlds.model import Model, Problem, step_limit

_BATCH_PROBLEMS, _BATCH_WORDS = 64, 2**16


class Batch(NamedTuple):
    keys: Words
    problems: RealMatrix


def batches(model: Model, dynamics: Dynamics, seed: int, max_steps: int | None) -> Iterator[Batch]:
    """The problems of a model's episodes, without end."""
    if isinstance(model, Course):
        switched = {switch.fact.name for switch in model.switches}
        for starts in model.starts(seed):
            tables = [table for table in _tables(starts, model.domain.signature) if table.predicate not in switched]
            keys, sizes = _encode(tables, starts, dynamics.program.symbols)
            yield _batch(keys, sizes, [_terms(starts.problem(0, ""), dynamics, max_steps)])
    problems = model.episodes(seed)
    while True:
        parts, terms, words = [], [], 0
        for problem in itertools.islice(problems, _BATCH_PROBLEMS):
            parts.append(dynamics.encoder(problem).keys)
            terms.append(_terms(problem, dynamics, max_steps))
            if (words := words + len(parts[-1])) > _BATCH_WORDS:
                break
        yield _batch(np.concatenate(parts), np.array([len(part) for part in parts]), terms)


def _terms(problem: Problem, dynamics: Dynamics, max_steps: int | None) -> tuple[float, ...]:
    stuck = of.DEAD_END if problem.has_goal else of.TERMINATED
    return dynamics.goal(problem).address, step_limit(problem, max_steps), problem.goal_reward, stuck


def _batch(keys: Words, sizes: Words, terms: list[tuple[float, ...]]) -> Batch:
    problems = np.empty((len(sizes), episodes.PROBLEM_SIZE))
    problems[:, episodes.KEYS_END] = np.cumsum(sizes)
    problems[:, episodes.KEYS] = problems[:, episodes.KEYS_END] - sizes
    problems[:, episodes.GOAL :] = terms
    return Batch(keys, problems)


def _tables(starts: Starts, signature: Signature) -> Iterator[Table]:
    """All that the engine is to hold: the facts, the goal's, and the objects' types."""
    yield from starts.facts
    yield from (table._replace(predicate=signature.companion(GOAL, table.predicate)) for table in starts.goal)
    for type_ in (OBJECT, *signature.types):
        members = np.array([type_ in signature.supertypes(own) for own in starts.objects.values()])
        yield Table(signature.type_predicate(type_), starts.present & members, (np.arange(len(members)),))


def _encode(tables: list[Table], starts: Starts, symbols: Symbols) -> tuple[Words, Words]:
    """The keys of all the episodes' facts, end to end, and how many words each episode has."""
    names = np.array([symbols[name] for name in starts.objects])
    words, masks = [], []
    for predicate, holds, arguments in tables:
        keys = np.empty((*holds.shape, 1 + len(arguments)), np.int64)
        keys[..., 0] = symbols.tag(predicate, len(arguments))
        for position, column in enumerate(arguments, 1):
            keys[..., position] = symbols.numbers(column) if column.dtype.kind == "f" else names[column]
        words.append(keys.reshape(len(holds), -1))
        masks.append(holds.repeat(keys.shape[-1], axis=1))
    mask = np.hstack(masks)
    return np.hstack(words)[mask], mask.sum(axis=1)
