"""The names that a world gives a meaning to, and the names that a query mentions."""

from collections.abc import Collection, Iterable, Iterator

from relrl.errors import InputError, Location, did_you_mean
from relrl.logic.signature import GOAL, GOAL_NOT, OBJECT, UNACHIEVED, UNWANTED, Signature
from relrl.logic.terms import (
    Aggregate,
    Body,
    Closer,
    Compare,
    Distance,
    Not,
    Or,
    Predicate,
    Rule,
    Term,
    uses,
)


def state_predicates(signature: Signature, axioms: Iterable[Rule]) -> set[Predicate]:
    """The predicates that describe a state: the declared ones, the derived ones and the types."""
    types = {(signature.type_predicate(type_), 1) for type_ in (OBJECT, *signature.types)}
    return {*signature.keys, *(axiom.head.key for axiom in axioms), *types}


def companions(signature: Signature) -> dict[Predicate, tuple[str, str]]:
    """The predicates that describe the goal, each with its kind and the name of the predicate that it accompanies."""
    return {
        (signature.companion(kind, name), arity): (kind, name)
        for name, arity in signature.keys
        for kind in (GOAL, GOAL_NOT, UNACHIEVED, UNWANTED)
    }


def why_unknown(predicate: Predicate, known: Collection[Predicate], what: str) -> str:
    """Why a predicate or an action is not among the known ones. `what` is like "a predicate of domain 'ferry'"."""
    name, arity = predicate
    if arities := [str(count) for other, count in sorted(known) if other == name]:
        return f"'{name}' takes {' or '.join(arities)} argument{'s' * (arities != ['1'])}, but is given {arity}."
    return f"'{name}' is not {what}.{did_you_mean(name, {other for other, _ in known})}"


def require_predicates(body: Body, known: Collection[Predicate], domain: str, where: Location) -> None:
    """Refuse a body that reads any other predicate."""
    for predicate, _ in uses(body):
        if predicate not in known:
            raise InputError(why_unknown(predicate, known, f"a predicate of domain '{domain}'"), where)


def atoms_in(body: Body) -> Iterator[Term]:
    """The atoms of a body, however deeply they are nested."""
    return (literal for literal in _simple_literals(body) if isinstance(literal, Term))


def names_in(body: Body) -> Iterator[str]:
    """The symbols that a body has as arguments."""
    for literal in _simple_literals(body):
        match literal:
            case Term():
                arguments = literal.args
            case Compare(_, left, right):
                arguments = (left, right)
            case Distance(edge, target, first, second) | Closer(edge, target, first, second):
                arguments = (*edge.args, *target.args, first, second)
        yield from (argument for argument in arguments if isinstance(argument, str))


def _simple_literals(body: Body) -> Iterator[Term | Compare | Distance | Closer]:
    for literal in body:
        if isinstance(literal, Not | Aggregate):
            yield from _simple_literals(literal.body)
        elif isinstance(literal, Or):
            for branch in literal.branches:
                yield from _simple_literals(branch)
        else:
            yield literal
