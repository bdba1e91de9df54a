"""Training a learner by name."""

import importlib
import itertools
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from relrl.errors import InputError, Location, did_you_mean
from relrl.files import PathLike
from relrl.learners.learner import Learner, Progress, Task, Training
from relrl.learners.own import OwnLearner
from relrl.logic.reader import read_rules
from relrl.logic.terms import Rule, overriding
from relrl.policy.compatibility import require_compatible
from relrl.policy.interval import require_averageable
from relrl.policy.policy import Policy
from relrl.settings import configured, require_positive, require_time_limit
from relrl.worlds.blackbox.loading import python_file
from relrl.worlds.blackbox.wrapping import black_box, domain_of
from relrl.worlds.model import Model
from relrl.worlds.names import require_defined
from relrl.worlds.world import World

# Each is imported only when it is used.
LEARNERS = {
    "rules": "rules.learner:Rules",
    "p-rrl": "rrl.learners:PRrl",
    "q-rrl": "rrl.learners:QRrl",
    "tabular": "rrl.learners:Tabular",
    "tiles": "tiles.learner:Tiles",
}
_OPTIONAL = "start_from", "episodes", "steps", "language", "subroutines", "curve"
_GOALS_COMPARED = 20


class TrainingError(InputError):
    """A fault in the world's code that ended a run. `training` has what was learned until then."""

    def __init__(self, cause: str, where: Location | None, training: Training) -> None:
        super().__init__(cause, where)
        self.training, self.args = training, (cause, where, training)


def train(
    world: Model | World,
    *,
    learner: str | Learner = "rules",
    settings: Mapping[str, Any] | None = None,
    seed: int = 0,
    episodes: int | None = None,
    steps: int | None = None,
    time_limit: float | None = None,
    max_steps: int | None = None,
    background: PathLike | None = None,
    language: PathLike | None = None,
    subroutines: Iterable[Policy] = (),
    start_from: Policy | None = None,
    curve: bool = False,
    progress: Callable[[Progress], None] | None = None,
) -> Training:
    """Learn a policy in a world.

    The same seed gives the same policy, unless `time_limit` (in seconds) or Ctrl-C cuts the run short; then the best
    policy so far is returned. `background` is a file of rules whose predicates the policy may use, or the name of one
    of the world's own. `subroutines` take the place of the world's actions. `start_from` is a policy to go on from.
    """
    require_time_limit(time_limit)
    require_positive({"the number of episodes": episodes, "the number of steps": steps, "the step limit": max_steps})
    method = configure(learner, settings or {}) if isinstance(learner, str) else learner
    world = world if isinstance(world, Model) else black_box(world, max_steps)
    rules = _background(world, background) if background else ()
    task = Task(
        world,
        seed=seed,
        time_limit=time_limit,
        max_steps=max_steps,
        # Where both define a predicate, the background's definition stands, as it may be a correction.
        background=overriding(rules, start_from.background if start_from else ()),
        start_from=start_from,
        episodes=episodes,
        steps=steps,
        language=Path(language) if language else None,
        subroutines=tuple(subroutines),
        curve=curve,
        progress=progress or (lambda progress: None),
    )
    require_taken(method, str(learner), [option for option in _OPTIONAL if getattr(task, option)])
    for policy in filter(None, (start_from, *task.subroutines)):
        require_compatible(policy, domain_of(world))
    require_defined(task.signature, task.axioms, task.background)
    training = method.learn(task)
    if training.error:
        raise TrainingError(training.error.cause, training.error.where, training) from training.error.__cause__
    require_averageable([training.reward_per_episode or 0])
    return _with_subgoal(training, task)


def configure(name: str, settings: Mapping[str, Any]) -> Learner:
    """A learner with some of its settings changed. A user's own is named as in `my_learner.py:MyLearner`."""
    if python_file(name):
        return OwnLearner(name, settings)
    if name not in LEARNERS:
        raise InputError(f"there is no learner '{name}'.{did_you_mean(name, LEARNERS)} Known: {', '.join(LEARNERS)}.")
    module, _, kind = LEARNERS[name].partition(":")
    struct = getattr(importlib.import_module(f"{__package__}.{module}"), kind)
    learner: Learner = configured(struct, settings, f"the learner '{name}'")
    return learner


def require_taken(learner: Learner, name: str, options: Iterable[str]) -> None:
    """Refuse the optional parts of a task that a learner would pass over."""
    for option in options:
        if option not in getattr(learner, "takes", ()):
            flag = option.replace("_", "-").replace("subroutines", "subroutine")
            raise InputError(f"the learner '{name}' has no use for --{flag}.")


def _background(world: Model | World, name: PathLike) -> tuple[Rule, ...]:
    named: Mapping[str, tuple[Rule, ...]] = getattr(world, "backgrounds", {})
    if str(name) in named and not Path(name).is_file():
        return named[str(name)]
    if named and not Path(name).exists():
        hint = f"{did_you_mean(str(name), named)} The world's own are: {', '.join(named)}."
        raise InputError(f"the background '{name}' is neither a file nor one of the world's.{hint}")
    return read_rules(name)


def _with_subgoal(training: Training, task: Task) -> Training:
    """A policy for one kind of goal says which, so that it can be a subroutine."""
    if training.policy.subgoal or not isinstance(task.world, Model):
        return training
    problems = itertools.islice(task.world.episodes(task.seed), _GOALS_COMPARED)
    subgoal = task.subgoal_among(problem.goal for problem in problems)
    return replace(training, policy=replace(training.policy, subgoal=subgoal))
