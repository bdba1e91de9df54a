"""Judging policies where there is chance: the likelier to reach the goal, the better."""

import functools
import statistics
from collections.abc import Sequence

from relrl.learners.rules.curriculum import Curriculum
from relrl.learners.rules.judging import Grade, Judge
from relrl.learners.rules.laboratory import Examiner, Laboratory
from relrl.learners.rules.values.examining import Appraisal, ChanceExaminer
from relrl.policy.policy import Policy
from relrl.worlds.model import Problem

_OBJECT_EPISODES = 20_000
_HEADWAY = 10  # for certain success, which makes one point of probability worth ten literals
_SAMPLED = 0.25  # of that: else a point of luck in the episodes would pay for a rule


class ChanceJudge(Judge):
    """A failure is a problem that the policy does not pass. A doubt is a smaller loss, or one that may be bad luck."""

    def __init__(self, lab: Laboratory, curriculum: Curriculum) -> None:
        super().__init__(lab, curriculum.tests, curriculum.inherited, functools.partial(ChanceExaminer, lab=lab))
        objects = 1 + sum(len(problem.objects) for problem in self.problems)
        self._episodes = min(400, max(20, _OBJECT_EPISODES // objects))

    def _first_look(self, policy: Policy, examiner: Examiner, enough: int) -> Grade:
        assert isinstance(examiner, ChanceExaminer)
        appraised: dict[Problem, Appraisal] = {}
        for problem in self.problems:
            if sum(not appraisal.passes for appraisal in appraised.values()) < enough:
                appraised[problem] = examiner.appraise(problem, self._episodes)
        solved = [problem for problem, appraisal in appraised.items() if appraisal.passes]
        faults = [(each.passes, each.failure) for each in appraised.values() if each.failure]
        failures, doubts = ([failure for passes, failure in faults if passes == kind] for kind in (False, True))
        headway = sum(map(_headway, appraised.values())) / len(self.problems)
        cost, remarks = sum(each.cost for each in appraised.values()), _remarks([*appraised.values()], self._episodes)
        grade = Grade(policy, self._size(policy), examiner, solved, failures, doubts, cost, headway, (), remarks)
        if failures:
            return grade
        self.unfinished = grade
        invented = self._invented()
        others = list(map(examiner.glance, invented))
        doubts = [*(each.failure for each in others if each.failure), *doubts]
        headway += sum(map(_headway, others)) / max(1, len(others))
        return grade._replace(doubts=doubts, headway=headway, invented=invented)

    def _second_look(self, grade: Grade) -> Grade:
        return grade

    def _may_be_better(self, policy: Policy, examiner: Examiner, holder: Grade, least: tuple[int, float]) -> bool:
        return True


def _headway(appraisal: Appraisal) -> float:
    """A known optimum is the same for all policies, so only the loss against it counts in full."""
    if appraisal.best is None:
        return _HEADWAY * _SAMPLED * appraisal.chance
    return _HEADWAY * (_SAMPLED * appraisal.best + appraisal.chance - appraisal.best)


def _remarks(appraisals: Sequence[Appraisal], episodes: int) -> tuple[str, ...]:
    exact = [(each.chance, each.best) for each in appraisals if each.best is not None]
    sampled = [each.chance for each in appraisals if each.best is None]
    remarks = []
    if exact:
        ours, best = map(statistics.fmean, zip(*exact, strict=True))
        remarks.append(
            f"Training problems that were explored whole: {len(exact)}. With the worst ties, the policy reaches the "
            f"goal with a mean probability of {ours:.1%}, where the best possible is {best:.1%}."
        )
    if sampled:
        remarks.append(
            f"Training problems that were only sampled, by up to {episodes} episodes each: {len(sampled)}. The policy "
            f"reached the goal in {statistics.fmean(sampled):.1%}. The best possible is not known."
        )
    return tuple(remarks)
