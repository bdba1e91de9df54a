"""One database for episode after episode, so that each atom is interned and decoded only once."""

from collections.abc import Sequence

import numpy as np

from relrl.logic.engine import Database, calls
from relrl.logic.terms import Term
from relrl.worlds import listing, transitions
from relrl.worlds.dynamics import Dynamics
from relrl.worlds.model import Problem
from relrl.worlds.names import companions, state_predicates

# Atoms are never freed. Past so many words, and so many for each word of the problem, the database is replaced.
_SPARE_WORDS, _GROWTH = 2**22, 64


class Arena:
    """Sets its `state` to the start of any problem. What was played in it before makes no difference."""

    def __init__(self, dynamics: Dynamics) -> None:
        self.dynamics, signature = dynamics, dynamics.domain.signature
        stored = (state_predicates(signature, ()) | companions(signature).keys()) - dynamics.program.derived
        self._stored = dynamics.program.relations(sorted(stored))
        self._problem: Problem | None = None
        self.goal, self.start = 0, np.empty(0, np.int32)
        self.memory = listing.new_memory()
        self._renew(room=0)

    def begin(self, problem: Problem) -> None:
        """Also sets `goal` to the address of the problem's goal query, and `start` to its first fluent atoms."""
        dynamics = self.dynamics
        keys = dynamics.encoder(problem).keys
        # Derived facts would be left in an order that depends on earlier episodes, and so would the legal actions.
        if dynamics.domain.axioms or self.state.size > _SPARE_WORDS + _GROWTH * len(keys):
            self._renew(room=len(keys))
        listing.forget(self.memory)
        if problem is self._problem:
            self.state.run(transitions.restart, dynamics.fluents, self.start)
        else:
            self._problem, self.goal = None, dynamics.goal(problem).address
            self.state.run(transitions.restart, self._stored, self.state.intern(keys))
            self._problem, self.start = problem, self.state.read_atoms(calls.true_atoms, dynamics.fluents)

    def terms(self, atoms: Sequence[int]) -> list[Term]:
        try:
            return [*map(self._term, atoms)]
        except KeyError:
            new = [atom for atom in atoms if atom not in self._terms]
            self._terms.update(zip(new, self.state.terms(np.array(new, np.int32)), strict=True))
            return self.terms(atoms)

    def _renew(self, room: int) -> None:
        self.state = Database(self.dynamics.program, room=room)
        self.actions: dict[tuple[object, ...], int] = {}
        """The addresses of the actions that have been taken."""
        self._terms: dict[int, Term] = {}
        self._term, self._problem = self._terms.__getitem__, None
