"""The tools that the benchmark figures rest on."""

import json
import re

import pytest
import suite
import unseen
from scramble import Scrambler, scramble_folder
from small_worlds import FERRY, ROADS, ferry_problem, roads_problem
from validate import InvalidPlanError, plan_cost

import relrl

CROSSING = FERRY, ferry_problem(1)
CROSSING_PLAN = "(board car-1 west)\n(sail west east)\n(debark car-1 east)\n; cost = 3\n"
TRIP = ROADS, roads_problem(("a", "b", 2), ("b", "home", 5), ("a", "c", 1))
TRIP_PLAN = "(drive a b)\n(drive b home)\n"

# Has what the other two lack: no types, a disjunction, conditional effects, and a fact that is only ever deleted.
FUSE = (
    """(define (domain fuse) (:requirements :adl) (:predicates (whole) (dry ?x) (oiled ?x) (lit ?x))
      (:action light :parameters (?x) :precondition (and (whole) (or (dry ?x) (oiled ?x)))
        :effect (and (not (whole)) (lit ?x) (forall (?y) (when (oiled ?y) (lit ?y))))))""",
    """(define (problem fire) (:domain fuse) (:objects straw rag stone)
      (:init (whole) (dry straw) (oiled rag)) (:goal (and (lit straw) (lit rag))))""",
)

VALID = [(CROSSING, CROSSING_PLAN, 3), (TRIP, TRIP_PLAN, 7), (FUSE, "(LIGHT Straw)", 1)]
INVALID = {
    "illegal step": (CROSSING, "(sail west east)\n(board car-1 west)", "step 2, .* is not legal"),
    "negative precondition": (CROSSING, "(sail west west)\n" + CROSSING_PLAN, "step 1, .* is not legal"),
    "static precondition": (TRIP, "(drive a home)", "step 1, .* is not legal"),
    "disjunction": (FUSE, "(light stone)", "step 1, .* is not legal"),
    "deleted fact": (FUSE, "(light rag)\n(light straw)", "step 2, .* is not legal"),
    "wrong type": (CROSSING, "(sail west car-1)\n(sail car-1 west)\n" + CROSSING_PLAN, "step 1, .* is not legal"),
    "unknown action": (CROSSING, "(fly west east)", "not an action"),
    "unknown object": (CROSSING, "(sail west south)", "not an action"),
    "too few arguments": (CROSSING, "(sail west)", "not an action"),
    "goal not reached": (CROSSING, "(board car-1 west)\n(sail west east)", "goal is not reached"),
    "goal undone": (CROSSING, CROSSING_PLAN + "(board car-1 east)", "goal is not reached"),
    "conditional effect": (FUSE, "(light rag)", "goal is not reached"),
}


@pytest.fixture
def validate(tmp_path):
    def cost(*texts):
        paths = [tmp_path / name for name in ("domain.pddl", "problem.pddl", "plan")]
        for path, text in zip(paths, texts, strict=True):
            path.write_text(text)
        return plan_cost(*paths)

    return cost


@pytest.mark.parametrize(("world", "plan", "cost"), VALID, ids=["ferry", "roads", "fuse"])
def test_a_valid_plan_has_its_cost_before_and_after_scrambling(validate, world, plan, cost):
    assert validate(*world, plan) == cost
    assert validate(*map(Scrambler(0).scramble, [*world, plan])) == cost


@pytest.mark.parametrize(("world", "plan", "cause"), INVALID.values(), ids=INVALID)
def test_an_invalid_plan_is_rejected_before_and_after_scrambling(validate, world, plan, cause):
    with pytest.raises(InvalidPlanError, match=cause):
        validate(*world, plan)
    with pytest.raises(InvalidPlanError, match=cause):
        validate(*map(Scrambler(0).scramble, [*world, plan]))


def test_scrambling_leaves_only_the_words_of_pddl():
    def words(text):
        return set(re.findall(r"(?<=[\s(?])[a-z][\w-]*", text))

    text = "".join(TRIP)
    kept = words(text) & words(Scrambler(0).scramble(text))
    assert kept == {"define", "domain", "problem", "and", "not", "number", "increase", "minimize", "total-cost"}


def test_scrambling_shuffles_the_facts_and_the_goal():
    scrambler = Scrambler(0)
    text = scrambler.scramble(ferry_problem(10))
    for place in ("west", "east"):
        atoms = [scrambler.scramble(f"(at car-{number} {place})").strip() for number in range(1, 11)]
        assert sorted(atoms, key=text.index) != atoms


def test_the_seed_decides_the_scrambling():
    assert Scrambler(1).scramble(FERRY) == Scrambler(1).scramble(FERRY) != Scrambler(2).scramble(FERRY)


def test_best_costs_follow_their_problems_to_scrambled_files(tmp_path):
    source, target = tmp_path / "source", tmp_path / "target"
    costs = {f"ferry/testing/p{cars}.pddl": 4 * cars - 1 for cars in (1, 2, 3)}
    (source / "ferry" / "testing").mkdir(parents=True)
    (source / "ferry" / "domain.pddl").write_text(FERRY)
    (source / suite.BEST_COSTS).write_text(json.dumps(costs))
    for cars, name in enumerate(costs, 1):
        (source / name).write_text(ferry_problem(cars))

    scramble_folder(source, target, seed=0)

    assert not any((target / name).exists() for name in costs)
    domain = target / "ferry" / "domain.pddl"
    objects = {cost: relrl.check(relrl.pddl(domain, path)).objects for path, cost in suite.best_costs(target).items()}
    assert objects == {3: 4, 7: 5, 11: 6}


def test_the_generated_domains_load_and_have_something_to_do(tmp_path):
    unseen.write_folder(tmp_path, seed=0)
    domains = suite.domains(tmp_path)
    assert len(domains) == 9
    for domain in domains:
        report = relrl.check(relrl.pddl(domain / "domain.pddl", domain / "training", domain / "testing"))
        assert report.problems == 30
        assert report.applicable > 0
