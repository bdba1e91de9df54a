"""Random programs, queries and states. The rules are safe and stratified, and derive finitely many facts.

Each argument is an object ("O") or a number ("N"), so that arithmetic fails only by dividing by zero.
"""

import dataclasses
import itertools
import random
from typing import NamedTuple

from relrl.logic.reader import parse_fact, parse_rules
from relrl.logic.terms import Aggregate, Not, Or

CONSTANTS = {"O": ["a", "b", "c", "f(a, 1)"], "N": ["0", "1", "2", "-1.5"]}
STORED = {"flag": "", "red": "O", "big": "O", "edge": "OO", "link": "OO", "road": "OOO", "size": "ON", "number": "N"}
FACTS = [
    parse_fact(f"{name}({', '.join(arguments)})" if sorts else name)
    for name, sorts in STORED.items()
    for arguments in itertools.product(*(CONSTANTS[sort] for sort in sorts))
]


class Context(NamedTuple):
    """What a body may read. Predicates of its own stratum are `peers`, and need an even number of negations."""

    below: dict
    peers: dict
    depth: int = 0
    negated: bool = False

    def inside(self, **changes):
        return self._replace(depth=self.depth + 1, **changes)


class Case:
    """A program, and a source of queries, states and changes for it."""

    def __init__(self, seed):
        self.random = random.Random(seed)
        self._predicates, self._called = dict(STORED), {}
        self.text = "\n".join(rule for level in range(self.random.randint(1, 3)) for rule in self._stratum(level))
        self.rules = parse_rules(self.text)
        self._weights = [4 ** -len(fact.args) for fact in FACTS]

    def queries(self):
        """The rules of a query for each derived predicate, and of two others."""
        heads = [
            (name, [f"X{place}" for place in range(len(sorts))])
            for name, sorts in self._predicates.items()
            if name not in STORED
        ]
        texts = [f"{_atom('answer', arguments)} :- {_atom(name, arguments)}." for name, arguments in heads]
        for _ in range(2):
            texts.append("\n".join(self._definition("answer", self._sorts(), Context(self._predicates, {}))))
        return [parse_rules(text) for text in texts]

    def state(self):
        return self.facts(self.random.choice([6, 15, 30, 50]))

    def facts(self, most):
        """Distinct stored facts, spread evenly over the predicates."""
        return list(dict.fromkeys(self.random.choices(FACTS, self._weights, k=most)))

    def change(self, state):
        """Facts to add and facts to delete. They may overlap, or change nothing."""
        size = self.random.choice([1, 1, 2, 8])
        present = self.random.sample(sorted(state, key=str), min(len(state), self.random.randint(0, size)))
        return self.facts(self.random.randint(0, size)), present + self.facts(1)

    def shuffled(self, rules):
        """The same rules, with them and all their conjunctions and disjunctions in another order."""
        return self._sample([dataclasses.replace(rule, body=self._shuffled(rule.body)) for rule in rules])

    def _shuffled(self, body):
        return self._sample([self._shuffled_inside(literal) for literal in body])

    def _shuffled_inside(self, literal):
        if isinstance(literal, Not | Aggregate):
            return dataclasses.replace(literal, body=self._shuffled(literal.body))
        if isinstance(literal, Or):
            return Or(self._sample([self._shuffled(branch) for branch in literal.branches]))
        return literal

    def _sample(self, items):
        return tuple(self.random.sample(items, len(items)))

    def _sorts(self):
        return self.random.choice(["", "O", "O", "OO", "OO", "ON", "N", "OOO"])

    def _stratum(self, level):
        if self.random.random() < 0.5:
            yield from self._called_rules(f"test{level}")
        group = {f"p{level}{index}": self._sorts() for index in range(self.random.randint(1, 2))}
        context = Context(dict(self._predicates), group if self.random.random() < 0.6 else {})
        for name, sorts in group.items():
            yield from self._definition(name, sorts, context)
            if self.random.random() < 0.25:
                yield f"{_atom(name, [self.random.choice(CONSTANTS[sort]) for sort in sorts])}."
        self._predicates |= group

    def _called_rules(self, name):
        """Rules that may be safe only when they are called with bound arguments."""
        sorts = self.random.choice(["O", "OO", "ON"])
        parameters = [f"{sort}given{place}" for place, sort in enumerate(sorts)]
        for _ in range(self.random.randint(1, 2)):
            yield f"{_atom(name, parameters)} :- {self._body(Context(self._predicates, {}, 1), list(parameters))}."
        if sorts == "OO" and self.random.random() < 0.5:
            yield self.random.choice([f"{name}(X, X).", f"{name}(a, b)."])
        self._called[name] = sorts

    def _definition(self, name, sorts, context):
        for _ in range(self.random.randint(1, 3)):
            bound = []
            body = f"{self._positive(context, bound)}, {self._body(context, bound)}"
            yield f"{_atom(name, [self._old(sort, bound) for sort in sorts])} :- {body}."

    def _body(self, context, bound):
        """A conjunction. It appends the variables that it binds to `bound`."""
        kinds = [self._positive] * 5 + [self._identity, self._arithmetic, self._distance, self._call]
        if context.depth < 3 and self.random.random() < 0.9 - 0.25 * context.depth:
            kinds += [self._negation] * 3 + [self._disjunction, self._aggregate] * 2
        return ", ".join(self.random.choice(kinds)(context, bound) for _ in range(self.random.choice([1, 1, 2, 2, 3])))

    def _old(self, sort, bound):
        known = [variable for variable in bound if variable[0] == sort]
        return self.random.choice(known if known and self.random.random() < 0.9 else CONSTANTS[sort])

    def _new(self, sort, context, bound):
        # Neighbouring negations and branches get the same names, which puts their scopes to the test.
        bound.append(f"{sort}{context.depth}_{len(bound)}")
        return bound[-1]

    def _any(self, sort, context, bound):
        chance = self.random.random()
        if chance < 0.1:
            return "_"
        is_first = not any(variable[0] == sort for variable in bound)
        return self._new(sort, context, bound) if chance < (0.9 if is_first else 0.5) else self._old(sort, bound)

    def _positive(self, context, bound):
        recursive = context.peers and not context.negated and self.random.random() < 0.35
        name, sorts = self.random.choice(list((context.peers if recursive else context.below).items()))
        return _atom(name, [self._any(sort, context, bound) for sort in sorts])

    def _call(self, context, bound):
        if not self._called:
            return self.random.choice(["true", "true", "false"])
        name, sorts = self.random.choice(list(self._called.items()))
        return _atom(name, [self._old(sort, bound) for sort in sorts])

    def _identity(self, context, bound):
        if self.random.random() < 0.3:
            old = self._old("O", bound)
            return " = ".join(self._sample([old, self._new("O", context, bound)]))
        sort, sign = self.random.choice("OON"), self.random.choice(["=", "==", "\\=", "\\=", "\\=="])
        return f"{self._old(sort, bound)} {sign} {self._old(sort, bound)}"

    def _arithmetic(self, context, bound):
        x, y, z = (f"({self._old('N', bound)})" for _ in range(3))
        sign = self.random.choice(["+", "-", "*", "+", "-", "//"])
        value = self.random.choice([x, f"{x} {sign} {y}", f"{x} {sign} {y}", f"max({x}, -{y})", f"abs({x})"])
        if self.random.random() < 0.5:
            return f"{self._any('N', context, bound)} is floor({value}) mod 3"
        comparison = self.random.choice(["<", "=<", ">", ">=", "=:=", "=\\="])
        return f"{value} {comparison} {z}"

    def _negation(self, context, bound):
        return f"not ({self._body(context.inside(negated=not context.negated), list(bound))})"

    def _disjunction(self, context, bound):
        branches = [(self._body(context.inside(), own), own) for own in (list(bound), list(bound))]
        if self.random.random() < 0.5:
            return f"({' ; '.join(body for body, _ in branches)})"
        shared = self._new("O", context, bound)
        return "(" + " ; ".join(f"{body}, {shared} = {self._old('O', own)}" for body, own in branches) + ")"

    def _aggregate(self, context, bound):
        own = list(bound)
        body = self._body(context.inside(peers={}), own)
        # Summing a variable from outside could make ever larger numbers.
        summand = self._old("N", own[len(bound) :])
        function = self.random.choice(["count", "count", f"sum({summand})", f"min({summand})", f"max(({summand}) + 1)"])
        return f"aggregate_all({function}, ({body}), {self._any('N', context, bound)})"

    def _distance(self, context, bound):
        edge, target = (self._closure(context, bound, extra) for extra in ("OO", "O"))
        if self.random.random() < 0.4:
            return f"closer({edge}, {target}, {self._old('O', bound)}, {self._old('O', bound)})"
        return f"distance({edge}, {target}, {self._old('O', bound)}, {self._any('N', context, bound)})"

    def _closure(self, context, bound, extra):
        name, sorts = self.random.choice([item for item in context.below.items() if item[1].endswith(extra)])
        return _atom(name, [self._old(sort, bound) for sort in sorts.removesuffix(extra)])


def _atom(name, arguments):
    return f"{name}({', '.join(arguments)})" if arguments else name
