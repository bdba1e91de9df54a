"""A black box's legal actions as facts, so that a query can stand where a model has a precondition."""

from relrl.logic.signature import Signature
from relrl.logic.terms import Rule, Term
from relrl.worlds.goals import any_arguments


def legal_fact(action: Term) -> Term:
    """The fact that holds while an action is legal. It is for the engine only, and is never saved."""
    return Term(f"#legal {action.name}", *action.args)


def legality(signature: Signature) -> tuple[Rule, ...]:
    """For each action, the precondition that it is among the legal ones."""
    actions = (Term(name, *any_arguments(len(types))) for name, types in signature.actions.items())
    return tuple(Rule(action, (legal_fact(action),)) for action in actions)
