"""Subgoals: a name with parameters, and a query that holds when it is achieved."""

from collections.abc import Iterable, Sequence

from relrl.errors import InputError, Location
from relrl.logic.reader import parse_rules
from relrl.logic.rewriting import with_names
from relrl.logic.signature import NUMBER, OBJECT, Signature
from relrl.logic.strata import Definitions
from relrl.logic.terms import Body, Compare, Not, Rule, Term, Var, substitute, variables
from relrl.worlds.goals import any_arguments
from relrl.worlds.model import NO_GOAL
from relrl.worlds.names import atoms_in, names_in, require_predicates, state_predicates

UNNAMED = "subgoal"

_PARAMETERS = "ABCD"  # Only a few, as a call has an instance for each choice of them.


def parse_subgoal(text: str) -> Rule:
    """A rule such as `makeOn(A, B) :- on(A, B)`. The full stop is optional."""
    rules = parse_rules(text.strip().removesuffix(".") + ".", "<subgoal>") if ":-" in text else ()
    if len(rules) != 1:
        cause = f"expected a name with parameters and a query, as in 'makeOn(A, B) :- on(A, B)', but found '{text}'."
        raise InputError(cause, Location("<subgoal>"))
    return rules[0]


def check_subgoal(subgoal: Rule, signature: Signature, axioms: Sequence[Rule]) -> None:
    """Refuse a subgoal that a call could not test."""
    parameters = subgoal.head.args
    if parameters != variables(parameters) or not set(parameters) <= set(variables(subgoal.body)):
        raise InputError("a subgoal's parameters must be distinct variables of its query.", subgoal.where)
    require_predicates(subgoal.body, state_predicates(signature, axioms), signature.name, subgoal.where)
    if NUMBER in parameter_types(subgoal, signature):
        raise InputError("a subgoal's parameters must be objects, and one is a number.", subgoal.where)
    Definitions(axioms).clauses(subgoal, given=variables(parameters))


def common_subgoal(signature: Signature, goals: Iterable[Body]) -> Rule | None:
    """The goal with parameters in place of its objects, if that is the same for all the goals."""
    found = None
    for goal in goals:
        lifted = _lifted(signature, goal)
        if not lifted or lifted != (found := found or lifted):
            return None
    return found


def parameter_types(subgoal: Rule, signature: Signature) -> tuple[str, ...]:
    """For each parameter, the narrowest type of the places that it fills."""
    types = {signature.type_predicate(type_): (type_,) for type_ in signature.types} | dict(signature.predicates)
    places = [pair for atom in atoms_in(subgoal.body) for pair in zip(atom.args, types.get(atom[0], ()), strict=False)]
    choices = ([OBJECT, *(type_ for filler, type_ in places if filler == name)] for name in subgoal.head.args)
    return tuple(max(options, key=lambda type_: len(signature.supertypes(type_))) for options in choices)


def instances(subgoal: Rule, signature: Signature) -> Rule:
    """The rule whose solutions are the calls worth making: on distinct objects, for which the subgoal is false."""
    parameters = subgoal.head.args
    types = map(signature.type_predicate, parameter_types(subgoal, signature))
    typed = [Term(type_, name) for type_, name in zip(types, parameters, strict=True)]
    distinct = [Compare("\\=", one, other) for place, one in enumerate(parameters) for other in parameters[place + 1 :]]
    return Rule(subgoal.head, (*typed, *distinct, Not(subgoal.body)), subgoal.where)


def _lifted(signature: Signature, goal: Body) -> Rule | None:
    objects = list(dict.fromkeys(name for name in names_in(goal) if name not in signature.constants))
    if goal in ((), NO_GOAL) or len(objects) > len(_PARAMETERS):
        return None
    own = dict(zip(variables(goal), any_arguments(len(variables(goal))), strict=True))
    parameters = dict(zip(objects, map(Var, _PARAMETERS), strict=False))
    return Rule(Term(UNNAMED, *parameters.values()), with_names(substitute(goal, own), parameters))
