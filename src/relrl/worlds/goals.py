"""Goals as policies see them, in facts, and as the simulator tests them, in a query."""

from collections.abc import Iterator

from relrl.logic.signature import GOAL, GOAL_NOT, UNACHIEVED, UNWANTED, Signature
from relrl.logic.terms import Body, Literal, Not, Predicate, Rule, Term, Var, unnegated


def companion_rules(signature: Signature) -> tuple[Rule, ...]:
    """The definitions of `unachieved_p` and `unwanted_p`, for each predicate p."""
    rules = []
    for name, types in signature.predicates.items():
        args = any_arguments(len(types))
        goal, goal_not, unachieved, unwanted = (
            Term(signature.companion(kind, name), *args) for kind in (GOAL, GOAL_NOT, UNACHIEVED, UNWANTED)
        )
        rules += [Rule(unachieved, (goal, Not((Term(name, *args),)))), Rule(unwanted, (goal_not, Term(name, *args)))]
    return tuple(rules)


def goal_facts(signature: Signature, goal: Body) -> Iterator[Term]:
    """A `goal_p` or `goal_not_p` fact for each of the goal's ground literals."""
    for literal in goal:
        if atom := ground_atom(signature, literal):
            yield Term(signature.companion(GOAL if atom is literal else GOAL_NOT, atom.name), *atom.args)


def missed_predicates(signature: Signature, goal: Body) -> tuple[Predicate, ...]:
    """The predicates whose facts are the goal's ground literals that do not hold."""
    kinds = {(atom is literal, atom.key) for literal in goal if (atom := ground_atom(signature, literal))}
    return tuple(
        (signature.companion(kind, name), len(types))
        for name, types in signature.predicates.items()
        for kind, positive in ((UNACHIEVED, True), (UNWANTED, False))
        if (positive, (name, len(types))) in kinds
    )


def goal_test(signature: Signature, goal: Body) -> Body:
    """The goal, given its facts. Its ground literals, however many, take one look at each of their predicates."""
    missed = (Not((Term(name, *any_arguments(arity, "_")),)) for name, arity in missed_predicates(signature, goal))
    return (*missed, *(literal for literal in goal if not ground_atom(signature, literal)))


def ground_atom(signature: Signature, literal: Literal) -> Term | None:
    """The atom of a ground literal, positive or negative, over one of the world's own predicates."""
    atom = unnegated(literal)
    if isinstance(atom, Term) and atom[0] in signature.predicates and Var not in map(type, atom):
        return atom
    return None


def any_arguments(count: int, prefix: str = "") -> tuple[Var, ...]:
    return tuple(Var(f"{prefix}X{position + 1}") for position in range(count))
