"""State-action pairs as examples for TILDE, with the results of all tests that have been run on them.

An example's key is the objects that the root binds, then the action's arguments. Tests of keys need no search, and
all nodes that test only keys share one table.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from relrl.errors import InputError, Location
from relrl.induction import checks
from relrl.induction.dataset import CLASS, Dataset, Target
from relrl.induction.language import Language
from relrl.induction.online import OnlineStore, Span
from relrl.induction.path import variable
from relrl.induction.refinement import Refiner
from relrl.induction.settings import configure
from relrl.induction.table import Table
from relrl.kernels.growing import Growing
from relrl.learners.learner import Task
from relrl.learners.rrl.bias import Bias, DeclaredBias, Grove
from relrl.learners.rrl.perception import Perception
from relrl.learners.rrl.vocabulary import Vocabulary
from relrl.logic.normal import scope_of
from relrl.logic.printer import format_body
from relrl.logic.terms import Body, Predicate, Rule, Term, Value, Var, substitute, variables
from relrl.policy.tree import as_fact
from relrl.worlds.goals import any_arguments, companion_rules

_THRESHOLDS = 12
_STATES_SAMPLED = 100
_GROWTH = 4
"""The thresholds are chosen anew when there are so many times more states."""


class Stem(NamedTuple):
    """Where a grove starts: its table, its action's literal if that is bound, and the names of the variables above."""

    table: Table
    heading: Body
    names: dict[Var, Var]


class Examples:
    """Example i is the memory's pair i."""

    def __init__(self, task: Task, background: Sequence[Rule], vocabulary: Vocabulary, bias: Bias) -> None:
        self._bias, inlined = bias, [rule for rules in vocabulary.inlined.values() for rule in rules]
        # What rules derive is worked out once for each state, and stored with it.
        language = bias.declared if isinstance(bias, DeclaredBias) else Language(())
        where = Location(str(task.language)) if task.language else None
        dataset = Dataset(Target(CLASS), (), background=inlined, language=language, where=where)
        self.store = OnlineStore(dataset, [(rule.head,) for rule in inlined])
        self.store.predicates |= set(bias.reads)
        rules = [*task.axioms, *companion_rules(task.signature), *background]
        self._perception = Perception(rules, self.store.program.symbols)
        stored = [key for key in vocabulary.keys if key not in vocabulary.inlined]
        self._relations = self._perception.program.relations(stored)
        self.store.program.relations([*stored, *(as_fact((n, *s)).key for n, s in vocabulary.actions.items())])
        self.remarks: list[str] = self._check(bias) if isinstance(bias, DeclaredBias) else []
        self._grove_of = {name: number for number, grove in enumerate(bias.groves) for name in grove.actions}
        self._width = max((len(grove.arguments or ()) for grove in bias.groves), default=0)
        self.groves = Growing(np.empty(0, np.int32))
        """The grove of each example."""
        self._states: list[tuple[Span, Sequence[Term]]] = []
        self._actions: dict[Term, tuple[Term, list[int], int]] = {}
        self._goal: Body | None = None
        self._bound: tuple[Var, ...] = ()
        """The root's variables, if it has one solution in each state."""
        self._stems: list[Stem] = []
        self._thresholds: dict[tuple[Predicate, int], tuple[Value, ...]] = {}
        self._states_at_thresholds = 0
        self.version = 0
        """It changes with the keys, which ends the use of all earlier trees."""

    def add_state(self, facts: frozenset[Term], goal: Body, actions: Sequence[Term]) -> None:
        """An example for each of a state's actions."""
        if goal is not self._goal and (self._bias.admit(goal) or self._goal is None):
            self._bind(scope_of(self._bias.root.body))
        self._goal = goal
        if actions:
            self._perception.look(facts)
            self._states.append((self.store.add_state(self._perception.describe(self._relations)), actions))
            self.groves.extend([self._action(action)[2] for action in actions])
            if not self._add_examples(*self._states[-1]):
                self._bind(())

    def widen(self, *, at_last: bool) -> bool:
        """Allow more tests if that is possible, and return whether it was."""
        if widened := self._bias.widen(at_last=at_last):
            self._bind(scope_of(self._bias.root.body))
        return widened

    def stems(self) -> list[Stem]:
        """The start of each grove. It is the same list until the language changes."""
        if len(self._states) >= _GROWTH * self._states_at_thresholds:
            self._states_at_thresholds = len(self._states)
            before, self._thresholds = self._thresholds, {}
            if any(self._thresholds_of(*place) != values for place, values in before.items()):
                self._stems = []
        if not self._stems:
            language = self._bias.language(self._thresholds_of)
            self.remarks += checks.idle_declarations(self.store) if not self.remarks else []
            self._stems = [self._stem(language, grove) for grove in self._bias.groves]
        return self._stems

    @property
    def root(self) -> Body:
        """The root, as a tree prints it."""
        body = self._bias.root.body
        return substitute(body, {name: variable(number) for number, name in enumerate(variables(body))})  # type: ignore[no-any-return]

    def _check(self, bias: DeclaredBias) -> list[str]:
        if dead := checks.check_language(self.store, ()):
            raise dead[0]
        return list(bias.remarks)

    def _bind(self, names: tuple[Var, ...]) -> None:
        """Key all examples anew."""
        self._bound, self._stems, self.version = names, [], self.version + 1
        self._root_query = self.store.query(Term("root", *names), self._bias.root.body, 0)
        self.store.clear_examples()
        if not all(self._add_examples(*state) for state in self._states):
            self._bind(())

    def _add_examples(self, state: Span, actions: Sequence[Term]) -> bool:
        """It fails if the root's variables are keys, and could be bound in a second way."""
        root = self._bias.root
        found = set(self.store.solutions_in(state, self._root_query, -1 if self._bound else 1)) if root.body else {()}
        if not found:
            raise InputError(f"the root, {format_body(self.root)}, does not hold in every state.", root.where)
        if len(found) == 1:
            bound = [self.store.program.symbols[value] for value in found.pop()[1:]]
            known = list(map(self._action, actions))
            keys = [word for _, arguments, _ in known for word in (*bound, *arguments)]
            self.store.add_examples(state, [fact for fact, _, _ in known], keys)
        return not found

    def _action(self, action: Term) -> tuple[Term, list[int], int]:
        """An action's fact, its part of a key, and its grove."""
        if action not in self._actions:
            words = [self.store.program.symbols[value] for value in (*action.args, *[0] * self._width)[: self._width]]
            self._actions[action] = as_fact(action), words, self._grove_of[action.name]
        return self._actions[action]

    def _stem(self, language: Language, grove: Grove) -> Stem:
        root, arguments = self._bias.root, grove.arguments or {}
        padding = dict.fromkeys(any_arguments(self._width - len(arguments), "#"), "#unused")
        keys = {**{name: str(root.slots[name].type) for name in self._bound}, **arguments, **padding}
        language = replace(language, keys=keys, root=None if self._bound else root)
        settings = configure(self._bias.settings)
        refiner = Refiner(self.store, language, settings.max_lookahead, settings.exhaustive_lookahead)
        shown = {name: variable(number) for number, name in enumerate(variables(root.body, *arguments))}
        own = dict(zip(variables(*keys, root.body), map(variable, range(len(keys) + len(shown))), strict=False))
        heading = () if grove.arguments is None else (as_fact((grove.actions[0], *map(shown.get, arguments))),)
        return Stem(Table(refiner), heading, {own[name]: shown[name] for name in shown})

    def _thresholds_of(self, predicate: Predicate, place: int) -> tuple[Value, ...]:
        if (predicate, place) not in self._thresholds:
            values = sorted({value for value in self._values(predicate, place) if isinstance(value, int | float)})
            picked = np.unique(np.linspace(0, len(values) - 1, min(len(values), _THRESHOLDS)).round()).astype(int)
            self._thresholds[predicate, place] = tuple(values[index] for index in picked)
        return self._thresholds[predicate, place]

    def _values(self, predicate: Predicate, place: int) -> Iterator[Value]:
        arguments = any_arguments(predicate[1])
        query = self.store.query(Term("value", arguments[place]), (Term(predicate[0], *arguments),), 0)
        for state, _ in self._states[:: 1 + len(self._states) // _STATES_SAMPLED]:
            yield from (head[1] for head in self.store.solutions_in(state, query, -1))
