import copy
import itertools
import random
import runpy
import sys
from pathlib import Path

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from python_worlds import Corridor, Meter, policy_for
from small_worlds import FERRY, ferry_problem, write_world

import relrl
from relrl.worlds.blackbox.walks import walk

EXAMPLES = Path(__file__).parents[2] / "examples"
LAKE = relrl.declare("lake", predicates="at(number)", actions="left, down, right, up")
MOVES = {"left": 0, "down": 1, "right": 2, "up": 3}


def example(name, **settings):
    return runpy.run_path(EXAMPLES / f"{name}.py")["make"](**settings)


def lake(**options):
    env = gymnasium.make("FrozenLake-v1", is_slippery=False)
    return relrl.from_gymnasium(env, LAKE, **{"facts": lambda cell: [("at", cell)], "actions": MOVES, **options})


@pytest.mark.parametrize("rainy", [False, True])
def test_taxi_follows_the_environment(rainy):
    world, env = example("taxi", rainy=rainy), gymnasium.make("Taxi-v4", is_rainy=rainy)
    numbers = ["drive(south)", "drive(north)", "drive(east)", "drive(west)", "pickup", "dropoff"]
    for moment in walk(world, 3, 1000):
        if moment.step:
            state, *outcome, _ = env.step(numbers.index(str(moment.action)))
            assert [moment.reward, moment.terminated, moment.truncated] == outcome
        else:
            state, _ = env.reset(seed=3 if moment.episode == 1 else None)
        row, column, passenger, _ = env.unwrapped.decode(state)
        assert ("at", f"r{row}c{column}") in moment.facts
        assert (("aboard",) in moment.facts) == (passenger == 4)


@pytest.mark.parametrize(("name", "edge", "move"), [("taxi", "road", "drive"), ("doorkey", "leads", "go")])
def test_the_examples_geometry_predicts_each_move(name, edge, move):
    moves = 0
    for before, after in itertools.pairwise(walk(example(name), 0, 600)):
        if after.step and after.action.name == move:
            [origin], [arrival] = ([fact[1] for fact in each.facts if fact[0] == "at"] for each in (before, after))
            ends = [fact[3] for fact in before.facts if fact[:3] == (edge, origin, after.action[1])]
            obstacles = [fact[1] for fact in before.facts if fact[0] in ("key", "closed")]
            blocked = any(("stands", end, cell) in before.facts for end in ends for cell in obstacles)
            assert [arrival] == ([origin] if blocked or not ends else ends)
            moves += 1
    assert moves > 200


def test_success_is_told_from_a_hole():
    world = lake(solved=lambda cell, reward: reward > 0)
    safe = policy_for(world, "right :- at(8) ; at(13) ; at(14). down.")
    assert relrl.evaluate(safe, world, episodes=1).solved == 1
    assert relrl.evaluate(policy_for(world, "down."), world, episodes=1).failures == {"dead end": 1}
    assert relrl.evaluate(policy_for(world, "up."), world, episodes=1).failures == {"timeout": 1}
    assert relrl.evaluate(safe, lake(goal=["at(15)"], discount=0.5), episodes=1).mean_return == 0.5**5


def test_an_action_mask_and_a_function_narrow_the_legal_actions():
    signature = relrl.declare("taxi", predicates="state(number)", actions="act(number)")
    world = relrl.from_gymnasium(
        "Taxi-v4",
        signature,
        facts=lambda state: [("state", state)],
        actions=lambda _: {("act", n): n for n in range(5)},
    )
    taxi = gymnasium.make("Taxi-v4").unwrapped
    for moment in walk(world, 0, 100):
        [(_, state)] = moment.facts
        assert [action[1] for action in moment.legal] == np.flatnonzero(taxi.action_mask(state)[:5]).tolist()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"actions": {"left": 4}}, r"'left' is mapped to 4, which is not in the action space Discrete\(4\)"),
        ({"actions": lambda _: ["left"]}, r"test_gymnasium.py:\d+: the actions must map terms"),
        ({"facts": lambda cell: [("att", cell)]}, r"test_gymnasium.py:\d+: in the fact att\(0\).*Did you mean 'at'"),
    ],
)
def test_a_bad_mapping_is_refused(options, message):
    with pytest.raises(relrl.InputError, match=message):
        lake(**options).legal_actions()


@pytest.mark.parametrize(
    ("module", "extra", "use"),
    [
        ("gymnasium", "gymnasium", lambda: relrl.to_gymnasium(Corridor())),
        ("gymnasium", "gymnasium", lambda: relrl.from_gymnasium("Taxi-v4", LAKE, facts=list, actions={})),
        ("rddlrepository", "rddl", lambda: relrl.rddl("rddl:SysAdmin_MDP_ippc2011", 1)),
    ],
)
def test_a_missing_extra_gives_the_install_command(monkeypatch, module, extra, use):
    monkeypatch.setitem(sys.modules, module, None)
    with pytest.raises(relrl.InputError, match=rf"pip install 'relrl\[{extra}\]'"):
        use()


@pytest.fixture
def ferry(tmp_path):
    return relrl.pddl(*write_world(tmp_path, FERRY, {f"p{cars}.pddl": ferry_problem(cars) for cars in (1, 3)}))


@pytest.fixture(params=["ferry", "blocks", "courier", "corridor", "meter", "taxi"])
def world(request):
    return {
        "ferry": lambda: request.getfixturevalue("ferry"),
        "blocks": lambda: relrl.blocks("arrange", (3, 4)),
        "courier": lambda: example("courier"),
        "corridor": lambda: Corridor(6),
        "meter": Meter,
        "taxi": lambda: example("taxi"),
    }[request.param]()


def test_an_environment_passes_gymnasiums_checker(world):
    check_env(relrl.to_gymnasium(world))


def test_observations_tell_states_apart_and_masks_mark_the_legal_actions(world):
    env, chance = relrl.to_gymnasium(world), random.Random(0)
    for seed in range(4):
        observation, info = env.reset(seed=seed)
        pairs, numbers = {(observation.tobytes(), frozenset(env._facts))}, set()
        for _ in range(60):
            assert sorted(env.legal.values()) == sorted(env.world.legal_actions())
            assert np.flatnonzero(info["action_mask"]).tolist() == sorted(env.legal)
            assert env.action_masks().tolist() == info["action_mask"].tolist()
            numbers |= env.legal.items()
            observation, _, terminated, truncated, info = env.step(chance.choice(sorted(env.legal)))
            pairs.add((observation.tobytes(), frozenset(env._facts)))
            if terminated or truncated:
                break
        for matched in (pairs, numbers):
            assert len(matched) == len(dict(matched)) == len({second for _, second in matched})


@pytest.mark.parametrize("sizes", [[6], [3, 6]])
def test_a_copy_goes_on_from_the_same_state_by_itself(sizes):
    env = relrl.to_gymnasium(relrl.mixture(map(runpy.run_path(EXAMPLES / "warehouse.py")["Warehouse"], sizes)))
    env.reset(seed=0)

    def play(env):
        for _ in range(100):
            observation, reward, terminated, _, info = env.step(min(env.legal))
            yield observation.tolist(), reward, info["is_success"]
            if terminated:
                env.reset()

    assert list(play(copy.deepcopy(env))) == list(play(env))


def test_the_layout_is_the_documented_one():
    env = relrl.to_gymnasium(Corridor(3), objects={"cell": 4})
    observation, info = env.reset(seed=0)
    at, following, exit_, pit, present = np.split(observation, [4, 20, 24, 28])
    assert [part.tolist() for part in (at, exit_, pit, present)] == [
        [0, 1, 0, 0],
        [0, 0, 1, 0],
        [1, 0, 0, 0],
        [1, 1, 1, 0],
    ]
    assert np.argwhere(following.reshape(4, 4)).tolist() == [[0, 1], [1, 2]]
    assert info["action_mask"].tolist() == [1, 0, 1, 0]
    assert env.step(2)[1:4] == (-1, True, False)


def test_the_goal_and_numbers_are_observed():
    env = relrl.to_gymnasium(relrl.blocks("arrange", 3))
    goals = {env.reset(seed=seed)[0][env.encoding.facts["goal_on"].start :].tobytes() for seed in range(200)}
    assert len(goals) == 13
    env = relrl.to_gymnasium(Meter())
    assert [env.reset()[0].tolist(), env.step(0)[0].tolist(), env.step(0)[0].tolist()] == [[1, 0], [1, 1], [1, 2]]


def test_an_illegal_action_is_marked_or_raises():
    env = relrl.to_gymnasium(Corridor(3), max_steps=2, illegal_reward=-7)
    start, _ = env.reset()
    (observation, *first, info), (_, *second, _) = env.step(1), env.step(1)
    assert (first, second, info["illegal"]) == ([-7, False, False], [-7, False, True], True)
    assert observation.tolist() == start.tolist()
    env = relrl.to_gymnasium(Corridor(3), illegal_reward=None)
    env.reset()
    with pytest.raises(relrl.IllegalActionError):
        env.step(1)


def test_a_world_past_the_caps_is_refused(ferry):
    with pytest.raises(relrl.InputError, match="needs 160,400 actions, and the limit is 100,000"):
        relrl.to_gymnasium(relrl.blocks("stack", 400))
    with pytest.raises(relrl.InputError, match=r"entries, and the limit is 1,000,000"):
        relrl.to_gymnasium(Corridor(), objects={"cell": 1000})
    env = relrl.to_gymnasium(ferry, objects={"car": 2})
    env.reset(seed=0)
    with pytest.raises(relrl.InputError, match="more than 2 objects of type 'car'"):
        env.reset()
