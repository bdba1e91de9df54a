"""The whole state space of a small problem."""

import math
from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from relrl.kernels import Flags, Indices, Reals, Words, inline, inner, kernel
from relrl.logic.engine import Database, TooMuchWorkError
from relrl.logic.engine import layout as at
from relrl.logic.engine.arithmetic import to_number
from relrl.logic.engine.calls import put, put_facts
from relrl.logic.engine.derive import refresh
from relrl.logic.engine.machine import begin, sweep
from relrl.logic.engine.store import (
    argument,
    begin_changes,
    commit_changes,
    intern,
    short_key,
    stage,
    staged_fingerprint,
    tick,
)
from relrl.logic.terms import Predicate
from relrl.worlds.chance import CUTS, PROBABILITY, SIDES, first_outcome, next_outcome
from relrl.worlds.dynamics import Dynamics
from relrl.worlds.model import Problem
from relrl.worlds.transitions import PRECONDITION, holds, stage_deletion, stage_outcome

UNSOLVABLE = 2**30

# With the limit on states, these bound the work that a problem too large to explore can cause.
_EDGES_PER_STATE = 24
_FACTS_PER_STATE = 128
_STEPS_PER_STATE = 1000
_OUTCOMES_PER_ACTION = 4
_MOST_CUTS = 4096
_ASTRAY = -1


class States(NamedTuple):
    """The atoms of state s are `atoms[start[s]:start[s + 1]]`."""

    start: Indices
    atoms: Indices


class Edges(NamedTuple):
    """Transitions, ordered by source. An action is an atom's address.

    There is one for each outcome of an action, and those of one action are adjacent. Two may have the same target.
    """

    source: Indices
    target: Indices
    action: Indices
    probability: Reals
    cost: Reals
    """Minus the reward, without the problem's `goal_reward`."""


@dataclass(frozen=True, eq=False)
class StateSpace:
    """All states that can be reached from a problem's start, which is state 0. They hold only the fluent facts."""

    problem: Problem
    dynamics: Dynamics
    database: Database
    states: States
    edges: Edges
    is_goal: Flags

    def __len__(self) -> int:
        return len(self.is_goal)

    @property
    def solvable(self) -> bool:
        return bool(self.is_goal.any())

    @cached_property
    def distances(self) -> Indices:
        """The fewest steps from each state to a goal, with the best of luck, or `UNSOLVABLE`."""
        distances = np.where(self.is_goal, 0, UNSOLVABLE).astype(np.int32)
        source, target, steps = self.edges.source, self.edges.target, 0
        while len(nearest := source[(distances[target] == steps) & (distances[source] == UNSOLVABLE)]):
            steps += 1
            distances[nearest] = steps
        return distances

    def observe(self, predicates: list[Predicate]) -> States:
        """The facts of some predicates, stored or derived, in each state."""
        relations, start = self.dynamics.program.relations(predicates), np.zeros(len(self) + 1, np.int32)
        room = np.empty(8 * len(self.states.atoms) + 1024, np.int32)
        while True:
            self.database.run(_observe, self.dynamics.fluents, self.states, relations, States(start, room))
            if start[-1] <= len(room):
                return States(start, room[: start[-1]])
            room = np.empty(start[-1], np.int32)


def explore(
    dynamics: Dynamics, problem: Problem, limit: int, *, past_goals: bool = False, bystanders: Collection[str] = ()
) -> StateSpace | None:
    """A problem's state space. Goal states have edges only if `past_goals`.

    An action on one of the `bystanders` is not followed, unless it only lets go of them. It leads to a last state
    that has no facts and no edges.

    It is None if there are over `limit` states, or far more edges, facts or work than so many states usually have,
    or if an effect uses the very number that it draws, and so has outcomes without end.
    """
    if limit < 1 or any(draw.value for draw in dynamics.domain.draws):
        return None
    database = dynamics.start(problem, room=limit)
    database.allow(_STEPS_PER_STATE * max(limit, 1000) * _branching(dynamics))
    words = [database.symbols[name] for name in bystanders]
    aside = np.zeros(max(words, default=-1) + 1, np.bool_)
    aside[words] = True
    path = np.empty(SIDES + _MOST_CUTS, np.int64)
    world = _World(dynamics.schemas, dynamics.goal(problem).address, past_goals, path, aside)
    try:
        return _explored(dynamics, problem, database, limit, world)
    except TooMuchWorkError:
        return None
    finally:
        database.allow(math.inf)


def _branching(dynamics: Dynamics) -> int:
    return _OUTCOMES_PER_ACTION if dynamics.domain.has_chance else 1


def _explored(
    dynamics: Dynamics, problem: Problem, database: Database, limit: int, world: "_World"
) -> StateSpace | None:
    first = database.true_atoms(dynamics.domain.fluents)
    states = States(np.zeros(limit + 2, np.int32), np.empty(len(first) + _FACTS_PER_STATE * limit, np.int32))
    states.atoms[: len(first)], states.start[1] = first, len(first)
    room = _EDGES_PER_STATE * limit * _branching(dynamics)
    edges = Edges(*np.empty((3, room), np.int32), *np.empty((2, room)))
    is_goal = np.zeros(limit, np.bool_)
    size, edge_count = database.run(_explore, world, dynamics.fluents, states, edges, is_goal)
    if size < 0:
        return None
    edges = Edges._make(column[:edge_count].copy() for column in edges)
    start, is_goal = states.start[: size + 1].copy(), is_goal[:size].copy()
    if len(world.aside):
        edges.target[edges.target == _ASTRAY] = size
        start, is_goal = np.append(start, start[-1]), np.append(is_goal, False)
    return StateSpace(problem, dynamics, database, States(start, states.atoms[: start[-1]].copy()), edges, is_goal)


class _World(NamedTuple):
    schemas: int
    goal: int
    past_goals: bool
    path: Words
    aside: Flags
    """For each symbol up to the last bystander, whether it is one."""


@inner
def assume(code: Words, heap: Words, fluents: Indices, states: States, state: int) -> None:
    """Put the database in a state."""
    refresh(code, heap)
    begin_changes(heap)
    for index in range(states.start[state], states.start[state + 1]):
        stage(heap, int(states.atoms[index]), 1)
    stage_deletion(code, heap, fluents)
    commit_changes(heap)
    refresh(code, heap)


@kernel
def _explore(
    code: Words, heap: Words, world: _World, fluents: Indices, states: States, edges: Edges, is_goal: Flags
) -> tuple[int, int]:
    """Breadth-first search. Returns the numbers of states and of edges, or -1 if an array is too short."""
    assume(code, heap, fluents, states, 0)
    stamp = tick(heap)
    _number(heap, heap[at.FINGERPRINT], stamp, 0)
    state, size, edge, path = 0, 1, 0, world.path
    first_outcome(path)
    while state < size:
        assume(code, heap, fluents, states, state)
        is_goal[state] = holds(code, heap, world.goal, 0)
        schema = world.schemas if world.past_goals or not is_goal[state] else 0
        while schema:
            query = code[schema + PRECONDITION]
            begin(code, heap, query, 0)
            while sweep(code, heap, query):
                action = intern(heap, code, query + at.PATTERN)
                more = True
                while more:
                    cost = stage_outcome(code, heap, schema, action, path)
                    strays = len(world.aside) > 0 and _strays(heap, action, world.aside)
                    target = _ASTRAY if strays else _number(heap, staged_fingerprint(heap), stamp, size)
                    if target == size:
                        size += 1
                        _add_successor(heap, states, state, target)
                    full = size > len(is_goal) or edge == len(edges.source) or states.start[size] > len(states.atoms)
                    if full or SIDES + path[CUTS] > len(path):
                        return -1, -1
                    edges.source[edge], edges.target[edge], edges.action[edge] = state, target, action
                    edges.probability[edge], edges.cost[edge] = to_number(path[PROBABILITY]), cost
                    edge, more = edge + 1, next_outcome(path)
            schema = code[schema + at.SIBLING]
        state += 1
    return size, edge


@inline
def _number(heap: Words, fingerprint: int, stamp: int, unused: int) -> int:
    """A state's number; it is given `unused` if it has none."""
    visit = intern(heap, heap, short_key(heap, at.VISIT_TAG, fingerprint, 0))
    if heap[visit + at.MARK] != stamp:
        heap[visit + at.MARK], heap[visit + at.NUMBER] = stamp, unused
    return heap[visit + at.NUMBER]


@inner
def _strays(heap: Words, action: int, aside: Flags) -> bool:
    """Whether a staged action is on a bystander, and does not just delete facts that link bystanders to others."""
    if not _bystanders_in(heap, action, aside):
        return False
    lets_go, atom = False, heap[at.STAGED]
    while atom:
        links = 0 < _bystanders_in(heap, atom, aside) < heap[atom + at.KEY] & at.ARITY_MASK
        if links and heap[atom + at.TRUE] != heap[atom + at.WANTED]:
            if heap[atom + at.WANTED]:
                return True
            lets_go = True
        atom = heap[atom + at.NEXT]
    return not lets_go


@inner
def _bystanders_in(heap: Words, atom: int, aside: Flags) -> int:
    count = 0
    for position in range(heap[atom + at.KEY] & at.ARITY_MASK):
        word = argument(heap, atom, position)
        count += 0 < word < len(aside) and aside[word]
    return count


@inline
def _add_successor(heap: Words, states: States, state: int, successor: int) -> None:
    end = int(states.start[successor])
    for index in range(states.start[state], states.start[state + 1]):
        atom = int(states.atoms[index])
        if heap[atom + at.MARK] != heap[at.STAGE_STAMP]:
            end = put(atom, states.atoms, end)
    atom = heap[at.STAGED]
    while atom:
        if heap[atom + at.WANTED]:
            end = put(atom, states.atoms, end)
        atom = heap[atom + at.NEXT]
    states.start[successor + 1] = end


@kernel
def _observe(code: Words, heap: Words, fluents: Indices, states: States, relations: Indices, seen: States) -> None:
    for state in range(len(states.start) - 1):
        assume(code, heap, fluents, states, state)
        seen.start[state + 1] = put_facts(code, heap, relations, seen.atoms, int(seen.start[state]))
