"""Models: action schemas, and problems to use them on."""

import itertools
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from relrl.errors import InputError, Location
from relrl.logic.signature import Signature
from relrl.logic.terms import Body, Predicate, Rule, Term, Var


@dataclass(frozen=True)
class Effect:
    """Changes made for each solution of `condition` in the state before the action.

    Variables that are not the action's parameters are thereby quantified. Of all an action's effects, the deletes
    apply before the adds.
    """

    adds: tuple[Term, ...] = ()
    deletes: tuple[Term, ...] = ()
    condition: Body = ()
    cost: float | Var = 0


@dataclass(frozen=True)
class Schema:
    """An action with distinct variables for parameters, legal for each solution of `precondition`.

    The precondition binds every parameter, and includes the type literals that the rest of it does not imply.
    """

    action: Term
    precondition: Body
    effects: tuple[Effect, ...]
    where: Location | None = field(default=None, compare=False)

    @property
    def rule(self) -> Rule:
        """The rule whose solutions are the legal actions."""
        return Rule(self.action, self.precondition, self.where)


@dataclass(frozen=True)
class Domain:
    """How a family of worlds behaves. `axioms` define its derived predicates."""

    signature: Signature
    schemas: tuple[Schema, ...]
    axioms: tuple[Rule, ...] = ()

    @cached_property
    def fluents(self) -> tuple[Predicate, ...]:
        """The predicates that actions change, in the order of declaration."""
        effects = [effect for schema in self.schemas for effect in schema.effects]
        changed = {atom.key for effect in effects for atom in (*effect.adds, *effect.deletes)}
        return tuple(key for key in self.signature.keys if key in changed)


@dataclass(frozen=True, eq=False)
class Problem:
    """A start state and a goal. Problems compare by identity.

    The goal is a query. Its ground literals are also shown to policies, as `goal_p` and `goal_not_p` facts.
    """

    name: str
    objects: Mapping[str, str]
    """The type of each object, the domain's constants included."""
    facts: tuple[Term, ...]
    goal: Body
    numbers: tuple[Term, ...] = ()
    """Values of the functions that costs read, each as a fact with the value last."""
    path: Path | None = None


def step_limit(problem: Problem, max_steps: int | None) -> int:
    """The most steps that an episode may take: `max_steps`, or by default far more than a sensible plan needs."""
    if max_steps is not None and max_steps < 1:
        raise InputError(f"the step limit must be at least 1, not {max_steps}.")
    return max_steps or 1000 + 100 * len(problem.objects)


class Model(ABC):
    """A domain and a source of problems: a world that can be set to any state and asked what each action does."""

    domain: Domain

    @abstractmethod
    def problems(self, seed: int = 0) -> Sequence[Problem]:
        """The problems to learn from: all there are, or a sample if they are generated."""

    def episodes(self, seed: int = 0) -> Iterator[Problem]:
        """The problem of each episode, without end."""
        return itertools.cycle(self.problems(seed))

    @property
    def default_episodes(self) -> int:
        """How many episodes make an evaluation."""
        return len(self.problems())

    def optimum(self, problem: Problem) -> int | None:
        """The fewest steps that solve one of this model's problems, if the model can tell. For scoring only."""
        return None
