"""A model as a black-box world."""

import math
import random
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from relrl.arguments import checked
from relrl.kernels import Indices, Reals, Words, kernel
from relrl.logic.engine import layout as at
from relrl.logic.engine.derive import refresh
from relrl.logic.engine.store import commit_changes
from relrl.logic.signature import Signature
from relrl.logic.terms import Term
from relrl.worlds.arena import Arena
from relrl.worlds.dynamics import ACTION, Dynamics
from relrl.worlds.implied import without_implied_types
from relrl.worlds.listing import put_legal_actions
from relrl.worlds.model import Model, Problem, step_limit
from relrl.worlds.snapshots import flipped
from relrl.worlds.transitions import PRECONDITION, holds, put_changes, schema_of, stage_effects
from relrl.worlds.world import IllegalActionError, Start, Step

# A small problem that a model generates again is recognised, so long as it is among so many.
_SMALL, _KNOWN = 50, 5000

# The last step that the kernel took: its number, its cost and how many atoms it changed.
_NUMBER, _COST, _CHANGES = range(3)

_new = tuple.__new__  # A named tuple's own constructor takes a tenth of a step.


class Simulator:
    """Steps through a model's episodes. A step's reward is minus its cost, and the facts include the objects' types."""

    @checked
    def __init__(self, model: Model, *, max_steps: int | None = None) -> None:
        self._model, self._max_steps = model, max_steps
        self.features = getattr(model, "features", None)
        self._arena = Arena(Dynamics(without_implied_types(model.domain)))
        self._schemas = self._arena.dynamics.schemas
        self._known: dict[object, Problem] = {}
        self._starts: WeakKeyDictionary[Problem, Start] = WeakKeyDictionary()
        self._taken = np.zeros(3)
        self._make_room(512)
        self.reset(seed=0)
        self._episodes, self._seeds = model.episodes(0), random.Random(0)

    @property
    def signature(self) -> Signature:
        return self._model.domain.signature

    @property
    def solved(self) -> bool | None:
        """Whether the goal holds, which it may from the start; None if there is no goal."""
        return self._solved if self.problem.has_goal else None

    @property
    def discount(self) -> float:
        return self.problem.discount

    def reset(self, seed: int | None = None) -> Start:
        """Begin the next episode. A seed starts the sequence of episodes anew."""
        if seed is not None:
            self._episodes, self._seeds = self._model.episodes(seed), random.Random(seed)
        self.problem = next(self._episodes)
        arena, problem = self._arena, self._recognised(self.problem)
        arena.begin(problem)
        arena.state.seed(self._seeds.getrandbits(31))
        if (start := self._starts.get(problem)) is None:
            start = self._starts[problem] = Start(frozenset(arena.dynamics.encoder.facts(problem)), problem.goal)
        self._facts = start.facts
        self._steps = self._taken[_NUMBER] = 0
        self._last_step = step_limit(self.problem, self._max_steps)
        self._legal: list[Term] | None = None
        self._listing = False
        """Whether the legal actions were asked for in this state. If so, the next step lists them in the same call."""
        self._solved = arena.state.run(_look, arena.goal, 0, arena.memory, self._atoms, 0)[0]
        return start

    def legal_actions(self) -> list[Term]:
        self._listing, legal, self._legal = True, self._legal, None
        return self._list() if legal is None else legal

    def step(self, action: tuple[Any, ...]) -> Step:
        """Take a legal action, or raise `IllegalActionError`."""
        arena, number, listing = self._arena, self._steps + 1, self._listing
        if (atom := arena.actions.get(action)) is None:
            atom = arena.actions[action] = int(arena.state.atoms([action], ACTION)[0])
        cost, changes, solved, end = arena.state.run(
            _step, self._schemas, arena.goal, listing, atom, number, self._taken, arena.memory, self._atoms
        )
        if cost != cost:
            raise IllegalActionError(f"{Term(*action)} is not a legal action in this state.")
        if changes > self._room:
            self._make_room(changes)
            return self.step(action)
        terms = arena.terms(self._view[:end])
        self._facts = facts = flipped(self._facts, terms[:changes])
        self._legal = (terms[changes:] if end <= self._room else self._list()) if listing else None
        self._steps, self._solved, self._listing = number, solved, False
        reward = self.problem.goal_reward - cost if solved else 0.0 - cost
        return _new(Step, (facts, reward, solved, not solved and number >= self._last_step))

    def _list(self) -> list[Term]:
        arena = self._arena
        while True:
            _, end = arena.state.run(_look, arena.goal, self._schemas, arena.memory, self._atoms, 0)
            if end <= self._room:
                return arena.terms(self._view[:end])
            self._make_room(end)

    def _recognised(self, problem: Problem) -> Problem:
        """An earlier problem with the same start and goal, whose encoding is at hand, or else this one."""
        if len(problem.facts) + len(problem.objects) > _SMALL or problem in self._starts:
            return problem
        if len(self._known) > _KNOWN:
            self._known.clear()
        return self._known.setdefault((problem.facts, problem.goal, problem.numbers, *problem.objects.items()), problem)

    def _make_room(self, atoms: int) -> None:
        self._atoms = np.empty(2 * atoms, np.int32)
        self._view, self._room = self._atoms.data, 2 * atoms


@kernel
def _look(
    code: Words, heap: Words, goal: int, schemas: int, memory: Words, out: Indices, count: int
) -> tuple[bool, int]:
    """Test the goal, and append the legal actions of some schemas."""
    refresh(code, heap)
    return holds(code, heap, goal, 0), put_legal_actions(code, heap, schemas, memory, out, count)


@kernel
def _step(
    code: Words,
    heap: Words,
    schemas: int,
    goal: int,
    listing: bool,
    action: int,
    number: int,
    taken: Reals,
    memory: Words,
    out: Indices,
) -> tuple[float, int, bool, int]:
    """Take an action, once however often this is run for one `number`. Write what it changes, then `_look`.

    Returns the cost, the number of changes and the results of looking. If the action is not legal, the cost is NaN.
    Then, or if the changes do not fit, nothing has happened.
    """
    if taken[_NUMBER] != number:
        refresh(code, heap)
        schema, seed = schema_of(code, heap, schemas, action), heap[at.RANDOM]
        if not schema or not holds(code, heap, code[schema + PRECONDITION], action):
            return math.nan, 0, False, 0
        cost = stage_effects(code, heap, schema, action)
        changes = put_changes(heap, out, 0)
        if changes > len(out):
            heap[at.RANDOM] = seed
            return cost, changes, False, 0
        taken[_NUMBER], taken[_COST], taken[_CHANGES] = number, cost, changes
        commit_changes(heap)
    solved, end = _look(code, heap, goal, schemas if listing else 0, memory, out, int(taken[_CHANGES]))
    return taken[_COST], int(taken[_CHANGES]), solved, end
