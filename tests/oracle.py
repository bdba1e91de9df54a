"""The meaning of the rule language, computed naively. It shares only the classes of terms with the engine.

A solution is a dict of bindings. One that rests on arithmetic without a result has the key `DOUBT`: it is neither true
nor false, and is an error unless another literal rules it out.
"""

import functools
import itertools
import math
import operator

from relrl.logic.terms import Aggregate, Closer, Compare, Distance, Not, Or, Term, Var, variables

DOUBT = "doubt"

COMPARISONS = {
    "<": operator.lt,
    "=<": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "=:=": operator.eq,
    "=\\=": operator.ne,
}
FUNCTIONS = {
    "+": lambda x, y=0: x + y,
    "-": lambda x, y=None: -x if y is None else x - y,
    "*": operator.mul,
    "/": operator.truediv,
    "//": lambda x, y: math.trunc(x / y),
    "mod": operator.mod,
    "min": min,
    "max": max,
    "abs": abs,
    "floor": math.floor,
    "ceiling": math.ceil,
}


class UndefinedError(Exception):
    """Arithmetic without a result, which nothing guards."""


class UnboundError(Exception):
    """A literal cannot be solved until more of its variables are bound."""


class Oracle:
    """All that some rules derive from some facts."""

    def __init__(self, rules, facts):
        self._facts, self._called = {}, {}
        self._answer = functools.cache(self._answer)
        for fact in facts:
            self._facts.setdefault(Term(*fact).key, set()).add(Term(*fact))
        for group in _in_order(rules):
            try:
                self._saturate(group)
            except UnboundError:
                self._called[group[0].head.key] = group

    def answers(self, rules):
        """The heads of the rules, for all solutions of their bodies."""
        heads = list(self._heads(rules))
        if DOUBT in heads:
            raise UndefinedError
        return set(heads)

    def _saturate(self, rules):
        while new := {head for head in self._heads(rules) if head != DOUBT and head not in self._relation(head.key)}:
            for head in new:
                self._facts.setdefault(head.key, set()).add(head)
        self.answers(rules)

    def _relation(self, key):
        return self._facts.get(key, ())

    def _heads(self, rules, bindings=()):
        for rule in rules:
            for solution in self._solve(rule.body, dict(bindings), variables(rule.head)):
                yield DOUBT if DOUBT in solution else Term(rule.head.name, *_values(rule.head.args, solution))

    def _solve(self, body, bindings, outer=()):
        solutions = []
        for literals in _conjunctions(body):
            visible = [part.result if isinstance(part, Aggregate) else part for part in literals]
            scope = {*outer, *variables(*(part for part in visible if not isinstance(part, Not)))}
            atoms_first = sorted(literals, key=lambda literal: not isinstance(literal, Term))
            solutions += self._join(atoms_first, bindings, scope)
        return solutions

    def _join(self, literals, bindings, scope):
        for index, literal in enumerate(literals):
            try:
                solutions = self._literal(literal, bindings, scope)
            except UnboundError:
                continue
            except UndefinedError:
                solutions = [bindings | {DOUBT: True}]
            rest = literals[:index] + literals[index + 1 :]
            return [complete for solution in solutions for complete in self._join(rest, solution, scope)]
        if literals and DOUBT not in bindings:
            raise UnboundError
        return [bindings]

    def _literal(self, literal, bindings, scope):
        match literal:
            case Term() if literal.key in self._called:
                return self._call(literal, bindings)
            case Term():
                return [found for fact in self._relation(literal.key) for found in _match(literal, fact, bindings)]
            case Compare():
                return _compare(literal, bindings)
            case Not(body):
                solutions = self._solve(body, _outer(literal, bindings, scope))
                if solutions and all(DOUBT in solution for solution in solutions):
                    raise UndefinedError
                return [] if solutions else [bindings]
            case Aggregate(function, expression, body, result):
                total = self._aggregate(function, expression, body, _outer((expression, body), bindings, scope))
                return [] if total is None else _match([result], [total], bindings)
            case Distance(edge, target, node, steps):
                found = self._distance(edge, target, node, bindings)
                return [] if found is None else _match([steps], [found], bindings)
            case Closer(edge, target, origin, destination):
                before, after = (self._distance(edge, target, node, bindings) for node in (origin, destination))
                return [bindings] if None not in (before, after) and after < before else []

    def _call(self, call, bindings):
        known = {place: bindings.get(argument, argument) for place, argument in enumerate(call)}
        heads = self._answer(call.key, tuple(item for item in known.items() if not isinstance(item[1], Var)))
        solutions = [found for head in heads - {DOUBT} for found in _match(call, head, bindings)]
        return solutions + [bindings | {DOUBT: True}] * (DOUBT in heads)

    def _answer(self, key, known):
        """The heads that a predicate's rules give, when the arguments at some places are known."""
        return {
            head
            for rule in self._called[key]
            for bindings in _match([rule.head[place] for place, _ in known], [value for _, value in known], {})
            for head in self._heads([rule], bindings)
        }

    def _aggregate(self, function, expression, body, bindings):
        solutions = [dict(items) for items in {frozenset(found.items()) for found in self._solve(body, bindings)}]
        if any(DOUBT in solution for solution in solutions):
            raise UndefinedError
        numbers = [_evaluate(expression, solution) for solution in solutions]
        return FUNCTIONS[function](numbers, default=None) if function in ("min", "max") else math.fsum(numbers)

    def _distance(self, edge, target, node, bindings):
        reached = set(_values([node], bindings))
        edges, targets = self._apply(edge, 2, bindings), self._apply(target, 1, bindings)
        for steps in range(len(edges) + 1):
            if any((known,) in targets for known in reached):
                return steps
            reached |= {end for start, end in edges if start in reached}
        return None

    def _apply(self, closure, extra, bindings):
        context = _values(closure.args, bindings)
        facts = self._relation((closure.name, len(context) + extra))
        return {fact.args[len(context) :] for fact in facts if fact.args[: len(context)] == context}


def _conjunctions(body):
    return [list(itertools.chain(*parts)) for parts in itertools.product(*map(_cases, body))]


def _cases(literal):
    if isinstance(literal, Or):
        return [conjunction for branch in literal.branches for conjunction in _conjunctions(branch)]
    return [[literal]]


def _values(arguments, bindings):
    if any(isinstance(argument, Var) and argument not in bindings for argument in arguments):
        raise UnboundError
    return tuple(bindings[argument] if isinstance(argument, Var) else argument for argument in arguments)


def _outer(nested, bindings, scope):
    """The bindings that a negation or an aggregate starts from. Its other variables are its own."""
    _values(scope.intersection(variables(nested)), bindings)
    return {variable: value for variable, value in bindings.items() if variable != DOUBT}


def _match(arguments, values, bindings):
    bindings = dict(bindings)
    for argument, value in zip(arguments, values, strict=True):
        if (bindings.setdefault(argument, value) if isinstance(argument, Var) else argument) != value:
            return []
    return [bindings]


def _compare(comparison, bindings):
    left, right = comparison.left, comparison.right
    match comparison.operator:
        case "=" | "==":
            if isinstance(right, Var) and right not in bindings:
                left, right = right, left
            return _match([left], _values([right], bindings), bindings)
        case "\\=" | "\\==":
            return [bindings] if operator.ne(*_values([left, right], bindings)) else []
        case "is":
            _values(variables(right), bindings)
            return _match([left], [_evaluate(right, bindings)], bindings)
    _values(variables(left, right), bindings)
    return [bindings] if COMPARISONS[comparison.operator](_evaluate(left, bindings), _evaluate(right, bindings)) else []


def _evaluate(expression, bindings):
    if isinstance(expression, Term):
        try:
            return FUNCTIONS[expression.name](*(_evaluate(operand, bindings) for operand in expression.args))
        except ZeroDivisionError:
            raise UndefinedError from None
    [value] = _values([expression], bindings)
    if not isinstance(value, int | float):
        raise UndefinedError
    return value


def _in_order(rules):
    """The rules in groups that depend on each other, each group after all that it reads."""
    reads = {rule.head.key: {rule.head.key} for rule in rules}
    for rule in rules:
        reads[rule.head.key] |= reads.keys() & set(_predicates(rule.body))
    for middle, head in itertools.product(reads, reads):
        if middle in reads[head]:
            reads[head] |= reads[middle]
    groups = {}
    for rule in rules:
        groups.setdefault(frozenset(reads[rule.head.key]), []).append(rule)
    return [groups[below] for below in sorted(groups, key=len)]


def _predicates(body):
    for literal in body:
        match literal:
            case Term():
                yield literal.key
            case Not() | Aggregate():
                yield from _predicates(literal.body)
            case Or():
                yield from _predicates(itertools.chain(*literal.branches))
            case Distance(edge, target) | Closer(edge, target):
                yield from [(edge.name, len(edge.args) + 2), (target.name, len(target.args) + 1)]
