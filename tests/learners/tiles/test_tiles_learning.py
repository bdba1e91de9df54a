"""What the learner `tiles` learns, and how its tree changes."""

import functools
import itertools
import os
import random
import runpy
import subprocess
import sys
from pathlib import Path

import pytest
from python_worlds import Corridor, Meter

import relrl
from relrl.errors import InputError
from relrl.learners.tiles import drivers
from relrl.logic.terms import variables
from relrl.policy.file import format_policy


def train(world, steps, seed=0, start_from=None, **settings):
    return relrl.train(
        world, learner="tiles", steps=steps, seed=seed, settings=settings, start_from=start_from, curve=True
    )


@functools.cache
def distracted(steps, shaping=True, flips=5000, **settings):
    return train(relrl.blocks("distractors", shaping=shaping, flips=flips), steps, **settings)


def lately(training, windows=10):
    return sum(training.curve["recent_reward_per_episode"][-windows:]) / windows


def split_on(training):
    return {feature.name for feature in training.policy.decision.features}


class Doors:
    """Each step survived pays 1. One of three doors is a trap, and a lamp has nothing to do with it."""

    signature = relrl.declare("doors", predicates="shut(door), trap(door), lamp", actions="enter(door)")
    max_steps = 50

    def reset(self, seed=None):
        if seed is not None:
            self.random = random.Random(seed)
        return self.facts(), ()

    def facts(self):
        self.trap = self.random.choice("abc")
        return [*(("shut", door) for door in "abc"), ("trap", self.trap), *["lamp"] * self.random.randrange(2)]

    def legal_actions(self):
        return [("enter", door) for door in "abc"]

    def step(self, action):
        trapped = action[1] == self.trap
        return self.facts(), 1, trapped, False


class Dial(Doors):
    """One step: `guess(low)` pays if a number is below 700, and `guess(high)` if it is not."""

    signature = relrl.declare(
        "dial", predicates="dial(number)", actions="guess(side)", constants={"low": "side", "high": "side"}
    )

    def facts(self):
        self.dial = self.random.uniform(0, 1000)
        return [("dial", self.dial)]

    def legal_actions(self):
        return ["guess(low)", "guess(high)"]

    def step(self, action):
        return [], (self.dial < 700) == (action == "guess(low)"), True, False


def test_the_default_is_near_the_best_possible_and_drops_the_corrupted_features():
    training = distracted(30_000)
    assert training.reward_per_episode > -3.0
    assert -2.9 < lately(training, 30) < -2.75  # The best possible is -2.80.
    assert training.policy.decision.root.feature.name == "late_belongs"
    assert training.policy.decision.size <= 300


def test_the_features_flip_at_the_step_that_the_world_says():
    assert distracted(5000).policy.decision.root.feature.name == "early_belongs"
    assert distracted(12_000, flips="3000,7000").policy.decision.root.feature.name == "early_belongs"
    assert distracted(4999).policy == distracted(4999, flips="none").policy
    before, after = distracted(6000).curve, distracted(6000, flips="none").curve
    assert before["episodes"][:10] == after["episodes"][:10]
    assert before["episodes"][10] < after["episodes"][10]


def test_without_respecializing_the_first_split_stays():
    training = distracted(10_000, respecialize="none")
    assert training.policy.decision.root.feature.name.startswith("early")
    assert training.curve["respecializations"][-1] == 0


def test_it_learns_from_nothing_but_the_cost_of_a_step():
    assert lately(distracted(30_000, shaping=False)) > -3.2


@pytest.mark.parametrize("criterion", ["catde", "policy", "value"])
@pytest.mark.parametrize("respecialize", ["none", "boost+concrete"])
def test_the_papers_agents_learn(criterion, respecialize):
    training = train(relrl.blocks("plain"), 15_000, criterion=criterion, respecialize=respecialize)
    assert training.reward_per_episode > -7  # Random moves take over 100 steps an episode.


@pytest.mark.parametrize("criterion", ["catde", "policy", "value", "evidence"])
def test_a_criterion_picks_the_feature_that_matters(criterion):
    world = Doors()
    world.features = "boolean(lit, _) :- lamp. boolean(trap, enter(D)) :- trap(D)."
    settings = {"criterion": criterion, "respecialize": "none", "learning_rate": 0.1}
    assert {train(world, 500, seed, **settings).policy.decision.root.feature.name for seed in range(5)} == {"trap"}


def test_the_random_criterion_picks_any():
    world = relrl.blocks("distractors")
    roots = [
        train(world, 200, seed, criterion="random", respecialize="none").policy.decision.root for seed in range(12)
    ]
    assert len({root.feature.name for root in roots}) >= 6


def respecializations(mode):
    """Of a root that is split at random, between four features, and whose children cannot be split."""
    training = train(relrl.blocks("plain"), 10_000, criterion="random", respecialize=mode, max_tiles=3)
    return training.curve["respecializations"]


def test_the_modes_hold_back_respecializing_as_the_paper_says():
    assert respecializations("none")[-1] == 0
    assert respecializations("plain")[-1] > 90  # It waits for 100 visits.
    assert respecializations("blacklist")[-1] == 3
    assert 3 < respecializations("boost+concrete")[-1] <= respecializations("boost")[-1] < 90


def test_a_split_that_has_become_concrete_outlasts_the_flip():
    concrete = distracted(15_000, respecialize="boost+concrete").policy.decision.root
    boosted = distracted(15_000, respecialize="boost").policy.decision.root
    assert (concrete.feature.name, boosted.feature.name) == ("early_belongs", "late_belongs")


def test_trained_on_four_blocks_it_solves_twenty_in_two_moves_a_block():
    training = train(relrl.blocks("plain"), 10_000)
    assert (training.problems > 0, training.unsolved) == (True, ())
    for goal in ("plain", "arrange"):
        assert relrl.evaluate(training.policy, relrl.blocks(goal, 20), episodes=50, max_steps=40).solved == 50


def test_it_learns_to_survive_and_centring_would_erase_that():
    assert relrl.evaluate(train(Doors(), 3000).policy, Doors(), episodes=20).mean_return == 50
    assert train(Doors(), 3000).policy.decision.root.weight > 1
    assert abs(train(Doors(), 3000, centre=True).policy.decision.root.weight) < 1e-9


def test_a_dead_end_is_not_taken_for_a_quick_way_out():
    assert relrl.evaluate(train(Corridor(6), 3000).policy, Corridor(6, start=1), episodes=1).solved == 1


@pytest.mark.parametrize(("off_policy", "pay", "dodge"), [(True, -2, -5), (False, -2.75, -5.75)])
def test_it_learns_the_values_of_the_greedy_or_of_the_exploring_policy(off_policy, pay, dodge):
    """With the world's discount of 1/2, Q(pay) is -1 plus the mean reward of the policy that is evaluated."""
    coding = train(Meter(), 6000, off_policy=off_policy, epsilon=0.5, learning_rate=0.03, max_tiles=3).policy.decision
    assert [value for _, _, value in coding.root.walk()][1:] == pytest.approx([pay, dodge], abs=0.1)


def test_a_number_without_a_range_is_refined_to_where_it_matters():
    policy = train(Dial(), 4000, learning_rate=0.1).policy
    assert relrl.evaluate(policy, Dial(), episodes=300).mean_return > 0.95


def test_a_declared_range_is_halved_again_and_again():
    world = Dial()
    world.features = "boolean(low, guess(low)). real(dial, _, X, 0, 1024) :- dial(X)."
    coding = train(world, 4000, learning_rate=0.1).policy.decision
    assert {512, 768, 640} <= {tile.threshold for tile, _, _ in coding.root.walk()}


def test_growing_variables_solve_what_fixed_ones_cannot():
    world = runpy.run_path(str(Path(__file__).parents[3] / "examples" / "nested_boxes.py"))["NestedBoxes"](depth=3)
    fixed, growing = (train(world, 4000, variables=kind, learning_rate=0.1) for kind in ("fixed", "growing"))
    assert max(len(variables(rule.body)) for rule in growing.policy.decision.tests) >= 4
    assert relrl.evaluate(fixed.policy, world, episodes=300, seed=1).mean_return < 0.7
    assert relrl.evaluate(growing.policy, world, episodes=300, seed=1).mean_return == 1


def test_training_goes_on_from_a_saved_policy(tmp_path):
    distracted(30_000).policy.save(tmp_path / "policy.pl")
    training = train(relrl.blocks("distractors"), 2000, seed=1, start_from=relrl.load(tmp_path / "policy.pl"))
    assert training.reward_per_episode > -2.95  # From scratch, or before the flip again, it is below -3.
    assert (training.steps, training.policy.decision.steps) == (2000, 32_000)


def test_going_on_without_a_change_keeps_every_tile():
    saved = distracted(8000, criterion="value", respecialize="none").policy
    again = train(relrl.blocks("distractors"), 1, start_from=saved, learning_rate=1e-300, max_tiles=1).policy
    assert saved.decision.size > 100
    assert again.decision.root == saved.decision.root


def test_it_goes_on_only_from_tiles():
    rules = relrl.Policy(relrl.blocks("plain").domain.signature)
    with pytest.raises(InputError, match="can go on only from tiles"):
        train(relrl.blocks("plain"), 10, start_from=rules)


@pytest.mark.parametrize("world", [relrl.blocks("distractors"), Corridor(5)], ids=["model", "black box"])
def test_steps_and_episodes_are_counted_exactly(world):
    by_steps = train(world, 777)
    assert (by_steps.steps, by_steps.curve["steps"]) == (777, [500, 777])
    assert by_steps.reward_per_episode == -777 / by_steps.episodes
    by_episodes = relrl.train(world, learner="tiles", episodes=by_steps.episodes - 1)
    assert by_episodes.episodes == by_steps.episodes - 1
    assert 700 < by_episodes.steps < 777


def test_an_episode_is_cut_off_at_its_step_limit():
    training = relrl.train(relrl.blocks("plain", 30), learner="tiles", steps=100, max_steps=10)
    assert (training.episodes, training.reward_per_episode) == (10, -10)


def test_the_heap_stays_small_among_fresh_random_numbers(monkeypatch):
    sizes, free = [], drivers.Driver.free_memory
    monkeypatch.setattr(drivers.Driver, "free_memory", lambda self: (free(self), sizes.append(len(self._state.heap))))
    train(relrl.blocks("distractors"), 20_000)
    assert max(sizes[20:]) <= max(sizes[:20])


@pytest.mark.parametrize(
    ("reward", "message"), [(float("nan"), "finite number as the reward"), (1e149, "a weight is no longer a finite")]
)
def test_a_reward_or_weight_that_is_not_finite_stops_the_run(reward, message):
    world = Meter()
    world.step = lambda action: ([], reward, False, False)
    with pytest.raises(InputError, match=message):
        train(world, 1000, discount=1, learning_rate=1e6)


def test_a_potential_without_a_value_stops_the_run():
    world = relrl.blocks("plain")
    (world.potential,) = relrl.logic.reader.parse_rules("potential(1) :- on(a, b).")
    with pytest.raises(InputError, match="the reward is not a finite number"):
        train(world, 100)


def test_a_world_whose_episodes_are_over_at_the_start_is_refused():
    with pytest.raises(InputError, match="nothing to learn"):
        train(Corridor(4, start=3), 10)


def test_ctrl_c_keeps_what_was_learned():
    calls = itertools.count()

    def interrupt(progress):
        if next(calls) == 3:
            raise KeyboardInterrupt

    training = relrl.train(relrl.blocks("plain"), learner="tiles", progress=interrupt)
    assert (training.ended, training.steps) == ("interrupted", 2000)
    assert "belongs" in split_on(training)


def saved_policies():
    return "".join(format_policy(train(world, 1500).policy) for world in (Corridor(6), relrl.blocks("distractors")))


def test_a_seed_gives_the_same_bytes_in_another_process():
    folders = [str(Path(__file__).parent), *sys.path]
    code = "import test_tiles_learning as tests; print(tests.saved_policies(), end='')"
    environment = {**os.environ, "PYTHONHASHSEED": "7", "PYTHONPATH": os.pathsep.join(folders)}
    assert subprocess.check_output([sys.executable, "-c", code], env=environment, text=True) == saved_policies()
