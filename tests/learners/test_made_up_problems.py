"""Shrinking and inventing problems."""

import random

import learning_worlds
from small_worlds import write_world

import relrl
from relrl.learners.rules import edits
from relrl.learners.rules.budget import Budget
from relrl.learners.rules.curriculum import Curriculum
from relrl.learners.rules.laboratory import Examiner, Failure, Laboratory
from relrl.learners.rules.rendering import policy_for
from relrl.learners.rules.shrinking import LICENCES, Shrinker
from relrl.logic.reader import parse_query, parse_rules
from relrl.worlds.blocks.towers import towers_of
from relrl.worlds.model import Problem


def curriculum_of(model):
    lab = Laboratory(model.domain, 3000, None, Budget())
    return lab, Curriculum(lab, model.problems(), (), (), random.Random(0))


def test_splicing_closes_up_the_chains_of_the_state_and_of_the_goal_apart():
    objects = {"table": "object", "a": "block", "b": "block", "c": "block"}
    facts, goal = parse_query("clear(a), on(a, b), on(b, c), on(c, table)"), parse_query("on(b, a), on(a, c)")
    spliced = edits.spliced(Problem("p", objects, facts, goal), {"a"}, objects)
    assert spliced.facts == parse_query("clear(b), on(b, b), on(b, c), on(c, table)")
    assert spliced.goal == parse_query("on(b, b), on(b, c)")
    assert list(spliced.objects) == ["table", "b", "c"]


def test_a_failure_among_sixty_blocks_shrinks_to_a_few_that_still_show_it():
    model = relrl.blocks("arrange", 60)
    lab, curriculum = curriculum_of(model)
    hasty = parse_rules("move(A, B) :- unachieved_on(A, B).  move(A, table) :- unachieved_on(A, _).")
    examiner = Examiner(policy_for(model.domain, hasty, ()), lab)
    failure = examiner.attempt(curriculum.problems[0], [None])
    space = Shrinker(lab, curriculum.census, LICENCES[0], random.Random(0)).counterexample(examiner, failure)
    assert space.solvable
    assert len(space.problem.objects) <= 5
    assert isinstance(examiner.attempt(space.problem, [None, 1, 2, 3]), Failure)


def test_invented_blocks_problems_are_larger_and_are_real_arrangements():
    invented = curriculum_of(relrl.blocks("arrange", (3, 4)))[1].invent()
    assert max(len(problem.objects) for problem in invented) > 10
    for problem in invented:
        blocks = sorted(problem.objects.keys() - {"table"})
        for arrangement in (problem.facts, problem.goal):
            assert sorted(block for tower in towers_of(arrangement) for block in tower) == blocks
        clear = {fact[1] for fact in problem.facts if fact.name == "clear"}
        assert clear == {tower[-1] for tower in towers_of(problem.facts)}


def test_invented_problems_keep_one_ferry_and_one_goal_for_each_car(tmp_path):
    invented = curriculum_of(learning_worlds.world(tmp_path, "ferry", [1, 2, 3]))[1].invent()
    assert max(len(problem.goal) for problem in invented) > 6
    for problem in invented:
        assert [fact.name for fact in problem.facts].count("at-ferry") == 1
        assert len({goal[1] for goal in problem.goal}) == len(problem.goal)


def test_some_invented_goals_have_a_kind_of_value_that_only_states_have(tmp_path):
    domain = """(define (domain shelving) (:types book spot - object shelf desk - spot)
        (:predicates (lies ?b - book ?s - spot))
        (:action carry :parameters (?b - book ?from ?to - spot) :precondition (lies ?b ?from)
            :effect (and (not (lies ?b ?from)) (lies ?b ?to))))"""
    problem = """(define (problem p) (:domain shelving) (:objects b - book s - shelf d - desk)
        (:init (lies b d)) (:goal (lies b s)))"""
    invented = curriculum_of(relrl.pddl(*write_world(tmp_path, domain, {"p.pddl": problem})))[1].invent()
    kinds = {tuple(problem.objects[name] for name in goal.args) for problem in invented for goal in problem.goal}
    assert kinds == {("book", "shelf"), ("book", "desk")}


def test_fixtures_move_about_the_map_but_never_out_of_reach(tmp_path):
    model = learning_worlds.world(tmp_path, "vault", [2])
    lab, curriculum = curriculum_of(model)
    invented = curriculum.invent()
    assert len({frozenset(fact for fact in problem.facts if fact.name == "lever") for problem in invented}) > 1
    assert all(lab.explore(problem).solvable for problem in invented)


def test_maps_that_nothing_moves_along_are_glued_into_longer_chains(tmp_path):
    domain = """(define (domain course) (:predicates (after ?a ?b) (read ?a))
        (:action read :parameters (?a) :precondition (forall (?b) (imply (after ?a ?b) (read ?b)))
            :effect (read ?a)))"""
    problem = """(define (problem p) (:domain course) (:objects a b c)
        (:init (after c b) (after b a)) (:goal (and (read a) (read b) (read c))))"""
    invented = curriculum_of(relrl.pddl(*write_world(tmp_path, domain, {"p.pddl": problem})))[1].invent()

    def depth(name, facts):
        return 1 + max((depth(fact[2], facts) for fact in facts if fact[:2] == ("after", name)), default=0)

    assert max(depth(name, problem.facts) for problem in invented for name in problem.objects) > 3
