"""An RDDL instance's single actions, and which of them its preconditions allow."""

import itertools
import math
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np

from relrl.errors import InputError, Location
from relrl.logic.terms import Term
from relrl.worlds.blackbox.memo import Memo
from relrl.worlds.extras import require
from relrl.worlds.rddl.files import Text
from relrl.worlds.rddl.vocabulary import Vocabulary

MOST_ACTIONS = 100_000

_VERDICTS_REMEMBERED = 2**24


class _Setting(NamedTuple):
    """What an action does: it gives a value to one place in the array of one fluent."""

    fluent: str
    place: int
    value: int


class Actions:
    """pyRDDLGym tests one action at a time. So a precondition is asked only about those whose fluents it reads, and
    only once for each value of the state fluents that it reads.
    """

    def __init__(self, simulator: Any, vocabulary: Vocabulary, domain: Text, instance: Text) -> None:
        self._simulator, self._model, self._vocabulary = simulator, simulator.rddl, vocabulary
        self._noop, self._domain = Term(vocabulary.noop), domain
        self._settings = dict(itertools.islice(self._ground(), MOST_ACTIONS))
        self._terms = [self._noop, *self._settings]
        if len(self._terms) > MOST_ACTIONS:
            cause = f"the instance has more than the limit of {MOST_ACTIONS:,} ground actions."
            raise InputError(cause, instance.locate("objects"))
        self._states_read = [reads(rule, self._model.state_fluents) for rule in self._model.preconditions]
        self._verdicts = Memo(self._judge, min(_VERDICTS_REMEMBERED // len(self._terms), MOST_ACTIONS))

    def values(self, action: Term) -> dict[str, Any]:
        """The values of all action fluents."""
        values: dict[str, Any] = self._simulator.noop_actions
        if setting := self._settings.get(action):
            values = values | {setting.fluent: np.array(values[setting.fluent])}
            values[setting.fluent].flat[setting.place] = setting.value
        return values

    def legal(self) -> list[Term]:
        """In the simulator's current state."""
        state, allowed = self._simulator.subs, np.ones(len(self._terms), np.bool_)
        for number, names in enumerate(self._states_read):
            allowed &= self._verdicts[number, b"".join(np.asarray(state[name]).tobytes() for name in names)]
        if not allowed.any():
            cause = "the preconditions allow no single action here. They may need several at once; relrl takes one."
            raise InputError(cause, self._domain.locate("action-preconditions") or Location(str(self._domain.path)))
        return list(itertools.compress(self._terms, allowed.tolist()))

    def _judge(self, key: tuple[int, bytes]) -> Any:
        """Which actions one precondition allows."""
        rule, simulator = self._model.preconditions[key[0]], self._simulator

        def allows(action: Term) -> bool:
            return bool(simulator._sample(rule, simulator.subs | self.values(action)))

        idle, read = allows(self._noop), reads(rule, self._model.action_fluents)
        others = (allows(action) if setting.fluent in read else idle for action, setting in self._settings.items())
        return np.array([idle, *others])

    def _ground(self) -> Iterator[tuple[Term, _Setting]]:
        model, vocabulary = self._model, self._vocabulary
        for name in model.action_fluents if model.max_allowed_actions else ():
            defaults = np.ravel(self._simulator.noop_actions[name]).tolist()
            for place, (term, values) in enumerate(zip(vocabulary.ground(name), self._ranges(name), strict=False)):
                for value in values:
                    if value != defaults[place]:
                        yield vocabulary.valued(name, term, value), _Setting(name, place, value)

    def _ranges(self, name: str) -> Iterable[range]:
        """The values of each grounding of an action fluent."""
        model = self._model
        if (range_ := model.variable_ranges[name]) != "int":
            return itertools.repeat(range(2 if range_ == "bool" else len(model.type_to_objects[range_])))
        bounds = require("pyRDDLGym.core.constraints").RDDLConstraints(self._simulator, vectorized=True).bounds[name]
        lows, highs = map(np.ravel, bounds)
        if not np.isfinite([lows, highs]).all():
            cause = f"the int action '{name}' needs bounds in action-preconditions, such as '{name} <= 3'."
            raise InputError(cause, self._domain.locate(name))
        return [range(math.ceil(low), math.floor(high) + 1) for low, high in zip(lows, highs, strict=True)]


def reads(expression: Any, names: Iterable[str]) -> list[str]:
    """Those of some variables that an expression reads. Its scope lists each as `name/arity`."""
    scope = {variable.rpartition("/")[0] for variable in expression.scope}
    return [name for name in names if name in scope]
