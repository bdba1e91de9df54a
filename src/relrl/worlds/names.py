"""The names that a world gives a meaning to, and the names that a query mentions."""

from collections.abc import Collection, Iterable, Iterator, Sequence

from relrl.errors import InputError, Location, did_you_mean
from relrl.logic.signature import GOAL, GOAL_NOT, OBJECT, UNACHIEVED, UNWANTED, Signature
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
    """Why a predicate or an action is not among the known ones. `what` is like "a predicate of domain 'lamps'"."""
    name, arity = predicate
    if arities := [str(count) for other, count in sorted(known) if other == name]:
        return f"'{name}' takes {' or '.join(arities)} argument{'s' * (arities != ['1'])}, but is given {arity}."
    return f"'{name}' is not {what}.{did_you_mean(name, {other for other, _ in known})}"


def require_predicates(
    body: Body, known: Collection[Predicate], domain: str, where: Location | None, besides: str = ""
) -> None:
    """Refuse a body that reads any other predicate."""
    for predicate, _ in uses(body):
        if predicate not in known:
            raise InputError(why_unknown(predicate, known, f"a predicate of domain '{domain}'{besides}"), where)


def require_defined(
    signature: Signature, axioms: Sequence[Rule], background: Sequence[Rule], others: Sequence[Rule] = ()
) -> None:
    """Refuse rules that read a predicate which nothing defines, or that define one which has a meaning already.

    Axioms define predicates that the signature declares. Background rules only add new ones.
    """
    of_the_world = state_predicates(signature, axioms) | companions(signature).keys()
    implicit = (state_predicates(signature, ()) | companions(signature).keys()) - set(signature.keys)
    for rules, taken in ((background, of_the_world), (axioms, implicit)):
        for rule in rules:
            if rule.head.key in taken:
                cause = f"'{rule.head.name}' already has a meaning in domain '{signature.name}'."
                raise InputError(f"{cause} Give this predicate another name.", rule.where)
    known = of_the_world | {rule.head.key for rule in background}
    for rule in (*others, *background, *axioms):
        require_predicates(rule.body, known, signature.name, rule.where, " or of the background")


def atoms_in(body: Body) -> Iterator[Term]:
    """The atoms of a body, however deeply they are nested."""
    return (literal for literal in simple_literals(body) if isinstance(literal, Term))


def names_in(body: Iterable[Literal]) -> Iterator[str]:
    """The symbols that a body has as arguments."""
    for literal in simple_literals(body):
        match literal:
            case Term():
                arguments = literal.args
            case Compare(_, left, right):
                arguments = (left, right)
            case Distance(edge, target, first, second) | Closer(edge, target, first, second):
                arguments = (*edge.args, *target.args, first, second)
        yield from (argument for argument in arguments if isinstance(argument, str))


def simple_literals(body: Iterable[Literal]) -> Iterator[Term | Compare | Distance | Closer]:
    for literal in body:
        if isinstance(literal, Not | Aggregate):
            yield from simple_literals(literal.body)
        elif isinstance(literal, Or):
            for branch in literal.branches:
                yield from simple_literals(branch)
        else:
            yield literal
