"""Features: named queries that put each pair of a state and an action into one of a few cells, or into none."""

import math
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from relrl.errors import InputError, Location
from relrl.logic.syntax import LIST
from relrl.logic.terms import Argument, Body, Rule, Term, Value, Var, variables
from relrl.worlds.names import why_unknown

BOOLEAN, ENUMERATED, INTEGER, REAL = KINDS = "boolean", "enumerated", "integer", "real"

_FORMS = {
    BOOLEAN: "boolean(name, Action)",
    ENUMERATED: "enumerated(name, Action, Value, [value, ...])",
    INTEGER: "integer(name, Action, Value, low, high)",
    REAL: "real(name, Action, Value, low, high) or real(name, Action, Value)",
}


class Case(NamedTuple):
    """A way for a feature to have a value for one kind of action. A Boolean's `value` is None."""

    action: Term
    value: Argument | None
    body: Body
    where: Location | None


@dataclass(frozen=True)
class Feature:
    """Where its rules give several values, the least counts, or the one that is listed first."""

    name: str
    kind: str
    rules: tuple[Rule, ...]
    """Its declarations."""
    values: tuple[Value, ...] = ()
    """The cells of an enumerated feature."""
    low: float = -math.inf
    high: float = math.inf
    """The range that splits halve. Without one, they are made at the mean of the first values that a tile sees."""

    @property
    def is_numeric(self) -> bool:
        return self.kind in (INTEGER, REAL)

    @property
    def cells(self) -> int:
        """True and false, the listed values, or below and from a threshold."""
        return len(self.values) if self.kind == ENUMERATED else 2

    def cases(self, actions: Mapping[str, int]) -> Iterator[Case]:
        """Its rules, with one that is for any action repeated for each. `actions` gives their arities."""
        for rule in self.rules:
            pattern, value = rule.head[2], None if self.kind == BOOLEAN else rule.head[3]
            if isinstance(pattern, Var):
                for name, arity in actions.items():
                    action = Term(name, *(Var(f"_#argument{position}") for position in range(arity)))
                    yield Case(action, value, rule.body, rule.where)
                continue
            action = Term(pattern) if isinstance(pattern, str) else pattern
            if action.key not in actions.items():
                raise InputError(why_unknown(action.key, actions.items(), "an action"), rule.where)
            yield Case(action, value, rule.body, rule.where)


def read_features(declarations: Iterable[Rule]) -> dict[str, Feature]:
    """The features that some rules declare, whose heads are all named after a kind."""
    features: dict[str, Feature] = {}
    for rule in declarations:
        new = _declared(rule)
        known = features.get(new.name)
        if known and (known.kind, known.values, known.low, known.high) != (new.kind, new.values, new.low, new.high):
            raise InputError(f"'{new.name}' is declared above with another kind, other values or range.", rule.where)
        rules = (*known.rules, rule) if known else (rule,)
        features[new.name] = Feature(new.name, new.kind, rules, new.values, new.low, new.high)
    return features


def _declared(rule: Rule) -> Feature:
    match rule.head:
        case ("boolean" as kind, str(name), action) | ("real" as kind, str(name), action, _):
            feature = Feature(name, kind, (rule,))
        case ("enumerated", str(name), action, _, Term() as listed) if listed.name == LIST:
            if variables(listed) or not listed.args or len(set(listed.args)) < len(listed.args):
                raise InputError(f"the values of '{name}' must be constants: at least one, and each once.", rule.where)
            feature = Feature(name, ENUMERATED, (rule,), listed[1:])
        case ("integer" | "real" as kind, str(name), action, _, int() | float() as low, int() | float() as high):
            if not -1e300 < low < high < 1e300:
                raise InputError(f"the range of '{name}' must be finite, with its low end first.", rule.where)
            if kind == INTEGER and (low % 1 or high % 1):
                raise InputError(f"the range of '{name}' must be of whole numbers.", rule.where)
            feature = Feature(name, kind, (rule,), low=low, high=high)
        case _:
            raise InputError(f"expected {_FORMS[rule.head.name]}, but found {rule.head}.", rule.where)
    if isinstance(action, int | float) or (isinstance(action, Var) and action in variables(rule.head[3:], rule.body)):
        raise InputError(f"'{name}' needs an action, such as move(A, B), or _ for any action.", rule.where)
    return feature
