"""Evaluation during training, which keeps the best policy and says when one is good (the paper's further work).

The yardstick is the best way known from each start, and never the world's exact optimum.
"""

import math
import statistics

from relrl.learners.rrl.agent import Agent
from relrl.learners.rrl.memory import TIE, Memory, Transition
from relrl.policy.policy import Decision


class Supervisor:
    def __init__(self, agent: Agent, memory: Memory, trials: int) -> None:
        self._agent, self._memory, self._trials = agent, memory, trials
        self._least_regret = math.inf
        self.best: Decision | None = None

    def evaluate(self) -> bool:
        """Play greedy episodes, and return whether none fell short of the best way known."""
        played = [self._agent.play_greedily() for _ in range(self._trials)]
        self._memory.sweep()
        regret = statistics.fmean(self._regret(*trial) for trial in played)
        if regret <= self._least_regret + TIE:
            self._least_regret, self.best = regret, self._agent.policy.decision()
        return regret <= TIE

    def _regret(self, start: int, episode: list[Transition], failed: bool) -> float:
        """The share of the best known return that an episode missed."""
        achieved, known = 0.0, float(self._memory.value.rows[start])
        for step in reversed(episode):
            achieved = step.reward + step.discount * achieved
        return 1.0 if failed else max(0.0, known - achieved) / max(abs(known), abs(achieved), math.ulp(0))
