"""A learning curve: a row for each episode."""

from dataclasses import replace

from relrl.learners.learner import Task
from relrl.logic.terms import Rule
from relrl.policy.accuracy import Exam
from relrl.policy.policy import Policy
from relrl.worlds.model import Model


class Curve:
    """On a model whose states can be listed, it has the paper's accuracy too. That is for scoring only."""

    def __init__(self, task: Task, policy: Policy, background: tuple[Rule, ...]) -> None:
        self._rows: list[dict[str, float | None]] = []
        self._exam = None
        if isinstance(model := task.world, Model):
            exam = Exam(model.domain, model.problems(task.seed), replace(policy, background=background))
            self._exam = exam if exam.listing.complete else None
        self._judged: tuple[Policy | None, float | None] = None, None

    def wants_policy(self, episode: int) -> bool:
        """Accuracy is measured after each of the first 100 episodes, each tenth of the first 1,000, and so on."""
        return bool(self._exam) and episode % 10 ** max(0, len(str(episode - 1)) - 2) == 0

    @property
    def columns(self) -> dict[str, list[float | None]]:
        return {name: [row[name] for row in self._rows] for name in (self._rows[0] if self._rows else ())}

    def add(self, policy: Policy | None, **row: float) -> None:
        if self._exam and policy and policy != self._judged[0]:
            self._judged = policy, self._exam.accuracy(policy)
        self._rows.append({**row, **({"accuracy": self._judged[1] if policy else None} if self._exam else {})})
