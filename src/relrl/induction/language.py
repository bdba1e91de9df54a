"""The language bias: which tests a node may add to the query above it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import Flag, auto

from relrl.errors import Location
from relrl.logic.terms import Body, Predicate, Rule, Term, Value, Var

UNTYPED = "any"


class Mark(Flag):
    """What may fill a place in a mode."""

    OLD = auto()
    """A variable of the query above."""
    NEW = auto()
    CONSTANT = auto()
    DISTINCT = auto()
    """It must differ from the mode's other variables."""


@dataclass(frozen=True)
class Slot:
    """A variable of a mode."""

    mark: Mark
    type: str | Var
    """A variable stands for any type, and for the same one throughout the mode."""
    constants: tuple[Value, ...] | Rule | None = None
    """The constants, or a rule whose heads hold them. With neither, they are drawn from the data."""


@dataclass(frozen=True, eq=False)
class Mode:
    """A conjunction that a node may test."""

    body: Body
    slots: Mapping[Var, Slot]
    where: Location
    limit: int | None = None
    """How often it may be used on one path."""


@dataclass(frozen=True)
class Lookahead:
    """A test that has literals like `pattern` is also tried with `then` after it. The two share their variables."""

    pattern: tuple[Term, ...]
    then: Mode


@dataclass(frozen=True)
class Language:
    modes: tuple[Mode, ...]
    keys: Mapping[Var, str] = field(default_factory=dict)
    """The variables that identify an example, with their types."""
    root: Mode | None = None
    """What holds in every example, and binds variables for all tests."""
    lookaheads: tuple[Lookahead, ...] = ()
    bridgers: frozenset[Predicate] = frozenset()
    """A test of one of these is also tried with each test of its new variables after it."""
    typed: frozenset[Predicate] = frozenset()
    """The predicates that have a type declaration, and so are less likely to be typing mistakes."""
    optional: frozenset[Predicate] = frozenset()
    """The predicates that are declared to be possibly without facts."""

    @property
    def all_modes(self) -> tuple[Mode, ...]:
        """The root, the modes, and what lookaheads add."""
        return *filter(None, [self.root]), *self.modes, *(lookahead.then for lookahead in self.lookaheads)
