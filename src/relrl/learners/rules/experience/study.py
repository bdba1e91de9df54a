"""Rule lists from one round's lessons, each entered in the tournament."""

import logging
import random
from dataclasses import replace

from relrl.learners.learner import Task
from relrl.learners.rules.budget import SECOND, Budget
from relrl.learners.rules.covering import Approach
from relrl.learners.rules.experience.lessons import Lessons
from relrl.learners.rules.experience.tournament import Tournament
from relrl.learners.rules.language import RuleList
from relrl.learners.rules.rendering import render
from relrl.learners.rules.round import Round
from relrl.learners.rules.values.covering import ValueCoverer
from relrl.learners.rules.values.example import ValuedExample
from relrl.learners.rules.vocabulary import Vocabulary
from relrl.policy.policy import Policy

_THRIFTS = (15, 50, 150)  # What a loss of reward is worth in literals, only the episodes can tell.

_log = logging.getLogger(__name__)


class Study:
    """Takes another approach in each round, and starts from the best list so far."""

    def __init__(self, task: Task, tournament: Tournament, depth: int, budget: Budget, rng: random.Random) -> None:
        self._task, self._tournament, self._depth, self._budget, self._rng = task, tournament, depth, budget, rng
        self._best: tuple[RuleList, Vocabulary] | None = None

    def learn(self, lessons: Lessons, turn: int) -> bool:
        """Returns whether a better policy was found."""
        approach = Approach(lessons.vocabulary, self._depth, turn % 2 == 0, _THRIFTS[0])
        gains = [self._learn_from(examples, approach, tabled=True) for examples in lessons.tables()]
        if not self._tournament.is_won:
            gains += [self._learn_from(examples, approach, tabled=False) for examples in lessons.estimates(self._rng)]
        return any(gains)

    def _learn_from(self, examples: list[ValuedExample], approach: Approach, *, tabled: bool) -> bool:
        coverer, tournament = ValueCoverer(examples, approach, self._budget, self._rng), self._tournament
        latest = self._best[0] if self._best and self._best[1].has_features_of(approach.vocabulary) else ()
        if tabled and latest and tournament.best:
            tournament.best.is_safe = coverer.never_gives_up(latest)
        gained, found = False, set[RuleList]()
        for thrift in _THRIFTS:
            coverer.thrift = thrift
            if not (clauses := Round(coverer, self._rng).learn(latest)[0]) or clauses in found:
                break
            found.add(clauses)
            # Without a goal, an episode goes on whatever happens, so any action is better than none.
            latest, clauses = clauses, clauses if tournament.has_goal else coverer.with_last_resort(clauses)
            policy, holder = self._policy(clauses, approach.vocabulary), tournament.best
            gained |= tournament.enter(policy, is_safe=tabled and coverer.never_gives_up(clauses))
            if tournament.best is not holder:
                self._best = clauses, approach.vocabulary
            _log.info(
                f"work {self._budget.spent / SECOND:.1f}: on {len(examples)} examples (tabled={tabled}), "
                f"{len(clauses)} rules {'lose' if tournament.best is holder else 'win'}"
            )
            _log.debug("%s", policy)
        return gained

    def _policy(self, clauses: RuleList, vocabulary: Vocabulary) -> Policy:
        """A black box's schemas are guesses, which must not be saved as its preconditions."""
        return replace(render(clauses, vocabulary), preconditions=self._task.preconditions)
