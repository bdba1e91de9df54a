"""Searching for a plan where a policy has failed.

Two searches take turns, by their work: the complete one for the whole goal, and the agenda. The policy advises both.
"""

from typing import Literal, NamedTuple

from relrl.kernels import Indices, wall_seconds
from relrl.logic.engine import STEPS_PER_SECOND, TooLargeError, TooMuchWorkError
from relrl.logic.terms import Term
from relrl.policy.player import Episode, Player
from relrl.policy.search.agenda import Agenda
from relrl.policy.search.best_first import BestFirst
from relrl.policy.search.expanding import PAUSED, SOLVED
from relrl.policy.search.grounding import Grounder
from relrl.policy.search.guide import Guide
from relrl.policy.search.shortening import priced, shortened
from relrl.policy.search.task import START, Task
from relrl.worlds.dynamics import Dynamics
from relrl.worlds.implied import without_implied_types
from relrl.worlds.model import Problem

_SLICE = STEPS_PER_SECOND // 1000


class Result(NamedTuple):
    ended: Literal["solved", "exhausted", "time", "memory"]
    expanded: int
    actions: tuple[Term, ...] = ()
    cost: float = 0


class Planner:
    """Searches the problems of a player's domain."""

    def __init__(self, player: Player) -> None:
        self._player = player
        self._dynamics = Dynamics(without_implied_types(player.dynamics.domain), encoder=player.dynamics.encoder)
        self._grounder = Grounder(self._dynamics)

    def search(self, problem: Problem, failed: Episode | None, deadline: float, most_bytes: int) -> Result:
        """`failed` is the policy's own attempt. Without one, the search is not guided."""
        task = None
        try:
            task = Task(self._dynamics, self._grounder, problem, deadline, most_bytes)
            plan = self._find(task, failed)
        except (TooMuchWorkError, TooLargeError, MemoryError) as error:
            return Result("time" if isinstance(error, TooMuchWorkError) else "memory", task.expanded if task else 0)
        if plan is None:
            return Result("exhausted", task.expanded)
        # Shortening may take as much work as the search did, and a second more, if that much time is left.
        work = min(task.state.work + STEPS_PER_SECOND, STEPS_PER_SECOND * (deadline - wall_seconds()) / 4)
        task.finish()
        # With fewer actions, the others may cost more.
        priced_plans = [(priced(task, actions), actions) for actions in (shortened(task, plan, work), plan)]
        cost, plan = min(priced_plans, key=lambda pair: pair[0])
        return Result("solved", task.expanded, tuple(task.state.terms(plan)), cost)

    def _find(self, task: Task, failed: Episode | None) -> Indices | None:
        guide = Guide(self._player, task) if failed else None

        def advance(search: BestFirst) -> int:
            status = search.advance(_SLICE)
            return guide.advise(search) if guide and status == PAUSED else status

        whole, agenda = BestFirst(task, whole=True), Agenda(task, advance)
        whole.begin(START, task.focus)
        status = whole.advance(0)
        if guide and failed and status == PAUSED and not whole.is_dead_end(whole.root):
            status = guide.adopt(whole, whole.root, failed)
        # Grounding was work for both.
        slices, agenda_work = agenda.slices() if len(task.goals) > 1 else iter(()), task.state.work // 2
        while status == PAUSED:
            status = advance(whole)
            while status == PAUSED and 2 * agenda_work < (began := task.state.work) and next(slices, False):
                agenda_work += task.state.work - began
            if agenda.plan is not None:
                return agenda.plan
        return whole.place_of(whole.latest).plan if status == SOLVED else None
