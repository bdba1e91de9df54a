"""The policy file: text that a person reads, edits and diffs. docs/policy-file.md is its reference."""

from collections.abc import Iterator

from relrl.errors import InputError, Location
from relrl.files import PathLike, read_text
from relrl.logic.declarations import declare, read_signature
from relrl.logic.document import OPENING, format_document, has_section, parse_document
from relrl.logic.printer import format_body, format_rule
from relrl.logic.signature import GOAL, GOAL_NOT, UNACHIEVED, UNWANTED
from relrl.logic.terms import Term, Var, uses
from relrl.policy.policy import Policy
from relrl.worlds.names import companions, require_defined, why_unknown

_SECTIONS = ("background", "preconditions", "axioms", "signature")
_COMPANIONS = {
    GOAL: "the goal asks for {}.",
    GOAL_NOT: "the goal forbids {}.",
    UNACHIEVED: "the goal asks for {}, which does not hold now.",
    UNWANTED: "the goal forbids {}, which holds now.",
}


def format_policy(policy: Policy) -> str:
    """The text of the policy's file."""
    return format_document(
        {
            OPENING: ["% The first rule with a legal match fires.", *map(format_rule, policy.rules)],
            "background": [*_explain_companions(policy), *map(format_rule, policy.background)],
            "preconditions": [*map(format_rule, policy.preconditions)],
            "axioms": [*map(format_rule, policy.axioms)],
            "signature": [*map(format_rule, declare(policy.signature))],
        }
    )


def load(path: PathLike) -> Policy:
    """The policy in a file. Loading runs no code."""
    return parse_policy(read_text(path), str(path))


def parse_policy(text: str, file: str = "<text>") -> Policy:
    """The policy in a text, with its names checked. Safety and stratification are left to the engine."""
    if has_section(text, "tree"):
        raise InputError("this is a decision tree, not a policy. 'relrl predict' runs it on data.", Location(file))
    sections = parse_document(text, file, "policy", _SECTIONS)
    policy = Policy(
        read_signature(sections["signature"], file),
        rules=sections[OPENING],
        background=sections["background"],
        preconditions=sections["preconditions"],
        axioms=sections["axioms"],
    )
    _check_actions(policy)
    require_defined(policy.signature, policy.axioms, policy.background, (*policy.rules, *policy.preconditions))
    return policy


def _explain_companions(policy: Policy) -> Iterator[str]:
    """A comment for each companion in use, as no rule in the file defines them."""
    used = {predicate for rule in (*policy.rules, *policy.background) for predicate, _ in uses(rule.body)}
    for (name, arity), (kind, predicate) in companions(policy.signature).items():
        if (name, arity) in used:
            args = [Var(f"X{position + 1}") for position in range(arity)]
            companion, fact = format_body((Term(name, *args),)), format_body((Term(predicate, *args),))
            yield f"% {companion}: {_COMPANIONS[kind].format(fact)}"


def _check_actions(policy: Policy) -> None:
    signature = policy.signature
    actions = {(name, len(types)) for name, types in signature.actions.items()}
    for rule in (*policy.rules, *policy.preconditions):
        if rule.head.key not in actions:
            raise InputError(why_unknown(rule.head.key, actions, f"an action of domain '{signature.name}'"), rule.where)
    seen = set()
    for rule in policy.preconditions:
        if rule.head.name in seen:
            raise InputError(f"'{rule.head.name}' has a second precondition. Join the two with ';'.", rule.where)
        seen.add(rule.head.name)
