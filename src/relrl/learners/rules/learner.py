"""The learner's settings."""

from typing import Annotated

from msgspec import Meta, Struct

from relrl.learners.learner import Task, Training
from relrl.learners.rules.run import Run


class Rules(Struct, frozen=True, kw_only=True):
    """Learns an ordered list of rules from a model."""

    depth: Annotated[int, Meta(ge=1, le=6)] = 4
    """The most predicates in one condition. Each one more makes the search about ten times larger."""
    states: Annotated[int, Meta(ge=10, le=100_000)] = 3000
    """The most states of a problem that is explored whole. Many tiny problems teach more than a few large ones."""
    effort: Annotated[float, Meta(gt=0, le=1e6)] = 300
    """The most work, in units of about a CPU second. Training stops sooner when it stops improving."""

    def learn(self, task: Task) -> Training:
        return Run(task, self.depth, self.states, self.effort).result()
