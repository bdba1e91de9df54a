"""Bodies in the form that the engine runs: safe conjunctions, without disjunctions or calls to inlined rules."""

from collections.abc import Collection, Iterable, Mapping, Sequence

from relrl import limits
from relrl.errors import InputError
from relrl.logic.terms import (
    Aggregate,
    Body,
    Closer,
    Compare,
    Distance,
    Literal,
    Not,
    Or,
    Predicate,
    Rule,
    Term,
    Var,
    graph_predicates,
    substitute,
    variables,
)


class _Hidden(Var):
    """A variable that rewriting brought in. Aggregates do not count its bindings."""

    __slots__ = ()


class UnsafeError(InputError):
    """A variable that nothing binds."""

    def __init__(self, variable: Var) -> None:
        name = "_" if variable.name.startswith("_") else variable.name.partition("#")[0].partition("/")[0]
        super().__init__(f"nothing binds the variable {name}. It must occur in a positive literal.")


class Normalizer:
    """Rewrites bodies. In the result, the body of a negation or an aggregate is one `Or` of such conjunctions."""

    def __init__(self, inlined: Mapping[Predicate, Sequence[Rule]]) -> None:
        self._inlined = inlined
        self._serial = self._calls = 0

    def conjunctions(self, body: Body, wanted: Collection[Var], given: Collection[Var] = ()) -> list[Body]:
        """Conjunctions that together have the body's solutions. Each binds `wanted`, if called with `given` bound."""
        if all(isinstance(literal, Term) and literal.key not in self._inlined for literal in body):
            _require(wanted, {*given, *variables(body)})  # Plain atoms, the commonest body, need no rewriting.
            return [body]
        self._calls = 0
        alternatives = self._alternatives(body, set(wanted), set(given))
        for conjunction in alternatives:
            _require(wanted, bound_by(conjunction, given))
        return alternatives

    def _alternatives(self, body: Body, visible: set[Var], given: set[Var]) -> list[Body]:
        done, pending = [], [body]
        while pending:
            literals = self._flatten(pending.pop())
            choice = _first_binding_disjunction(literals, visible, given)
            if choice is None:
                done.append(self._finish(literals, given))
            else:
                index, branches = choice
                pending += [(*literals[:index], *branch, *literals[index + 1 :]) for branch in reversed(branches)]
            if len(done) + len(pending) > limits.ALTERNATIVES:
                raise InputError(f"the disjunctions multiply out to more than {limits.ALTERNATIVES} cases.")
        return done

    def _flatten(self, body: Body) -> Body:
        flat: list[Literal] = []
        pending = list(reversed(body))
        while pending:
            match literal := pending.pop():
                case Or((only,)):
                    pending += reversed(only)
                case Term() if literal.key in self._inlined:
                    pending.append(Or(tuple(self._call(literal, rule) for rule in self._inlined[literal.key])))
                case Closer(edge, target, origin, destination):
                    before, after = self._hidden(), self._hidden()
                    pending.append(Compare("<", after, before))
                    pending += [Distance(edge, target, destination, after), Distance(edge, target, origin, before)]
                case Distance() if self._inlined.keys() & graph_predicates(literal):
                    raise InputError("the edges and targets of a distance need rules that bind all their variables.")
                case _:
                    flat.append(literal)
        return tuple(flat)

    def _call(self, call: Term, rule: Rule) -> Body:
        # Rules that each call the next one twice double at every step.
        self._calls += 1
        if self._calls > (most := 4 * limits.ALTERNATIVES):
            raise InputError(f"it makes more than {most} calls to rules that need their arguments bound.")
        renaming = {variable: self._hidden(variable.name) for variable in variables(rule.head, rule.body)}
        head, body = substitute((rule.head, rule.body), renaming)
        return (*(Compare("=", given, taken) for given, taken in zip(call.args, head.args, strict=True)), *body)

    def _hidden(self, name: str = "_") -> Var:
        self._serial += 1  # From Python 3.14 an itertools.count cannot be copied, and users copy their worlds.
        return _Hidden(f"{name}##{self._serial - 1}")

    def _finish(self, literals: Body, given: set[Var]) -> Body:
        bound = bound_by(literals, given)
        _require(scope_of(literals), bound)
        return tuple(self._nest(literal, bound) for literal in literals)

    def _nest(self, literal: Literal, bound: set[Var]) -> Literal:
        match literal:
            case Or(branches):
                return self._nest(Not(tuple(Not(branch) for branch in branches)), bound)
            case Not(body):
                return Not((Or(tuple(self._alternatives(body, set(), bound))),))
            case Aggregate(function, expression, body, result):
                # In an inlined rule, the aggregate's own variables were hidden with all the others.
                own = {variable: Var(variable.name) for variable in variables(body) if variable not in bound}
                expression, body = substitute((expression, body), own)
                alternatives = self._alternatives(body, set(variables(body, expression)), bound)
                for conjunction in alternatives:
                    _require(variables(expression), bound_by(conjunction, bound))
                return Aggregate(function, expression, (Or(tuple(alternatives)),), result)
        return literal


def is_hidden(variable: Var) -> bool:
    """Whether rewriting brought the variable in."""
    return isinstance(variable, _Hidden)


def scope_of(conjunction: Body) -> tuple[Var, ...]:
    """The variables that a conjunction has outside its negations, aggregates and disjunctions."""
    outside = [
        literal.result if isinstance(literal, Aggregate) else literal
        for literal in conjunction
        if not isinstance(literal, Not | Or)
    ]
    return variables(*outside)


def bound_by(conjunction: Body, given: Iterable[Var]) -> set[Var]:
    """The variables that have a value once a conjunction's literals have run, in the best order."""
    bound = {*given, *variables(*(literal for literal in conjunction if isinstance(literal, Term)))}
    scope = set(scope_of(conjunction))
    flows: list[tuple[Iterable[Var], object]] = []
    for literal in conjunction:
        match literal:
            case Compare("=" | "==", left, right):
                flows += [(variables(left), right), (variables(right), left)]
            case Compare("is", left, right):
                flows.append((variables(right), left))
            case Distance(edge, target, node, steps):
                flows.append((variables(edge, target, node), steps))
            case Aggregate(_, expression, body, result):
                flows.append((scope.intersection(variables(expression, body)), result))
    while new := {to for needs, to in flows if isinstance(to, Var) and to not in bound and bound.issuperset(needs)}:
        bound |= new
    return bound


def _first_binding_disjunction(
    literals: Body, visible: set[Var], given: set[Var]
) -> tuple[int, tuple[Body, ...]] | None:
    """The others only test, and are run as `not (not A, not B)` instead of being multiplied out."""
    disjunctions = [(index, literal) for index, literal in enumerate(literals) if isinstance(literal, Or)]
    bound = bound_by(literals, given) if disjunctions else given
    for index, disjunction in disjunctions:
        shared = visible.union(variables(literals[:index], literals[index + 1 :]))
        if shared.intersection(variables(disjunction)) - bound or not disjunction.branches:
            return index, disjunction.branches
    return None


def _require(needed: Iterable[object], bound: Collection[Var]) -> None:
    for variable in needed:
        if isinstance(variable, Var) and variable not in bound:
            raise UnsafeError(variable)
