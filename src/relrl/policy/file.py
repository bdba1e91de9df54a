"""The policy file: text that a person reads, edits and diffs. docs/policy-file.md is its reference."""

from collections.abc import Callable, Iterator
from dataclasses import replace

from relrl.errors import InputError, Location
from relrl.files import PathLike, read_text
from relrl.logic.declarations import declare, read_signature
from relrl.logic.document import OPENING, Drawing, Lines, Part, format_document, has_section, parse_document
from relrl.logic.printer import format_rule
from relrl.logic.signature import GOAL, GOAL_NOT, UNACHIEVED, UNWANTED, Signature
from relrl.logic.terms import Rule, Term, uses
from relrl.policy.policy import Decision, Policy
from relrl.policy.table import TABLE, ActionTable
from relrl.policy.tiles import SECTION as TILES
from relrl.policy.tiles_text import read_tiles
from relrl.policy.tree import P_TREE, Q_TREE, as_fact
from relrl.policy.tree_text import read_p_tree, read_q_tree
from relrl.worlds.goals import any_arguments
from relrl.worlds.names import companions, require_defined, why_unknown
from relrl.worlds.subgoal_rules import check_subgoal

# The sections that take the place of the rules, each with its reader: those that hold clauses, and those in lines.
_WRITTEN: dict[str, Callable[[tuple[Rule, ...]], Decision]] = {TABLE: ActionTable, TILES: read_tiles}
_DRAWN: dict[str, Callable[[Drawing], Decision]] = {P_TREE: read_p_tree, Q_TREE: read_q_tree}
_SHARED = ("preconditions", "axioms", "signature")
_COMPANIONS = {
    GOAL: "the goal asks for {}.",
    GOAL_NOT: "the goal forbids {}.",
    UNACHIEVED: "the goal asks for {}, which does not hold now.",
    UNWANTED: "the goal forbids {}, which holds now.",
}


def format_policy(policy: Policy) -> str:
    """The text of the policy's file."""
    shared = policy.preconditions, policy.axioms, declare(policy.signature)
    sections = {name: [*map(format_rule, rules)] for name, rules in zip(_SHARED, shared, strict=True)}
    subroutines = {name: _own_lines(policy, part) for name, part in zip(policy.calls, policy.subroutines, strict=True)}
    return format_document({**_own_lines(policy, policy), **sections}, subroutines)


def load(path: PathLike) -> Policy:
    """The policy in a file. Loading runs no code."""
    return parse_policy(read_text(path), str(path))


def parse_policy(text: str, file: str = "<text>") -> Policy:
    """The policy in a text, with its names checked. Safety and stratification are left to the engine."""
    if has_section(text, "tree"):
        raise InputError("this is a decision tree, not a policy. 'relrl predict' runs it on data.", Location(file))
    main, parts = parse_document(text, file, "policy", ("subgoal", "background", *_SHARED, *_WRITTEN), _DRAWN)
    signature = read_signature(main["signature"], file)
    world = Policy(signature, preconditions=main["preconditions"], axioms=main["axioms"])
    subroutines = tuple(_read_subroutine(name, part, world) for name, part in parts.items())
    policy = replace(_read_part(main, world), subroutines=subroutines)
    _check_preconditions(policy)
    for part in (policy, *subroutines):
        _check_part(policy, part)
    return policy


def _own_lines(policy: Policy, part: Policy) -> Lines:
    rules = {OPENING: ["% The first rule with a legal match fires.", *map(format_rule, part.rules)]}
    return {
        **(part.decision.sections() if part.decision else rules),
        "subgoal": [format_rule(part.subgoal)] if part.subgoal else [],
        "background": [*_explain_companions(policy, part), *map(format_rule, part.background)],
    }


def _read_part(part: Part, world: Policy) -> Policy:
    decisions = [_DRAWN[name](drawing) for name, drawing in part.drawings.items()]
    decisions += [read(part[name]) for name, read in _WRITTEN.items() if name in part.rules]
    if len(decisions) + bool(part[OPENING]) > 1:
        cause = "a policy has rules, or one tree, or tiles. This has more than one of them."
        raise InputError(cause, part[OPENING][0].where if part[OPENING] else part.where)
    if part["subgoal"][1:]:
        raise InputError("a policy has one subgoal. Join the two with ';'.", part["subgoal"][1].where)
    decision, subgoal = next(iter(decisions), None), next(iter(part["subgoal"]), None)
    return replace(world, rules=part[OPENING], background=part["background"], decision=decision, subgoal=subgoal)


def _read_subroutine(name: str, part: Part, world: Policy) -> Policy:
    for section in _SHARED:
        if part[section]:
            raise InputError(f"the section '{section}' belongs above the first subroutine.", part[section][0].where)
    routine = _read_part(part, world)
    if not routine.subgoal or routine.subgoal.head.name != name:
        cause = f"the subroutine needs a ':- section(subgoal).' with a rule for '{name}', which says when it is done."
        raise InputError(cause, part.where)
    if name in world.signature.actions:
        raise InputError(f"'{name}' is an action. Give the subroutine another name.", part.where)
    return routine


def _explain_companions(policy: Policy, part: Policy) -> Iterator[str]:
    """A comment for each companion in use, as no rule in the file defines them."""
    rules = *part.rules, *(part.decision.tests if part.decision else ()), *part.background
    used = {predicate for rule in rules for predicate, _ in uses(rule.body)}
    return (f"% {atom}: {meaning}" for atom, meaning in companion_meanings(policy.signature) if atom.key in used)


def companion_meanings(signature: Signature) -> Iterator[tuple[Term, str]]:
    """Each of the predicates that describe the goal, and in words when it holds."""
    for (name, arity), (kind, predicate) in companions(signature).items():
        args = any_arguments(arity)
        yield Term(name, *args), _COMPANIONS[kind].format(Term(predicate, *args))


def _check_part(policy: Policy, part: Policy) -> None:
    signature, background = policy.signature, part.background
    for rule in part.rules:
        if rule.head.key not in policy.calls.items():
            _check_action(policy, rule)
    require_defined(signature, policy.axioms, background, (*part.rules, *(policy.preconditions * (part is policy))))
    if part.decision:
        arities = {name: len(types) for name, types in signature.actions.items()} | policy.calls
        facts = [Rule(as_fact((name, *any_arguments(arity)))) for name, arity in arities.items()]
        facts = [fact for fact in facts if fact.head.name not in signature.names]
        require_defined(signature, policy.axioms, (*background, *facts), part.decision.tests)
    if part.subgoal:
        check_subgoal(part.subgoal, policy.signature, policy.axioms)


def _check_preconditions(policy: Policy) -> None:
    seen = set()
    for rule in policy.preconditions:
        _check_action(policy, rule)
        if rule.head.name in seen:
            raise InputError(f"'{rule.head.name}' has a second precondition. Join the two with ';'.", rule.where)
        seen.add(rule.head.name)


def _check_action(policy: Policy, rule: Rule) -> None:
    signature = policy.signature
    actions = {(name, len(types)) for name, types in signature.actions.items()}
    if rule.head.key not in actions:
        known = actions | policy.calls.items()
        raise InputError(why_unknown(rule.head.key, known, f"an action of domain '{signature.name}'"), rule.where)
