"""What real problems look like, so that made-up ones can be kept realistic."""

import functools
from collections.abc import Hashable, Iterable, Iterator

from relrl.learners.rules import edits
from relrl.logic.signature import GOAL, OBJECT
from relrl.logic.terms import Literal, Term
from relrl.worlds.goals import goal_facts
from relrl.worlds.model import Domain, Problem
from relrl.worlds.names import names_in

Slot = tuple[str, int]
"""A predicate's name and one of its argument positions."""

Kind = str | frozenset[Slot]
"""An object's type or, if it has none, the static unary predicates that hold of it."""


class Census:
    """Which slots objects of each kind fill together, and which arguments of a fact the others determine.

    An object's *role* is its slots in the static facts and the goal. Its *situation* is its slots in the fluent facts.
    """

    def __init__(self, domain: Domain) -> None:
        self._signature = domain.signature
        self._fluents = {name for name, _ in domain.fluents}
        self._roles: set[tuple[Kind, frozenset[Slot]]] = set()
        self._situations: set[tuple[Kind, frozenset[Slot]]] = set()
        # A static unary predicate is a type in all but name, and there may be any number of objects of a type.
        unary = [name for name, arity in self._signature.keys if arity == 1 and name not in self._fluents]
        self._marks = frozenset((name, 0) for name in unary)
        self._undetermined = set(self._marks)
        self._reflexive: set[str] = set()
        self._profiles = functools.lru_cache(4)(lambda problem: list(self._find_profiles(problem)))

    def record(self, problem: Problem) -> None:
        facts = self.facts_and_goals(problem)
        self._reflexive.update(fact[0] for fact in facts if _repeats(fact))
        seen: set[Hashable] = set()
        for fact in facts:
            keys = list(self._keys(fact))
            self._undetermined.update(key[0] for key in keys if key in seen)
            seen.update(keys)
        for _, kind, role, situation in self._profiles(problem):
            self._roles.add((kind, role))
            self._situations.add((kind, situation))

    def misfits(self, problem: Problem, *, roles: bool) -> set[str]:
        """The objects whose situation, or role, was never seen."""
        return {
            name
            for name, kind, role, situation in self._profiles(problem)
            if (kind, situation) not in self._situations or (roles and (kind, role) not in self._roles)
        }

    def pruned(self, problem: Problem, *, roles: bool) -> Problem | None:
        """The problem less its misfits, and less those that this makes. None if its goal does not survive."""
        fixed = edits.fixed_objects(problem, self._signature)
        while problem.goal and (gone := self.misfits(problem, roles=roles) - fixed):
            problem = edits.without(problem, gone)
        return problem if problem.goal else None

    def clashes(self, facts: Iterable[Term]) -> set[Term]:
        """The facts that contradict an earlier one, such as a second place for one object."""
        seen: dict[Hashable, Term] = {}
        return {fact for fact in facts if any(seen.setdefault(key, fact) != fact for key in self._keys(fact))}

    def may_hold(self, literal: Literal) -> bool:
        """False for an atom that repeats an object, if no fact of its predicate was seen to."""
        return not isinstance(literal, Term) or literal[0] in self._reflexive or not _repeats(literal)

    def exclude_each_other(self, first: Slot, second: Slot) -> bool:
        """Whether no object was seen in both of two fluent slots."""
        return not any(first in slots and second in slots for _, slots in self._situations)

    def never_asked_for(self, slot: Slot) -> set[Kind]:
        """The kinds of object that were seen in a fluent slot, but not in that slot of a goal."""
        goal = self._signature.companion(GOAL, slot[0]), slot[1]
        asked = {kind for kind, role in self._roles if goal in role}
        return {kind for kind, situation in self._situations if slot in situation} - asked

    def is_determined(self, slot: Slot) -> bool:
        """Whether no two facts were seen that differ only in this slot."""
        return slot not in self._undetermined

    def kinds(self, problem: Problem) -> dict[str, Kind]:
        return {name: kind for name, kind, _, _ in self._profiles(problem)}

    def map_of(self, problem: Problem) -> list[Term]:
        """The static links between objects of one kind."""
        kinds = self.kinds(problem)
        static = [fact for fact in problem.facts if len(fact) > 2 and fact[0] not in self._fluents]
        return [fact for fact in static if len({kinds[name] for name in fact[1:]}) < len(fact) - 1]

    def on_map(self, problem: Problem) -> set[str]:
        return set(names_in(self.map_of(problem)))

    def facts_and_goals(self, problem: Problem) -> list[Term]:
        return [*problem.facts, *goal_facts(self._signature, problem.goal)]

    def _keys(self, fact: Term) -> Iterator[tuple[Slot, tuple[object, ...]]]:
        """Each slot that may be determined, with the fact's other arguments. A constant may have room for all."""
        for position in range(len(fact) - 1):
            if (fact[0], position) not in self._undetermined:
                others = fact[1 : position + 1] + fact[position + 2 :]
                if self._signature.constants.keys().isdisjoint(others):
                    yield (fact[0], position), others

    def _find_profiles(self, problem: Problem) -> Iterator[tuple[str, Kind, frozenset[Slot], frozenset[Slot]]]:
        roles: dict[str, list[Slot]] = {name: [] for name in problem.objects}
        situations: dict[str, list[Slot]] = {name: [] for name in problem.objects}
        for fact in self.facts_and_goals(problem):
            slots = situations if fact[0] in self._fluents else roles
            for position in range(len(fact) - 1):
                slots[fact[position + 1]].append((fact[0], position))
        for name, type_ in problem.objects.items():
            role = frozenset(roles[name])
            yield name, role & self._marks if type_ == OBJECT else type_, role, frozenset(situations[name])


def _repeats(fact: Term) -> bool:
    return len(fact) > 2 and len(set(fact[1:])) < len(fact) - 1
