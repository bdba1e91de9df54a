"""What every learner takes and gives."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Literal, NamedTuple, Protocol

from relrl.logic.terms import Rule
from relrl.policy.policy import Policy
from relrl.worlds.model import Model, Problem

Ending = Literal["finished", "time limit", "interrupted"]


class Progress(NamedTuple):
    """What a learner is doing, and how many training problems its best policy so far solves."""

    activity: str
    solved: int
    total: int


@dataclass(frozen=True)
class Task:
    """What to learn, and on which terms."""

    model: Model
    seed: int = 0
    time_limit: float | None = None
    max_steps: int | None = None
    background: tuple[Rule, ...] = ()
    progress: Callable[[Progress], None] = field(default=lambda progress: None)


@dataclass(frozen=True)
class Training:
    """A learned policy, and how it does on the training problems."""

    policy: Policy
    problems: int
    unsolved: tuple[Problem, ...]
    """The training problems that the policy fails on."""
    unsolvable: tuple[Problem, ...]
    """Those of them that were proved to have no plan."""
    learn_seconds: float
    """CPU time, without start-up."""
    ended: Ending = "finished"


class Learner(Protocol):
    """A learner is a struct of its settings, with a method to learn."""

    def learn(self, task: Task) -> Training: ...
