"""The learner's settings."""

from dataclasses import replace
from typing import Annotated, ClassVar

from msgspec import Meta, Struct

from relrl.errors import InputError
from relrl.learners.learner import Evidence, Task, Training
from relrl.learners.rules.hierarchy.subgoals import require_repairable
from relrl.learners.rules.race import Layering
from relrl.learners.rules.run import Run
from relrl.worlds.model import Model


class Rules(Struct, frozen=True, kw_only=True):
    """Learns an ordered list of rules from a model, or from experience."""

    takes: ClassVar[tuple[str, ...]] = "start_from", "episodes", "steps"

    depth: Annotated[int, Meta(ge=1, le=6)] = 4
    """The most predicates in one condition. Each one more makes the search about ten times larger."""
    states: Annotated[int, Meta(ge=10, le=100_000)] = 3000
    """The most states of a problem that is explored whole. Many tiny problems teach more than a few large ones."""
    effort: Annotated[float, Meta(gt=0, le=1e6)] = 500
    """The most work, in units of about a CPU second. Training stops sooner when it stops improving."""
    hierarchy: Layering = "auto"
    """Whether to learn a subroutine for each kind of goal. By default that is tried if a flat list is slow to come."""

    def learn(self, task: Task) -> Training:
        training = self._train(task)
        if training.problems and not training.unsolved and not training.policy.rules and training.ended == "finished":
            remark = "Every training problem meets its goal from the start, so there was nothing to learn."
            return replace(training, evidence=Evidence(), remarks=(remark,))
        return training

    def _train(self, task: Task) -> Training:
        if task.start_from:
            require_repairable(task.start_from, can_call=_has_provable_rules(task) and not task.model.domain.has_chance)
        if not _has_provable_rules(task):
            from relrl.learners.rules.experience.run import ExperienceRun

            return ExperienceRun(task, self.depth, self.states, self.effort).result()
        if task.episodes or task.steps:
            flag = "--episodes" if task.episodes else "--steps"
            raise InputError(f"the learner 'rules' has no use for {flag} here, as it explores this world's model.")
        return Run(task, self.depth, self.states, self.effort, self.hierarchy).result()


def _has_provable_rules(task: Task) -> bool:
    """Whether the world is a model with goals, whose outcomes can be listed."""
    if not isinstance(task.world, Model) or any(draw.value for draw in task.world.domain.draws):
        return False
    return all(problem.has_goal for problem in task.world.problems(task.seed))
