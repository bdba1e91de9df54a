"""Training that starts from a policy."""

import learning_worlds
import pytest
from small_worlds import FERRY_RULES, ferry_policy, roads_policy

import relrl

SMALL = [1, 2, 2, 3, 4]


def repaired(tmp_path, rules):
    policy = relrl.train(
        learning_worlds.world(tmp_path / "small", "ferry", SMALL), start_from=ferry_policy(rules)
    ).policy
    [outcome] = relrl.solve(policy, learning_worlds.world(tmp_path / "large", "ferry", [40]), random_ties=True)
    assert outcome.solved
    return [str(rule) for rule in policy.rules]


def test_a_policy_that_works_is_left_as_it_is(tmp_path):
    assert repaired(tmp_path, FERRY_RULES) == FERRY_RULES.strip().splitlines()


def test_a_missing_rule_is_learned_and_the_others_stay_as_written(tmp_path):
    written = [
        "board(Mine, _) :- goal_at(Mine, There), not at(Mine, There).",
        "sail(_, There) :- on(Mine), goal_at(Mine, There).",
    ]
    rules = repaired(tmp_path, "\n".join(written))
    assert set(written) < set(rules)
    assert len(rules) == 4


def test_a_rule_that_loops_is_replaced(tmp_path):
    assert "board(Car, _)." not in repaired(tmp_path, f"board(Car, _).\n{FERRY_RULES}")[:2]


def test_a_policy_for_another_domain_is_refused(tmp_path):
    with pytest.raises(relrl.InputError, match="the policy is for domain 'roads'"):
        relrl.train(learning_worlds.world(tmp_path, "ferry", [1]), start_from=roads_policy())
