"""An RDDL instance as a black box, with one action a step."""

import itertools
import math
import random
import warnings
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from relrl.errors import InputError, Location
from relrl.files import PathLike
from relrl.logic.terms import Term
from relrl.worlds.extras import require
from relrl.worlds.mixture import mixture
from relrl.worlds.rddl.files import Text, explained, find, lifted_model
from relrl.worlds.rddl.vocabulary import Vocabulary
from relrl.worlds.world import World

MOST_ACTIONS = 100_000


def rddl(domain: PathLike, *instances: PathLike | int) -> World:
    """An RDDL domain with instance files or folders, or one from rddlrepository: `rddl("rddl:NAME", 1, 2)`.

    Episodes come from each instance in turn, with its horizon and discount.
    """
    first, others = find(domain, instances)
    with warnings.catch_warnings(action="ignore"):  # They are about what pyRDDLGym's own agents cannot use.
        return mixture([_Instance(first, instance) for instance in others])  # type: ignore[return-value, misc]


class _Instance:
    def __init__(self, domain: Text, instance: Text) -> None:
        self._files = domain, instance
        self._model = model = lifted_model(domain, instance)
        self._vocabulary = vocabulary = Vocabulary(model, domain, instance)
        self.signature, self.discount, self.max_steps = vocabulary.signature, model.discount, model.horizon
        # pyRDDLGym ignores the block that the first competitions had in place of action-preconditions.
        older = [rule for rule in model.ast.domain.constraints if _reads(rule, model.action_fluents)]
        model.preconditions = [*model.preconditions, *older]
        with explained(*self._files):
            simulator = require("pyRDDLGym.core.simulator").RDDLSimulator
            self._simulator = simulator(model, keep_tensors=True, objects_as_strings=False)
            self._actions = dict(self._ground_actions())
        self._groundings = {name: self._ground(name) for name in model.state_fluents}
        types = (Term(self.signature.type_predicate(type_), name) for name, type_ in model.object_to_type.items())
        values = self._simulator.init_values
        fixed = (fact for name in model.non_fluents for fact in self._facts(name, self._ground(name), values[name]))
        self._fixed = frozenset([*types, *fixed])
        self._constraining = [
            name for name in model.state_fluents if any(_reads(r, [name]) for r in model.preconditions)
        ]
        self._legal: dict[bytes, list[Term]] = {}

    def reset(self, seed: int | None = None) -> tuple[frozenset[Term], tuple[()]]:
        if seed is not None:
            self._seeds = random.Random(seed)
        self._simulator.seed(self._seeds.getrandbits(63))
        with explained(*self._files):
            state, self._over = self._simulator.reset()
        return self._describe(state), ()

    def legal_actions(self) -> list[Term]:
        """Each action is tried on the preconditions, but only once for each value of the fluents that they read."""
        simulator = self._simulator
        key = b"".join(np.asarray(simulator.subs[name]).tobytes() for name in self._constraining)
        if key not in self._legal:
            if len(self._legal) * len(self._actions) > 10 * MOST_ACTIONS:
                self._legal.clear()
            with explained(*self._files):
                allows = simulator.check_action_preconditions
                self._legal[key] = [action for action in self._actions if allows(self._assign(action), silent=True)]
        if not self._over and not self._legal[key]:
            cause = "the preconditions allow no single action here. They may need several at once; relrl takes one."
            raise InputError(cause, self._files[0].locate("action-preconditions") or Location(str(self._files[0].path)))
        return [] if self._over else self._legal[key]

    def step(self, action: Term) -> tuple[frozenset[Term], float, bool, bool]:
        with explained(*self._files):
            state, reward, self._over = self._simulator.step(self._assign(action))
            broken = not self._simulator.check_state_invariants(silent=True)
        return self._describe(state), reward, self._over, broken

    def _assign(self, action: Term) -> dict[str, Any]:
        """The values of all action fluents."""
        values: dict[str, Any] = self._simulator.noop_actions
        if change := self._actions[action]:
            name, place, value = change
            values = values | {name: np.array(values[name])}
            values[name].flat[place] = value
        return values

    def _ground_actions(self) -> Iterator[tuple[Term, tuple[str, int, int] | None]]:
        """Each action, with the one fluent that it sets, the place in its array, and the value."""
        model, count = self._model, 0
        yield Term(self._vocabulary.noop), None
        for name in model.action_fluents if model.max_allowed_actions else ():
            defaults = np.ravel(self._simulator.noop_actions[name]).tolist()
            for place, (term, values) in enumerate(zip(self._ground(name), self._ranges(name), strict=False)):
                if (count := count + len(values)) > MOST_ACTIONS:
                    cause = f"the instance has more than the limit of {MOST_ACTIONS:,} ground actions."
                    raise InputError(cause, Location(str(self._files[1].path)))
                for value in values:
                    if value != defaults[place]:
                        yield self._valued(name, term, value), (name, place, value)

    def _ranges(self, name: str) -> Iterable[range]:
        """The values of each grounding of an action fluent."""
        model = self._model
        if (range_ := model.variable_ranges[name]) != "int":
            return itertools.repeat(range(2 if range_ == "bool" else len(model.type_to_objects[range_])))
        bounds = require("pyRDDLGym.core.constraints").RDDLConstraints(self._simulator, vectorized=True).bounds[name]
        lows, highs = map(np.ravel, bounds)
        if not np.isfinite([lows, highs]).all():
            cause = f"the int action '{name}' needs bounds in action-preconditions, such as '{name} <= 3'."
            raise InputError(cause, self._files[0].locate(name))
        return [range(math.ceil(low), math.floor(high) + 1) for low, high in zip(lows, highs, strict=True)]

    def _ground(self, name: str) -> list[Term]:
        """A variable's groundings, in the order of its array."""
        objects = (self._model.type_to_objects[type_] for type_ in self._model.variable_params[name])
        return [Term(self._vocabulary.names[name], *args) for args in itertools.product(*objects)]

    def _valued(self, name: str, term: Term, value: Any) -> Term:
        if (range_ := self._model.variable_ranges[name]) == "bool":
            return term
        return Term(*term, value if range_ in ("int", "real") else self._model.type_to_objects[range_][value])

    def _facts(self, name: str, groundings: list[Term], array: Any) -> Iterable[Term]:
        values = np.ravel(array).tolist()
        if self._model.variable_ranges[name] == "bool":
            return itertools.compress(groundings, values)
        return (self._valued(name, *pair) for pair in zip(groundings, values, strict=True) if math.isfinite(pair[1]))

    def _describe(self, state: dict[str, Any]) -> frozenset[Term]:
        return self._fixed.union(*(self._facts(name, terms, state[name]) for name, terms in self._groundings.items()))


def _reads(expression: Any, names: Iterable[str]) -> bool:
    """An expression's scope lists its variables as `name/arity`."""
    return not {variable.rpartition("/")[0] for variable in expression.scope}.isdisjoint(names)
