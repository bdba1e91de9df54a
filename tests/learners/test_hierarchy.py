"""The rule learner's subroutines, and the order of their calls."""

import dataclasses
import random

import learning_worlds
import pytest
from small_worlds import is_valid_plan, write_world

import relrl
from relrl.learners.rules.budget import Budget, OutOfWorkError
from relrl.learners.rules.curriculum import Curriculum
from relrl.learners.rules.hierarchy.focus import FocusedLaboratory
from relrl.learners.rules.hierarchy.run import Hierarchy
from relrl.learners.rules.hierarchy.subgoals import discover
from relrl.learners.rules.laboratory import Laboratory
from relrl.policy.file import format_policy, parse_policy
from relrl.worlds.dynamics import Dynamics
from relrl.worlds.space import explore

SMALL = [1, 1, 2, 2, 2, 3, 3, 4, 4, 5]
ALWAYS = {"hierarchy": "always"}

# A sealed jar cannot be filled, so the order of the calls matters.
JARS = """(define (domain jars) (:requirements :typing :negative-preconditions) (:types jar)
    (:predicates (held ?j - jar) (free) (full ?j - jar) (open ?j - jar))
    (:action take :parameters (?j - jar) :precondition (free) :effect (and (held ?j) (not (free))))
    (:action put :parameters (?j - jar) :precondition (held ?j) :effect (and (free) (not (held ?j))))
    (:action fill :parameters (?j - jar) :precondition (and (held ?j) (open ?j)) :effect (full ?j))
    (:action seal :parameters (?j - jar) :precondition (held ?j) :effect (not (open ?j))))"""


def jars(folder, sizes, fill=True):
    def problem(size):
        names = [f"j{number}" for number in range(size)]
        goal = [f"(not (open {name}))" for name in names] + [f"(full {name})" for name in names[::2] if fill]
        return f"""(define (problem p) (:domain jars) (:objects {" ".join(names)} - jar)
            (:init (free) {" ".join(f"(open {name})" for name in names)}) (:goal (and {" ".join(goal)})))"""

    return relrl.pddl(*write_world(folder, JARS, {f"p{size}.pddl": problem(size) for size in sizes}))


@pytest.fixture(scope="module")
def ferry_hierarchy(tmp_path_factory):
    world = learning_worlds.world(tmp_path_factory.mktemp("ferry"), "ferry", SMALL)
    return world, relrl.train(world, settings=ALWAYS)


def edited(policy, old, new):
    text = format_policy(policy)
    assert old in text
    return parse_policy(text.replace(old, new, 1))


def test_there_is_a_subgoal_for_each_predicate_and_sign_in_the_goals(tmp_path):
    model = jars(tmp_path, [2])
    rules = {str(subgoal.rule) for subgoal in discover(model.domain, model.problems())}
    assert rules == {"make_full(A) :- full(A).", "undo_open(A) :- not open(A)."}


def test_a_saved_hierarchy_makes_valid_plans_for_far_larger_problems(tmp_path, ferry_hierarchy):
    training = ferry_hierarchy[1]
    training.policy.save(tmp_path / "ferry.pl")
    domain, folder = learning_worlds.write(tmp_path, "ferry", [50], seed=1)
    policy = relrl.load(tmp_path / "ferry.pl")
    [outcome] = relrl.solve(policy, relrl.pddl(domain, folder), plans=tmp_path / "plans", random_ties=True)
    assert (list(policy.calls), training.unsolved) == (["make_at"], ())
    assert training.evidence.proved_states > 0
    assert is_valid_plan(domain, folder / "p0.pddl", outcome.plan)


def test_calls_are_ordered_so_that_none_spoils_a_later_one(tmp_path):
    policy = relrl.train(jars(tmp_path / "small", [1, 2, 3, 4]), settings=ALWAYS).policy
    assert [rule.head.name for rule in policy.rules] == ["make_full", "undo_open"]
    assert relrl.solve(policy, jars(tmp_path / "large", [40]), random_ties=True)[0].solved


def test_an_easy_world_gets_a_flat_list(tmp_path):
    assert relrl.train(jars(tmp_path, [1, 2, 3])).policy.subroutines == ()


def test_bystanders_are_not_moved_about_in_exploring(tmp_path):
    model = learning_worlds.world(tmp_path, "ferry", [6])
    lab = Laboratory(model.domain, 3000, None, Budget())
    census = Curriculum(lab, model.problems(), (), (), random.Random(0)).census
    [whole] = model.problems()
    errand = dataclasses.replace(whole, goal=whole.goal[:1])
    others = {car for _, car, _ in whole.goal[1:]}
    space = explore(Dynamics(model.domain, ()), errand, 3000, bystanders=others)
    # The ferry is at any of 7 places and the car at any of 6, with nothing aboard or one of 5 cars that stay there.
    # Or the car is aboard. Then there are the goal, and the state that all other actions lead to.
    assert (len(space), space.solvable) == (7 * 6 * (1 + 5) + 7 + 1 + 1, True)
    assert lab.explore(errand) is None
    assert FocusedLaboratory(lab, census).explore(errand).solvable


def test_a_hierarchy_that_works_is_left_as_it_is(ferry_hierarchy):
    world, training = ferry_hierarchy
    assert str(relrl.train(world, start_from=training.policy).policy) == str(training.policy)


@pytest.mark.parametrize("hierarchy", ["auto", "never", "always"])
def test_a_call_that_is_for_no_goal_is_left_as_it_is(ferry_hierarchy, hierarchy):
    world, training = ferry_hierarchy
    calls = "make_at(A, B) :- goal_at(A, B), not at(A, B)."
    written = edited(training.policy, "make_at(A, B) :- unachieved_at(A, B).", calls)
    repaired = relrl.train(world, start_from=written, settings={"hierarchy": hierarchy})
    assert (str(repaired.policy), repaired.evidence.proved_states) == (str(written), 0)


def test_a_repair_proves_nothing_of_the_whole_if_a_subroutine_is_inherited(tmp_path):
    sealing = relrl.train(jars(tmp_path / "a", [1, 2, 3], fill=False), settings=ALWAYS).policy
    training = relrl.train(jars(tmp_path / "b", [1, 2, 3]), start_from=sealing, settings=ALWAYS)
    assert (list(training.policy.calls), training.unsolved) == (["undo_open", "make_full"], ())
    assert training.policy.subroutines[0].rules == sealing.subroutines[0].rules
    assert training.evidence.proved_states == 0


@pytest.mark.parametrize("goal", ["(likes a a)", "(liked a)", "(forall (?x) (likes ?x b))"])
def test_a_goal_that_no_call_can_take_gets_a_flat_list_and_a_reason(tmp_path, goal):
    domain = """(define (domain fans) (:predicates (likes ?x ?y) (liked ?x))
        (:derived (liked ?y) (exists (?x) (likes ?x ?y))) (:action like :parameters (?x ?y) :effect (likes ?x ?y)
        :precondition (not (likes ?x ?y))))"""
    problem = f"(define (problem p) (:domain fans) (:objects a b) (:init) (:goal (and (likes b a) {goal})))"
    training = relrl.train(relrl.pddl(*write_world(tmp_path, domain, {"p.pddl": problem})), settings=ALWAYS)
    assert (training.unsolved, training.policy.subroutines) == ((), ())
    assert training.remarks[0].startswith("No subroutines were learned.")


def test_a_run_cut_short_keeps_the_subroutines_that_it_has(tmp_path, monkeypatch):
    errands = Hierarchy._errands

    def interrupt_the_second(hierarchy, subgoal):
        if subgoal != hierarchy.subgoals[0]:
            raise KeyboardInterrupt
        return errands(hierarchy, subgoal)

    monkeypatch.setattr(Hierarchy, "_errands", interrupt_the_second)
    training = relrl.train(jars(tmp_path, [1, 2, 3]), settings=ALWAYS)
    assert (training.ended, list(training.policy.calls)) == ("interrupted", ["make_full"])


def test_a_broken_subroutine_is_repaired(tmp_path, ferry_hierarchy):
    world, training = ferry_hierarchy
    [boarding] = [str(rule) for rule in training.policy.subroutines[0].rules if rule.head.name == "board"]
    broken, large = edited(training.policy, boarding, ""), learning_worlds.world(tmp_path, "ferry", [30])
    repaired = relrl.train(world, start_from=broken).policy
    assert [relrl.solve(policy, large)[0].solved for policy in (broken, repaired)] == [False, True]
    assert set(broken.subroutines[0].rules) < set(repaired.subroutines[0].rules)


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("make_at(A, B) :- at(A, B).", "make_at(A, B) :- at(A, B), empty.", "a subgoal must be one literal"),
        ("make_at(A, B) :- unachieved", "debark(A, B) :- unachieved", "only calls in its own rules"),
    ],
)
def test_a_hierarchy_of_another_form_is_refused(ferry_hierarchy, old, new, cause):
    world, training = ferry_hierarchy
    with pytest.raises(relrl.InputError, match=cause):
        relrl.train(world, start_from=edited(training.policy, old, new))


def test_a_part_of_the_budget_ends_quietly_but_the_whole_does_not():
    budget = Budget(10)
    with budget.at_most(3):
        budget.spend(4)
    budget.spend(5)
    with pytest.raises(OutOfWorkError), budget.at_most(3):
        budget.spend(2)
