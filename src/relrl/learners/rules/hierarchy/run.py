"""The stages of learning a hierarchy. Each is the same contest that learns a flat list, on another kind of problem."""

import dataclasses
import functools
import random
from collections.abc import Iterator, Sequence

from relrl.learners.rules.census import Census
from relrl.learners.rules.contest import Contest
from relrl.learners.rules.curriculum import Curriculum
from relrl.learners.rules.hierarchy.calls import CallLaboratory
from relrl.learners.rules.hierarchy.errands import Errands
from relrl.learners.rules.hierarchy.focus import FocusedLaboratory
from relrl.learners.rules.hierarchy.subgoals import Subgoal, calling, calls_for, discover
from relrl.learners.rules.judging import Grade, Judge, Tests
from relrl.learners.rules.laboratory import Laboratory
from relrl.logic.terms import overriding
from relrl.policy.policy import Policy
from relrl.worlds.model import Problem

_PASSES = 2
_ERRANDS = 60


class Hierarchy:
    """Learns a subroutine for each subgoal, and then a list of rules that calls them. Or it repairs such a policy."""

    def __init__(
        self, lab: Laboratory, curriculum: Curriculum, start: Policy | None, depth: int, rng: random.Random
    ) -> None:
        self._lab, self._curriculum, self._depth, self._rng = lab, curriculum, depth, rng
        self._routines = {Subgoal.of(routine): routine for routine in start.subroutines} if start else {}
        self._order = start
        self._contests: dict[Subgoal, Contest] = {}
        self.subgoals = [] if lab.domain.has_chance else discover(lab.domain, curriculum.problems, self._routines)

    def run(self, judge: Judge) -> Iterator[Grade | None]:
        """After each turn of work on a part, the grade of the whole policy if that may have become better."""
        # A subroutine that is learned later may leave states that an earlier one has not met.
        for _ in range(min(_PASSES, len(self.subgoals))):
            if self._order:
                yield (grade := judge.grade(self._policy))
                if grade.passes:
                    return
            for subgoal in self.subgoals:
                yield from self._learn_subroutine(subgoal, judge)
                if len(self._grade_of(subgoal).failures) > len(self._grade_of(subgoal).solved):
                    return
            yield from self._learn_order()
            yield judge.grade(self._policy)

    def polish(self) -> Iterator[Grade]:
        """Each part has been polished already."""
        return iter(())

    def proof(self, policy: Policy) -> tuple[int, int]:
        """The problems and the states that a policy's subroutines are proved on, if each is on some."""
        authors = {subgoal.name: contest.best[1] for subgoal, contest in self._contests.items() if contest.best}
        named = zip(policy.calls, policy.subroutines, strict=True)
        proofs = [authors[name].proof(routine) if name in authors else (0, 0) for name, routine in named]
        if not all(problems for problems, _ in proofs):
            return 0, 0
        return sum(problems for problems, _ in proofs), sum(states for _, states in proofs)

    @property
    def _policy(self) -> Policy:
        return calling(self._lab.domain, self._routines, self._order)

    def _learn_subroutine(self, subgoal: Subgoal, whole: Judge) -> Iterator[Grade | None]:
        lab = FocusedLaboratory(self._lab, self._curriculum.census)
        curriculum = self._part(lab, self._errands(subgoal), self._routines.get(subgoal), None)
        examiner = functools.partial(Errands, subgoal=subgoal, others=dict(self._routines), lab=self._lab)
        contest = self._contests[subgoal] = Contest(lab, self._depth, self._rng)
        for gained in contest.run(curriculum, Judge(lab, self._curriculum.tests, curriculum.inherited, examiner)):
            self._routines[subgoal] = self._grade_of(subgoal).policy
            # The whole is graded on the way, so that it stands if the work is cut short.
            yield whole.grade(self._policy) if gained and not self._grade_of(subgoal).failures else None
        contest.polish()
        self._routines[subgoal] = self._grade_of(subgoal).policy

    def _learn_order(self) -> Iterator[None]:
        lab = CallLaboratory(self._lab, dict(self._routines))
        curriculum = self._part(lab, self._curriculum.problems, self._order, self._curriculum.census)
        # Tested where a subroutine is at fault, an order would only learn to dodge that by accident.
        doubted = not all(self._grade_of(subgoal).passes for subgoal in self.subgoals)
        tests = Tests(self._curriculum.problems) if doubted else self._curriculum.tests
        contest = Contest(lab, self._depth, self._rng)
        for _ in contest.run(curriculum, Judge(lab, tests, curriculum.inherited, lab.examiner)):
            yield None
        contest.polish()
        self._order = contest.grade.policy

    def _grade_of(self, subgoal: Subgoal) -> Grade:
        return self._contests[subgoal].grade

    def _part(
        self, lab: Laboratory, problems: Sequence[Problem], start: Policy | None, census: Census | None
    ) -> Curriculum:
        given = overriding(self._curriculum.given, start.background if start else ())
        return Curriculum(lab, problems, given, start.rules if start else (), self._rng, census)

    def _errands(self, subgoal: Subgoal) -> list[Problem]:
        """A sample of the problems that have a real one's start, and one of its goals."""
        pairs = [(each, goal) for each in self._curriculum.problems for goal, _ in calls_for([subgoal], each)]
        sample = sorted(self._rng.sample(range(len(pairs)), min(len(pairs), _ERRANDS)))
        return [dataclasses.replace(pairs[index][0], goal=(pairs[index][1],)) for index in sample]
