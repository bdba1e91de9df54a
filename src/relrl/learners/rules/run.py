"""A whole training run: campaigns with different approaches take turns, and the best policy of any is kept."""

import functools
import itertools
import random
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Literal

from relrl.kernels import cpu_seconds
from relrl.learners.learner import Progress, Task, Training
from relrl.learners.rules import edits
from relrl.learners.rules.budget import Budget, OutOfTimeError, OutOfWorkError
from relrl.learners.rules.campaign import Campaign
from relrl.learners.rules.census import Census
from relrl.learners.rules.fresh import Inventor
from relrl.learners.rules.judging import Grade, Judge
from relrl.learners.rules.laboratory import Examiner, Failure, Laboratory
from relrl.learners.rules.rendering import render
from relrl.learners.rules.round import Approach
from relrl.learners.rules.vocabulary import Vocabulary
from relrl.worlds.model import Problem
from relrl.worlds.space import UNSOLVABLE

_SECOND = 10**9  # of work
_MISSES = 4
_WALKS = 20
_PLENTY = 30
_IDLE_CAMPAIGNS = 8
_PROOF_ROOM = 30


@dataclass
class _Lane:
    """An approach, and the work that it is charged with. The lane with the least goes next."""

    wide: bool
    all_states: bool
    charged: int
    thrifts: Iterator[float] = field(default_factory=lambda: itertools.cycle([20, 3]))
    campaign: Campaign | None = None
    grades: Iterator[Grade] = field(default_factory=lambda: iter(()))


class Run:
    """Learns on a task's problems, until it stops improving or its budget is spent."""

    def __init__(self, task: Task, depth: int, states: int, effort: float) -> None:
        self._began = cpu_seconds()
        self._task, self._depth, self._rng = task, depth, random.Random(task.seed)
        domain, self._work = task.model.domain, effort * _SECOND
        self._lab = Laboratory(domain, states, task.max_steps, Budget(self._work, task.time_limit))
        self._given = task.model.problems(task.seed)
        ordered = sorted(
            (edits.in_order(problem, domain.signature) for problem in self._given), key=lambda pair: pair[0]
        )
        self._problems = [problem for _, problem in ordered]
        self._census = Census(domain)
        self._vocabulary = functools.cache(
            lambda wide: Vocabulary(domain, self._problems, task.background, self._census, wide=wide)
        )
        self._reversible = True
        self._best: tuple[Grade, Campaign] | None = None

    def result(self) -> Training:
        ended: Literal["finished", "time limit", "interrupted"] = "finished"
        try:
            self._train()
        except OutOfTimeError:
            ended = "time limit"
        except KeyboardInterrupt:
            ended = "interrupted"
        policy = self._best[0].policy if self._best else render((), self._vocabulary(False))
        self._lab.budget = Budget()
        examiner = Examiner(policy, self._lab)
        unsolved = tuple(problem for problem in self._given if isinstance(examiner.attempt(problem, [None]), Failure))
        unsolvable = tuple(problem for problem in unsolved if ended == "finished" and self._has_no_plan(problem))
        return Training(policy, len(self._given), unsolved, unsolvable, cpu_seconds() - self._began, ended)

    def _train(self) -> None:
        budget = self._lab.budget
        with suppress(OutOfWorkError):
            self._take_census()
            self._problems = [problem for problem in self._problems if not self._lab.rules_out(problem)]
            while self._problems and (hopeless := self._compete(self._first_examples())):
                self._problems = [problem for problem in self._problems if problem not in hopeless]
        if self._best and not self._best[0].failures:
            budget.limit = min(self._work, 1.25 * budget.spent + 4 * _SECOND)
            with suppress(OutOfWorkError):
                for grade in self._best[1].polish():
                    self._offer(grade, self._best[1])

    def _take_census(self) -> None:
        self._task.progress(Progress("exploring", 0, len(self._given)))
        for problem in self._problems:
            self._census.record(problem)
        walker, spread = Examiner(None, self._lab), self._problems[:: 1 + len(self._problems) // _WALKS]
        for problem in itertools.islice(itertools.cycle(spread), _WALKS):
            for steps in (3, 10, 30, 100):
                self._census.record(walker.after(problem, self._rng.getrandbits(30), steps))

    def _first_examples(self) -> list[Problem]:
        """The smallest problems, as far as they can be explored."""
        first, misses, states = [], 0, 0
        for problem in list(self._problems):
            if misses == _MISSES or states > 4 * self._lab.states:
                break
            space = self._lab.explore(problem)
            if space is None:
                misses += 1
            elif space.solvable:
                first.append(problem)
                states += len(space)
                self._reversible &= bool(space.distances.max() < UNSOLVABLE)
            else:
                self._problems.remove(problem)
        return first

    def _compete(self, first_examples: list[Problem]) -> list[Problem]:
        """Run campaigns until one succeeds or none helps. If problems prove to have no plan, return them instead."""
        budget, judge, idle, doubted = self._lab.budget, Judge(self._lab, self._problems, self._invent), 0, set()
        if self._best:
            self._best = judge.grade(self._best[0].policy), self._best[1]
        # The plain approach has a head start, as its policies are the easiest to read.
        lanes = [_Lane(False, True, 0), _Lane(True, True, 8 * _SECOND), _Lane(True, False, 20 * _SECOND)]
        while idle < _IDLE_CAMPAIGNS:
            lane, before = min(lanes, key=lambda lane: lane.charged), budget.spent
            if lane.campaign is None:
                approach = Approach(self._vocabulary(lane.wide), self._depth, lane.all_states, next(lane.thrifts))
                lane.campaign = Campaign(self._lab, self._census, judge, approach, self._rng)
                lane.grades = lane.campaign.run(first_examples)
            if grade := next(lane.grades, None):
                idle *= not self._offer(grade, lane.campaign)
            elif lane.campaign.succeeded:
                break
            else:
                lane.campaign, idle = None, idle + 1
                lane.charged += 4 * _SECOND
                suspects = [failure.problem for failure in self._best[0].failures[:3]] if self._best else []
                if hopeless := [p for p in suspects if p not in doubted and self._has_no_plan(p)]:
                    return hopeless
                doubted.update(suspects)
            lane.charged += budget.spent - before
        return []

    def _offer(self, grade: Grade, campaign: Campaign) -> bool:
        """Keep a grade if it is the best so far, and allow the work that going on from it deserves."""
        if self._best and grade.merit <= self._best[0].merit:
            return False
        budget, progressed = self._lab.budget, not self._best or grade.solved > self._best[0].solved
        if progressed:
            budget.limit = min(self._work, 2 * budget.spent + (60 if grade.failures else 10) * _SECOND)
        self._best = grade, campaign
        self._task.progress(Progress("learning" if grade.failures else "improving", grade.solved, len(self._given)))
        return progressed

    def _invent(self) -> list[Problem]:
        if not self._reversible and len(self._problems) >= _PLENTY:
            # With dead ends, invented problems are often unsolvable or odd, and many real ones are the better test.
            return []
        inventor = Inventor(self._lab, self._census, self._problems, self._reversible, self._rng)
        return inventor.invent(max(80, 200 - 2 * len(self._problems)))

    def _has_no_plan(self, problem: Problem) -> bool:
        if self._lab.rules_out(problem):
            return True
        space = self._lab.explore(problem, _PROOF_ROOM)
        return space is not None and not space.solvable
