"""A policy judged in every state: the share of state-action pairs that it may pick if, and only if, they are optimal.

A policy with subroutines may pick the actions that it may begin with, if it is started in the state.
"""

from collections.abc import Iterable, Iterator

import numpy as np

from relrl.kernels import Flags, Indices, Words, kernel
from relrl.logic.engine import Database
from relrl.logic.engine import layout as at
from relrl.logic.engine.calls import put
from relrl.logic.engine.derive import refresh
from relrl.logic.engine.machine import advance, begin
from relrl.logic.engine.store import intern
from relrl.logic.terms import Term
from relrl.policy.choosing import Chooser, definitions
from relrl.policy.listing import Listed, Listing
from relrl.policy.policy import Policy
from relrl.worlds.dynamics import Dynamics
from relrl.worlds.model import Domain, Problem
from relrl.worlds.space import States, StateSpace, assume


class Tally:
    """Judges one policy on the states of each problem that it is shown. A state is counted only once."""

    def __init__(self, dynamics: Dynamics, chooser: Chooser | None) -> None:
        self._listing, self._chooser = Listing(dynamics), chooser
        self._pairs = self._right = 0

    @property
    def accuracy(self) -> float | None:
        return self._right / self._pairs if self._listing.complete and self._pairs else None

    def add(self, problem: Problem) -> int | None:
        """Count a problem's states. Returns the fewest steps that solve it, `UNSOLVABLE`, or None if unknown."""
        optimum = self._listing.add(problem)
        if self._listing.spaces:
            right, pairs = _judge(self._listing.spaces.pop(), self._chooser)
            self._right, self._pairs = self._right + right, self._pairs + pairs
        return optimum


class Exam:
    """Judges many policies on the states of some problems, which are listed once."""

    def __init__(self, domain: Domain, problems: Iterable[Problem], like: Policy) -> None:
        """The policies may use the background and the subroutines of `like`."""
        self.dynamics = Dynamics(domain, definitions(like))
        self.listing = Listing(self.dynamics)
        for problem in problems:
            self.listing.add(problem)

    def accuracy(self, policy: Policy) -> float | None:
        if not self.listing.complete:
            return None
        chooser = Chooser(self.dynamics.program, policy, [schema.rule for schema in self.dynamics.domain.schemas])
        right, pairs = np.sum([_judge(listed, chooser) for listed in self.listing.spaces], axis=0).tolist()
        return right / pairs if pairs else None


def choices(space: StateSpace, rules: Indices) -> Iterator[set[Term]]:
    """For each state, the actions and the calls that a policy's compiled rules may pick."""
    state = space.database
    return (set(state.terms(state.read_atoms(_matches, rules))) for _ in _entered(space, range(len(space))))


def _judge(listed: Listed, chooser: Chooser | None) -> tuple[int, int]:
    """How many of the new pairs are classified rightly, and how many there are. Without a chooser, all are picked."""
    space, new, optimal = listed
    counted = new[space.edges.source]
    picked = _picked(space, np.flatnonzero(new).tolist(), chooser) if chooser else counted
    return int((picked == optimal)[counted].sum()), int(counted.sum())


def _picked(space: StateSpace, states: list[int], chooser: Chooser) -> Flags:
    """For each edge from some states, whether its action may be picked."""
    picks = [
        state << 32 | action
        for state in _entered(space, states)
        for action in _may_pick(chooser, space.database, 0, set())
    ]
    return np.isin(space.edges.source.astype(np.int64) << 32 | space.edges.action, picks)


def _entered(space: StateSpace, states: Iterable[int]) -> Iterator[int]:
    for state in states:
        space.database.run(_enter, space.dynamics.fluents, space.states, state)
        yield state


def _may_pick(chooser: Chooser, state: Database, part: int, entered: set[Term]) -> list[int]:
    atoms = state.read_atoms(_matches, chooser.rules(part))
    actions: list[int] = atoms.tolist()
    for call in state.terms(atoms) if chooser.calls else ():
        if call.name in chooser.calls and call not in entered:
            entered.add(call)
            chooser.push(state, call)
            actions += _may_pick(chooser, state, chooser.calls[call.name], entered)
            chooser.pop(state)
    return actions


@kernel
def _enter(code: Words, heap: Words, fluents: Indices, states: States, state: int) -> None:
    assume(code, heap, fluents, states, state)


@kernel
def _matches(code: Words, heap: Words, rules: Indices, out: Indices) -> int:
    """Write the matches of the first tier that has any. One may be written many times."""
    refresh(code, heap)
    count = 0
    for address in rules:
        if count and address > 0:
            break
        rule = abs(int(address))
        begin(code, heap, rule, 0)
        while advance(code, heap, rule, False):
            count = put(intern(heap, code, rule + at.PATTERN), out, count)
    return count
