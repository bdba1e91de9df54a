"""A whole training run, from a task to its result."""

from contextlib import suppress
from dataclasses import replace

from relrl.kernels import cpu_seconds
from relrl.learners.learner import Ending, Evidence, Progress, Task, Training
from relrl.learners.rules import edits
from relrl.learners.rules.budget import SECOND, Budget, OutOfTimeError, OutOfWorkError
from relrl.learners.rules.contest import Author
from relrl.learners.rules.judging import Grade
from relrl.learners.rules.laboratory import Examiner, Laboratory
from relrl.learners.rules.race import Layering, Race
from relrl.learners.rules.rendering import policy_for
from relrl.learners.rules.values.examining import ChanceExaminer
from relrl.policy.policy import Policy
from relrl.worlds.defaults import default_types
from relrl.worlds.model import Problem

_WORK_TO_FINISH = 10 * SECOND


class Run:
    """Learns on a task's problems, until it stops improving or its budget is spent."""

    def __init__(self, task: Task, depth: int, states: int, effort: float, hierarchy: Layering) -> None:
        self._began = cpu_seconds()
        self._task, self._effort = task, effort * SECOND
        given, domain = task.model.problems(task.seed), task.model.domain
        self._lab = Laboratory(domain, states, task.max_steps, Budget(self._effort, task.time_limit))
        self._given, self._ordered = given, edits.in_order(given, domain.signature)
        self._signature = replace(domain.signature, defaults=default_types(domain.signature, given))
        self._race = Race(task, self._lab, depth, hierarchy, self._report)

    def result(self) -> Training:
        try:
            self._train()
            ended: Ending = "out of effort" if self._lab.budget.spent > self._effort else "finished"
        except OutOfTimeError:
            ended = "time limit"
        except KeyboardInterrupt:
            ended = "interrupted"
        best = self._race.contest.best
        policy = self._signed(best[0].policy if best else policy_for(self._lab.domain, (), ()))
        unsolved, unsolvable = self._last_look(policy, best[0].solved if best else [], hurried=ended != "finished")
        evidence, remarks = (self._evidence(*best), best[0].remarks) if best else (Evidence(), ())
        seconds = cpu_seconds() - self._began
        return Training(
            policy,
            len(self._given),
            unsolved,
            unsolvable,
            seconds,
            ended,
            evidence,
            remarks=(*self._race.remarks, *remarks),
        )

    def _train(self) -> None:
        self._task.progress(Progress("exploring", 0, len(self._given)))
        with suppress(OutOfWorkError):
            self._race.run(list(self._ordered.values()))

    def _signed(self, policy: Policy) -> Policy:
        return replace(policy, signature=self._signature, subroutines=tuple(map(self._signed, policy.subroutines)))

    def _report(self, grade: Grade) -> None:
        self._task.progress(
            Progress("learning" if grade.failures else "improving", len(grade.solved), len(self._given))
        )

    def _last_look(
        self, policy: Policy, known: list[Problem], *, hurried: bool
    ) -> tuple[tuple[Problem, ...], tuple[Problem, ...]]:
        """The problems that a policy is not found to solve, and those of them that have no plan."""
        lab, solved = self._lab, set(known)
        hopeless: set[Problem] = set()
        lab.budget = Budget(min(self._effort, _WORK_TO_FINISH), 1 if hurried else 1 + max(0, lab.budget.seconds_left))
        with suppress(OutOfTimeError, OutOfWorkError, KeyboardInterrupt):
            examiner = (ChanceExaminer if lab.domain.has_chance else Examiner)(policy, lab)
            others = [problem for problem in self._ordered.values() if problem not in solved]
            solved.update(problem for problem in others if examiner.solves(problem))
            proves = lab.rules_out if hurried else lab.has_no_plan
            hopeless.update(problem for problem in others if problem not in solved and proves(problem))
        unsolved = tuple(problem for problem in self._given if self._ordered[problem] not in solved)
        return unsolved, tuple(problem for problem in unsolved if self._ordered[problem] in hopeless)

    def _evidence(self, grade: Grade, author: Author) -> Evidence:
        invented = set(grade.invented)
        invented_failed = sum(doubt.problem in invented for doubt in grade.doubts)
        fragile = len(grade.doubts) - invented_failed + sum(failure.seed is not None for failure in grade.failures)
        if self._lab.domain.has_chance:
            # Nothing is sure here, and the grade's remarks give the probabilities.
            return Evidence(invented=len(invented), invented_failed=invented_failed)
        return Evidence(*author.proof(grade.policy), fragile, len(invented), invented_failed)
