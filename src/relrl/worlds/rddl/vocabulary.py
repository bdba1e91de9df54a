"""An RDDL domain's variables as predicates and actions."""

import itertools
from collections import Counter
from typing import Any

from relrl.errors import InputError
from relrl.logic.signature import NUMBER, OBJECT, Signature, fresh_name
from relrl.logic.terms import Term
from relrl.worlds.rddl.files import Text

_REFUSED = {"observ-fluent": "observation", "state-fluent": "real state", "action-fluent": "real action"}


class Vocabulary:
    """A true Boolean is a fact. Any other variable is a fact with its value last, and so is an action."""

    def __init__(self, model: Any, domain: Text, instance: Text) -> None:
        _require_supported(model, domain, instance)
        self._model = model
        variables = [*model.state_fluents, *model.non_fluents, *model.action_fluents]
        lowered = Counter(name.lower() for name in variables)
        # In a policy, a name with a capital would need quotes.
        self.names = {name: name.lower() if lowered[name.lower()] == 1 else name for name in variables}
        for name in model.action_fluents:
            if model.variable_defaults[name] is True:
                self.names[name] = fresh_name(f"not-{self.names[name]}", self.names.values())
        self.noop = fresh_name("noop", self.names.values())
        self.signature = Signature(
            model.domain_name,
            predicates={self.names[name]: self._types(name) for name in (*model.state_fluents, *model.non_fluents)},
            actions={self.names[name]: self._types(name) for name in model.action_fluents} | {self.noop: ()},
            types=dict.fromkeys(model.type_to_objects, (OBJECT,)),
            constants={name: type_ for name, type_ in model.object_to_type.items() if type_ in model.enum_types},
        )

    def ground(self, name: str) -> list[Term]:
        """A variable's groundings, in the order of its array."""
        objects = (self._model.type_to_objects[type_] for type_ in self._model.variable_params[name])
        return [Term(self.names[name], *args) for args in itertools.product(*objects)]

    def valued(self, name: str, term: Term, value: Any) -> Term:
        """A grounding with a value from its array."""
        if (range_ := self._model.variable_ranges[name]) == "bool":
            return term
        return Term(*term, value if range_ in ("int", "real") else self._model.type_to_objects[range_][value])

    def _types(self, name: str) -> tuple[str, ...]:
        range_ = self._model.variable_ranges[name]
        value = {"bool": (), "int": (NUMBER,), "real": (NUMBER,)}.get(range_, (range_,))
        return *self._model.variable_params[name], *value


def _require_supported(model: Any, domain: Text, instance: Text) -> None:
    if not isinstance(model.horizon, int) or model.horizon < 1:
        raise InputError("the horizon must be a number of steps above 0.", instance.locate("horizon"))
    if model.discount > 1:
        raise InputError("the discount must be from 0 to 1.", instance.locate("discount"))
    for name, kind in model.variable_types.items():
        if kind == "observ-fluent" or (kind in _REFUSED and model.variable_ranges[name] == "real"):
            cause = f"the {_REFUSED[kind]} fluent '{name}' is not supported."
            raise InputError(f"{cause} States must be fully observed, and fluents discrete.", domain.locate(name))
