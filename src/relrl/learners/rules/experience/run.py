"""A whole training run on experience: explore, learn, compare by episodes, and repeat while that helps."""

import random
import statistics
from contextlib import suppress
from dataclasses import replace

from relrl.errors import WorldError
from relrl.kernels import cpu_seconds
from relrl.learners.learner import Ending, Progress, Task, Training
from relrl.learners.rules.budget import SECOND, Budget, OutOfTimeError, OutOfWorkError
from relrl.learners.rules.experience.explorer import Explorer
from relrl.learners.rules.experience.lessons import Lessons
from relrl.learners.rules.experience.recorder import OutOfExperienceError, Recorder
from relrl.learners.rules.experience.study import Study
from relrl.learners.rules.experience.tournament import Record, Tournament, ends_well
from relrl.policy.interval import interval
from relrl.policy.policy import Policy
from relrl.worlds.model import Model, Problem

_STEPS = 8000  # of the first round's exploring; later rounds take more
_TRIES = 8
_PATIENCE, _PATIENCE_WHILE_FAILING = 2, 5
_SHARE_EXPLORED = 0.4
_FAILURES_EXPLORED = 4
_TEST_EPISODES = 200
_WORK_TO_FINISH = 10 * SECOND


class ExperienceRun:
    """Learns in a black box, or in a model that has no goal to prove rules by."""

    def __init__(self, task: Task, depth: int, states: int, effort: float) -> None:
        self._began = cpu_seconds()
        self._task, self._depth, self._states, self._rng = task, depth, states, random.Random(task.seed)
        self._budget = Budget(effort * SECOND, task.time_limit)
        self._world = Recorder(task, self._budget)
        self._explorer = Explorer(self._world, states, self._budget, self._rng)
        self._tournament: Tournament | None = None
        self._pressing: dict[int, None] = {}
        """Start states that policies have failed from."""

    def result(self) -> Training:
        ended: Ending = "finished"
        failure = None
        try:
            with suppress(OutOfExperienceError):
                self._train()
        except OutOfWorkError:
            ended = "out of effort"
        except OutOfTimeError:
            ended = "time limit"
        except KeyboardInterrupt:
            ended = "interrupted"
        except WorldError as error:
            ended, failure = "interrupted", error
        world, test = self._world, self._last_look(hurried=ended in ("time limit", "interrupted"))
        policy = test.policy if test else self._finished(Policy(self._task.signature, ()))
        problems, unsolved = self._unsolved(test)
        return Training(
            policy,
            problems,
            unsolved,
            learn_seconds=cpu_seconds() - self._began,
            ended=ended,
            episodes=world.episodes,
            steps=world.steps,
            reward_per_episode=world.reward / max(1, world.episodes),
            remarks=(self._method(), self._verdict(test), *self._omissions()),
            error=failure,
        )

    def _train(self) -> None:
        self._report("exploring")
        self._explorer.most = _SHARE_EXPLORED / 3
        self._explorer.survey()
        self._tournament = tournament = Tournament(self._world, self._rng)
        if self._task.start_from:
            tournament.enter(self._finished(self._task.start_from))
        study, turn, idle = Study(self._task, tournament, self._depth, self._budget, self._rng), 0, 0
        while idle < self._patience(tournament):
            self._explore(turn, tournament.best)
            self._report("learning")
            if not (problems := self._problems()):
                return
            gained = study.learn(Lessons(self._task, self._world, problems, self._states, self._budget), turn)
            idle, turn = 0 if gained else idle + 1, turn + 1
            self._pressing |= dict.fromkeys(tournament.best.failures[:_FAILURES_EXPLORED] if tournament.best else ())

    def _patience(self, tournament: Tournament) -> int:
        """The rounds that may pass without a gain."""
        if tournament.best is None or tournament.best.failures:
            return _PATIENCE_WHILE_FAILING
        return 1 if tournament.is_won and tournament.best.is_safe and not self._world.memory.has_chance else _PATIENCE

    def _explore(self, turn: int, best: Record | None) -> None:
        world, explorer, steps = self._world, self._explorer, _STEPS * (1 + turn)
        explorer.most, end = world.used + _SHARE_EXPLORED * (1 - world.used), world.steps + steps
        if best and world.memory.has_chance:
            explorer.wander(best.policy, steps // 2)
        had_chance = world.memory.has_chance
        explorer.explore(self._problems(), _TRIES * 2**turn if had_chance else 1, end - world.steps)
        if world.memory.has_chance and not had_chance:
            explorer.explore(self._problems(), _TRIES, end - world.steps)

    def _problems(self) -> list[list[int]]:
        """The smallest, and those that policies have failed on, by turns."""
        problems = self._world.memory.problems()
        pressing = [starts for starts in problems if not self._pressing.keys().isdisjoint(starts)]
        others = [starts for starts in problems if self._pressing.keys().isdisjoint(starts)]
        return [starts for _, starts in sorted([*enumerate(pressing), *enumerate(others)], key=lambda pair: pair[0])]

    def _finished(self, policy: Policy) -> Policy:
        task = self._task
        return replace(policy, signature=task.signature, preconditions=task.preconditions, axioms=task.axioms)

    def _report(self, activity: str) -> None:
        self._task.progress(Progress(activity, self._world.steps, self._task.steps or 0))

    def _last_look(self, *, hurried: bool) -> Record | None:
        """The best policy on new episodes, or on its old ones if there is no room for any."""
        if self._tournament is None or (best := self._tournament.best) is None:
            return None
        test = self._tournament.retest(best.policy)
        self._budget.limit = self._budget.spent + min(self._budget.limit, _WORK_TO_FINISH)
        with suppress(OutOfExperienceError, OutOfTimeError, OutOfWorkError, KeyboardInterrupt):
            test.play(0 if hurried else _TEST_EPISODES)
        return test if test.trials else best

    def _unsolved(self, test: Record | None) -> tuple[int, tuple[Problem, ...]]:
        """Without chance, each start that was tested is a problem, and a failure is the policy's."""
        memory = self._world.memory
        if memory.has_chance or not self._world.has_goal:
            return 0, ()
        tested, failed = (
            (test.starts, test.failures) if test else ([start for starts in memory.problems() for start in starts],) * 2
        )
        names = (self._world.describe(memory.seeds[start]) for start in dict.fromkeys(failed))
        return len(set(tested)), tuple(Problem(name, {}, (), ()) for name in names)

    def _method(self) -> str:
        states = f"{(count := len(self._world.memory.states)):,} state{'s' * (count != 1)}"
        if isinstance(self._task.world, Model):
            return f"The rules were learned from the model's small problems and from episodes ({states})."
        return f"The world is a black box, so the rules were learned from the transitions experienced ({states})."

    def _omissions(self) -> list[str]:
        advice = "whose numbers never recur. To use it, define tests on it with --background"
        return [f"The learner ignored '{name}', {advice}." for name, _ in self._world.memory.ignored]

    def _verdict(self, test: Record | None) -> str:
        if test is None or not test.trials:
            return "The policy was not tested." if test else "No rule was found that does any good."
        returns, best = [trial.return_ for trial in test.trials], self._tournament and self._tournament.best
        episodes = f"{len(returns):,} {'episodes that chose it' if test is best else 'new episodes'}"
        ends = interval(returns)
        mean = f"{statistics.fmean(returns):.4g}" + (f" (95% interval {ends[0]:.4g} to {ends[1]:.4g})" if ends else "")
        well = sum(map(ends_well, test.trials))
        outcome = f"reached the goal in {well:,}" if self._world.has_goal else f"had a rule for each step in {well:,}"
        return f"It is only sampled, not proved: of {episodes}, it {outcome}, and its mean return was {mean}."
