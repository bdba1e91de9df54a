from itertools import pairwise

import pytest
from paper_trees import BOTTOM_UP, MAKE_CLEAR, MAKE_ON, NESTED, blocks_policy

import relrl
from relrl.policy.calling import SPARE_STEPS, STEPS_PER_OBJECT
from relrl.policy.file import format_policy, parse_policy
from relrl.policy.subroutines import load_subroutine
from relrl.worlds.instances import Instances
from relrl.worlds.subgoal_rules import parse_subgoal

ENDLESS = """
:- subroutine(makeOn).
move(c, _).
:- section(subgoal).
makeOn(A, B) :- on(A, B).
"""


def plan_of_agent(policy, world, problem, told_legal):
    simulator, agent, plan = relrl.Simulator(world), policy.agent(), []
    facts, goal = simulator.reset(seed=0)
    agent.reset(facts, goal, problem.objects)
    while not simulator.solved:
        plan.append(agent.act(facts, simulator.legal_actions() if told_legal else None))
        facts = simulator.step(plan[-1]).facts
    return plan


def test_a_subroutine_sees_its_subgoal_in_place_of_the_goal():
    result = relrl.evaluate(blocks_policy(BOTTOM_UP, MAKE_ON), relrl.blocks("tower", 12), episodes=20)
    assert result.solved == 20


@pytest.mark.parametrize("told_legal", [False, True])
def test_subroutines_nest_and_recur_and_an_agent_runs_them_as_solve_does(told_legal):
    policy, world = blocks_policy(BOTTOM_UP, NESTED + MAKE_CLEAR), relrl.blocks("tower", 9)
    [outcome] = relrl.solve(parse_policy(format_policy(policy)), world, first=1)
    assert outcome.solved
    assert plan_of_agent(policy, world, next(world.episodes()), told_legal) == list(outcome.actions)


def test_a_recursive_subroutine_clears_a_block_in_the_fewest_moves():
    result = relrl.evaluate(blocks_policy("makeClear(A) :- goal_clear(A).", MAKE_CLEAR), relrl.blocks("clear", 30))
    assert (result.solved, result.optimal) == (100, 100)


def test_calls_nest_as_deeply_as_a_tower_is_high():
    blocks = [f"b{number}" for number in range(3000)]
    facts = [("clear", blocks[0]), *(("on", *pair) for pair in pairwise([*blocks, "table"]))]
    agent = blocks_policy("makeClear(A) :- goal_clear(A).", MAKE_CLEAR).agent()
    agent.reset(facts, [("clear", blocks[-1])])
    assert agent.act(facts) == ("move", "b0", "table")


def test_a_call_that_is_running_cannot_be_made_again():
    itself = ":- subroutine(makeOn).\nmakeOn(A, B) :- goal_on(A, B).\n:- section(subgoal).\nmakeOn(A, B) :- on(A, B)."
    result = relrl.evaluate(blocks_policy("makeOn(A, B) :- goal_on(A, B).", itself), relrl.blocks("on", 3), episodes=5)
    assert result.failures == {"stuck": 5}


def test_a_subroutine_that_never_ends_returns_at_its_limit():
    policy = blocks_policy(
        "move(a, b) :- on(c, _), marked.\nmakeOn(a, b).\n:- section(background).\nmarked :- false.", ENDLESS
    )
    outcomes = relrl.solve(policy, relrl.blocks("on", 3))
    assert {outcome.status for outcome in outcomes} == {"loop", "stuck"}
    assert {outcome.steps % (SPARE_STEPS + 4 * STEPS_PER_OBJECT) for outcome in outcomes} == {0}


def test_the_accuracy_of_a_hierarchy_is_that_of_its_first_moves():
    flat = MAKE_ON.partition(").\n")[2]
    calling, world = blocks_policy("makeOn(A, B) :- goal_on(A, B).", MAKE_ON), relrl.blocks("on", 4)
    guarded = blocks_policy(flat.replace("goal_on", "unachieved_on"))
    assert relrl.evaluate(calling, world).accuracy == relrl.evaluate(guarded, world).accuracy < 1


def test_the_accuracy_of_subroutines_that_may_call_each_other_in_any_order_is_found_at_once():
    tangle = ":- subroutine(makeOn).\nmakeOn(_, _).\n:- section(subgoal).\nmakeOn(A, B) :- on(A, B)."
    result = relrl.evaluate(blocks_policy("makeOn(a, b).", tangle), relrl.blocks("on", 4), episodes=1)
    assert (result.solved, result.accuracy) == (0, 1 - 78 / 240)


def test_a_policy_for_one_kind_of_goal_is_a_subroutine_named_after_its_file(tmp_path):
    relrl.train(relrl.blocks("on", 3)).policy.save(tmp_path / "put.pl")
    assert str(load_subroutine(tmp_path / "put.pl").subgoal) == "put(A, B) :- on(A, B)."
    assert str(load_subroutine(tmp_path / "put.pl", "down(A) :- on(A, table)").subgoal) == "down(A) :- on(A, table)."


@pytest.mark.parametrize(
    ("subgoal", "message"),
    [
        ("name", "nothing says when it is done"),
        ("makeOn(A, B)", "expected a name with parameters and a query"),
        ("makeOn(A, B) :- no(A, B)", "Did you mean 'on'?|'no' is not a predicate"),
        ("makeOn(A, A) :- on(A, A)", "distinct variables"),
        ("makeOn(A, B) :- clear(A)", "distinct variables of its query"),
        ("makeOn(A) :- clear(A), X > 1", "nothing binds the variable X"),
    ],
)
def test_a_subgoal_that_cannot_be_tested_is_refused(subgoal, message):
    with pytest.raises(relrl.InputError, match=message):
        relrl.subroutine(blocks_policy("move(_, table)."), subgoal)


@pytest.mark.parametrize(
    ("main", "subroutines", "message"),
    [
        ("makeOff(a, b).", MAKE_ON, "f:2:1: 'makeOff' is not an action.*Did you mean 'makeOn'"),
        ("", MAKE_ON + MAKE_ON, "already a subroutine 'makeOn'"),
        ("", ":- subroutine(up).\nmove(_, _).", "needs a ':- section.subgoal..'"),
        ("", MAKE_ON.replace("makeOn", "move"), "'move' is an action"),
        ("move(A, B) :- above(A, B).", MAKE_ON, "'above' is not a predicate"),
    ],
)
def test_a_mistyped_hierarchy_is_refused(main, subroutines, message):
    with pytest.raises(relrl.InputError, match=message):
        blocks_policy(main, subroutines)


def test_the_instances_of_a_subgoal_are_the_papers_and_false_at_the_start():
    world = Instances(relrl.blocks("unstack", 3), parse_subgoal("makeOn(A, B) :- on(A, B)"))
    problems = world.problems()
    assert {problem.goal for problem in problems} == {(("on", "a", "b"),), (("on", "a", "table"),)}
    assert not any(problem.goal[0] in problem.facts for problem in problems)


def test_a_subgoal_that_always_holds_is_refused():
    with pytest.raises(relrl.InputError, match="holds from the start"):
        Instances(relrl.blocks("on", 3), parse_subgoal("be(A) :- on(A, _)")).problems()
