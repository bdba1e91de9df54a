"""A policy that calls itself: it is learned with an earlier policy for its subgoal, and then takes that one's place."""

import itertools
from dataclasses import replace

from relrl.kernels import wall_seconds
from relrl.learners.learner import Task, Training
from relrl.logic.signature import fresh_name
from relrl.policy.policy import Policy
from relrl.policy.subroutines import subgoal_of, subroutine
from relrl.policy.trials import trials

_TRIALS = 100


def with_recursion(training: Training, task: Task, deadline: float) -> Training:
    """Its values were those of the earlier policy's calls, so the change is kept only if trials show no loss."""
    policy = training.policy
    if not task.subgoal or (name := task.subgoal.head.name) not in policy.calls:
        return training
    if task.subgoal in map(subgoal_of, policy.subroutines):
        own = replace(policy, subroutines=())
        itself = replace(policy, subroutines=tuple(own if r.subgoal == own.subgoal else r for r in policy.subroutines))
        if _is_as_good(itself, policy, task, deadline):
            return replace(training, policy=itself, remarks=(*training.remarks, f"It calls itself as '{name}'."))
    other = fresh_name(name, {*policy.calls, *policy.signature.actions})
    remark = f"It could not take the place of '{name}' without loss. So it calls that, and is itself named '{other}'."
    return replace(training, policy=subroutine(policy, other), remarks=(*training.remarks, remark))


def _is_as_good(one: Policy, other: Policy, task: Task, deadline: float) -> bool:
    """Whether one policy does at least as well as another in each of some episodes."""
    pairs = zip(*(trials(policy.agent(), task.black_box(), task.seed) for policy in (one, other)), strict=True)
    return all(
        wall_seconds() < deadline
        and (theirs.ending != "solved" or (ours.ending == "solved" and ours.steps <= theirs.steps))
        for ours, theirs in itertools.islice(pairs, _TRIALS)
    )
