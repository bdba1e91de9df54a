"""Testing a subroutine in the states that its own calls, and those of others, leave behind."""

import dataclasses
import random
from collections.abc import Iterable, Iterator

from relrl.learners.rules.hierarchy.subgoals import Subgoal, calling, calls_for
from relrl.learners.rules.laboratory import Examiner, Failure, Laboratory
from relrl.policy.policy import Policy
from relrl.worlds.model import Problem

_MOST_CALLS = 12


class Errands(Examiner):
    """An episode makes one call for each of a problem's goals, in any order. It fails with the call that does.

    The failure's problem has that call's start, and its one goal.
    """

    def __init__(self, policy: Policy, subgoal: Subgoal, others: dict[Subgoal, Policy], lab: Laboratory) -> None:
        self._subgoal, self._routines = subgoal, others | {subgoal: policy}
        super().__init__(calling(lab.domain, self._routines), lab)

    def outcomes(self, problem: Problem, seeds: Iterable[int | None]) -> Iterator[Failure | float]:
        start = self.start(problem)
        for seed in seeds:
            state, calls, cost = start.copy(), list(calls_for(self._routines, problem)), 0.0
            state.seed(seed or 0)
            random.Random(seed or 0).shuffle(calls)
            for done, (goal, call) in enumerate(calls := calls[:_MOST_CALLS]):
                before = state.true_atoms(self._lab.domain.fluents)
                episode = self.call(state, call, shuffled=seed is not None)
                if call.name != self._subgoal.name:
                    continue
                if episode.status != "solved":
                    left = dataclasses.replace(self._left(problem, state.terms(before)), goal=(goal,))
                    # If an earlier call has put the goal out of reach, that is for the order of the calls to avoid.
                    if not self._lab.rules_out(left):
                        yield Failure(left, seed, len(episode.actions), share=done / len(calls))
                        break
                cost += episode.cost
            else:
                yield cost

    def headway(self, failure: Failure) -> float:
        return failure.share
