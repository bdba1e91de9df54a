"""A whole training run: campaigns with different approaches take turns, and the best policy of any is kept."""

import functools
import random
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace

from relrl.kernels import cpu_seconds
from relrl.learners.learner import Ending, Evidence, Progress, Task, Training
from relrl.learners.rules import edits
from relrl.learners.rules.budget import SECOND, Budget, OutOfTimeError, OutOfWorkError
from relrl.learners.rules.campaign import Campaign
from relrl.learners.rules.curriculum import Curriculum
from relrl.learners.rules.judging import Grade, Judge
from relrl.learners.rules.laboratory import Examiner, Failure, Laboratory
from relrl.learners.rules.rendering import policy_for
from relrl.learners.rules.round import Approach
from relrl.policy.policy import Policy
from relrl.worlds.defaults import default_types
from relrl.worlds.model import Problem

_IDLE_CAMPAIGNS = 8
_FEW = 3
_PROOF_ROOM = 30

# After each gain in problems solved, training may take as much work again as it has so far, and this much more.
_WORK_TO_SOLVE_MORE = 60 * SECOND
_WORK_TO_REMOVE_DOUBTS = 10 * SECOND
_WORK_TO_POLISH = 4 * SECOND
_WORK_TO_FINISH = 10 * SECOND


@dataclass
class _Lane:
    """Campaigns with one vocabulary and kind of start. The lane that has been charged the least work goes next."""

    wide: bool
    all_states: bool
    charged: int
    begun: int = 0
    campaign: Campaign | None = None
    grades: Iterator[Grade] = field(default_factory=lambda: iter(()))

    def next_approach(self, curriculum: Curriculum, depth: int) -> Approach:
        """Each restart differs from the last. The wide vocabulary says more in a predicate, so it first tries less."""
        turn, self.begun = self.begun, self.begun + 1
        depth = max(1, depth - 1) if self.wide and turn % 3 < 2 else depth
        return Approach(curriculum.vocabulary(self.wide), depth, self.all_states, thrift=3 if turn % 2 else 20)


class Run:
    """Learns on a task's problems, until it stops improving or its budget is spent."""

    def __init__(self, task: Task, depth: int, states: int, effort: float) -> None:
        self._began = cpu_seconds()
        self._task, self._depth, self._effort, self._rng = task, depth, effort * SECOND, random.Random(task.seed)
        self._given = task.model.problems(task.seed)
        self._lab = Laboratory(task.model.domain, states, task.max_steps, Budget(self._effort, task.time_limit))
        self._ordered = edits.in_order(self._given, task.model.domain.signature)
        self._default_types = default_types(task.model.domain.signature, self._given)
        self._has_no_plan = functools.cache(self._prove_no_plan)
        self._best: tuple[Grade, Campaign] | None = None

    def result(self) -> Training:
        try:
            self._train()
            ended: Ending = "out of effort" if self._lab.budget.spent > self._effort else "finished"
        except OutOfTimeError:
            ended = "time limit"
        except KeyboardInterrupt:
            ended = "interrupted"
        policy = self._best[0].policy if self._best else policy_for(self._lab.domain, (), ())
        unsolved, unsolvable = self._last_look(policy, hurried=ended != "finished")
        policy = replace(policy, signature=replace(policy.signature, defaults=self._default_types))
        evidence = _evidence(*self._best) if self._best else Evidence()
        return Training(policy, len(self._given), unsolved, unsolvable, cpu_seconds() - self._began, ended, evidence)

    def _last_look(self, policy: Policy, *, hurried: bool) -> tuple[tuple[Problem, ...], tuple[Problem, ...]]:
        """The problems that a policy is not known to solve, and those of them that have no plan."""
        solved = set(self._best[0].solved if self._best else ())
        hopeless: set[Problem] = set()
        self._lab.budget = Budget(
            min(self._effort, _WORK_TO_FINISH), 1 if hurried else 1 + max(0, self._lab.budget.seconds_left)
        )
        with suppress(OutOfTimeError, OutOfWorkError, KeyboardInterrupt):
            examiner = Examiner(policy, self._lab)
            others = [problem for problem in self._ordered.values() if problem not in solved]
            solved.update(problem for problem in others if not isinstance(examiner.attempt(problem, [None]), Failure))
            proves = self._lab.rules_out if hurried else self._has_no_plan
            hopeless.update(problem for problem in others if problem not in solved and proves(problem))
        unsolved = tuple(problem for problem in self._given if self._ordered[problem] not in solved)
        return unsolved, tuple(problem for problem in unsolved if self._ordered[problem] in hopeless)

    def _train(self) -> None:
        self._task.progress(Progress("exploring", 0, len(self._given)))
        budget, problems = self._lab.budget, list(self._ordered.values())
        with suppress(OutOfWorkError):
            while problems:
                curriculum = Curriculum(self._lab, problems, self._task.background, self._rng)
                hopeless = self._compete(curriculum) if curriculum.problems else []
                problems = [problem for problem in curriculum.problems if problem not in hopeless] if hopeless else []
        if self._best and not self._best[0].failures:
            budget.limit = min(self._effort, 1.25 * budget.spent + _WORK_TO_POLISH)
            with suppress(OutOfWorkError):
                for grade in self._best[1].polish():
                    self._offer(grade, self._best[1])

    def _compete(self, curriculum: Curriculum) -> list[Problem]:
        """Run campaigns until one succeeds or none helps. If problems prove to have no plan, return them instead."""
        budget, judge, idle = self._lab.budget, Judge(self._lab, curriculum.problems, curriculum.invent), 0
        self._best = self._best and (judge.grade(self._best[0].policy), self._best[1])
        # The plain approach has a head start, as its policies are the easiest to read.
        lanes = [_Lane(False, True, 0), _Lane(True, True, 6 * SECOND), _Lane(True, False, 10 * SECOND)]
        while idle < _IDLE_CAMPAIGNS:
            lane, before = min(lanes, key=lambda lane: lane.charged), budget.spent
            if lane.campaign is None:
                approach = lane.next_approach(curriculum, self._depth)
                lane.campaign = Campaign(self._lab, curriculum.census, judge, approach, self._rng)
                lane.grades = lane.campaign.run(curriculum.first_examples)
            grade = next(lane.grades, None)
            if grade and self._offer(grade, lane.campaign):
                idle = 0
            elif hopeless := self._hopeless():
                return hopeless
            if lane.campaign.succeeded:
                break
            if not grade:
                lane.campaign, idle = None, idle + 1
                lane.charged += 4 * SECOND
            # Lists that grow far longer than the domain's actions are patching, not converging, so they yield the turn.
            bloat = len(grade.policy.rules) / (3 + len(self._lab.domain.schemas)) if grade else 1
            lane.charged += round((budget.spent - before) * max(1, bloat) ** 2)
        return []

    def _offer(self, grade: Grade, campaign: Campaign) -> bool:
        """Keep a grade if it is the best so far. Returns whether it solves more problems."""
        if self._best and grade.merit <= self._best[0].merit:
            return False
        budget, gained = self._lab.budget, not self._best or len(grade.solved) > len(self._best[0].solved)
        if gained:
            more = _WORK_TO_SOLVE_MORE if grade.failures else _WORK_TO_REMOVE_DOUBTS
            budget.limit = min(self._effort, 2 * budget.spent + more)
        self._best = grade, campaign
        self._task.progress(
            Progress("learning" if grade.failures else "improving", len(grade.solved), len(self._given))
        )
        return gained

    def _hopeless(self) -> list[Problem]:
        """When only a few problems resist, those of them that have no plan."""
        failures = self._best[0].failures if self._best else []
        return [problem for problem, _, _ in failures if len(failures) <= _FEW and self._has_no_plan(problem)]

    def _prove_no_plan(self, problem: Problem) -> bool:
        if self._lab.rules_out(problem):
            return True
        space = self._lab.explore(problem, _PROOF_ROOM)
        return space is not None and not space.solvable


def _evidence(grade: Grade, campaign: Campaign) -> Evidence:
    invented = set(grade.invented)
    invented_failed = sum(doubt.problem in invented for doubt in grade.doubts)
    fragile = len(grade.doubts) - invented_failed + sum(failure.seed is not None for failure in grade.failures)
    return Evidence(*campaign.proof(), fragile, len(invented), invented_failed)
