import itertools

import pytest
from small_worlds import FERRY, ferry_policy, ferry_problem, write_world

import relrl


@pytest.fixture
def world(tmp_path):
    return relrl.pddl(*write_world(tmp_path, FERRY, {"p.pddl": ferry_problem(3)}))


def test_a_policy_pursues_the_new_goal(world):
    [outcome] = relrl.solve(ferry_policy(), relrl.with_goal(world, "at(car-2, north), at-ferry(north)"))
    assert outcome.actions == (("board", "car-2", "west"), ("sail", "west", "north"), ("debark", "car-2", "north"))


def test_variables_are_existential(world):
    simulator = relrl.Simulator(relrl.with_goal(world, "on(Car), car(Car), Car \\= car-1"))
    assert not simulator.step(("board", "car-1", "west")).terminated
    simulator.reset()
    assert simulator.step(("board", "car-3", "west")).terminated


def test_an_unachieved_query_is_reported(world):
    [outcome] = relrl.solve(ferry_policy(), relrl.with_goal(world, "on(Car), empty"))
    assert outcome.unsolvable
    assert outcome.reason.endswith("No rule fires at the start. Unachieved: on(Car).")


def test_a_problem_that_comes_up_again_is_the_same_object(world):
    subgoal = relrl.with_goal(world, "on(_)")
    assert {*itertools.islice(subgoal.episodes(), 3)} == {*subgoal.problems()}


def test_the_last_goal_given_counts(world):
    [problem] = relrl.with_goal(relrl.with_goal(world, "on(car-9)"), [relrl.Term("empty")]).problems()
    assert problem.goal == (("empty",),)


def test_the_optimum_of_the_old_goal_is_not_used():
    subgoal = relrl.with_goal(relrl.blocks("unstack", 30), "clear(_)")
    assert subgoal.optimum(next(subgoal.episodes())) is None


@pytest.mark.parametrize(
    ("goal", "message"),
    [
        ("att(car-1, east)", "<goal>: 'att' is not a predicate of domain 'ferry'. Did you mean 'at'?"),
        ("not (empty ; on(car-1, east))", "<goal>: 'on' takes 1 argument, but is given 2."),
        ("goal_at(car-1, east)", "'goal_at' is not a predicate"),
        ("at(car-1, eats)", "p.pddl'. Did you mean 'east'?"),
        ("at-ferry(X), X \\= wets", "'wets' is not an object of problem"),
        ("X \\= west", "nothing binds the variable X"),
        ("at(car-1, ", "<goal>:1:10: expected a term"),
    ],
)
def test_a_bad_goal_is_refused(world, goal, message):
    with pytest.raises(relrl.InputError) as raised:
        relrl.check(relrl.with_goal(world, goal))
    assert message in str(raised.value)
