"""The stages of learning a hierarchy. Each is the same contest that learns a flat list, on another kind of problem."""

import dataclasses
import functools
import random
from collections.abc import Callable, Generator, Iterator, Sequence

from relrl.learners.rules.contest import Contest
from relrl.learners.rules.curriculum import Curriculum
from relrl.learners.rules.hierarchy.calls import CallLaboratory
from relrl.learners.rules.hierarchy.errands import Errands
from relrl.learners.rules.hierarchy.focus import FocusedLaboratory
from relrl.learners.rules.hierarchy.subgoals import Subgoal, calling, calls_for, discover
from relrl.learners.rules.judging import Grade, Judge, Tests
from relrl.learners.rules.laboratory import Examiner, Laboratory
from relrl.logic.terms import Rule
from relrl.policy.policy import Policy
from relrl.worlds.model import Problem

_PASSES = 2
_ERRANDS = 60


class Hierarchy:
    """Learns a subroutine for each subgoal, and then a list of rules that calls them."""

    def __init__(self, lab: Laboratory, curriculum: Curriculum, depth: int, rng: random.Random) -> None:
        self._lab, self._curriculum, self._depth, self._rng = lab, curriculum, depth, rng
        several = any(len(problem.goal) > 1 for problem in curriculum.problems)
        self.subgoals = discover(lab.domain, curriculum.problems) if several and not lab.domain.has_chance else []
        self._proofs: dict[Subgoal | None, tuple[int, int]] = {}
        self._doubted: set[Subgoal | None] = set()

    def run(self, judge: Judge, start: Policy | None) -> Iterator[Grade | None]:
        """The grade of each whole policy, and None after each turn of the work on its parts."""
        focused = FocusedLaboratory(self._lab, self._curriculum.census)
        known = {routine.subgoal: routine for routine in start.subroutines} if start else {}
        routines = {subgoal: known[subgoal.rule] for subgoal in self.subgoals if subgoal.rule in known}
        order = start
        # A subroutine that is learned later may leave states that an earlier one has not met.
        for _ in range(min(_PASSES, len(self.subgoals))):
            for subgoal in self.subgoals:
                examiner = functools.partial(Errands, subgoal=subgoal, others=dict(routines), lab=self._lab)
                curriculum = self._part(focused, self._errands(subgoal), routines.get(subgoal))
                if not (routine := (yield from self._learn(subgoal, focused, curriculum, examiner))):
                    return
                routines[subgoal] = routine
            lab = CallLaboratory(self._lab, dict(routines))
            curriculum = self._part(lab, self._curriculum.problems, order, whole=True)
            order = yield from self._learn(None, lab, curriculum, lab.examiner)
            grade = judge.grade(calling(self._lab.domain, routines, order))
            yield grade
            if not grade.failures and not grade.doubts:
                return

    def polish(self) -> Iterator[Grade]:
        """Each part has been polished already."""
        return iter(())

    def proof(self, policy: Policy) -> tuple[int, int]:
        """The problems and the states that the subroutines are proved on."""
        proofs = [self._proofs[subgoal] for subgoal in self.subgoals]
        return sum(problems for problems, _ in proofs), sum(states for _, states in proofs)

    def _learn(
        self, part: Subgoal | None, lab: Laboratory, curriculum: Curriculum, examiner: Callable[[Policy], Examiner]
    ) -> Generator[None, None, Policy | None]:
        """The best list for one part, unless it fails on most problems."""
        contest = Contest(lab, self._depth, self._rng, lambda grade: None)
        self._doubted -= {part, None}
        # An order that is tested where a subroutine is at fault would only learn to dodge that by accident.
        tests = Tests(self._curriculum.problems) if self._doubted and not part else self._curriculum.tests
        for _ in contest.run(curriculum, Judge(lab, tests, curriculum.inherited, examiner)):
            yield None
        contest.polish()
        assert contest.best
        grade, campaign = contest.best
        self._proofs[part] = campaign.proof(grade.policy)
        self._doubted |= {part} if grade.doubts or grade.failures else set()
        return grade.policy if len(grade.failures) <= len(grade.solved) else None

    def _part(
        self, lab: Laboratory, problems: Sequence[Problem], start: Policy | None, *, whole: bool = False
    ) -> Curriculum:
        given: Sequence[Rule] = self._curriculum.given
        defined = {rule.head.key for rule in given}
        given = [*given, *(rule for rule in start.background if rule.head.key not in defined)] if start else given
        census = self._curriculum.census if whole else None
        return Curriculum(lab, problems, given, start.rules if start else (), self._rng, census)

    def _errands(self, subgoal: Subgoal) -> list[Problem]:
        """A sample of the problems that have a real one's start, and one of its goals."""
        problems = self._curriculum.problems
        pairs = [(problem, goal) for problem in problems for goal, _ in calls_for([subgoal], problem)]
        sample = sorted(self._rng.sample(range(len(pairs)), min(len(pairs), _ERRANDS)))
        return [dataclasses.replace(pairs[index][0], goal=(pairs[index][1],)) for index in sample]
