"""Models made for online learners: with features, shaping, changes on a schedule, and starts by the thousand."""

import itertools
from abc import abstractmethod
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np

from relrl.kernels import Flags
from relrl.logic.terms import Rule, Term
from relrl.worlds.model import Model, Problem


class Switch(NamedTuple):
    """From this step of an agent's life on, a fact holds or does not. Starts have no say in its predicate."""

    step: int
    fact: Term
    holds: bool


class Table(NamedTuple):
    """One predicate's facts in many episodes. Each array has a row for each episode and a column for each fact."""

    predicate: str
    holds: Flags
    arguments: tuple[np.ndarray[Any, Any], ...]
    """Integers are places among the objects, and floats are numbers. The arrays broadcast to the shape of `holds`."""


class Starts(NamedTuple):
    """Many problems at once. Making a `Problem` takes longer than playing a short episode."""

    objects: Mapping[str, str]
    """The type of each object."""
    present: Flags
    """Which objects each episode has."""
    facts: tuple[Table, ...]
    goal: tuple[Table, ...]
    """Each has a fact in every episode."""

    def problem(self, episode: int, name: str) -> Problem:
        objects = dict(itertools.compress(self.objects.items(), self.present[episode]))
        return Problem(name, objects, self._atoms(self.facts, episode), self._atoms(self.goal, episode))

    def _atoms(self, tables: tuple[Table, ...], episode: int) -> tuple[Term, ...]:
        names = np.array(list(self.objects), object)
        atoms: list[Term] = []
        for predicate, holds, arguments in tables:
            columns = [np.broadcast_to(column, holds.shape)[episode, holds[episode]] for column in arguments]
            values = [(column if column.dtype.kind == "f" else names[column]).tolist() for column in columns]
            atoms += map(Term, [predicate] * int(holds[episode].sum()), *values)
        return tuple(atoms)


class Course(Model):
    """A model whose problems are generated in batches."""

    features: str = ""
    """The features that it offers, with any rules that they need, as in a language file."""
    potential: Rule | None = None
    """`potential(Value) :- ...`, over the features' rules. A learner is paid its change in place of the reward."""
    switches: tuple[Switch, ...] = ()
    """In order of their steps. The problems are as they are after the last."""

    @abstractmethod
    def starts(self, seed: int = 0) -> Iterator[Starts]:
        """Batches without end."""

    def episodes(self, seed: int = 0) -> Iterator[Problem]:
        numbers = itertools.count(1)
        for batch in self.starts(seed):
            for episode in range(len(batch.present)):
                yield batch.problem(episode, f"{self.domain.signature.name}-{next(numbers)}")
