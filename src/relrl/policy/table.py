"""A table of values as a policy. It knows only the states that it lists, with their objects' names."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass

from relrl.errors import InputError
from relrl.logic.printer import format_rule
from relrl.logic.rewriting import with_names
from relrl.logic.syntax import LIST
from relrl.logic.terms import Argument, Compare, Rule, Term
from relrl.policy.policy import Tiers
from relrl.worlds.goals import any_arguments
from relrl.worlds.names import names_in, why_unknown

TABLE = "table"

_GUIDE = "% The first state whose facts hold is taken, and in it an action with the highest value."


@dataclass(frozen=True)
class ActionTable:
    """A rule for each state, as in `values([move(a, b), 0.9], [move(b, a), 0.81]) :- clear(a), clear(b).`"""

    tests: tuple[Rule, ...]

    @classmethod
    def of(cls, states: Mapping[tuple[Term, ...], Mapping[Term, float]]) -> "ActionTable":
        """A state with more facts comes first, as it has those of another."""
        return cls(tuple(Rule(_head(states[facts]), facts) for facts in sorted(states, key=len, reverse=True)))

    def lifted(self, constants: Collection[str]) -> "ActionTable":
        """The table for the same states under any names of their objects."""
        return ActionTable(tuple(_lifted(state, constants) for state in self.tests))

    @property
    def summary(self) -> str:
        return f"a table of {len(self.tests):,} state{'s' * (len(self.tests) != 1)}"

    def tiers(self, actions: Mapping[str, int], calls: Mapping[str, int]) -> Tiers:
        known, tiers = {*actions.items(), *calls.items()}, []
        for state in self.tests:
            values = _values(state)
            for action in values:
                if action.key not in known:
                    raise InputError(why_unknown(action.key, known, "an action or a subroutine"), state.where)
            best = max(values.values())
            tiers.append(tuple(Rule(action, state.body, state.where) for action in values if values[action] == best))
        return tuple(tiers)

    def sections(self) -> Mapping[str, list[str]]:
        return {TABLE: [_GUIDE, *map(format_rule, self.tests)]}

    def __str__(self) -> str:
        return "\n".join(map(format_rule, self.tests))


def _lifted(state: Rule, constants: Collection[str]) -> Rule:
    values = _values(state)
    objects = [name for name in dict.fromkeys(names_in((*state.body, *values))) if name not in constants]
    names = dict(zip(objects, any_arguments(len(objects), "O"), strict=True))
    others: list[Argument] = [*names.values(), *constants]
    apart = [Compare("\\=", one, other) for place, one in enumerate(names.values()) for other in others[place + 1 :]]
    return Rule(
        _head({with_names(action, names): q for action, q in values.items()}), (*with_names(state.body, names), *apart)
    )


def _head(values: Mapping[Term, float]) -> Term:
    return Term("values", *(Term(LIST, action if action.args else action.name, q) for action, q in values.items()))


def _values(state: Rule) -> dict[Term, float]:
    values = {}
    for pair in state.head.args if state.head.name == "values" else ():
        match pair:
            case ("[]", Term() | str() as action, int() | float() as value):
                values[Term(action) if isinstance(action, str) else action] = value
    if not values or len(values) != len(state.head.args):
        raise InputError("expected 'values([Action, Number], ...) :- Facts', with each action once.", state.where)
    return values
