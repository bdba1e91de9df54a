"""A domain as the top of a hierarchy sees it: the actions are calls of subroutines, for goals that are open."""

from dataclasses import dataclass, replace

import numpy as np

from relrl.kernels import Indices
from relrl.learners.rules.hierarchy.subgoals import Subgoal, calling, calls_for
from relrl.learners.rules.laboratory import Examiner, Laboratory
from relrl.logic.engine import Database
from relrl.logic.terms import Predicate, Term, atom_of
from relrl.policy.policy import Policy
from relrl.worlds.dynamics import ACTION, Dynamics
from relrl.worlds.model import Domain, Problem, Schema
from relrl.worlds.space import Edges, States, StateSpace

_STEPS_PER_CALL = 10  # about so many times fewer states are explored by calls than by actions
_NOWHERE = b"-"


@dataclass(frozen=True)
class _Calls(Domain):
    """Its schemas have no effects, as only running a call shows what it does."""

    changing: tuple[Predicate, ...] = ()

    @property
    def fluents(self) -> tuple[Predicate, ...]:
        return self.changing


class CallLaboratory(Laboratory):
    """Explores the states that calls lead to. A call that fails leads to a state with no facts and no edges."""

    def __init__(self, lab: Laboratory, routines: dict[Subgoal, Policy]) -> None:
        signature = lab.domain.signature
        actions = {subgoal.name: signature.predicates[subgoal.predicate[0]] for subgoal in routines}
        schemas = tuple(Schema(subgoal.any_call.head, subgoal.any_call.body, ()) for subgoal in routines)
        domain = _Calls(replace(signature, actions=actions), schemas, lab.domain.axioms, lab.domain.fluents)
        super().__init__(domain, max(1, lab.states // _STEPS_PER_CALL), lab.max_steps, lab.budget, lab.encoder)
        self._lab, self._routines = lab, routines
        self._caller = Examiner(calling(lab.domain, routines), lab)

    def examiner(self, order: Policy) -> Examiner:
        return Examiner(calling(self._lab.domain, self._routines, order), self._lab)

    def rules_out(self, problem: Problem) -> bool:
        return self._lab.rules_out(problem)

    def explore(self, problem: Problem, room: int = 1, dynamics: Dynamics | None = None) -> StateSpace | None:
        state, limit, goals = self._caller.start(problem), room * self.states, dict(calls_for(self._routines, problem))
        atoms = state.atoms(map(atom_of, goals))
        wanted, calls = np.array([isinstance(goal, Term) for goal in goals], np.bool_), list(goals.values())
        if 2 ** int(np.count_nonzero(state.truths(atoms) != wanted)) > limit:
            return None
        states, current = [self._facts(state)], self._facts(state)
        numbers, edges, is_goal = {current.tobytes(): 0}, [], []
        for source, facts in enumerate(states):
            missed = np.flatnonzero(np.isin(atoms, facts) != wanted) if numbers.get(_NOWHERE) != source else None
            is_goal.append(missed is not None and not len(missed))
            for index in () if missed is None else missed:
                state.change(current, facts)
                episode = self._caller.call(state, calls[index], shuffled=False, visits=0)
                current = self._facts(state)
                key = current.tobytes() if episode.status == "solved" else _NOWHERE
                if numbers.setdefault(key, len(states)) == len(states):
                    states.append(current if key != _NOWHERE else current[:0])
                edges.append((source, numbers[key], index, episode.cost))
            if len(states) > limit:
                return None
        dynamics = dynamics or self._dynamics
        database = dynamics.start(problem)
        sources, targets, indices, costs = np.array(edges, np.float64).reshape(-1, 4).T
        actions = database.atoms(calls, ACTION)[indices.astype(np.intp)]
        table = Edges(sources.astype(np.int32), targets.astype(np.int32), actions, np.ones(len(edges)), costs.copy())
        return StateSpace(problem, dynamics, database, _moved(states, state, database), table, np.array(is_goal))

    def _facts(self, state: Database) -> Indices:
        return np.sort(state.true_atoms(self.domain.fluents))


def _moved(states: list[Indices], source: Database, target: Database) -> States:
    """Some states, with their atoms' addresses in another database."""
    atoms, places = np.unique(np.concatenate(states), return_inverse=True)
    return States(np.cumsum([0, *map(len, states)], dtype=np.int32), target.atoms(source.terms(atoms))[places])
