"""Trying a rule list on problems, with the engine and with random ties."""

import dataclasses
from collections.abc import Iterable
from typing import NamedTuple

from relrl.learners.rules.budget import Budget
from relrl.policy.player import Episode, Player
from relrl.policy.policy import Policy
from relrl.worlds.dynamics import Encoder
from relrl.worlds.model import Domain, Problem, step_limit


class Failure(NamedTuple):
    """An episode that did not reach the goal. Without a seed, ties went to the first match."""

    problem: Problem
    seed: int | None
    steps: int


class Examiner:
    """Plays one policy. Coming back to a state is a failure here, whatever the ties."""

    def __init__(self, policy: Policy | None, domain: Domain, encoder: Encoder, max_steps: int | None, budget: Budget) -> None:
        self._player, self._max_steps, self._budget = Player(policy, domain, encoder), max_steps, budget
        self._rules = len(self._player.rules)

    def attempt(self, problem: Problem, seeds: Iterable[int | None]) -> Failure | float:
        """The first episode that fails, or else the mean cost."""
        start, limit, costs = self._player.dynamics.start(problem), step_limit(problem, self._max_steps), []
        self._budget.spend(100_000 + 2_000 * len(problem.facts))
        for seed in seeds:
            episode = self._charged(self._player.play(problem, limit, seed=seed, visits=1, start=start.copy()))
            if episode.status != "solved":
                return Failure(problem, seed, len(episode.actions))
            costs.append(episode.cost)
        return sum(costs) / len(costs)

    def after(self, problem: Problem, seed: int | None, steps: int) -> Problem:
        """The problem that is left after some steps of an episode."""
        state = self._charged(self._player.play(problem, steps, seed=seed, visits=1)).state
        fluents = self._player.dynamics.domain.fluents
        static = [fact for fact in problem.facts if fact.key not in fluents]
        return dataclasses.replace(problem, facts=(*static, *state.facts(*fluents)))

    def _charged(self, episode: Episode) -> Episode:
        self._budget.spend(50_000 + len(episode.actions) * (1_500 + 300 * self._rules))
        return episode
