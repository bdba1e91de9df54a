"""The edges of a state space that finished rules match, as the engine finds them."""

from collections.abc import Sequence

from relrl.kernels import Flags
from relrl.logic.terms import Rule, Term
from relrl.policy.choosing import with_preconditions
from relrl.worlds.space import StateSpace


def match_rules(rules: tuple[Rule, ...], preconditions: list[Rule]) -> list[Rule]:
    """For each rule, the definition of a predicate that holds its legal matches."""
    return [
        Rule(_match(rule, index), rule.body, rule.where)
        for index, rule in enumerate(with_preconditions(rules, preconditions))
    ]


def picks(space: StateSpace, rules: Sequence[Rule]) -> list[Flags]:
    """For each rule, the edges that it matches. The space's program must have their `match_rules`."""
    return [space.picks({_match(rule, index).key: rule.head.name}) for index, rule in enumerate(rules)]


def _match(rule: Rule, index: int) -> Term:
    return Term(f"{rule.head.name}#{index}", *rule.head.args)
