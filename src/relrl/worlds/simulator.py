"""A model as a black-box world."""

import math
import random
from typing import Any

from relrl.logic.signature import Signature
from relrl.logic.terms import Term
from relrl.worlds import transitions
from relrl.worlds.dynamics import ACTION, Dynamics, type_facts
from relrl.worlds.model import Model, step_limit
from relrl.worlds.world import IllegalActionError, Start, Step


class Simulator:
    """Steps through a model's episodes. A step's reward is minus its cost, and the facts include the objects' types."""

    def __init__(self, model: Model, *, max_steps: int | None = None) -> None:
        self._model, self._max_steps = model, max_steps
        self._dynamics = Dynamics(model.domain)
        self.reset(seed=0)
        self._episodes, self._seeds = model.episodes(0), random.Random(0)

    @property
    def signature(self) -> Signature:
        return self._model.domain.signature

    def reset(self, seed: int | None = None) -> Start:
        """Begin the next episode. A seed starts the sequence of episodes anew."""
        if seed is not None:
            self._episodes, self._seeds = self._model.episodes(seed), random.Random(seed)
        self.problem = problem = next(self._episodes)
        self._goal, self._state = self._dynamics.goal(problem), self._dynamics.start(problem)
        self._state.seed(self._seeds.getrandbits(31))
        self._facts = frozenset([*problem.facts, *problem.numbers, *type_facts(self.signature, problem)])
        self._steps_left = step_limit(problem, self._max_steps)
        return Start(self._facts, problem.goal)

    @property
    def solved(self) -> bool | None:
        """Whether the goal holds, which it may from the start; None if there is no goal."""
        return self._state.holds(self._goal) if self.problem.has_goal else None

    @property
    def discount(self) -> float:
        return self.problem.discount

    def legal_actions(self) -> list[Term]:
        return self._state.terms(self._state.read_atoms(transitions.legal_actions, self._dynamics.schemas))

    def step(self, action: tuple[Any, ...]) -> Step:
        """Take a legal action, or raise `IllegalActionError`."""
        state = self._state
        cost = state.run(transitions.take, self._dynamics.schemas, int(state.atoms([action], ACTION)[0]))
        if math.isnan(cost):
            raise IllegalActionError(f"{Term(*action)} is not a legal action in this state.")
        self._facts = self._facts.symmetric_difference(state.terms(state.read_atoms(transitions.due_changes)))
        self._steps_left -= 1
        solved = bool(self.solved)
        return Step(
            self._facts, solved * self.problem.goal_reward - cost + 0.0, solved, not solved and self._steps_left <= 0
        )
