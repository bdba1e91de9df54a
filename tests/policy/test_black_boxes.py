from dataclasses import replace

import pytest
from python_worlds import LEFT, RIGHT, Corridor, Meter, policy_for
from small_worlds import ferry_policy

import relrl


def test_only_an_offered_action_is_chosen():
    agent, facts = policy_for(Corridor, f"{RIGHT} walk(_).").agent(), ["at(b)", "next(a, b)", "next(b, c)"]
    agent.reset(facts)
    assert agent.act(facts, legal=["walk(a)", "walk(c)"]) == ("walk", "c")
    assert agent.act(facts, legal=[["walk", "far"]]) == ("walk", "far")
    assert agent.act(facts, legal=[("walk", "c"), "walk(a)"]) == ("walk", "c")
    assert agent.act(facts, legal=["walk(c)", ("walk", "c"), "walk(a)"]) == ("walk", "c")
    assert agent.act(facts, legal=["walk(c)", "walk(a)"]) == ("walk", "c")
    with pytest.raises(relrl.NoAction, match="no legal action"):
        agent.act(facts, legal=[])
    with pytest.raises(relrl.InputError, match=r"'wakl' is not an action of domain 'corridor'. Did you mean 'walk'"):
        agent.act(facts, legal=["wakl(a)"])
    with pytest.raises(relrl.InputError, match=r"Call act\(facts, legal="):
        agent.act(facts)


def test_offered_actions_stand_in_for_preconditions():
    agent, facts = ferry_policy().agent(), ["at-ferry(west)", "empty", "at(c1, west)"]
    agent.reset(facts, ["at(c1, east)"])
    with pytest.raises(relrl.NoAction, match="no rule fires"):
        agent.act(facts, legal=["sail(west, north)"])
    assert agent.act(facts) == ("board", "c1", "west")


@pytest.mark.parametrize(
    ("rules", "solved", "failures", "return_"),
    [(RIGHT, 2, {}, -4), (LEFT, 0, {"dead end": 2}, -2), (f"walk(c2). {RIGHT}", 0, {"timeout": 2}, -9)],
)
def test_success_is_told_from_other_endings(rules, solved, failures, return_):
    result = relrl.evaluate(policy_for(Corridor, rules), Corridor(7, start=2), episodes=2, max_steps=9)
    assert (result.solved, result.failures, result.mean_return, result.has_goal) == (solved, failures, return_, True)


def test_a_world_without_a_goal_is_scored_by_its_discounted_return():
    result = relrl.evaluate(policy_for(Meter, "dodge :- time(1). pay."), Meter())
    assert (result.episodes, result.solved, result.failures, result.has_goal) == (100, 0, {}, False)
    assert result.mean_return == -1 - 4 / 2 - 1 / 4


def test_giving_up_earns_what_random_actions_do():
    idle, random = (relrl.evaluate(policy, Meter(), episodes=400) for policy in (policy_for(Meter, ""), None))
    assert idle.failures == {"stuck": 400}
    assert idle.mean_return == random.mean_return == pytest.approx(-2.5 * 1.75, abs=0.3)


def test_a_random_walk_leaves_by_the_exit_as_often_as_theory_says():
    first, again, other = (relrl.evaluate(None, Corridor(5, start=1), episodes=600, seed=seed) for seed in (1, 1, 2))
    assert first == again != other
    assert first.solved / 600 == pytest.approx(1 / 4, abs=0.06)


def test_a_world_may_have_more_than_the_policy_knows_of():
    signature = relrl.declare("hall", predicates="at(cell), next(cell, cell)", actions="walk(cell)")
    assert relrl.evaluate(replace(policy_for(Corridor, RIGHT), signature=signature), Corridor()).solved == 100


def test_a_policy_for_another_world_is_refused():
    with pytest.raises(relrl.InputError, match="does not fit domain 'corridor'"):
        relrl.evaluate(ferry_policy(), Corridor())
