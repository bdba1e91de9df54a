import pytest
from small_worlds import FERRY, ROADS, ferry_problem, roads_problem, write_world

import relrl


def test_the_counts_are_of_the_first_problem(tmp_path):
    domain, folder = write_world(tmp_path, FERRY, {"a.pddl": ferry_problem(4), "b.pddl": ferry_problem(1)})
    assert relrl.check(relrl.pddl(domain, folder)) == relrl.Report(
        domain="ferry", problems=2, first_problem=str(folder / "a.pddl"), objects=7, facts=6, applicable=6
    )


def test_constants_are_objects_and_function_values_are_not_facts(tmp_path):
    paths = write_world(tmp_path, ROADS, {"p.pddl": roads_problem(("a", "b", 1), ("b", "home", 1))})
    report = relrl.check(relrl.pddl(*paths))
    assert (report.objects, report.facts, report.applicable) == (4, 3, 1)


def test_every_problem_is_read(tmp_path):
    paths = write_world(tmp_path, FERRY, {"a.pddl": ferry_problem(), "z.pddl": ferry_problem(goal="(on car-2)")})
    with pytest.raises(relrl.InputError, match=r"z\.pddl:4:.*car-2"):
        relrl.check(relrl.pddl(*paths))


def test_billions_of_legal_actions_are_counted(tmp_path):
    domain = """(define (domain trios) (:predicates (met ?a ?b ?c))
        (:action meet :parameters (?a ?b ?c) :precondition (and) :effect (met ?a ?b ?c)))"""
    people = " ".join(f"p{number}" for number in range(2000))
    problem = f"(define (problem p) (:domain trios) (:objects {people}) (:init) (:goal (met p0 p1 p2)))"
    assert relrl.check(relrl.pddl(*write_world(tmp_path, domain, {"p.pddl": problem}))).applicable == 2000**3
