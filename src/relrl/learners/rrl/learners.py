"""The learners' settings. Where a default departs from the paper, docs/rrl.md says what that buys."""

from typing import Annotated, ClassVar, Literal

from msgspec import Meta, Struct

from relrl.learners.learner import Task, Training

MOST_IN_ROOT = 12

Positive = Annotated[float, Meta(ge=1e-9, le=1e9)]


class QLearning(Struct, frozen=True, kw_only=True):
    """What the learners share."""

    takes: ClassVar[tuple[str, ...]] = ("episodes", "steps", "subroutines", "curve")

    discount: Annotated[float, Meta(gt=0, lt=1)] = 0.9
    reward: Literal["goal", "world"] = "goal"
    """1 for reaching the goal, as in the paper, or the world's own rewards. A world without a goal gives its own."""
    targets: Literal["sweep", "backup"] = "sweep"
    """Keep all transitions and solve for their values; or, as in the paper, back up the latest episode once."""
    refit: Literal["growth", "always"] = "growth"
    """With swept targets, whether to learn anew when the experience has grown by a tenth, or after each episode."""
    untried_first: bool = True
    """Take an action that was never tried in the state, if there is one. A tree cannot know its value."""
    temperature: Positive = 1
    """At the start. An action's weight is T ** -value, so above 1 the worst actions are favoured."""
    schedule: Literal["harmonic", "geometric", "constant"] = "geometric"
    """After e episodes the temperature is multiplied by f / (e + f), by 2 ** (-e / f), or by 1."""
    half_life: Positive = 1
    """The schedule's f. Q-values lie close together, and need a far lower temperature than 0s and 1s do."""
    primitives: bool = False
    """Keep the world's actions beside any subroutines."""
    subroutine_reward: Literal["delayed", "immediate"] = "delayed"
    """Discount each reward within a call by its own delay; or, as the paper prints it, not at all."""
    trials: Annotated[int, Meta(ge=0, le=10**6)] = 0
    """The greedy episodes of each evaluation. With any, the best policy found is kept, and not the last."""
    trial_every: Annotated[int, Meta(ge=1)] = 10
    """The episodes between evaluations."""
    when_good: Literal["continue", "cool", "stop"] = "continue"
    """What to do when every trial did as well as the best way known from its start."""

    def __post_init__(self) -> None:
        if self.when_good != "continue" and not self.trials:
            raise ValueError("when_good needs evaluations, so set trials too")

    @property
    def learns_p(self) -> bool:
        return False

    @property
    def learns_q(self) -> bool:
        """Whether the targets are generalised into a Q-function. P-learning can do without."""
        return not self.learns_p or self.targets == "backup"

    def learn(self, task: Task) -> Training:
        from relrl.learners.rrl.run import Run

        return Run(task, self).result()


class Tabular(QLearning, frozen=True, kw_only=True):
    """Q-learning or P-learning with a table."""

    policy: Literal["q", "p"] = "q"

    @property
    def learns_p(self) -> bool:
        return self.policy == "p"


class QRrl(QLearning, frozen=True, kw_only=True):
    """Q-RRL: a regression tree of Q-values. Trees are grown fully, as an exact value is no noise to prune away."""

    takes: ClassVar[tuple[str, ...]] = (*QLearning.takes, "language")

    minimal_cases: Annotated[int, Meta(ge=1)] = 1
    ftest: Annotated[float, Meta(gt=0, le=1)] = 1.0
    max_depth: Annotated[int, Meta(ge=0)] | None = None
    root: Annotated[int, Meta(ge=0, le=MOST_IN_ROOT)] = 2
    """In the default language, the root binds the objects of a goal that has at most so many.

    A root with more ties the tree to one size of goal. It binds them all the same if the tree cannot do without."""
    lookahead: bool = True
    """Whether a test of the default language may link to a new object, and ask about that."""
    new_variables: Literal["at-last", "always", "never"] = "at-last"
    """When later tests may ask about such an object too. That is slow, so by default only a last tree that must."""


class PRrl(QRrl, frozen=True, kw_only=True):
    """P-RRL: a classification tree of the optimal actions."""

    schedule: Literal["harmonic", "geometric", "constant"] = "harmonic"
    half_life: Positive = 5
    labels: Literal["targets", "q-tree"] = "targets"
    """Label all tried actions by their own targets; or, as in the paper, the latest episode's by the Q-tree.

    Backed-up targets always go with the Q-tree's labels."""
    heuristic: Literal["gainratio", "gain"] = "gainratio"
    pruning: Literal["c45", "none"] = "none"

    @property
    def learns_p(self) -> bool:
        return True

    @property
    def learns_q(self) -> bool:
        return self.labels == "q-tree" or self.targets == "backup"
