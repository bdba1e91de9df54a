"""No query is beyond stopping. Each of these would take days if it ran to its end."""

import math

import pytest
from small_worlds import write_world

import relrl
from relrl.logic.engine import Database, Program, TooMuchWorkError
from relrl.logic.reader import parse_rules
from relrl.worlds.dynamics import Dynamics
from relrl.worlds.relaxation import Relaxation
from relrl.worlds.space import explore

# Fourteen pigeons have no holes of their own among thirteen, and a join must try every way to find that out.
PIGEONS = [f"?p{number}" for number in range(14)]
APART = " ".join(f"(not (= {a} {b}))" for place, a in enumerate(PIGEONS) for b in PIGEONS[:place])
DOMAIN = f"""(define (domain loft) (:predicates (hole ?h) (housed))
    (:action house :parameters ({" ".join(PIGEONS)})
        :precondition (and {" ".join(f"(hole {pigeon})" for pigeon in PIGEONS)} {APART}) :effect (housed)))"""
HOLES = [f"h{number}" for number in range(13)]
PROBLEM = f"""(define (problem p) (:domain loft) (:objects {" ".join(HOLES)})
    (:init {" ".join(f"(hole {hole})" for hole in HOLES)}) (:goal (housed)))"""


@pytest.fixture
def loft(tmp_path):
    return relrl.pddl(*write_world(tmp_path, DOMAIN, {"p.pddl": PROBLEM}))


def test_a_database_answers_rightly_after_a_query_is_stopped():
    program = Program(parse_rules("linked(X, Y) :- next(X, Y).  linked(X, Z) :- linked(X, Y), next(Y, Z)."))
    query, database = program.compile(parse_rules("pair(X, Y) :- linked(X, Y).")), Database(program)
    database.update([("next", number, number + 1) for number in range(40)])
    database.allow(500)
    with pytest.raises(TooMuchWorkError):
        database.count(query)
    database.allow(math.inf)
    assert database.count(query) == 40 * 41 // 2


def test_proofs_that_there_is_no_plan_give_up(loft):
    dynamics, [problem] = Dynamics(loft.domain), loft.problems()
    assert explore(dynamics, problem, 100) is None
    assert not Relaxation(loft.domain, dynamics.encoder).rules_out(problem)


def test_a_time_limit_ends_one_slow_step(loft):
    [outcome] = relrl.solve(None, loft, time_limit=0.1)
    assert (outcome.status, outcome.steps, outcome.unsolvable) == ("timeout", 0, False)


def test_a_time_limit_ends_training_in_one_slow_step(loft):
    training = relrl.train(loft, time_limit=0.1)
    assert (training.ended, len(training.unsolved)) == ("time limit", 1)


def test_without_a_time_limit_training_still_ends(loft):
    training = relrl.train(loft, settings={"effort": 0.2})
    assert (training.ended, len(training.unsolved)) == ("out of effort", 1)
