"""The rule learner on black boxes."""

import itertools
import os
import random
import subprocess
import sys
from pathlib import Path

import pytest
from python_worlds import Corridor, Meter, policy_for
from uncertain_worlds import Dial, Farm, Maze

import relrl


class Counted(Maze):
    """It counts its own steps, and the episodes that have any."""

    episodes = steps = age = 0

    def reset(self, seed=None):
        self.age = 0
        return super().reset(seed)

    def step(self, action):
        self.episodes, self.steps, self.age = self.episodes + (not self.age), self.steps + 1, self.age + 1
        return super().step(action)


@pytest.mark.parametrize("slip", [0, 0.2])
def test_moves_without_arguments_find_their_way_in_a_far_larger_maze(tmp_path, slip):
    training = relrl.train(Maze(3, slip), steps=12_000)
    training.policy.save(tmp_path / "maze.pl")
    assert relrl.evaluate(relrl.load(tmp_path / "maze.pl"), Maze(12, slip), episodes=10).solved == 10
    assert training.policy.preconditions == ()
    assert "black box" in training.remarks[0]
    assert "only sampled" in training.remarks[1]


def test_where_states_do_not_recur_it_does_as_well_as_the_obvious_policy():
    policy, obvious = relrl.train(Farm(), steps=10_000).policy, policy_for(Farm, "water(P) :- dry(P). rest.")
    ours, theirs, chance = (relrl.evaluate(each, Farm(24), episodes=30).mean_return for each in (policy, obvious, None))
    assert ours - chance > 0.9 * (theirs - chance) > 0


def test_a_pit_is_avoided():
    result = relrl.evaluate(relrl.train(Corridor(6)).policy, Corridor(40, start=1), episodes=1)
    assert (result.solved, result.mean_steps) == (1, 38)


def test_without_a_goal_the_cheaper_action_is_taken():
    assert str(relrl.train(Meter()).policy) == "pay."


def test_numbers_are_compared():
    assert relrl.evaluate(relrl.train(Dial(6)).policy, Dial(150), episodes=20).solved == 20


def test_the_background_is_used_and_saved(tmp_path):
    (tmp_path / "background.pl").write_text("onward(To) :- at(From), next(From, To).\nunused(X) :- at(X).")
    policy = relrl.train(Corridor(6), background=tmp_path / "background.pl").policy
    assert str(policy) == "walk(Cell) :- onward(Cell).\n\n% where\nonward(To) :- at(From), next(From, To)."


def test_problems_that_come_in_turn_are_all_met():
    training = relrl.train(relrl.mixture([Corridor(size, start=1) for size in (3, 4, 5)]))
    assert (training.problems, training.unsolved) == (3, ())


@pytest.mark.parametrize("limits", [{"steps": 1}, {"steps": 200}, {"episodes": 1}, {"episodes": 12}])
def test_limits_hold_and_the_counts_are_the_worlds_own(limits):
    world = Counted()
    training = relrl.train(world, **limits)
    assert (training.episodes, training.steps) == (world.episodes, world.steps)
    assert all(getattr(world, name) <= most for name, most in limits.items())
    assert training.reward_per_episode == -world.steps / world.episodes


def test_a_goal_that_is_never_reached_is_reported():
    class Hopeless(Corridor):
        solved = False

    training = relrl.train(Hopeless())
    assert (training.policy.rules, len(training.unsolved), training.problems) == ((), 2, 2)


def test_an_interrupt_keeps_the_best_policy_so_far():
    rounds = itertools.count()

    def interrupt(progress):
        if progress.activity == "learning" and next(rounds):
            raise KeyboardInterrupt

    training = relrl.train(Corridor(6), progress=interrupt)
    assert (training.ended, training.unsolved) == ("interrupted", ())
    assert "episodes that chose it" in training.remarks[1]


def test_a_good_policy_to_start_from_is_kept():
    policy = policy_for(Meter, "pay.")
    assert relrl.train(Meter(), start_from=policy, episodes=3).policy.rules == policy.rules


def test_a_seed_gives_the_same_file_in_any_process(tmp_path):
    world = f"{Path(__file__).parent.parent / 'uncertain_worlds.py'}:Farm"
    for hash_seed in "12":
        command = [sys.executable, "-m", "relrl", "train", world, "--steps", "1500", "-o", tmp_path / hash_seed]
        environment = {**os.environ, "PYTHONHASHSEED": hash_seed, "PYTHONPATH": os.pathsep.join(sys.path)}
        subprocess.run(command, env=environment, check=True, capture_output=True)
    assert (tmp_path / "1").read_bytes() == (tmp_path / "2").read_bytes()


class Gauge:
    """It pays to call a reading high when it is over a half, and low when it is not."""

    signature = relrl.declare("gauge", predicates="reading(number)", actions="call_high, call_low")
    max_steps = 20

    def reset(self, seed=None):
        if seed is not None:
            self.random = random.Random(seed)
        return self.read(), ()

    def read(self):
        self.reading = self.random.random()
        return [("reading", self.reading)]

    def legal_actions(self):
        return ["call_high", "call_low"]

    def step(self, action):
        reward = int((action == "call_high") == (self.reading > 0.5))
        return self.read(), reward, False, False


def test_numbers_that_never_recur_are_ignored_unless_the_background_reads_them(tmp_path):
    assert "ignored 'reading'" in relrl.train(Gauge(), steps=2000).remarks[-1]
    (tmp_path / "background.pl").write_text("high :- reading(R), R > 0.5.")
    training = relrl.train(Gauge(), steps=4000, background=tmp_path / "background.pl")
    assert "ignored" not in training.remarks[-1]
    assert relrl.evaluate(training.policy, Gauge(), episodes=10).mean_return == 20
