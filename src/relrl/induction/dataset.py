"""Examples, and what there is to know about them."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from relrl.errors import Location
from relrl.induction.language import Language
from relrl.logic.terms import Rule, Term, Value, Var, variables

Fact = tuple[Any, ...]

PREDICTED = Var("Value")
CLASS = Term("class", PREDICTED)
"""The target of examples that are sets of facts with a label."""


class Example(NamedTuple):
    """An example is told from the others by its key, by facts of its own, or by both."""

    name: Value
    key: tuple[Value, ...]
    facts: Sequence[Fact]
    target: Value | None
    """None if it is not known."""
    where: Location | None = None


@dataclass(frozen=True)
class Target:
    """What is predicted, such as `machine(A, Value)`. Its variables other than `PREDICTED` are the key."""

    atom: Term
    regression: bool = False
    classes: tuple[Value, ...] = ()
    """Empty if they are to be found in the data. A tie goes to the earlier class."""

    @cached_property
    def keys(self) -> tuple[Var, ...]:
        return tuple(variable for variable in variables(self.atom) if variable != PREDICTED)

    @cached_property
    def key_places(self) -> tuple[int, ...]:
        """Where the atom has the key, with its name at place 0."""
        return tuple(place for place, part in enumerate(self.atom) if part in self.keys)

    @cached_property
    def value_place(self) -> int:
        """Where it has the value, or 0 if it does not."""
        return self.atom.index(PREDICTED) if PREDICTED in self.atom else 0

    def __str__(self) -> str:
        return f"{self.atom}{' for regression' * self.regression}"


@dataclass(frozen=True)
class Score:
    """How some predictions compare with the known values. It has an accuracy, or for regression an RMSE."""

    examples: int
    accuracy: float | None = None
    rmse: float | None = None


@dataclass(frozen=True)
class Dataset:
    """A learning task: examples, the facts and rules that they share, and the language of tests."""

    target: Target
    examples: Sequence[Example]
    facts: Sequence[Fact] = ()
    background: Sequence[Rule] = ()
    """It is saved with a tree, which `facts` are not."""
    language: Language = field(default_factory=lambda: Language(()))
    settings: Mapping[str, Any] = field(default_factory=dict)
    test: "Dataset | None" = None
    remarks: Sequence[str] = ()
    """What a user should know of how the files were read."""
    files: Sequence[Path] = ()
    """Those that it was read from."""
    where: Location | None = None

    def score(self, predictions: Sequence[Value | None]) -> Score | None:
        """The score of the examples that have both a value and a prediction; None if none has."""
        targets = (example.target for example in self.examples)
        pairs: list[Any] = [pair for pair in zip(targets, predictions, strict=True) if None not in pair]
        if self.target.regression:
            pairs = [pair for pair in pairs if isinstance(pair[0], int | float)]
        if not pairs:
            return None
        if self.target.regression:
            return Score(len(pairs), rmse=math.dist(*zip(*pairs, strict=True)) / math.sqrt(len(pairs)))
        return Score(len(pairs), accuracy=sum(target == predicted for target, predicted in pairs) / len(pairs))

    def __repr__(self) -> str:
        return f"<Dataset of {len(self.examples):,} examples of {self.target.atom}>"
