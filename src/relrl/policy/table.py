"""A table of values as a policy. It knows only the states that it lists, with their objects' names."""

from collections.abc import Mapping
from dataclasses import dataclass

from relrl.errors import InputError
from relrl.logic.printer import format_rule
from relrl.logic.syntax import LIST
from relrl.logic.terms import Rule, Term, variables
from relrl.policy.policy import Tiers
from relrl.worlds.names import why_unknown

TABLE = "table"

_GUIDE = "% The first state whose facts hold is taken, and in it an action with the highest value."


@dataclass(frozen=True)
class ActionTable:
    """A rule for each state, as in `values([move(a, b), 0.9], [move(b, a), 0.81]) :- clear(a), clear(b).`"""

    tests: tuple[Rule, ...]

    @classmethod
    def of(cls, states: Mapping[tuple[Term, ...], Mapping[Term, float]]) -> "ActionTable":
        """A state with more facts comes first, as it has those of another."""
        rules = []
        for facts in sorted(states, key=len, reverse=True):
            pairs = (Term(LIST, action if action.args else action.name, q) for action, q in states[facts].items())
            rules.append(Rule(Term("values", *pairs), facts))
        return cls(tuple(rules))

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


def _values(state: Rule) -> dict[Term, float]:
    values = {}
    for pair in state.head.args if state.head.name == "values" and not variables(state.head) else ():
        match pair:
            case ("[]", Term() | str() as action, int() | float() as value):
                values[Term(action) if isinstance(action, str) else action] = value
    if not values or len(values) != len(state.head.args):
        raise InputError("expected 'values([Action, Number], ...) :- Facts', with each action once.", state.where)
    return values
