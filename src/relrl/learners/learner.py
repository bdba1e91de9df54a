"""What every learner takes and gives."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Literal, NamedTuple, Protocol

from relrl.logic.terms import Rule
from relrl.policy.policy import Policy
from relrl.worlds.model import Model, Problem

Ending = Literal["finished", "out of effort", "time limit", "interrupted"]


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
    inherited: tuple[Rule, ...] = ()
    """The rules of a policy to start from. Its definitions are in `background`."""
    progress: Callable[[Progress], None] = field(default=lambda progress: None)


@dataclass(frozen=True)
class Evidence:
    """How far a policy can be trusted, beyond the training problems that it solves."""

    proved_problems: int = 0
    """Small problems, real or derived, that were explored whole. No tie-break can make the policy fail on them."""
    proved_states: int = 0
    """The states of those problems from which that is proved."""
    fragile: int = 0
    """Training problems that it solves, but failed on in some run with random ties."""
    invented: int = 0
    """Problems that the learner made up to test it. Some of them may have no plan."""
    invented_failed: int = 0


@dataclass(frozen=True)
class Training:
    """A learned policy, and how it does on the training problems."""

    policy: Policy
    problems: int
    unsolved: tuple[Problem, ...]
    """The training problems that the policy fails on, or that a run cut short had no time to try."""
    unsolvable: tuple[Problem, ...]
    """Those of them that were proved to have no plan."""
    learn_seconds: float
    """CPU time, without start-up."""
    ended: Ending = "finished"
    evidence: Evidence = field(default_factory=Evidence)


class Learner(Protocol):
    """A learner is a struct of its settings, with a method to learn."""

    def learn(self, task: Task) -> Training: ...
