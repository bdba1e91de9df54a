"""A policy judged in every state, on worlds small enough to list them."""

import functools
import random
from collections import defaultdict
from collections.abc import Hashable

import numpy as np

from relrl.kernels import Flags
from relrl.logic.terms import Not, Rule, Term
from relrl.policy.choosing import with_preconditions
from relrl.policy.policy import Policy
from relrl.worlds.dynamics import Dynamics, Encoder
from relrl.worlds.model import Domain, Problem
from relrl.worlds.space import StateSpace, explore

# Enough for seven blocks, or for a thousand arrangements of five.
_STATES_OF_ONE_PROBLEM = 40_000
_STATES_IN_ALL = 300_000

_CHOSEN = "#chosen"


class Tally:
    """Lists the states of each problem that it is shown, until one is too large. A state is counted only once."""

    def __init__(self, policy: Policy | None, domain: Domain, encoder: Encoder) -> None:
        self._uniform = policy is None
        self._judged = not (policy and policy.subroutines)  # What a subroutine picks depends on the steps before.
        policy = policy if self._judged else None
        background = [*policy.background, *_choice_rules(policy, domain)] if policy else []
        self._dynamics = Dynamics(domain, background, encoder)
        self._chosen = {(s.action.name + _CHOSEN, len(s.action.args)): s.action.name for s in domain.schemas}
        # A state's key is the sum of random words for its facts and its setting (Zobrist hashing).
        self._words: dict[Hashable, int] = defaultdict(functools.partial(random.Random(0).getrandbits, 64))
        self._distances: dict[int, int] = {}
        self._states_left = _STATES_IN_ALL
        self._complete = True
        self._pairs = self._right = 0

    @property
    def accuracy(self) -> float | None:
        """The share of state-action pairs that the policy may pick if, and only if, they are optimal."""
        return self._right / self._pairs if self._judged and self._complete and self._pairs else None

    def add(self, problem: Problem) -> int | None:
        """Count a problem's states. Returns the fewest steps that solve it, `UNSOLVABLE`, or None if unknown."""
        self._complete &= problem.has_goal and not self._dynamics.domain.has_chance
        if not self._complete:
            return None
        fluents = self._dynamics.domain.fluents
        facts = {fact for fact in problem.facts if fact.key in fluents}
        parts = problem.objects.items(), set(problem.facts) - facts, problem.goal
        setting = self._words[tuple(map(frozenset, parts))]
        start = (setting + sum(self._words[fact] for fact in facts)) % 2**64
        if start not in self._distances:
            limit = min(_STATES_OF_ONE_PROBLEM, self._states_left)
            if space := explore(self._dynamics, problem, max(1, limit), past_goals=True):
                self._count(space, setting)
            else:
                self._complete = False
        return self._distances.get(start)

    def _count(self, space: StateSpace, setting: int) -> None:
        keys = self._keys(space, setting)
        new = np.array([key not in self._distances for key in keys])[space.edges.source]
        optimal = space.distances[space.edges.target] == space.distances[space.edges.source] - 1
        self._pairs += int(new.sum())
        self._right += int((self._may_pick(space) == optimal)[new].sum())
        self._distances.update(zip(keys, space.distances.tolist(), strict=True))
        self._states_left -= len(space)

    def _keys(self, space: StateSpace, setting: int) -> list[int]:
        atoms, places = np.unique(space.states.atoms, return_inverse=True)
        words = np.array([self._words[fact] for fact in space.database.terms(atoms)], np.uint64)
        sums = np.concatenate([np.zeros(1, np.uint64), np.cumsum(words[places])])
        keys: list[int] = (np.diff(sums[space.states.start]) + np.uint64(setting)).tolist()
        return keys

    def _may_pick(self, space: StateSpace) -> Flags:
        """For each edge, whether the first rule that fires in its source matches its action."""
        if self._uniform or not self._judged:
            return np.ones(len(space.edges.source), np.bool_)
        return space.picks(self._chosen)


def _choice_rules(policy: Policy, domain: Domain) -> list[Rule]:
    """The policy as Datalog: an action is chosen if a rule matches it and no earlier tier fires."""
    preconditions = [schema.rule for schema in domain.schemas]
    rules: list[Rule] = []
    none_fired: tuple[Not, ...] = ()
    for number, tier in enumerate(policy.tiers):
        fires = Term(f"#fires{number}")
        for rule in with_preconditions(tier, preconditions):
            chosen = Term(rule.head.name + _CHOSEN, *rule.head.args)
            rules += [Rule(fires, rule.body, rule.where), Rule(chosen, (*none_fired, *rule.body), rule.where)]
        none_fired += (Not((fires,)),)
    return rules
