"""The edges of a state space that finished rules match, as the engine finds them."""

from collections.abc import Sequence

import numpy as np

from relrl.kernels import Flags
from relrl.logic.terms import Rule, Term
from relrl.policy.choosing import with_preconditions
from relrl.worlds.dynamics import ACTION
from relrl.worlds.space import StateSpace


def match_rules(rules: tuple[Rule, ...], preconditions: list[Rule]) -> list[Rule]:
    """For each rule, the definition of a predicate that holds its legal matches."""
    return [
        Rule(_match(rule, index), rule.body, rule.where)
        for index, rule in enumerate(with_preconditions(rules, preconditions))
    ]


def picks(space: StateSpace, rules: Sequence[Rule]) -> list[Flags]:
    """For each rule, the edges that it matches. The space's program must have their `match_rules`."""
    if not rules:
        return []
    numbers = {_match(rule, index).key: index for index, rule in enumerate(rules)}
    seen = space.observe(list(numbers))
    atoms, places = np.unique(seen.atoms, return_inverse=True)
    matches = space.database.terms(atoms)
    rule_of = np.array([numbers[match.key] for match in matches], np.int32)
    actions = [(rules[index].head.name, *match.args) for index, match in zip(rule_of, matches, strict=True)]
    pairs = np.repeat(np.arange(len(space)), np.diff(seen.start)) << 32 | space.database.atoms(actions, ACTION)[places]
    edges = space.edges.source.astype(np.int64) << 32 | space.edges.action
    return [np.isin(edges, pairs[rule_of[places] == index]) for index in range(len(rules))]


def _match(rule: Rule, index: int) -> Term:
    return Term(f"{rule.head.name}#{index}", *rule.head.args)
