"""Policies as subroutines of other policies."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from relrl.errors import InputError, Location
from relrl.files import PathLike
from relrl.logic.terms import Rule, Term
from relrl.policy.file import load
from relrl.policy.policy import Policy
from relrl.policy.table import ActionTable
from relrl.worlds.subgoal_rules import UNNAMED, check_subgoal, parse_subgoal


def subroutine(policy: Policy, subgoal: str) -> Policy:
    """A policy that others can call. `subgoal` is a name for its own, or a rule like `makeOn(A, B) :- on(A, B)`."""
    if ":-" in subgoal or "(" in subgoal:
        rule = parse_subgoal(subgoal)
    elif policy.subgoal:
        rule = replace(policy.subgoal, head=Term(subgoal, *policy.subgoal.head.args))
    else:
        cause = "the policy was not learned for one kind of goal, so nothing says when it is done."
        raise InputError(f"{cause} Give it a subgoal, such as '{subgoal}(A, B) :- on(A, B)'.")
    check_subgoal(rule, policy.signature, policy.axioms)
    return replace(policy, subgoal=rule)


def load_subroutine(path: PathLike, subgoal: str | None = None) -> Policy:
    """The policy in a file, as a subroutine. If its subgoal has no name, it gets the file's."""
    policy = load(path)
    named = policy.subgoal and policy.subgoal.head.name != UNNAMED
    try:
        return policy if named and not subgoal else subroutine(policy, subgoal or Path(path).stem.replace("(", "_"))
    except InputError as error:
        raise InputError(error.cause, error.where or Location(str(path))) from None


def gathered(routines: Iterable[Policy], actions: Iterable[str]) -> tuple[Policy, ...]:
    """Some subroutines and all that they call, each once, as a policy lists them."""
    found: dict[str, Policy] = {}
    routines = tuple(routines)
    for routine in (*routines, *(called for caller in routines for called in caller.subroutines)):
        name = subgoal_of(routine).head.name
        if name in actions:
            raise InputError(f"'{name}' is an action. Give the subroutine another name, as in FILE=name.")
        decision = routine.decision
        if isinstance(decision, ActionTable) and subgoal_of(routine).head.args:
            decision = decision.lifted(routine.signature.constants)  # A call may be on any objects.
        own = replace(routine, decision=decision, subroutines=())
        if found.setdefault(name, own) != own:
            raise InputError(f"two different subroutines are named '{name}'. Rename one, as in FILE=name.")
    return tuple(found.values())


def subgoal_of(routine: Policy) -> Rule:
    if not routine.subgoal:
        raise InputError("a subroutine needs a subgoal. Give it one with relrl.subroutine(policy, subgoal).")
    return routine.subgoal
