"""A learning curve: a row for each episode."""

from collections import defaultdict
from dataclasses import replace

from relrl.learners.learner import Task
from relrl.logic.terms import Rule
from relrl.policy.accuracy import Exam
from relrl.policy.policy import Policy
from relrl.worlds.model import Model


class Curve:
    """On a model whose states can be listed, it has the paper's accuracy too. That is for scoring only."""

    def __init__(self, task: Task, policy: Policy, background: tuple[Rule, ...]) -> None:
        self.columns: dict[str, list[float | None]] = defaultdict(list)
        self._exam = None
        if isinstance(model := task.world, Model):
            exam = Exam(model.domain, model.problems(task.seed), replace(policy, background=background))
            self._exam = exam if exam.listing.complete else None
        self._judged: tuple[Policy | None, float | None] = None, None

    def wants_policy(self, episode: int) -> bool:
        """Accuracy is measured after each of the first 100 episodes, each tenth of the first 1,000, and so on."""
        return bool(self._exam) and episode % 10 ** max(0, len(str(episode - 1)) - 2) == 0

    def add(self, policy: Policy | None, **row: float) -> None:
        for name, value in row.items():
            self.columns[name].append(value)
        if self._exam:
            if policy and policy != self._judged[0]:
                self._judged = policy, self._exam.accuracy(policy)
            self.columns["accuracy"].append(self._judged[1] if policy else None)
