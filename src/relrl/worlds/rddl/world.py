"""An RDDL instance as a black box, with one action a step."""

import itertools
import math
import random
import warnings
from collections.abc import Iterable
from typing import Any

import numpy as np

from relrl.files import PathLike
from relrl.logic.terms import Term
from relrl.worlds.blackbox.mixture import mixture
from relrl.worlds.extras import require
from relrl.worlds.rddl.actions import Actions, reads
from relrl.worlds.rddl.files import Text, explained, find, lifted_model
from relrl.worlds.rddl.vocabulary import Vocabulary
from relrl.worlds.world import World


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
        self._vocabulary = words = Vocabulary(model, domain, instance)
        self.signature, self.discount, self.max_steps = words.signature, model.discount, model.horizon
        # pyRDDLGym ignores the block that the first competitions had in place of action-preconditions.
        older = [rule for rule in model.ast.domain.constraints if reads(rule, model.action_fluents)]
        model.preconditions = [*model.preconditions, *older]
        with explained(*self._files):
            simulator = require("pyRDDLGym.core.simulator").RDDLSimulator
            self._simulator = simulator(model, keep_tensors=True, objects_as_strings=False)
            self._actions = Actions(self._simulator, words, domain, instance)
        self._groundings = {name: words.ground(name) for name in model.state_fluents}
        types = (Term(self.signature.type_predicate(type_), name) for name, type_ in model.object_to_type.items())
        values = self._simulator.init_values
        fixed = (fact for name in model.non_fluents for fact in self._facts(name, words.ground(name), values[name]))
        self._fixed = frozenset([*types, *fixed])

    def reset(self, seed: int | None = None) -> tuple[frozenset[Term], tuple[()]]:
        if seed is not None:
            self._seeds = random.Random(seed)
        self._simulator.seed(self._seeds.getrandbits(63))
        with explained(*self._files):
            state, self._over = self._simulator.reset()
        return self._describe(state), ()

    def legal_actions(self) -> list[Term]:
        with explained(*self._files):
            return [] if self._over else self._actions.legal()

    def step(self, action: Term) -> tuple[frozenset[Term], float, bool, bool]:
        with explained(*self._files):
            state, reward, self._over = self._simulator.step(self._actions.values(action))
            broken = not self._simulator.check_state_invariants(silent=True)
        return self._describe(state), reward, self._over, broken

    def _facts(self, name: str, groundings: list[Term], array: Any) -> Iterable[Term]:
        values = np.ravel(array).tolist()
        if self._model.variable_ranges[name] == "bool":
            return itertools.compress(groundings, values)
        pairs = zip(groundings, values, strict=True)
        return (self._vocabulary.valued(name, term, value) for term, value in pairs if math.isfinite(value))

    def _describe(self, state: dict[str, Any]) -> frozenset[Term]:
        return self._fixed.union(*(self._facts(name, terms, state[name]) for name, terms in self._groundings.items()))
