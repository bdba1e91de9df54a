"""What every learner takes and gives."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, NamedTuple, Protocol

from relrl.errors import WorldError
from relrl.logic.signature import Signature
from relrl.logic.terms import Body, Rule
from relrl.policy.policy import Policy
from relrl.worlds.blackbox.wrapping import black_box
from relrl.worlds.instances import Instances
from relrl.worlds.model import Model, Problem
from relrl.worlds.subgoal_rules import common_subgoal
from relrl.worlds.world import World

Ending = Literal["finished", "out of effort", "time limit", "interrupted"]


class Progress(NamedTuple):
    """What a learner is doing, and how far it is: in training problems that it solves, in episodes or in steps."""

    activity: str
    done: int
    total: int


@dataclass(frozen=True)
class Task:
    """What to learn, and on which terms."""

    world: Model | World
    seed: int = 0
    time_limit: float | None = None
    max_steps: int | None = None
    """The most steps of one episode."""
    background: tuple[Rule, ...] = ()
    """It includes the definitions of the policy to start from."""
    start_from: Policy | None = None
    episodes: int | None = None
    steps: int | None = None
    """The most steps of all episodes together."""
    language: Path | None = None
    """A file of mode declarations or of features."""
    subroutines: tuple[Policy, ...] = ()
    """Each has a subgoal, and lists the subroutines that it calls."""
    curve: bool = False
    """Whether a learning curve is wanted."""
    progress: Callable[[Progress], None] = field(default=lambda progress: None)

    @property
    def model(self) -> Model:
        """The world, which must be a model."""
        assert isinstance(self.world, Model)
        return self.world

    @property
    def signature(self) -> Signature:
        return self.world.domain.signature if isinstance(self.world, Model) else self.world.signature

    @property
    def axioms(self) -> tuple[Rule, ...]:
        return self.world.domain.axioms if isinstance(self.world, Model) else ()

    @property
    def preconditions(self) -> tuple[Rule, ...]:
        """For a saved policy. Those of a black box are not known."""
        return tuple(schema.rule for schema in self.world.domain.schemas) if isinstance(self.world, Model) else ()

    @property
    def subgoal(self) -> Rule | None:
        """The subgoal that the world's goals are instances of, if they were posed so."""
        return self.world.subgoal if isinstance(self.world, Instances) else None

    @property
    def inherited(self) -> tuple[Rule, ...]:
        """The rules of the policy to start from."""
        return self.start_from.rules if self.start_from else ()

    def subgoal_among(self, goals: Iterable[Body]) -> Rule | None:
        """What a policy achieves: the subgoal that was posed, or else one that all its goals are instances of."""
        return self.subgoal or common_subgoal(self.signature, goals)

    def black_box(self) -> World:
        """The world, to be reset and stepped."""
        return black_box(self.world, self.max_steps)


@dataclass(frozen=True)
class Evidence:
    """How far a policy can be trusted, beyond the training problems that it solves."""

    proved_problems: int = 0
    """Small problems, real or derived, that were explored whole. No tie-break can make the policy fail on them.

    For a policy with subroutines, they are problems with one goal, and it is the subroutines that are proved.
    """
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
    problems: int = 0
    unsolved: tuple[Problem, ...] = ()
    """The training problems that the policy fails on, or that a run cut short had no time to try."""
    unsolvable: tuple[Problem, ...] = ()
    """Those of them that were proved to have no plan."""
    learn_seconds: float = 0.0
    """CPU time, without start-up."""
    ended: Ending = "finished"
    evidence: Evidence = field(default_factory=Evidence)
    episodes: int | None = None
    """With `steps` and `reward_per_episode`, for a learner that runs episodes."""
    steps: int | None = None
    reward_per_episode: float | None = None
    curve: Mapping[str, Sequence[float | None]] = field(default_factory=dict, repr=False)
    """Columns, with a row for each point of the learning curve."""
    remarks: tuple[str, ...] = ()
    """What a user should know of how it was learned."""
    error: WorldError | None = None
    """What interrupted it, if that was a fault in the world's code. `train` raises it."""


class Learner(Protocol):
    """A learner is a struct of its settings, with a method to learn."""

    @property
    def takes(self) -> tuple[str, ...]:
        """Which of a task's `start_from`, `episodes`, `steps`, `language`, `subroutines` and `curve` it can use."""

    def learn(self, task: Task) -> Training: ...
