import itertools
import math
from collections import Counter, defaultdict

import pytest
from agreement import Plado

import relrl
from relrl.errors import InputError
from relrl.policy.player import Player
from relrl.worlds.dynamics import Dynamics
from relrl.worlds.simulator import Simulator
from relrl.worlds.space import explore

DOMAIN = """(define (domain grid) (:requirements :adl :probabilistic-effects {requirements})
  (:types node)
  (:constants a b c - node)
  (:predicates (up ?n - node) (link ?n ?m - node) (storm) (done))
  {functions}
  (:action tick :parameters () :precondition (and) :effect {effect}))"""
PROBLEM = """(define (problem p) (:domain grid)
  (:init (up a) (link a b) (link c b) (link b c) {init}) {ending})"""
FUNCTIONS, GOAL, METRIC = "(:functions (worth ?n - node) (rate))", "(:goal (done))", "(:metric maximize (reward))"


@pytest.fixture
def files(tmp_path):
    def files(effect, init="", ending=GOAL, requirements="", functions=""):
        texts = DOMAIN.format(**locals()), PROBLEM.format(**locals())
        paths = tmp_path / "d.pddl", tmp_path / "p.pddl"
        for path, text in zip(paths, texts, strict=True):
            path.write_text(text)
        return paths

    return files


def outcomes_of(world):
    """For each state, from the start on, the probability of each state that its one action leads to."""
    space = explore(Dynamics(world.domain), world.problems()[0], 1000)
    states = [
        frozenset(space.database.terms(space.states.atoms[a:b])) for a, b in itertools.pairwise(space.states.start)
    ]
    found = defaultdict(Counter)
    for source, target, _, probability, _ in zip(*space.edges, strict=True):
        found[states[source]][states[target]] += probability
    return found


def first_outcomes(world):
    """The probability of each state after the first step, as the names of the nodes that are up and of the flags."""
    outcomes = next(iter(outcomes_of(world).values()))
    return {" ".join(sorted(fact[-1] for fact in state)): probability for state, probability in outcomes.items()}


@pytest.mark.parametrize(
    ("effect", "expected"),
    [
        ("(probabilistic 1/4 (up b) .25 (and (up b) (up c)))", {"a b": 0.25, "a b c": 0.25, "a": 0.5}),
        ("(and (up b) (probabilistic 0.3 (not (up b)) 0.7 (not (up a))))", {"a b": 0.3, "b": 0.7}),
        (
            "(and (probabilistic 0.5 (up b)) (probabilistic 0.2 (up c)))",
            {"a b c": 0.1, "a b": 0.4, "a c": 0.1, "a": 0.4},
        ),
        ("(probabilistic 0.5 (and (up b) (probabilistic 0.2 (up c))))", {"a b c": 0.1, "a b": 0.4, "a": 0.5}),
        (
            "(forall (?n - node) (when (not (up ?n)) (probabilistic 0.1 (up ?n))))",
            {"a": 0.81, "a b": 0.09, "a c": 0.09, "a b c": 0.01},
        ),
        ("(probabilistic 0.1 (forall (?n - node) (up ?n)))", {"a": 0.9, "a b c": 0.1}),
        # Two witnesses of a condition are not two tries.
        ("(when (exists (?n - node) (link ?n b)) (probabilistic 0.5 (up b)))", {"a": 0.5, "a b": 0.5}),
        ("(probabilistic 0.4 storm 0.6 (when (not storm) (up b)))", {"a storm": 0.4, "a b": 0.6}),
    ],
)
def test_outcomes_have_the_stated_probabilities(files, effect, expected):
    assert first_outcomes(relrl.pddl(*files(f"(and {effect} (when (storm) (up a)))"))) == pytest.approx(expected)


def test_outcomes_agree_with_plado_in_every_state(files):
    # Beside a conditional effect, plado drops all but the first unconditional alternative of a choice.
    paths = files("""(and
        (probabilistic 0.2 (storm)) (probabilistic 0.3 (not (storm))) (probabilistic 0.25 (up a))
        (probabilistic 0.25 (and (up c) (not (up a))) 0.5 (when (storm) (and (not (up b)) (not (up c)))))
        (probabilistic 0.1 (forall (?n ?m - node) (when (and (link ?n ?m) (up ?n)) (up ?m)))))""")
    world, peer = relrl.pddl(*paths), Plado(*paths)
    ours = outcomes_of(world)
    pending, seen = [peer.start], set()
    while pending:
        if (facts := frozenset(peer.facts(state := pending.pop()))) not in seen:
            seen.add(facts)
            expected = Counter()
            for successor, _, probability in peer.outcomes(state, *peer.actions(state)):
                expected[peer.facts(successor)] += probability
                pending.append(successor)
            assert ours[facts] == pytest.approx(expected)
    assert seen == ours.keys()
    assert len(seen) > 10


@pytest.mark.parametrize(
    ("effect", "reward"),
    [
        ("(and (increase (reward) 3) (decrease reward 0.5))", 2.5),
        ("(increase (reward) -2)", -2),
        ("(forall (?n - node) (when (not (up ?n)) (increase (reward) (worth ?n))))", 3),
        ("(decrease (reward) (* 2 (worth b) (- rate 1/2)))", -5),
        ("(increase (total-cost) (+ (worth b) (/ (rate) 4)))", -5.25),
        ("(when (exists (?n - node) (link ?n b)) (increase (reward) 1))", 1),
        ("(storm)", 0),
    ],
)
def test_rewards_add_up(files, effect, reward):
    values = "(= (reward) 0) (= (worth a) 100) (= (worth b) 5) (= (worth c) -2) (= (rate) 1)"
    world = Simulator(relrl.pddl(*files(effect, values, METRIC, ":rewards", FUNCTIONS)))
    assert (world.step(("tick",)).reward, world.solved) == (reward, None)


def test_an_action_whose_reward_is_undefined_is_not_legal(files):
    paths = files("(increase (reward) (* (rate) (worth a)))", "(= (rate) 1)", functions=FUNCTIONS)
    assert Simulator(relrl.pddl(*paths)).legal_actions() == []


def test_the_return_is_discounted_and_ends_at_the_horizon(files):
    world = relrl.pddl(*files("(increase (reward) 8)", ending=f"{METRIC} (:horizon 3) (:discount 0.5)"))
    [problem] = world.problems()
    assert Player(None, world.domain).play(problem, problem.horizon).return_ == 8 + 4 + 2


def test_the_goal_reward_comes_with_the_step_that_reaches_the_goal(files):
    effect = "(and (decrease (reward) 1) (storm) (when (storm) (done)))"
    model = relrl.pddl(*files(effect, ending=f"{GOAL} (:goal-reward 100) {METRIC} (:discount 0.5)"))
    world = Simulator(model)
    assert [world.step(("tick",)).reward for _ in range(2)] == [-1, 99]
    assert Player(None, model.domain).play(model.problems()[0], 10).return_ == -1 + 99 / 2


def test_an_action_costs_one_whatever_its_outcome(files):
    world = Simulator(relrl.pddl(*files("(probabilistic 0.5 (storm))")))
    assert {world.step(("tick",)).reward for _ in range(30)} == {-1}


def test_a_start_may_be_left_to_chance(files):
    world = relrl.pddl(*files("(done)", "(probabilistic 0.2 (up b) 0.5 (and (up c) (storm)))"))
    starts = Counter(problem.facts[4:] for problem in itertools.islice(world.episodes(1), 2000))
    expected = {(("up", "b"),): 0.2, (("up", "c"), ("storm",)): 0.5, (): 0.3}
    assert starts.keys() == expected.keys() == {problem.facts[4:] for problem in world.problems()}
    assert all(abs(starts[start] / 2000 - p) < 4 * math.sqrt(p * (1 - p) / 2000) for start, p in expected.items())


@pytest.mark.parametrize(
    ("parts", "cause"),
    [
        ({"effect": "(probabilistic 0.5 (done))"}, "domain 'grid' is probabilistic"),
        ({"effect": "(done)", "init": "(probabilistic 0.5 (storm))"}, "start is probabilistic"),
        ({"effect": "(increase (reward) 1)", "ending": METRIC}, "has no goal"),
    ],
)
def test_solve_points_to_evaluate_where_there_is_no_one_plan(files, parts, cause):
    with pytest.raises(InputError, match=f"{cause}.*relrl evaluate"):
        relrl.solve(None, relrl.pddl(*files(**parts)))
