"""Experience as state spaces, like those that exploring a model gives."""

import itertools
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from relrl.kernels import Flags, Reals
from relrl.learners.rules.experience.memory import ENDED, SOLVED, Memory, Tries
from relrl.learners.rules.values.process import first_outcomes
from relrl.logic.signature import NUMBER, OBJECT, Signature
from relrl.logic.terms import Term
from relrl.worlds.dynamics import ACTION, Dynamics
from relrl.worlds.goals import goal_facts
from relrl.worlds.model import Problem
from relrl.worlds.space import UNSOLVABLE, Edges, States, StateSpace

_UNTRIED = Tries()


class Sample(NamedTuple):
    """What is known of one problem. Its first states are its `starts`, and its last two the goal and any other end.

    An action that was never tried has one edge, of probability 0.
    """

    space: StateSpace
    starts: int
    counts: Reals
    """How often each edge was taken."""

    def coverage(self, *, has_chance: bool) -> float:
        """The share of the steps that were taken in states where every action has been tried.

        With chance, an outcome seen only once does not count: about as many have not been seen at all.
        """
        finished = ~_any(self.space, self.counts == 0)[self.space.edges.source]
        return float(self.counts[finished & (self.counts > has_chance)].sum() / max(1, self.counts.sum()))


def problem_of(signature: Signature, memory: Memory, states: Sequence[int]) -> Problem:
    """The problem that starts in the first of some states, and has the objects of them all."""
    goal, start = memory.states[states[0]].key
    types = {signature.type_predicate(type_): type_ for type_ in (OBJECT, *signature.types)}
    ever = 0
    for state in states:
        ever |= memory.states[state].key[1]
    facts, objects = memory.facts(ever), dict(signature.constants)
    for fact in sorted((f for f in facts if f.name in types), key=lambda f: len(signature.supertypes(types[f.name]))):
        objects[fact[1]] = types[fact.name]
    named = (*facts, *goal_facts(signature, goal))
    objects = {value: NUMBER for fact in named for value in fact[1:] if value not in objects} | objects
    return Problem(signature.name, objects, tuple(f for f in memory.facts(start) if f.name not in types), goal)


def sample_of(
    memory: Memory, starts: Sequence[int], most: int, dynamics: Dynamics, extended: Callable[[int, Term], Term]
) -> Sample:
    """The states nearest to some starts. An outcome beyond the `most` counts as never seen."""
    depths: dict[int, int] = {}
    for state, before in itertools.islice(memory.reach(starts), most):
        depths[state] = depths[before[0]] + 1 if before else 0
    # Where the facts tell the time, some states come only with the step limit, and so are ends.
    untried = ((state, memory.states[state]) for state in depths if not memory.states[state].tries)
    late = {state for state, own in untried if depths[state] >= own.cut_off_after}
    states = [state for state in depths if state not in late]
    numbers = {state: number for number, state in enumerate(states)} | {SOLVED: len(states)}
    numbers |= dict.fromkeys([ENDED, *late], len(states) + 1)
    problem = problem_of(dynamics.domain.signature, memory, states)
    named = {name: type_ for name, type_ in problem.objects.items() if type_ != NUMBER}
    database = dynamics.start(problem := replace(problem, objects=named))
    actions: dict[Term, int] = {}
    rows = []
    for source, state in enumerate(states):
        for action in memory.states[state].legal:
            tries, index = memory.states[state].tries.get(action, _UNTRIED), len(actions)
            index, cost = actions.setdefault(extended(state, action), index), -tries.reward / max(1, tries.count)
            known = [(numbers[outcome], count) for outcome, count in tries.outcomes.items() if outcome in numbers]
            rows += [(source, target, index, count, cost) for target, count in known or [(source, 0)]]
    table = np.array(rows).T.copy()
    source, target, action = table[:3].astype(np.int32)
    edges = _normalised(Edges(source, target, database.atoms(actions, ACTION)[action], table[3], table[4]))

    fluents = memory.mask(dynamics.domain.fluents)
    facts = [*(memory.facts(memory.states[state].key[1] & fluents) for state in states), [], []]
    distinct = list(dict.fromkeys(itertools.chain(*facts)))
    addresses = dict(zip(distinct, database.atoms(distinct).tolist(), strict=True))
    atoms = np.array([addresses[fact] for own in facts for fact in own], np.int32)
    first, is_goal = np.cumsum([0, *map(len, facts)], dtype=np.int32), np.arange(len(facts)) == len(states)
    return Sample(StateSpace(problem, dynamics, database, States(first, atoms), edges, is_goal), len(starts), table[3])


def known_part(space: StateSpace, *, has_goal: bool) -> StateSpace:
    """Without the states whose value experience says nothing of. An action that led only to those counts as untried."""
    edges = space.edges
    if has_goal:
        unfinished = _any(space, edges.probability == 0)
        unknown = (space.distances == UNSOLVABLE) & (replace(space, is_goal=unfinished).distances < UNSOLVABLE)
    else:
        acts, unknown = _any(space, np.ones(len(edges.source), np.bool_)), np.zeros(len(space), np.bool_)
        while (more := acts & ~unknown & ~_any(space, (edges.probability > 0) & ~unknown[edges.target])).any():
            unknown |= more
    lost = unknown[edges.target]
    edges = edges._replace(target=np.where(lost, edges.source, edges.target), probability=edges.probability * ~lost)
    return replace(space, edges=_normalised(Edges._make(column[~unknown[edges.source]] for column in edges)))


def _any(space: StateSpace, edges: Flags) -> Flags:
    """The states that have one of some edges."""
    return np.bincount(space.edges.source[edges], minlength=len(space)) > 0


def _normalised(edges: Edges) -> Edges:
    action = np.cumsum(first_outcomes(edges)) - 1
    return edges._replace(probability=edges.probability / np.bincount(action, edges.probability)[action].clip(1e-300))
