"""What real states look like, so that made-up problems can be kept realistic."""

from collections import Counter
from collections.abc import Iterable, Iterator

from relrl.logic.terms import Term, Value
from relrl.worlds.goals import goal_facts
from relrl.worlds.model import Domain, Problem

Slot = tuple[str, int]
"""A predicate's name and one of its argument positions."""

_STATIC, _FLUENT, _GOAL = range(3)


class Census:
    """The slots that objects of each type fill together, in their static facts, their fluent facts and the goal."""

    def __init__(self, domain: Domain) -> None:
        self._signature = domain.signature
        self._group = dict.fromkeys(domain.signature.predicates, _STATIC) | {name: _FLUENT for name, _ in domain.fluents}
        self._patterns: set[tuple[str, int, frozenset[Slot]]] = set()
        self._repeated: set[Slot] = set()
        self._reflexive: set[str] = set()
        self.together: set[frozenset[Slot]] = set()
        """Sets of slots that one object was seen to fill, whatever their group."""

    def record(self, problem: Problem) -> None:
        self._reflexive.update(fact[0] for fact in self._facts(problem) if _repeats(fact))
        for name, slots in self._slots(problem).items():
            self._patterns.update(self._patterns_of(problem.objects[name], slots))
            self._repeated.update(slot for slot, count in slots.items() if count > 1)
            self.together.add(frozenset(slots))

    def misfits(self, problem: Problem, *, strict: bool) -> set[str]:
        """The objects that are unlike any seen. Unless `strict`, only their fluent facts are judged."""
        return {
            name
            for name, slots in self._slots(problem).items()
            if any(count > 1 and slot not in self._repeated for slot, count in slots.items())
            or any(
                pattern not in self._patterns and (strict or pattern[1] == _FLUENT)
                for pattern in self._patterns_of(problem.objects[name], slots)
            )
        }

    def is_plausible(self, fact: Term) -> bool:
        """False for a fact that repeats an object, if no fact of its predicate was seen to."""
        return fact[0] in self._reflexive or not _repeats(fact)

    def exclude_each_other(self, first: Slot, second: Slot) -> bool:
        return not any(first in slots and second in slots for slots in self.together)

    def _facts(self, problem: Problem) -> Iterator[Term]:
        yield from problem.facts
        yield from goal_facts(self._signature, problem.goal)

    def _slots(self, problem: Problem) -> dict[str, dict[Slot, int]]:
        slots: dict[Value, dict[Slot, int]] = {name: {} for name in problem.objects}
        filled = Counter((fact[0], index, fact[index]) for fact in self._facts(problem) for index in range(1, len(fact)))
        for (predicate, index, name), count in filled.items():
            slots[name][predicate, index - 1] = count
        return slots  # type: ignore[return-value]

    def _patterns_of(self, type_: str, slots: Iterable[Slot]) -> list[tuple[str, int, frozenset[Slot]]]:
        groups: tuple[list[Slot], ...] = ([], [], [])
        for slot in slots:
            groups[self._group.get(slot[0], _GOAL)].append(slot)
        return [(type_, group, frozenset(members)) for group, members in enumerate(groups)]


def _repeats(fact: Term) -> bool:
    return len(fact) > 2 and len(set(fact[1:])) < len(fact) - 1
