"""The learner `tiles` (Bloch and Laird 2017). docs/tiles.md says where it departs from the paper."""

import itertools
import math
from collections.abc import Iterable
from dataclasses import replace
from typing import Annotated, ClassVar, Literal, get_args

import msgspec

from relrl.errors import InputError, WorldError
from relrl.kernels import cpu_seconds, wall_seconds
from relrl.learners.learner import Ending, Progress, Task, Training
from relrl.learners.tiles.curve import WINDOW, Curve
from relrl.learners.tiles.drivers import BlackBoxDriver, Driver, ModelDriver
from relrl.learners.tiles.language import language_of
from relrl.learners.tiles.layout import Options
from relrl.learners.tiles.memory import Memory
from relrl.logic.engine import Program
from relrl.logic.terms import Body, Rule, needed_rules
from relrl.policy.player import Player
from relrl.policy.policy import Policy
from relrl.policy.tiles import TileCoding
from relrl.worlds.course import Course
from relrl.worlds.dynamics import Dynamics
from relrl.worlds.goals import companion_rules
from relrl.worlds.model import Model

Criterion = Literal["evidence", "catde", "policy", "value", "random"]
Respecialization = Literal["none", "plain", "blacklist", "boost", "boost+concrete"]
_Share = Annotated[float, msgspec.Meta(ge=0, le=1)]

STEPS = 200_000
"""The length of the authors' runs, and of one that is given none."""

_DISCOUNT = 0.9
_ENDLESS = 2**62
_GOALS_SEEN = 20
_SHARE_FOR_CHECKING = 0.1  # Of a time limit, and on top of it.
_SECONDS_BETWEEN_CLOCK_READINGS = 0.05


class Tiles(msgspec.Struct, frozen=True, kw_only=True):
    """The rates are those of the authors' runs."""

    takes: ClassVar[tuple[str, ...]] = "start_from", "episodes", "steps", "language", "curve"

    criterion: Criterion = "evidence"
    """What decides on a split: our test of significance, one of the paper's three, or chance as a control."""
    respecialize: Respecialization = "plain"
    """Whether a split may be replaced by a better one, and what holds that back."""
    variables: Literal["growing", "fixed"] = "growing"
    """Whether a feature that holds offers further features about the objects that it found."""
    off_policy: bool = False
    """Learn the values of the greedy policy, in place of those of the exploring one."""
    centre: bool | None = None
    """Subtract the mean reward while it is positive. That would erase a reward for surviving, so by default it is done
    only by the evidence criterion, and only to a reward that the world declares to be shaping."""
    epsilon: _Share = 0.1
    discount: _Share | None = None
    """By default the world's own if it has one below 1, or else 0.9."""
    trace_decay: _Share = 0.3
    learning_rate: Annotated[float, msgspec.Meta(gt=0, le=1e6)] = 0.01
    secondary_rate: Annotated[float, msgspec.Meta(ge=0, le=1e6)] = 0.2
    """GQ's eta: the rate of the secondary weights, as a share of the learning rate."""
    memory: Annotated[int, msgspec.Meta(ge=40, le=2**31)] = 500
    """The evidence criterion halves a tile's counts when they reach this. Less follows a change sooner."""
    max_tiles: Annotated[int, msgspec.Meta(ge=1, le=2**30)] = 100_000
    """A bound on memory, as the paper's criteria split without end."""

    def learn(self, task: Task) -> Training:
        began = cpu_seconds()
        start = _tiles_to_start_from(task)
        driver, memory, background = self._prepare(task, start)
        curve = Curve(driver, memory, wanted=task.curve)
        ended: Ending
        try:
            ended, failure = _live(task, driver, memory, curve), None
        except WorldError as error:
            ended, failure = "interrupted", error
        curve.add_point()
        coding = TileCoding(memory.tile(), driver.steps + (start.steps if start else 0))
        needed = needed_rules((rule.body for rule in coding.tests), background)
        training = Training(
            Policy(task.signature, (), needed, task.preconditions, task.axioms, decision=coding),
            learn_seconds=cpu_seconds() - began,
            ended=ended,
            episodes=driver.episodes,
            steps=driver.steps,
            reward_per_episode=driver.reward / max(driver.episodes, 1),
            curve=curve.columns,
            remarks=(str(curve),),
            error=failure,
        )
        return _with_unsolved(training, task)

    def _prepare(self, task: Task, start: TileCoding | None) -> tuple[Driver, Memory, tuple[Rule, ...]]:
        world, signature = task.world, task.signature
        goals: Iterable[Body]
        if isinstance(world, Model):
            first = next(sample := itertools.islice(world.episodes(task.seed), _GOALS_SEEN))
            goals, discount = (problem.goal for problem in itertools.chain([first], sample)), first.discount
        else:
            world = task.black_box()
            goals, discount = [world.reset(task.seed).goal], getattr(world, "discount", 1)
        language = language_of(task, goals, start.features if start else (), grow=self.variables == "growing")
        options = self._options(discount, is_shaped=isinstance(world, Course) and bool(world.potential))
        if isinstance(world, Model):
            dynamics = Dynamics(world.domain, language.background)
            memory = Memory(dynamics.program, signature, language, options, start)
            age = start.steps if start else 0
            return ModelDriver(world, dynamics, memory, task.seed, task.max_steps, age), memory, language.background
        program = Program([*companion_rules(signature), *language.background])
        memory = Memory(program, signature, language, options, start)
        return BlackBoxDriver(world, program, memory, task.seed), memory, language.background

    def _options(self, discount: float, *, is_shaped: bool) -> Options:
        return Options(
            criterion=get_args(Criterion).index(self.criterion),
            respecialize=get_args(Respecialization).index(self.respecialize),
            off_policy=self.off_policy,
            centre=is_shaped and self.criterion == "evidence" if self.centre is None else self.centre,
            epsilon=float(self.epsilon),
            discount=float((discount if discount < 1 else _DISCOUNT) if self.discount is None else self.discount),
            trace_decay=float(self.trace_decay),
            learning_rate=float(self.learning_rate),
            secondary_rate=float(self.secondary_rate),
            memory=self.memory,
            most_tiles=self.max_tiles,
        )


def _tiles_to_start_from(task: Task) -> TileCoding | None:
    if not task.start_from:
        return None
    if not isinstance(task.start_from.decision, TileCoding):
        raise InputError(f"the learner 'tiles' can go on only from tiles, and the policy is {task.start_from.summary}.")
    return task.start_from.decision


def _live(task: Task, driver: Driver, memory: Memory, curve: Curve) -> Ending:
    """Run the task's steps or episodes. The strides depend on the clock, but nothing that is learned does."""
    steps = task.steps or (_ENDLESS if task.episodes else STEPS)
    episodes = task.episodes or _ENDLESS
    deadline, stride = wall_seconds() + (task.time_limit or math.inf), 1
    try:
        while driver.steps < steps:
            if (before := wall_seconds()) > deadline:
                return "time limit"
            until = min(steps, driver.steps + stride, driver.steps // WINDOW * WINDOW + WINDOW)
            driver.run(until, episodes)
            if driver.steps < until:
                break
            stride = min(2 * stride, WINDOW) if wall_seconds() - before < _SECONDS_BETWEEN_CLOCK_READINGS else stride
            if not driver.steps % WINDOW and driver.steps < steps:
                curve.add_point()
                driver.free_memory()
                done = (driver.episodes, episodes) if steps == _ENDLESS else (driver.steps, steps)
                task.progress(Progress(f"learning, with {memory.tiles:,} tiles", *done))
        driver.run(driver.steps, episodes)  # Learns from the last step.
    except KeyboardInterrupt:
        return "interrupted"
    return "finished"


def _with_unsolved(training: Training, task: Task) -> Training:
    """Where a plan either reaches the goal or does not, say on which training problems the greedy policy's does not."""
    if not isinstance(task.world, Model) or task.world.domain.has_chance or training.ended == "interrupted":
        return training
    deadline = wall_seconds() + max(_SHARE_FOR_CHECKING * (task.time_limit or math.inf), 1)
    try:
        problems = [problem for problem in task.world.problems(task.seed) if problem.has_goal]
        player = Player(training.policy, task.world.domain)
        unsolved = tuple(problem for problem in problems if not player.solves(problem, task.max_steps, deadline))
    except KeyboardInterrupt:
        return replace(training, ended="interrupted")
    return replace(training, problems=len(problems), unsolved=unsolved)
