import dataclasses
import random

import pytest
from rich_worlds import PDDL_WORLDS, ROADS, domain_of, effect, problem_of, schema, write_pddl

from relrl.worlds.dynamics import Dynamics
from relrl.worlds.pddl import pddl
from relrl.worlds.relaxation import Relaxation
from relrl.worlds.space import explore


class Judge:
    def __init__(self, domain):
        self._dynamics = Dynamics(domain)
        self.rules_out = Relaxation(domain, self._dynamics.encoder).rules_out

    def is_solvable(self, problem):
        return explore(self._dynamics, problem, 5000).solvable


@pytest.mark.parametrize("name", PDDL_WORLDS)
def test_no_solvable_problem_is_ruled_out(name, tmp_path):
    model, rng = pddl(*write_pddl(tmp_path, name)), random.Random(0)
    [whole], judge = model.problems(), Judge(model.domain)
    verdicts = set()
    for _ in range(60):
        facts, goal = (tuple(part for part in parts if rng.random() < 0.8) for parts in (whole.facts, whole.goal))
        problem = dataclasses.replace(whole, facts=facts, goal=goal)
        verdicts.add((judge.rules_out(problem), judge.is_solvable(problem)))
    assert {(True, False), (False, True)} <= verdicts
    assert (True, True) not in verdicts


def test_a_goal_out_of_reach_is_ruled_out():
    judge, facts = Judge(ROADS), "at(a), road(a, b), road(b, c), road(d, a)"
    assert [judge.rules_out(problem_of(facts, goal)) for goal in ("at(c)", "at(d)", "road(a, c)")] == [
        False,
        True,
        True,
    ]


def test_goals_that_only_exclude_each_other_are_not_ruled_out():
    judge, problem = Judge(ROADS), problem_of("at(a), road(a, b)", "at(a), at(b)")
    assert (judge.rules_out(problem), judge.is_solvable(problem)) == (False, False)


def assert_kept(domain, facts, goal):
    judge, problem = Judge(domain), problem_of(facts, goal)
    assert (judge.rules_out(problem), judge.is_solvable(problem)) == (False, True)


def test_a_precondition_and_an_effect_may_use_one_name_for_two_variables():
    act = schema("act :- key(X).", effect(adds="open(X)", when="door(X)"))
    assert_kept(domain_of({"key": 1, "door": 1, "open": 1}, act), "key(k), door(d)", "open(d)")


def test_a_fact_that_must_first_be_deleted_is_no_obstacle():
    unlock, enter = schema("unlock.", effect(deletes="locked")), schema("enter :- not locked.", effect(adds="inside"))
    assert_kept(domain_of({"locked": 0, "inside": 0}, unlock, enter), "locked", "inside")


def test_a_fact_that_only_its_own_absence_can_delete_is_an_obstacle():
    unlock = schema("unlock :- inside.", effect(deletes="locked"))
    enter = schema("enter :- not locked.", effect(adds="inside"))
    judge = Judge(domain_of({"locked": 0, "inside": 0}, unlock, enter))
    assert [judge.rules_out(problem_of(facts, "inside")) for facts in ("locked", "locked, inside")] == [True, False]


def test_a_count_of_changing_facts_is_no_obstacle():
    drop = schema("drop(X) :- held(X).", effect(deletes="held(X)"))
    rest = schema("rest :- aggregate_all(count, held(_), N), N < 1.", effect(adds="rested"))
    assert_kept(domain_of({"held": 1, "rested": 0}, drop, rest), "held(a)", "rested")


def test_a_counter_that_only_a_deleted_fact_stops_is_no_obstacle():
    tick = schema("tick(N) :- count(N), not count(3).", effect("count(M)", "count(N)", when="M is N + 1"))
    assert_kept(domain_of({"count": 1}, tick), "count(0)", "count(3)")


def test_an_axiom_that_needs_bound_arguments_is_no_obstacle():
    move = schema("move(A, B) :- at(A), object(B), apart(A, B).", effect("at(B)", "at(A)"))
    domain = domain_of({"at": 1, "apart": 2}, move, axioms="apart(A, B) :- at(A), A \\= B.")
    assert_kept(domain, "at(a)", "at(b)")
