"""Models: action schemas, and problems to use them on."""

import itertools
import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from pathlib import Path
from typing import NamedTuple

from relrl import limits
from relrl.errors import InputError, Location
from relrl.logic.signature import Signature
from relrl.logic.terms import Body, Or, Predicate, Rule, Term, Var
from relrl.settings import require_positive

NO_GOAL: Body = (Or(()),)
"""The query that never holds, for a problem that is about rewards alone."""

PROBABILITY_ROUNDING = 1e-6
"""By so much may the probabilities of alternatives add up to more than 1."""

_SAMPLES = 1000


@dataclass(frozen=True)
class Draw:
    """A random number, uniform from 0 to 1, and the range `low <= number < high` in which an effect happens.

    Each action draws one number for each ground `name`. So effects that share a name can be alternatives, and a name
    with a variable makes an independent draw for each of its values. The effect's condition binds any variable here,
    other than `value`, which is given the number itself for the effect's changes or cost.
    """

    name: Term
    low: float | Var = 0
    high: float | Var = 1
    value: Var | None = None


@dataclass(frozen=True)
class Effect:
    """Changes made for each solution of `condition` in the state before the action.

    Variables that are not the action's parameters are thereby quantified. Of all an action's effects, the deletes
    apply before the adds. A reward is a negative cost. With `draws`, it happens only if each falls in its range.
    """

    adds: tuple[Term, ...] = ()
    deletes: tuple[Term, ...] = ()
    condition: Body = ()
    cost: float | Var = 0
    draws: tuple[Draw, ...] = ()


def one_of(name: Term, *alternatives: tuple[float, Iterable[Effect]]) -> tuple[Effect, ...]:
    """The effects of at most one alternative, each with its probability. They may come from `one_of` in turn."""
    probabilities = [probability for probability, _ in alternatives]
    if not all(probability >= 0 for probability in probabilities):
        raise InputError("a probability must be from 0 to 1.")
    if (total := math.fsum(probabilities)) > 1 + PROBABILITY_ROUNDING:
        raise InputError(f"the probabilities add up to {total:.10g}, which is more than 1.")
    # Ten tenths must leave no room for an outcome in which nothing happens.
    ends = [1 if end > 1 - 1e-12 else end for end in itertools.accumulate(probabilities, initial=0)]
    return tuple(
        effect if (low, high) == (0, 1) else replace(effect, draws=(Draw(name, low, high), *effect.draws))
        for (low, high), (_, effects) in zip(itertools.pairwise(ends), alternatives, strict=True)
        for effect in effects
        if low < high
    )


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
    is_typed: bool = field(default=False, kw_only=True)
    """Whether its problems' facts have been checked against the types in the signature."""

    @cached_property
    def fluents(self) -> tuple[Predicate, ...]:
        """The predicates that actions change, in the order of declaration."""
        effects = [effect for schema in self.schemas for effect in schema.effects]
        changed = {atom.key for effect in effects for atom in (*effect.adds, *effect.deletes)}
        return tuple(key for key in self.signature.keys if key in changed)

    @cached_property
    def draws(self) -> tuple[Draw, ...]:
        return tuple(draw for schema in self.schemas for effect in schema.effects for draw in effect.draws)

    @property
    def has_chance(self) -> bool:
        """Whether an action can have more than one outcome."""
        return bool(self.draws)


@dataclass(frozen=True, eq=False)
class Problem:
    """A start state and a goal. Problems compare by identity.

    The goal is a query. Its ground literals are also shown to policies, as `goal_p` and `goal_not_p` facts.
    An episode's return is the sum of its rewards, the one for step t (from 0) times `discount ** t`.
    """

    name: str
    objects: Mapping[str, str]
    """The type of each object, the domain's constants included."""
    facts: tuple[Term, ...]
    goal: Body
    numbers: tuple[Term, ...] = ()
    """Values of the functions that costs read, each as a fact with the value last."""
    path: Path | None = None
    horizon: int | None = None
    """The number of steps after which an episode is over."""
    discount: float = 1
    goal_reward: float = 0
    """Added to the reward of the step that reaches the goal."""

    @property
    def has_goal(self) -> bool:
        return self.goal != NO_GOAL

    @property
    def has_chance(self) -> bool:
        """Whether the start is still to be drawn. That is never so of a model's `problems` and `episodes`."""
        return False


class Source(NamedTuple):
    """A problem that may not have been read yet. One without a file has its name for a path."""

    path: Path
    read: Callable[[], Problem]


def step_limit(problem: Problem, max_steps: int | None, default: int | None = None) -> int:
    """The most steps that an episode may take: `max_steps`, its horizon, or far more than a sensible plan needs."""
    require_positive({"the step limit": max_steps})
    return min(max_steps or problem.horizon or default or 1000 + 100 * len(problem.objects), limits.COUNT)


def rounds(problems: int, has_chance: bool) -> int:
    """The episodes that give each problem its turn: once, or under chance often enough for a mean to settle."""
    return problems * (math.ceil(_SAMPLES / problems) if has_chance else 1)


class Model(ABC):
    """A domain and a source of problems: a world that can be set to any state and asked what each action does."""

    domain: Domain

    @abstractmethod
    def problems(self, seed: int = 0) -> Sequence[Problem]:
        """The problems to learn from: all there are, or a sample if they are generated."""

    def sources(self, seed: int = 0) -> list[Source]:
        """The same problems, to be read one at a time: together, large ones need not fit in memory."""
        return [Source(problem.path or Path(problem.name), partial(_given, problem)) for problem in self.problems(seed)]

    def episodes(self, seed: int = 0) -> Iterator[Problem]:
        """The problem of each episode, without end."""
        return itertools.cycle(self.problems(seed))

    @property
    def default_episodes(self) -> int:
        """How many episodes make an evaluation."""
        return rounds(len(self.problems()), self.domain.has_chance)

    @property
    def backgrounds(self) -> Mapping[str, tuple[Rule, ...]]:
        """Sets of background rules that come with the world, by name."""
        return {}

    def optimum(self, problem: Problem) -> int | None:
        """The fewest steps that solve one of this model's problems, if the model can tell. For scoring only."""
        return None


def _given(problem: Problem) -> Problem:
    return problem
