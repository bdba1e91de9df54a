"""The policy file: text that a person reads, edits and diffs. docs/policy-file.md is its reference."""

from collections.abc import Collection, Iterable, Iterator

from relrl.errors import InputError, did_you_mean
from relrl.files import PathLike, read_text
from relrl.logic.declarations import declare, read_signature
from relrl.logic.document import OPENING, format_document, parse_document
from relrl.logic.printer import format_body, format_rule
from relrl.logic.signature import GOAL, GOAL_NOT, OBJECT, UNACHIEVED, UNWANTED, Signature
from relrl.logic.terms import Predicate, Rule, Term, Var, uses
from relrl.policy.policy import Policy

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
    sections = parse_document(text, file, "policy", _SECTIONS)
    policy = Policy(
        read_signature(sections["signature"], file),
        rules=sections[OPENING],
        background=sections["background"],
        preconditions=sections["preconditions"],
        axioms=sections["axioms"],
    )
    _check_actions(policy)
    _check_definitions(policy)
    _check_bodies(policy)
    return policy


def _explain_companions(policy: Policy) -> Iterator[str]:
    """A comment for each companion in use, as no rule in the file defines them."""
    used = {predicate for rule in (*policy.rules, *policy.background) for predicate, _ in uses(rule.body)}
    for (name, arity), kind, predicate in _companions(policy.signature):
        if (name, arity) in used:
            args = [Var(f"X{position + 1}") for position in range(arity)]
            companion, fact = format_body((Term(name, *args),)), format_body((Term(predicate, *args),))
            yield f"% {companion}: {_COMPANIONS[kind].format(fact)}"


def _companions(signature: Signature) -> Iterator[tuple[Predicate, str, str]]:
    """Each companion, its kind, and the name of the predicate that it accompanies."""
    for predicate, types in signature.predicates.items():
        for kind in _COMPANIONS:
            yield (signature.companion(kind, predicate), len(types)), kind, predicate


def _declared(signature: Signature) -> set[Predicate]:
    return {(name, len(types)) for name, types in signature.predicates.items()}


def _implicit(signature: Signature) -> set[Predicate]:
    types = {(signature.type_predicate(type_), 1) for type_ in (OBJECT, *signature.types)}
    return types | {companion for companion, _, _ in _companions(signature)}


def _heads(rules: Iterable[Rule]) -> set[Predicate]:
    return {rule.head.key for rule in rules}


def _check_actions(policy: Policy) -> None:
    signature = policy.signature
    actions = {(name, len(types)) for name, types in signature.actions.items()}
    for rule in (*policy.rules, *policy.preconditions):
        _require(rule.head.key, actions, rule, f"is not an action of domain '{signature.name}'")
    seen = set()
    for rule in policy.preconditions:
        if rule.head.name in seen:
            raise InputError(f"'{rule.head.name}' has a second precondition. Join the two with ';'.", rule.where)
        seen.add(rule.head.name)


def _check_definitions(policy: Policy) -> None:
    """Axioms define predicates that the signature declares; background rules only add new ones."""
    implicit = _implicit(policy.signature)
    of_the_world = implicit | _declared(policy.signature) | _heads(policy.axioms)
    for rules, taken in ((policy.background, of_the_world), (policy.axioms, implicit)):
        for rule in rules:
            if rule.head.key in taken:
                cause = f"'{rule.head.name}' already has a meaning in domain '{policy.signature.name}'."
                raise InputError(f"{cause} Give this predicate another name.", rule.where)


def _check_bodies(policy: Policy) -> None:
    signature = policy.signature
    known = _declared(signature) | _implicit(signature) | _heads(policy.background) | _heads(policy.axioms)
    complaint = f"is neither a predicate of domain '{signature.name}' nor defined in the background section"
    for rule in (*policy.rules, *policy.background, *policy.preconditions, *policy.axioms):
        for predicate, _ in uses(rule.body):
            _require(predicate, known, rule, complaint)


def _require(predicate: Predicate, known: Collection[Predicate], rule: Rule, complaint: str) -> None:
    if predicate in known:
        return
    name, arity = predicate
    if arities := [str(count) for other, count in sorted(known) if other == name]:
        noun = "argument" if arities == ["1"] else "arguments"
        raise InputError(f"'{name}' takes {' or '.join(arities)} {noun}, but is given {arity}.", rule.where)
    raise InputError(f"'{name}' {complaint}.{did_you_mean(name, {other for other, _ in known})}", rule.where)
