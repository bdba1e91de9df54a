"""The learner's settings."""

from typing import Annotated

import msgspec

from relrl.learners.learner import Task, Training


class Rules(msgspec.Struct, frozen=True, kw_only=True):
    """Learns an ordered list of rules from a model."""

    depth: Annotated[int, msgspec.Meta(ge=1, le=6)] = 4
    states: Annotated[int, msgspec.Meta(ge=10, le=1_000_000)] = 3000
    thrift: Annotated[float, msgspec.Meta(ge=0, le=1e6)] = 20
    effort: Annotated[float, msgspec.Meta(gt=0)] = 100
    all_starts: bool = True

    def learn(self, task: Task) -> Training:
        from relrl.learners.rules.loop import Loop

        return Loop(self, task).run()
