"""Background predicates that compare numbers, which paths cannot do."""

import itertools
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from relrl.learners.rules.derived.definitions import Background
from relrl.logic.signature import GOAL, NUMBER
from relrl.logic.terms import Compare, Rule, Term, Var
from relrl.worlds.goals import goal_facts
from relrl.worlds.model import Problem

_MOST_OBJECTS = 2
_MOST_RULES = 60
_THRESHOLDS = 4


class _Quantity(NamedTuple):
    """A place for numbers in a predicate, with the values that it was seen to have."""

    predicate: str
    types: tuple[str, ...]
    place: int
    values: list[float]
    changes: bool

    @property
    def name(self) -> str:
        return f"{self.predicate}_{self.place + 1}" if self.types.count(NUMBER) > 1 else self.predicate

    def atom(self, value: Var, stem: str) -> tuple[Term, list[Var]]:
        """Its atom, and the variables for objects in that."""
        args = [Var(f"{'_' * (type_ == NUMBER)}{stem}{place + 1}") for place, type_ in enumerate(self.types)]
        objects = [arg for arg, type_ in zip(args, self.types, strict=True) if type_ != NUMBER]
        return Term(self.predicate, *args[: self.place], value, *args[self.place + 1 :]), objects


def comparisons(background: Background, problems: Sequence[Problem]) -> list[Rule]:
    """`p_below_q` for two quantities of which one changes, and `p_below_3` for some values of one that does."""
    quantities = list(_quantities(background, problems))
    rules = itertools.chain(_between(background, quantities), _against_values(background, quantities))
    return list(itertools.islice(rules, _MOST_RULES))


def _between(background: Background, quantities: Sequence[_Quantity]) -> Iterator[Rule]:
    low, high = Var("Low"), Var("High")
    for first, second in itertools.product(quantities, repeat=2):
        (one, ours), (other, theirs) = first.atom(low, "X"), second.atom(high, "Y")
        if (first.changes or second.changes) and (ours or first != second) and len(ours + theirs) <= _MOST_OBJECTS:
            head = Term(background.name(first.name, f"below_{second.name}"), *ours, *theirs)
            yield Rule(head, (one, other, Compare("<", low, high)))


def _against_values(background: Background, quantities: Sequence[_Quantity]) -> Iterator[Rule]:
    for quantity in (quantity for quantity in quantities if quantity.changes):
        (atom, objects), bounds = quantity.atom(Var("Value"), "X"), quantity.values[1:]
        spread = (bounds[index * (len(bounds) - 1) // (_THRESHOLDS - 1)] for index in range(_THRESHOLDS * bool(bounds)))
        for bound in dict.fromkeys(spread):
            head = Term(background.name(quantity.name, f"below_{bound:g}", bound), *objects)
            yield Rule(head, (atom, Compare("<", Var("Value"), bound)))


def _quantities(background: Background, problems: Sequence[Problem]) -> Iterator[_Quantity]:
    signature, fluents = background.domain.signature, background.domain.fluents
    facts = [fact for problem in problems for fact in (*problem.facts, *goal_facts(signature, problem.goal))]
    for name, types in signature.predicates.items():
        for place in (place for place, type_ in enumerate(types) if type_ == NUMBER):
            for predicate in (name, signature.companion(GOAL, name)):
                values = {fact[place + 1] for fact in facts if fact[0] == predicate}
                if values and all(isinstance(value, int | float) for value in values):
                    yield _Quantity(predicate, types, place, sorted(values), (predicate, len(types)) in fluents)
