"""Features and templates for a world that declares none, from its signature alone."""

import itertools
import math
from collections.abc import Iterable, Iterator, Mapping, Sequence

from relrl.learners.tiles.grammar import Template, argument_types, boolean, count, general_actions
from relrl.logic.signature import GOAL, GOAL_NOT, NUMBER, OBJECT, UNACHIEVED, UNWANTED, Signature
from relrl.logic.strata import Definitions
from relrl.logic.syntax import LIST
from relrl.logic.terms import Body, Compare, Predicate, Rule, Term, Var
from relrl.policy.features import ENUMERATED, Feature
from relrl.worlds.goals import any_arguments, ground_atom

Predicates = Mapping[Predicate, tuple[str, ...]]

_MOST_FORMS = 256  # Past so many for one predicate, its forms with constants are left out.


def action_name(signature: Signature) -> Feature:
    """Which of the world's actions it is."""
    names = Term(LIST, *signature.actions)
    actions = (
        Term(name, *any_arguments(len(types), "_")) if types else name for name, types in signature.actions.items()
    )
    rules = (
        Rule(Term(ENUMERATED, "action", action, name, names)) for action, name in zip(actions, names.args, strict=True)
    )
    return Feature("action", ENUMERATED, tuple(rules), names[1:])


def constant_tests(signature: Signature) -> Iterator[Feature]:
    """Whether an argument of an action is one of the world's constants."""
    for action in general_actions(signature):
        for parameter, type_ in zip(action.args, signature.actions[action.name], strict=True):
            yield from (boolean(action, Compare("=", parameter, name)) for name in _constants(signature, type_))


def predicates_of(signature: Signature, goals: Iterable[Body], background: Sequence[Rule]) -> Predicates:
    """The world's predicates, those of their companions that some goal has, and the background's."""
    known = argument_types(signature)
    predicates = {key: known[key] for key in signature.keys}
    for literal in itertools.chain.from_iterable(goals):
        if atom := ground_atom(signature, literal):
            kinds = (GOAL, UNACHIEVED) if atom is literal else (GOAL_NOT, UNWANTED)
            predicates |= {(signature.companion(kind, atom.name), len(atom.args)): known[atom.key] for kind in kinds}
    # A rule that needs its arguments bound cannot bring in an object.
    inlined = Definitions(background).inlined
    defined = (rule.head.key for rule in background if rule.head.key not in inlined)
    return predicates | {key: (OBJECT,) * key[1] for key in defined}


def counts(predicates: Predicates) -> Iterator[Feature]:
    """How many facts each predicate has."""
    return (count(Term(name, *any_arguments(arity, "_"))) for name, arity in predicates if arity)


def signature_templates(signature: Signature, predicates: Predicates) -> Iterator[Template]:
    """Each predicate with each argument known, new or a constant, and each type."""
    for (name, _), types in predicates.items():
        yield from _forms(signature, name, types)
    for type_ in signature.types:
        yield Template(any_arguments(1), (Term(signature.type_predicate(type_), *any_arguments(1)),))


def _forms(signature: Signature, name: str, types: tuple[str, ...]) -> Iterator[Template]:
    choices = [
        [(False, variable)] if type_ == NUMBER else [(True, variable), (False, variable)]
        for variable, type_ in zip(any_arguments(len(types)), types, strict=True)
    ]
    named = [
        [*own, *((False, constant) for constant in _constants(signature, type_))]
        for own, type_ in zip(choices, types, strict=True)
    ]
    for form in itertools.product(*(named if math.prod(map(len, named)) <= _MOST_FORMS else choices)):
        inputs = tuple(argument for is_input, argument in form if is_input and isinstance(argument, Var))
        yield Template(inputs, (Term(name, *(argument for _, argument in form)),))


def _constants(signature: Signature, type_: str) -> list[str]:
    return [name for name, own in signature.constants.items() if type_ in signature.supertypes(own)]
