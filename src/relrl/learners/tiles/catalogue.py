"""Features, numbered and compiled for the engine."""

import math
from collections import Counter
from collections.abc import Iterable

import numpy as np

from relrl.errors import InputError
from relrl.learners.tiles import layout as of
from relrl.learners.tiles.grammar import Grammar
from relrl.learners.tiles.layout import Agent
from relrl.logic.engine import Program
from relrl.logic.signature import Signature
from relrl.logic.terms import Argument, Compare, Predicate, Rule, Term, Var, occurrences
from relrl.policy.features import KINDS, Case, Feature
from relrl.worlds.dynamics import ACTION

_NUMBER = Var("Value#number")


class Catalogue:
    """It gains features as the tree comes to need extensions. A name stands for the first feature that had it."""

    def __init__(self, program: Program, signature: Signature, grammar: Grammar) -> None:
        self.features: list[Feature] = []
        self._program, self._grammar = program, grammar
        self._actions = {name: len(types) for name, types in signature.actions.items()}
        self._numbers: dict[str, int] = {}
        self._rows: list[list[int]] = []
        self._extensions: list[int] = []

    def numbers(self, features: Iterable[Feature]) -> list[int]:
        """The distinct numbers of some features, which are added if they are new."""
        numbers = []
        for feature in features:
            if feature.name not in self._numbers:
                self._rows.append(self._compile(feature))
                self._numbers[feature.name] = len(self.features)
                self.features.append(feature)
            numbers.append(self._numbers[feature.name])
        return list(dict.fromkeys(numbers))

    def that_concern(self, action: object, numbers: Iterable[int]) -> list[int]:
        """Those of some features that can have a value for the actions of a name."""
        cases = {number: self.features[number].cases(self._actions) for number in numbers}
        return [number for number in cases if any(case.action.name == action for case in cases[number])]

    def extend(self, number: int) -> None:
        """Work out a feature's extensions."""
        start = len(self._extensions)
        self._extensions += self.numbers(self._grammar.extensions(self.features[number]))
        self._rows[number][of.EXTENSIONS], self._rows[number][of.EXTENSIONS_END] = start, len(self._extensions)

    def installed(self, agent: Agent) -> Agent:
        """The agent with all the features so far."""
        ranges = [(feature.low, feature.high, math.nan, 0) for feature in self.features[len(agent.measures) :]]
        return agent._replace(
            features=np.array(self._rows, np.int32).reshape(-1, of.FEATURE_SIZE),
            measures=np.concatenate([agent.measures, np.array(ranges, float).reshape(-1, of.MEASURE_SIZE)]),
            extensions=np.array(self._extensions, np.int32),
        )

    def _compile(self, feature: Feature) -> list[int]:
        program, first = self._program, 0
        by_action: dict[Predicate, list[Case]] = {}
        for case in feature.cases(self._actions):
            by_action.setdefault(case.action.key, []).append(case)
        reads: dict[Predicate, None] = {}
        for (name, arity), cases in by_action.items():
            query = program.compile([_rule(feature, case) for case in cases], given=arity)
            reads |= dict.fromkeys(use.predicate for use in query.uses)
            positions = sorted({position for case in cases for position in _positions_read(case)})
            tag = program.symbols.tag(name, arity, ACTION)
            first = program.emit(first, tag, query.address, len(positions), *positions)
        row = [0] * of.FEATURE_SIZE
        row[of.KIND], row[of.CELLS], row[of.CASES] = KINDS.index(feature.kind), feature.cells, first
        row[of.READS] = program.emit(len(reads), *[program.relation(predicate) for predicate in reads])
        row[of.LISTED] = program.emit(len(feature.values), *map(program.symbols.__getitem__, feature.values))
        row[of.EXTENSIONS] = of.NONE
        return row


def _rule(feature: Feature, case: Case) -> Rule:
    """Its head has the action's arguments, and then the value."""
    value: tuple[Argument, ...] = () if case.value is None else (case.value,)
    if not feature.is_numeric:
        return Rule(Term(feature.name, *case.action.args, *value), case.body, case.where)
    if isinstance(case.value, str):
        raise InputError(f"the value of '{feature.name}' must be a number, not '{case.value}'.", case.where)
    body = *case.body, Compare("is", _NUMBER, *value)  # For the engine's error, if it is not a number.
    return Rule(Term(feature.name, *case.action.args, _NUMBER), body, case.where)


def _positions_read(case: Case) -> list[int]:
    counts = Counter(occurrences((case.action, case.value or 0, case.body)))
    arguments = enumerate(case.action.args)
    return [position for position, argument in arguments if not isinstance(argument, Var) or counts[argument] > 1]
