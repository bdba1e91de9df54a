"""The learner's set algebra and safety check, against the engine and against their definitions."""

import copy
import math
import random
from functools import cache
from itertools import pairwise, product

import learning_worlds
import numpy as np
import pytest
from rich_worlds import PDDL_WORLDS
from small_worlds import write_world

import relrl
from relrl.learners.rules.budget import Budget
from relrl.learners.rules.census import Census
from relrl.learners.rules.example import Example
from relrl.learners.rules.graph import Graph
from relrl.learners.rules.laboratory import Examiner, Laboratory
from relrl.learners.rules.language import Clause, Move, Question
from relrl.learners.rules.pool import build_pool
from relrl.learners.rules.questions import Matcher
from relrl.learners.rules.rendering import render
from relrl.learners.rules.scene import Scene
from relrl.learners.rules.vocabulary import Vocabulary
from relrl.logic.reader import parse_rules
from relrl.policy.choosing import with_preconditions
from relrl.policy.file import format_policy, parse_policy
from relrl.worlds.dynamics import ACTION, Dynamics
from relrl.worlds.space import UNSOLVABLE, explore

# In one problem, a constant and an object are in no fact.
SPARE = """(define (domain spare) (:types way place) (:constants left right - way)
    (:predicates (at ?p - place) (exit ?a ?b - place ?w - way))
    (:action go :parameters (?a ?b - place ?w - way) :precondition (and (at ?a) (exit ?a ?b ?w))
        :effect (and (at ?b) (not (at ?a)))))"""
SPARE_PROBLEMS = {
    f"p{number}.pddl": f"""(define (problem p) (:domain spare) (:objects a b c d - place)
        (:init (at a) (exit a b left) (exit b c left) {more}) (:goal (at c)))"""
    for number, more in enumerate(["", "(exit b a right) (exit b d right)"])
}


class Study:
    """A few explored problems of one world, with a pool of conditions over all their states."""

    def __init__(self, model, problems, *, wide=False, depth=4, inherited=()):
        census, walker = Census(model.domain), Examiner(None, Laboratory(model.domain, 10, None, Budget()))
        for steps in range(12):
            for problem in problems:
                census.record(walker.after(problem, steps, steps))
        self.domain, self.vocabulary = (
            model.domain,
            Vocabulary(model.domain, problems, (), census, wide=wide, inherited=inherited),
        )
        dynamics = Dynamics(model.domain, (*self.vocabulary.background, *self.vocabulary.inherited_matches()))
        self.spaces = {problem: explore(dynamics, problem, 5000) for problem in problems}
        self.graph = Graph([Example(space, self.vocabulary) for space in self.spaces.values()])
        self.matcher = Matcher(self.graph, self.vocabulary)
        scene = Scene(self.graph, self.vocabulary, np.flatnonzero(self.graph.alive).astype(np.int32))
        self.pool = build_pool(scene, depth, np.random.default_rng(0), Budget())

    def random_clause(self, rng, most=2):
        columns = rng.choice([columns for columns in self.pool if len(columns.sizes)])
        chosen = [columns.condition(rng.randrange(len(columns.sizes)), rng.random() < 0.6) for _ in range(most)]
        return Clause(columns.schema).with_conditions(*chosen[: rng.randint(1, most)])

    def matched_by_the_engine(self, clause, rng):
        """For some states, the edges that the clause's rule matches, once it has been saved and loaded."""
        policy = parse_policy(format_policy(render((clause,), self.vocabulary)))
        dynamics = Dynamics(self.domain, policy.background)
        query = dynamics.program.compile(with_preconditions(policy.rules, policy.preconditions), space=ACTION)
        for example, first in zip(self.graph.examples, self.graph.first_state, strict=False):
            space, database = self.spaces[example.problem], dynamics.start(example.problem)
            alive = np.flatnonzero((space.distances > 0) & (space.distances < UNSOLVABLE))
            for number in rng.sample(range(len(alive)), min(8, len(alive))):
                start, end = space.states.start[alive[number] : alive[number] + 2]
                database.update(
                    space.database.terms(space.states.atoms[start:end]), database.facts(*self.domain.fluents)
                )
                actions = space.database.terms(space.edges.action[space.edges.source == alive[number]])
                edges, matches = np.flatnonzero(self.graph.source == first + number), set(database.solutions(query))
                yield edges, [action in matches for action in actions]


@pytest.fixture(scope="module")
def studies(tmp_path_factory):
    @cache
    def study(name):
        folder = tmp_path_factory.mktemp(name)
        if name == "blocks":
            model = relrl.blocks("arrange", (3, 4))
            return Study(model, model.problems()[:3])
        if name == "spare":
            model = relrl.pddl(*write_world(folder, SPARE, SPARE_PROBLEMS))
        elif name in PDDL_WORLDS:
            domain, problem = PDDL_WORLDS[name]
            model = relrl.pddl(*write_world(folder, domain, {"p.pddl": problem}))
        else:
            model = learning_worlds.world(folder, name, [1, 2, 2])
        return Study(model, model.problems(), wide=True)

    return study


NAMES = ["blocks", "spare", *learning_worlds.WORLDS, *PDDL_WORLDS]


@pytest.mark.parametrize("name", NAMES)
def test_a_clause_matches_what_the_engine_finds_for_its_printed_rule(studies, name):
    study, rng = studies(name), random.Random(name)
    for _ in range(60):
        clause = study.random_clause(rng)
        for edges, expected in study.matched_by_the_engine(clause, rng):
            assert np.isin(edges, study.matcher.edges(clause)).tolist() == expected, render((clause,), study.vocabulary)


def test_the_pools_hold_every_kind_of_condition(studies):
    pools = [columns for name in ("blocks", "post") for columns in studies(name).pool]
    conditions = [columns.condition(column, True) for columns in pools for column in range(len(columns.sizes))]
    assert {condition.form.question for condition in conditions} == set(Question) - {Question.INHERITED}
    assert {step.move for condition in conditions for step in condition.path} == set(Move)


@pytest.mark.parametrize("name", NAMES)
def test_a_pool_column_is_what_its_condition_matches(studies, name):
    study, rng = studies(name), random.Random(name)
    for columns in study.pool:
        for column in rng.sample(range(len(columns.sizes)), min(40, len(columns.sizes))):
            matched = study.matcher.edges(Clause(columns.schema, (columns.condition(column, True),)))
            assert columns.matrix[:, column].tolist() == columns.pack(np.isin(columns.edges, matched)).tolist()


def worst_steps(graph, matches, partial):
    """By value iteration: the worst match of the first rule that fires, or else the best action."""
    allowed = {}
    for edges in reversed(matches):
        allowed |= {state: edges[graph.source[edges] == state] for state in set(graph.source[edges])}
    steps = np.where(graph.optimum == 0, 0, math.inf)
    while True:
        best = np.full(graph.size, math.inf)
        if partial:
            np.minimum.at(best, graph.source, steps[graph.target] + graph.weight)
        for state, edges in allowed.items():
            best[state] = (steps[graph.target[edges]] + graph.weight[edges]).max()
        best[graph.optimum == 0] = 0
        if np.array_equal(best, steps):
            return steps
        steps = best


@pytest.mark.parametrize("name", ["blocks", "ferry", "river"])
def test_the_safety_check_gives_the_longest_plan_under_any_tie_break(studies, name):
    study, rng, verdicts = studies(name), random.Random(name), set()
    for _ in range(60):
        clauses, partial = [study.random_clause(rng, 3) for _ in range(rng.randint(0, 3))], rng.random() < 0.7
        expected = worst_steps(study.graph, study.matcher(clauses), partial)
        failure, verdict = study.graph.check(study.matcher(clauses), study.graph.alive, partial=partial, whole=True)
        safe = failure < 0
        assert verdict.steps.tolist() == np.minimum(expected, UNSOLVABLE).tolist()
        assert safe == np.isfinite(expected[study.graph.alive]).all()
        verdicts.add(safe)
    assert verdicts == {True, False}


def test_with_costs_the_safety_check_gives_the_dearest_plan(studies):
    study, rng = studies("ferry"), random.Random(0)
    examples = [copy.copy(example) for example in study.graph.examples]
    for example in examples:
        example.cost = np.random.default_rng(0).integers(0, 63, len(example.cost)).astype(float)
    graph = Graph(examples, by_cost=True)
    assert graph.weight.tolist() == [1 + cost for example in examples for cost in example.cost]
    assert graph.optimum[graph.alive].tolist() == worst_steps(graph, [], True)[graph.alive].tolist()
    for _ in range(30):
        matches = study.matcher([study.random_clause(rng, 3) for _ in range(rng.randint(0, 3))])
        steps = graph.check(matches, graph.alive, partial=True, whole=True)[1].steps
        assert steps.tolist() == np.minimum(worst_steps(graph, matches, True), UNSOLVABLE).tolist()


@pytest.mark.parametrize("door", ["?d", "?from", "?to"])
def test_only_the_doors_that_bar_a_way_out_are_gates(tmp_path, door):
    joins = " ".join(f"(joins {d} {a} {b}) (joins {d} {b} {a})" for d, a, b in ["pab", "qbc", "rcd", "sab"])
    problem = f"""(define (problem p) (:domain vault) (:objects a b c d - room p q r s - door) (:goal (looted d))
        (:init (in a) (treasure d) {joins} (shut q) (shut r) (shut s) (lever q b) (lever r a) (lever s a)))"""
    model = relrl.pddl(*write_world(tmp_path, learning_worlds.VAULT.replace("?d", door), {"p.pddl": problem}))
    study = Study(model, model.problems(), wide=True, depth=1)
    database = Dynamics(study.domain, study.vocabulary.background).start(model.problems()[0])
    assert set(database.facts(("reach_in", 1))) == {("reach_in", "a"), ("reach_in", "b")}
    assert database.facts(("gate_shut", 1)) == [("gate_shut", "q")]
    assert set(database.facts(("next_in", 1))) == {("next_in", "b"), ("next_in", "d")}


@pytest.mark.parametrize("nail", ["?n", "?stock", "?open"])
def test_a_shortage_lasts_until_there_is_a_supply_for_each_open_goal(tmp_path, nail):
    domain = """(define (domain fence) (:predicates (lies ?n) (has ?n) (fixed ?p) (post ?p))
        (:action take :parameters (?n) :precondition (lies ?n) :effect (and (has ?n) (not (lies ?n))))
        (:action fix :parameters (?p ?n) :precondition (and (post ?p) (has ?n))
            :effect (and (fixed ?p) (not (has ?n)))))""".replace("?n", nail)
    problem = """(define (problem p) (:domain fence) (:objects m n o p q)
        (:init (lies m) (lies n) (has o) (post p) (post q)) (:goal (and (fixed p) (fixed q))))"""
    model = relrl.pddl(*write_world(tmp_path, domain, {"p.pddl": problem}))
    study, short = Study(model, model.problems(), depth=1), ("short_of_has", 0)
    database = Dynamics(study.domain, study.vocabulary.background).start(model.problems()[0])
    assert database.facts(short) == [("short_of_has",)]
    database.update([("has", "m")], [("lies", "m")])
    assert database.facts(short) == []
    database.update([("fixed", "p")], [("has", "m")])
    assert database.facts(short) == []


def test_next_facts_say_where_to_go_at_each_stage(studies):
    study = studies("ferry")
    problem = next(iter(study.spaces))
    [(_, _, start)], [(_, _, destination)] = [fact for fact in problem.facts if fact.name == "at"], problem.goal
    database = Dynamics(study.domain, study.vocabulary.background).start(problem)
    database.update(deleted=database.facts(("at-ferry", 1)))
    assert database.facts(("needed_on", 1), ("next_at-ferry", 1)) == [("needed_on", "car0"), ("next_at-ferry", start)]
    database.update([("on", "car0")], [("at", "car0", start), ("empty",)])
    assert database.facts(("needed_on", 1), ("next_at-ferry", 1)) == [("next_at-ferry", destination)]


def test_examples_have_no_limit_on_objects(tmp_path):
    banks = [f"bank{number}" for number in range(70)]
    flows = " ".join(f"(flows {a} {b})" for a, b in pairwise(banks))
    problem = f"""(define (problem p) (:domain river) (:objects {" ".join(banks)} - bank c - castaway)
        (:init (raft bank0) (waits c bank68) {flows}) (:goal (aboard c)))"""
    model = relrl.pddl(*write_world(tmp_path, learning_worlds.RIVER, {"p.pddl": problem}))
    study, rng = Study(model, model.problems(), depth=2), random.Random(0)
    for _ in range(10):
        clause = study.random_clause(rng, 1)
        for edges, expected in study.matched_by_the_engine(clause, rng):
            assert np.isin(edges, study.matcher.edges(clause)).tolist() == expected


def test_an_inherited_rule_with_more_conditions_means_what_it_prints():
    model, rng = relrl.blocks("arrange", (3, 4)), random.Random(0)
    inherited = parse_rules("move(B, table) :- on(B, A), not goal_on(B, A).  move(_, A) :- not on(A, table), on(A, _).")
    study = Study(model, model.problems()[:3], inherited=inherited)
    for clause in study.vocabulary.inherited_clauses() * 10:
        clause = clause.with_conditions(*clause.conditions, *study.random_clause(rng, 1).conditions)
        for edges, expected in study.matched_by_the_engine(clause, rng):
            assert np.isin(edges, study.matcher.edges(clause)).tolist() == expected


def test_no_condition_depends_on_objects_that_are_in_no_fact(studies):
    study, rng = studies("spare"), random.Random(0)
    [columns] = study.pool
    for column, positive in product(range(len(columns.sizes)), (True, False)):
        clause = Clause(0, (columns.condition(column, positive),))
        for edges, expected in study.matched_by_the_engine(clause, rng):
            assert np.isin(edges, study.matcher.edges(clause)).tolist() == expected
