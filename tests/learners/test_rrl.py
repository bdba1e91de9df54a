import math
import os
import random
import subprocess
import sys
from collections import Counter

import numpy as np
import pytest
from paper_trees import MAKE_ON, blocks_policy
from python_worlds import Corridor, Meter
from small_worlds import FERRY, ferry_problem, write_world

import relrl
from relrl.learners.rrl.exploration import Boltzmann
from relrl.learners.rrl.learners import PRrl
from relrl.learners.rrl.memory import Memory, Transition
from relrl.logic.terms import Term
from relrl.policy.file import format_policy, parse_policy
from relrl.policy.table import _values
from relrl.worlds.blocks.world import DOMAIN

PAPER = {"targets": "backup", "untried_first": False}


class Figure1:
    """The paper's one episode: in each state, the action taken is the only legal one."""

    signature = DOMAIN.signature
    backgrounds = relrl.blocks("tower", 3).backgrounds
    states = (
        "clear(c) on(c,b) on(b,a) on(a,table)",
        "clear(b) clear(c) on(b,a) on(a,table) on(c,table)",
        "clear(a) clear(b) on(b,c) on(a,table) on(c,table)",
        "clear(a) on(a,b) on(b,c) on(c,table)",
    )

    def reset(self, seed=None):
        self.time = 0
        return self.states[0].split(), "on(a, b), on(b, c), on(c, table)"

    def legal_actions(self):
        return [("move(c,table)", "move(b,c)", "move(a,b)", "move(a,table)")[self.time]]

    def step(self, action):
        self.time += 1
        return self.states[self.time].split(), 0, self.time == 3, False


@pytest.fixture
def language(tmp_path):
    def write(text):
        (tmp_path / "modes.s").write_text(text)
        return tmp_path / "modes.s"

    return write


FIGURES_LANGUAGE = """typed_language(yes).
type(on(b, b)). type(goal_on(b, b)). type(clear(b)). type(numberofblocks(n)).
root((goal_on(A, B), goal_on(B, C), goal_on(C, table), numberofblocks(D))).
rmode(clear(+X)). rmode(on(+X, +Y)).
"""
ROOT = "goal_on(A, B), goal_on(B, C), goal_on(C, table), numberofblocks(D)"


def test_figure_2s_examples_give_figure_3s_tree(language):
    options = {"episodes": 1, "background": "extended", "language": language(FIGURES_LANGUAGE)}
    assert str(relrl.train(Figure1(), learner="q-rrl", **options).policy.decision).split("\n") == [
        ROOT,
        "on(A, B) ?",
        "+--yes: [0.0]",
        "+--no:  clear(A) ?",
        "        +--yes: [1.0]",
        "        +--no:  clear(B) ?",
        "                +--yes: [0.9]",
        "                +--no:  [0.81]",
    ]


@pytest.mark.parametrize("settings", [{}, {"labels": "q-tree"}])
def test_figure_4s_examples_give_figure_5s_tree(language, settings):
    options = {"episodes": 1, "background": "extended", "language": language(FIGURES_LANGUAGE), "settings": settings}
    tree = relrl.train(Figure1(), learner="p-rrl", **options).policy.decision
    assert str(tree).split("\n") == [ROOT, "on(A, B) ?", "+--yes: [nonoptimal]", "+--no:  [optimal]"]


def table_of(training):
    return {frozenset(map(str, state.body)): _values(state) for state in training.policy.decision.tests}


def test_the_papers_backup_reaches_one_step_further_in_each_episode():
    for episodes, expected in ((1, [0, 0, 1]), (2, [0, 0.9, 1]), (3, [0.81, 0.9, 1])):
        table = table_of(relrl.train(Figure1(), learner="tabular", episodes=episodes, settings=PAPER))
        assert sorted(value for values in table.values() for value in values.values()) == pytest.approx(expected)


@pytest.mark.parametrize(("reward", "expected"), [("delayed", 0.81), ("immediate", 1)])
def test_a_subroutine_that_reaches_the_goal_is_discounted_by_its_moves(reward, expected):
    [make_on] = blocks_policy("", MAKE_ON).subroutines
    options = {"episodes": 300, "subroutines": [make_on], "settings": {"subroutine_reward": reward}}
    table = table_of(relrl.train(relrl.blocks("on", 3), learner="tabular", **options))
    values = table[frozenset(["clear(c)", "on(c, b)", "on(b, a)", "on(a, table)", "goal_on(a, b)"])]
    assert values["makeOn", "a", "b"] == pytest.approx(expected)
    # Two moves put b on the table, and one more then reaches the goal.
    assert values["makeOn", "b", "table"] == pytest.approx(0.81)
    assert len(values) == 9 - 3


@pytest.mark.parametrize(
    ("learner", "settings"),
    [("p-rrl", {}), ("q-rrl", {}), ("tabular", {}), ("tabular", {"policy": "p"}), ("p-rrl", {"labels": "q-tree"})],
)
def test_each_learner_masters_the_tower_of_three(learner, settings):
    world = relrl.blocks("tower", 3)
    training = relrl.train(world, learner=learner, episodes=100, settings=settings)
    result = relrl.evaluate(parse_policy(format_policy(training.policy)), world, random_ties=True)
    assert (training.episodes, training.unsolved, result.optimal) == (100, (), 100)
    assert training.reward_per_episode == -training.steps / 100
    assert result.accuracy == (29 / 30 if learner == "q-rrl" else 1)  # A Q-tree has a best action in the goal too.


@pytest.mark.parametrize("goal", ["stack", "unstack", "on"])
@pytest.mark.parametrize("background", [None, "extended"])
def test_what_is_learned_on_five_blocks_is_optimal_on_twenty(goal, background):
    policy = relrl.train(relrl.blocks(goal), learner="p-rrl", background=background).policy
    assert relrl.evaluate(policy, relrl.blocks(goal, 20), episodes=50).optimal == 50


def test_the_root_binds_the_goal_when_the_tree_cannot_do_without():
    world = relrl.blocks("tower", 5)
    policy = relrl.train(world, learner="p-rrl", background="limited", episodes=600).policy
    assert len(policy.decision.root) == 5 + 1
    assert relrl.evaluate(policy, world).accuracy > 0.99


def test_a_hierarchy_is_learned_from_learned_subroutines_of_any_kind():
    unstack = relrl.subroutine(relrl.train(relrl.blocks("unstack", 3)).policy, "unstack")
    instances = relrl.with_goal(relrl.blocks("on", 3), "makeOn(A, B) :- on(A, B)")
    make_on = relrl.train(instances, learner="p-rrl", episodes=100).policy
    world = relrl.blocks("tower", 3)
    training = relrl.train(world, learner="p-rrl", episodes=200, subroutines=[unstack, make_on])
    policy = parse_policy(format_policy(training.policy))
    assert {rule.head.name for tier in policy.tiers for rule in tier} == {"unstack", "makeOn"}
    assert relrl.evaluate(policy, world).optimal == 100


def test_a_subroutine_learned_with_itself_as_an_action_recurs():
    world = relrl.with_goal(relrl.blocks("clear", (3, 5)), "makeClear(A) :- clear(A)")
    flat = relrl.train(world, learner="p-rrl", episodes=200).policy
    policy = relrl.train(world, learner="p-rrl", subroutines=[flat], settings={"primitives": True}).policy
    [itself] = policy.subroutines
    assert itself.decision == policy.decision
    assert policy.tiers[0][0].head.name == "makeClear"
    assert relrl.evaluate(policy, relrl.blocks("clear", 15), episodes=30).solved == 30


def test_a_policy_that_would_lose_by_calling_itself_calls_the_earlier_one():
    world = relrl.with_goal(relrl.blocks("on", 3), "makeOn(A, B) :- on(A, B)")
    training = relrl.train(world, learner="p-rrl", episodes=100, subroutines=blocks_policy("", MAKE_ON).subroutines)
    assert (training.unsolved, training.policy.subgoal.head.name) == ((), "makeOn_2")
    assert "could not take the place of 'makeOn'" in training.remarks[-1]


def test_a_table_is_a_subroutine_for_any_objects():
    instances = relrl.with_goal(relrl.blocks("on", 3), "makeOn(A, B) :- on(A, B)")
    table = relrl.train(instances, learner="tabular", episodes=300).policy
    training = relrl.train(relrl.blocks("tower", 3), learner="p-rrl", episodes=100, subroutines=[table])
    assert training.remarks == ()
    assert relrl.evaluate(parse_policy(format_policy(training.policy)), relrl.blocks("tower", 3)).optimal == 100


def test_episodes_without_steps_end_a_run_that_counts_steps():
    training = relrl.train(relrl.with_goal(relrl.blocks("stack", 2), "clear(X)"), learner="p-rrl", steps=10)
    assert (training.steps, training.episodes) == (0, 1000)
    assert "took no steps" in training.remarks[0]


def test_a_subroutine_that_never_ends_is_cut_short_and_reported():
    endless = relrl.subroutine(blocks_policy("move(c, _)."), "spin(A, B) :- on(A, B)")
    options = {"episodes": 30, "subroutines": [endless], "settings": {"primitives": True}}
    training = relrl.train(relrl.blocks("on", 3), learner="p-rrl", **options)
    assert any("'spin' stopped short of its subgoal" in remark for remark in training.remarks)


def test_subroutines_run_in_a_black_box():
    right = relrl.Policy(Corridor.signature, relrl.logic.reader.parse_rules("walk(To) :- at(From), next(From, To)."))
    training = relrl.train(
        Corridor(6), learner="p-rrl", episodes=40, subroutines=[relrl.subroutine(right, "go(C) :- at(C)")]
    )
    assert relrl.evaluate(training.policy, Corridor(12)).solved == 100


def test_a_pddl_domain_needs_no_modes(tmp_path):
    write_world(tmp_path, FERRY, {"p1.pddl": ferry_problem(1), "p2.pddl": ferry_problem(2)})
    training = relrl.train(relrl.pddl(tmp_path / "domain.pddl", tmp_path), learner="p-rrl", episodes=200)
    assert training.problems == 2
    assert training.unsolved == ()


@pytest.mark.parametrize("learner", ["p-rrl", "q-rrl", "tabular"])
def test_a_world_with_rewards_alone_is_learned(learner):
    policy = relrl.train(Meter(), learner=learner, episodes=30).policy
    assert relrl.evaluate(policy, Meter()).mean_return == -1.75


@pytest.mark.parametrize("seed", range(8))
def test_a_sweep_gives_the_values_of_the_transitions_seen(seed):
    chance, memory, seen = random.Random(seed), Memory(), Counter()
    for _ in range(6):
        memory.add_state([Term("left"), Term("right")], is_goal=False)
    for _ in range(60):
        pair, successor = chance.randrange(12), chance.randrange(6)
        step = Transition(pair // 2, pair, successor, chance.choice([-1.0, 2.0]), chance.choice([0.0, 0.9, 0.81]))
        memory.record(step)
        seen[step] += 1
    memory.sweep()
    q = {step.pair: 0 for step in seen}
    for _ in range(400):
        value = [max((q[pair] for pair in (2 * state, 2 * state + 1) if pair in q), default=0) for state in range(6)]
        targets = {
            pair: [s.reward + s.discount * value[s.successor] for s in seen.elements() if s.pair == pair] for pair in q
        }
        q = {pair: np.mean(own) for pair, own in targets.items()}
    assert memory.q.rows[list(q)] == pytest.approx(list(q.values()))
    assert memory.error.rows[list(q)] == pytest.approx([np.std(own) / math.sqrt(len(own)) for own in targets.values()])


@pytest.mark.parametrize(
    ("settings", "temperature"),
    [({"half_life": 10}, 0.25), ({"temperature": 5, "half_life": 10}, 1.25), ({"schedule": "geometric"}, 2**-6)],
)
def test_an_action_is_picked_in_proportion_to_the_temperature_to_minus_its_value(settings, temperature):
    exploration = Boltzmann(PRrl(**settings), random.Random(0))
    exploration.schedule(30)
    assert exploration.temperature == pytest.approx(temperature)
    share = sum(exploration.pick([0, 1]) for _ in range(4000)) / 4000
    assert share == pytest.approx(1 / (1 + temperature), abs=0.025)


def test_training_stops_when_its_trials_are_good():
    world = relrl.blocks("tower", 3)
    training = relrl.train(world, learner="p-rrl", settings={"trials": 40, "when_good": "stop"})
    assert training.episodes < 100
    assert relrl.evaluate(training.policy, world).optimal == 100


def test_cooling_when_good_saves_moves():
    def steps(when_good):
        settings = {"trials": 10, "when_good": when_good, "half_life": 1000}
        return relrl.train(relrl.blocks("tower", 3), learner="p-rrl", episodes=200, settings=settings).steps

    assert steps("cool") < steps("continue") / 2


def test_the_best_policy_is_kept_where_the_last_has_wandered_off():
    world, paper = relrl.blocks("tower", 3), {**PAPER, "minimal_cases": 2, "ftest": 0.05, "pruning": "c45", "root": 3}

    def optimal(**more):
        trainings = (relrl.train(world, learner="p-rrl", episodes=40, seed=n, settings=paper | more) for n in range(4))
        return sum(relrl.evaluate(training.policy, world).optimal for training in trainings)

    assert optimal(trials=20, trial_every=2) > optimal()


def test_a_curve_changes_nothing_and_ends_at_the_policys_accuracy():
    world = relrl.blocks("tower", 4)
    plain, watched = (relrl.train(world, learner="p-rrl", episodes=30, curve=curve) for curve in (False, True))
    assert watched.policy == plain.policy
    assert list(watched.curve["episode"]) == list(range(1, 31))
    assert (watched.curve["steps"][-1], watched.curve["accuracy"][-1]) == (
        plain.steps,
        relrl.evaluate(plain.policy, world).accuracy,
    )


def test_the_steps_allowed_are_never_exceeded_and_no_success_is_reported():
    training = relrl.train(relrl.blocks("tower", 9), learner="p-rrl", steps=500)
    assert (training.steps, len(training.unsolved)) == (500, training.problems)
    assert "No episode reached the goal" in training.remarks[0]


def test_ctrl_c_keeps_the_latest_policy():
    def interrupt(progress):
        if progress.done == 60:
            raise KeyboardInterrupt

    training = relrl.train(relrl.blocks("tower", 3), learner="p-rrl", progress=interrupt)
    assert (training.ended, training.episodes, training.unsolved) == ("interrupted", 60, ())


def test_a_seed_gives_the_same_file_in_any_process(tmp_path):
    script = """if True:
        import relrl
        world = relrl.with_goal(relrl.blocks("on", 3), "put(A, B) :- on(A, B)")
        put = relrl.train(world, learner="q-rrl", episodes=30).policy
        print(relrl.train(relrl.blocks("tower", 4), learner="p-rrl", episodes=10, subroutines=[put]).policy)
    """
    environments = ({**os.environ, "PYTHONHASHSEED": seed} for seed in "12")
    one, other = (subprocess.check_output([sys.executable, "-c", script], env=env) for env in environments)
    assert one == other


@pytest.mark.parametrize(
    ("modes", "message"),
    [
        ("rmode(claer(+-X)).", r"modes.s:1:1: 'claer' is not a predicate.*Did you mean 'clear'"),
        ("rmode(action_move(+-X)).", "'action_move' takes 2 arguments"),
        ("rmdoe(clear(+-X)).", "Did you mean 'rmode'"),
        ("", "there are no modes"),
        ("rmode(clear(+X)).", "no mode gives one"),
        ("typed_language(yes). type(clear(blok)). type(on(b, b)). rmode(on(-X, -Y)). rmode(clear(+X)).", "type 'blok'"),
        ("root(on(a, b)). rmode(clear(+-X)).", "the root, on.a, b., does not hold in every state"),
        ("root(action_move(X, table)). rmode(clear(+X)).", "the root must hold for every action"),
    ],
)
def test_a_mistyped_language_is_refused(language, modes, message):
    with pytest.raises(relrl.InputError, match=message):
        relrl.train(relrl.blocks("tower", 3), learner="p-rrl", episodes=5, language=language(modes))


def test_a_language_that_cannot_tell_actions_apart_says_so(language):
    modes = language("rmode(on(+-X, floor)).")
    remarks = " ".join(relrl.train(relrl.blocks("tower", 3), learner="p-rrl", episodes=20, language=modes).remarks)
    assert "no fact has the name floor" in remarks
    assert "No test of the language separates" in remarks


@pytest.mark.parametrize(
    "modes",
    [
        "root((goal_on(A, table), goal_on(B, A), goal_on(C, B))). rmode(action_move(+-X, +-Y)). rmode(on(+-X, +-Y)).",
        "root((goal_on(A, B), action_move(C, D))). rmode(goal_on(+-X, +-Y)). rmode(on(+-X, +-Y)). rmode(+X = +Y).",
    ],
)
def test_a_declared_language_learns_the_tower(language, modes):
    world, modes = relrl.blocks("tower", 3), language(modes + " rmode(clear(+X)). exhaustive_lookahead(1).")
    policy = relrl.train(world, learner="p-rrl", episodes=100, language=modes).policy
    assert relrl.evaluate(policy, world).accuracy == 1


def test_an_unsafe_background_rule_is_refused(tmp_path):
    (tmp_path / "bg.pl").write_text("\ntall(X) :- on(X, _), Y > 2.")
    with pytest.raises(relrl.InputError, match=r"bg.pl:2:1: in the rule for 'tall': nothing binds the variable Y"):
        relrl.train(relrl.blocks("tower", 3), learner="p-rrl", episodes=5, background=tmp_path / "bg.pl")
