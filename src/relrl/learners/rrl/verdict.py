"""How a learned policy does, as it is saved. None of this counts as learning."""

import statistics
from contextlib import suppress
from dataclasses import replace

from relrl.kernels import wall_seconds
from relrl.learners.learner import Task, Training
from relrl.policy.player import Player
from relrl.policy.trials import Trial, trials
from relrl.worlds.model import Model, Problem

_TRIALS = 20


def with_verdict(training: Training, task: Task, deadline: float) -> Training:
    """Try a deterministic model's problems, or else some new episodes, as far as there is time."""
    model = task.world
    if isinstance(model, Model) and not model.domain.has_chance:
        problems = model.problems(task.seed)
        if all(problem.has_goal for problem in problems):
            solved: set[Problem] = set()
            with suppress(KeyboardInterrupt):
                player = Player(training.policy, model.domain)
                solved.update(problem for problem in problems if player.solves(problem, task.max_steps, deadline))
            unsolved = tuple(problem for problem in problems if problem not in solved)
            return replace(training, problems=len(problems), unsolved=unsolved)
    return replace(training, remarks=(*training.remarks, *_sampled(training, task, deadline)))


def _sampled(training: Training, task: Task, deadline: float) -> list[str]:
    world = task.black_box()
    played: list[Trial] = []
    with suppress(KeyboardInterrupt):
        episodes = trials(training.policy.agent(), world, task.seed + 1)
        while len(played) < _TRIALS and wall_seconds() < deadline:
            played.append(next(episodes))
    if not played:
        return []
    if world.solved is None:
        return [
            f"In {len(played)} more episodes its mean return was {statistics.fmean(t.return_ for t in played):.4g}."
        ]
    return [f"It reached the goal in {sum(t.ending == 'solved' for t in played)} of {len(played)} more episodes."]
