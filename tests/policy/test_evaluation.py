import itertools

import pytest
from small_worlds import (
    FERRY,
    FERRY_RULES,
    ROADS,
    ferry_policy,
    ferry_problem,
    roads_policy,
    roads_problem,
    write_world,
)

import relrl
from relrl.logic.reader import parse_rules
from relrl.policy.interval import interval

UNSTACK = "move(_, table)."


@pytest.fixture
def world_of(tmp_path):
    def world(domain, *problems):
        return relrl.pddl(*write_world(tmp_path, domain, {f"p{n}.pddl": text for n, text in enumerate(problems)}))

    return world


def blocks_policy(world, rules):
    return relrl.Policy(world.domain.signature, parse_rules(rules))


def test_a_perfect_policy_scores_perfectly(world_of):
    result = relrl.evaluate(ferry_policy(), world_of(FERRY, ferry_problem()), episodes=3)
    assert result == relrl.Evaluation(3, 3, {}, 3, -3, (-3, -3), optimal=3, accuracy=1)


def test_each_problem_is_one_episode_by_default(world_of):
    result = relrl.evaluate(ferry_policy(), world_of(FERRY, *map(ferry_problem, (1, 2, 3))))
    assert (result.episodes, result.mean_steps, result.mean_return) == (3, 7, -7)
    assert result.mean_return_interval == pytest.approx((-7 - 9.9366, -7 + 9.9366), abs=1e-3)


def test_an_unsolved_episode_is_charged_for_the_steps_left(world_of):
    world = world_of(ROADS, roads_problem(("a", "b", 5), ("a", "home", 7), ("b", "home", 9)))
    assert relrl.evaluate(roads_policy(), world, max_steps=20).mean_return == -7
    result = relrl.evaluate(roads_policy("drive(_, b)."), world, max_steps=20)
    assert (result.solved, result.failures, result.mean_steps, result.mean_return) == (0, {"stuck": 1}, None, -5 - 19)
    assert result.mean_return_interval is None


def test_the_charge_is_discounted(world_of):
    problem = roads_problem(("a", "b", 5), ("b", "home", 1)).replace("(:goal", "(:discount 0.5) (:goal")
    result = relrl.evaluate(roads_policy("drive(_, b)."), world_of(ROADS, problem), max_steps=3)
    assert result.mean_return == -5 - 0.5 - 0.25


def test_a_dead_end_scores_as_it_does_in_a_black_box(world_of):
    model, policy = world_of(ROADS, roads_problem(("a", "b", 5), ("a", "home", 7))), roads_policy("drive(_, b).")
    for world in (model, relrl.Simulator(model)):
        result = relrl.evaluate(policy, world, episodes=1)
        assert (result.failures, result.mean_return) == ({"dead end": 1}, -5)


def test_a_detour_is_solved_but_not_optimal(world_of):
    world = world_of(ROADS, roads_problem(("a", "b", 1), ("b", "home", 1), ("a", "home", 1)))
    result = relrl.evaluate(roads_policy("drive(_, b). drive(_, _)."), world)
    assert (result.solved, result.optimal, result.accuracy) == (1, 0, 1 / 3)


def test_an_unsolvable_problem_has_no_optimal_episode_or_pair(world_of):
    result = relrl.evaluate(roads_policy("drive(_, _)."), world_of(ROADS, roads_problem(("a", "b", 1))))
    assert (result.solved, result.optimal, result.accuracy) == (0, 0, 0)


# One car and three places make 12 states and 30 pairs. The 3 goal states have 7 pairs; each other has 1 optimal pair.
@pytest.mark.parametrize(
    ("rules", "right"),
    [("", 21), (f"{FERRY_RULES} sail(_, _).", 30 - 6), (f"sail(_, _). {FERRY_RULES}", 30 - 18 - 3), (None, 9)],
    ids=["nothing is picked", "goal states count", "only the first rule that fires counts", "random picks all"],
)
def test_accuracy_is_over_all_pairs(world_of, rules, right):
    policy = None if rules is None else ferry_policy(rules)
    assert relrl.evaluate(policy, world_of(FERRY, ferry_problem())).accuracy == right / 30


def test_a_state_that_several_problems_share_counts_once(world_of):
    roads = ("a", "b", 1), ("b", "home", 1), ("a", "home", 1)
    later = roads_problem(*roads).replace("(in a)", "(in b)")
    world = world_of(ROADS, later, roads_problem(*roads), roads_problem(*roads), roads_problem(("a", "home", 1)))
    assert relrl.evaluate(roads_policy(""), world).accuracy == 1 / 4


@pytest.mark.parametrize(
    ("goal", "size", "pairs", "optimal"),
    [("tower", 3, 30, 12), ("tower", 5, 2140, 700), ("unstack", 4, 240, 84), ("stack", 6, 21_300, 6630)],
)
def test_calling_every_pair_non_optimal_scores_their_share(goal, size, pairs, optimal):
    world = relrl.blocks(goal, size)
    assert relrl.evaluate(blocks_policy(world, ""), world, episodes=20).accuracy == (pairs - optimal) / pairs


def test_a_large_world_has_no_accuracy_but_may_know_its_optimum():
    world = relrl.blocks("unstack", 50)
    result = relrl.evaluate(blocks_policy(world, UNSTACK), world, episodes=10)
    assert (result.solved, result.optimal, result.accuracy) == (10, 10, None)
    assert result.mean_steps == sum(map(world.optimum, itertools.islice(world.episodes(), 10))) / 10


def test_one_problem_that_is_too_large_leaves_the_optimum_unknown(world_of):
    result = relrl.evaluate(ferry_policy(), world_of(FERRY, ferry_problem(1), ferry_problem(20), ferry_problem(2)))
    assert (result.solved, result.optimal, result.accuracy) == (3, None, None)


def test_random_play_follows_the_seed_and_differs_between_episodes(world_of):
    world = world_of(FERRY, ferry_problem())
    first, again, other = (relrl.evaluate(None, world, episodes=30, seed=seed) for seed in (1, 1, 2))
    assert first == again != other
    assert first.mean_return_interval[0] < first.mean_return < -3


def test_random_ties_can_break_a_loop(world_of):
    world, policy = world_of(FERRY, ferry_problem()), ferry_policy("debark(_, east). board(_, west). sail(_, _).")
    plain, tied = (relrl.evaluate(policy, world, episodes=20, random_ties=ties) for ties in (False, True))
    assert plain.optimal in (0, 20)
    assert 0 < tied.optimal < tied.solved == 20


def test_there_must_be_an_episode(world_of):
    with pytest.raises(relrl.InputError, match="at least 1"):
        relrl.evaluate(None, world_of(FERRY, ferry_problem()), episodes=0)


@pytest.mark.parametrize(("count", "quantile"), [(2, 12.706), (8, 2.365), (10, 2.262), (30, 2.045), (1000, 1.962)])
def test_the_interval_is_students(count, quantile):
    radius = quantile / (count - 1) ** 0.5
    assert interval([-1, 1] * (count // 2)) == pytest.approx((-radius, radius), rel=1e-3)
