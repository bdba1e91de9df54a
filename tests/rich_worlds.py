"""Small worlds that use all that a model can say: two in PDDL, and a way to write others as rules."""

import re

from relrl.logic.reader import parse_query, parse_rules
from relrl.logic.signature import OBJECT, Signature
from relrl.logic.terms import Term, variables
from relrl.worlds.model import Domain, Effect, Model, Problem, Schema

# Conditional and quantified effects, subtypes, a constant, costs and a negative goal.
LIFT = """
(define (domain lift)
  (:requirements :adl :action-costs)
  (:types floor person - object child - person)
  (:constants lobby - floor)
  (:predicates (lift-at ?f - floor) (waits ?p - person ?f - floor) (wants ?p - person ?f - floor)
               (inside ?p - person) (served ?p - person) (lit))
  (:functions (fare ?f - floor) - number (total-cost) - number)
  (:action go :parameters (?from ?to - floor)
    :precondition (and (lift-at ?from) (or (lit) (forall (?c - child) (not (inside ?c)))))
    :effect (and (not (lift-at ?from)) (lift-at ?to) (increase (total-cost) (fare ?to))))
  (:action open :parameters (?f - floor)
    :precondition (and (lift-at ?f) (exists (?p - person) (or (waits ?p ?f) (inside ?p))))
    :effect (and (increase (total-cost) 2)
      (forall (?p - person) (when (waits ?p ?f) (and (inside ?p) (not (waits ?p ?f)))))
      (forall (?p - person) (when (and (inside ?p) (wants ?p ?f)) (and (served ?p) (not (inside ?p)))))))
  (:action switch :parameters ()
    :precondition (imply (not (lit)) (lift-at lobby))
    :effect (and (when (lit) (not (lit))) (when (not (lit)) (lit)))))
"""

LIFT_PROBLEM = """
(define (problem morning) (:domain lift)
  (:objects first second - floor ann - person kim - child)
  (:init (lift-at lobby) (waits ann first) (wants ann second) (waits kim second) (wants kim lobby)
         (= (fare lobby) 0) (= (fare first) 1) (= (fare second) 3) (= (total-cost) 0))
  (:goal (and (served ann) (not (waits kim second)) (not (lit))))
  (:metric minimize (total-cost)))
"""

# Derived predicates, with recursion and negation, in preconditions, conditions and the goal.
GRID = """
(define (domain grid)
  (:requirements :adl :derived-predicates)
  (:types node)
  (:predicates (source ?n - node) (line ?a ?b - node) (closed ?a ?b - node) (burnt ?n - node)
               (live ?n - node) (dark ?n - node))
  (:derived (live ?n - node) (or (source ?n) (exists (?m - node) (and (live ?m) (closed ?m ?n)))))
  (:derived (dark ?n - node) (not (live ?n)))
  (:action close :parameters (?a ?b - node)
    :precondition (and (line ?a ?b) (not (closed ?a ?b)) (not (= ?a ?b)))
    :effect (and (closed ?a ?b) (when (and (live ?a) (live ?b)) (burnt ?b))))
  (:action cut :parameters (?a ?b - node)
    :precondition (closed ?a ?b)
    :effect (not (closed ?a ?b)))
  (:action mend :parameters (?n - node)
    :precondition (and (burnt ?n) (dark ?n))
    :effect (not (burnt ?n))))
"""

GRID_PROBLEM = """
(define (problem ring) (:domain grid)
  (:objects s a b c - node)
  (:init (source s) (line s a) (line a b) (line b a) (line b c) (line c c))
  (:goal (and (live b) (dark c) (forall (?n - node) (not (and (burnt ?n) (dark ?n)))))))
"""

PDDL_WORLDS = {"lift": (LIFT, LIFT_PROBLEM), "grid": (GRID, GRID_PROBLEM)}


def write_pddl(folder, name, *, plain=False):
    """The paths of the domain and the problem of one of those worlds. The `plain` ones are for plado."""
    paths = [folder / f"{'plain-' * plain}{part}.pddl" for part in ("domain", "problem")]
    for path, text in zip(paths, PDDL_WORLDS[name], strict=True):
        path.write_text(_without_derived_predicates(text) if plain else text)
    return paths


def _without_derived_predicates(text):
    """plado fails on `:derived`, so each use is spelled out, deep enough for four nodes."""
    text = re.sub(r"  \(:derived .*\n|\(live \?n - node\) \(dark \?n - node\)", "", text)
    text = re.sub(r"\(dark (\S+?)\)", r"(not (live \1))", text)
    return re.sub(r"\(live (\S+?)\)", lambda match: _live(match[1], 3), text)


def _live(node, depth):
    if not depth:
        return f"(source {node})"
    before = f"?m{depth}"
    return f"(or (source {node}) (exists ({before} - node) (and (closed {before} {node}) {_live(before, depth - 1)})))"


class Listed(Model):
    """A domain with given problems."""

    def __init__(self, domain, *problems):
        self.domain, self._problems = domain, problems

    def problems(self, seed=0):
        return self._problems


def effect(adds="true", deletes="true", when="true", cost=0):
    return Effect(parse_query(adds), parse_query(deletes), parse_query(when), cost)


def schema(rule, *effects):
    """An action from `head :- precondition.`"""
    [rule] = parse_rules(rule)
    return Schema(rule.head, rule.body, effects)


def domain_of(arities, *schemas, axioms=""):
    """An untyped domain, whose predicates have the given numbers of arguments."""
    predicates = {name: (OBJECT,) * arity for name, arity in arities.items()}
    actions = {schema.action.name: (OBJECT,) * len(variables(schema.action)) for schema in schemas}
    return Domain(Signature("test", predicates, actions), schemas, parse_rules(axioms))


def problem_of(facts, goal):
    """A problem whose objects are the names in its facts and its goal's atoms."""
    facts, goal = parse_query(facts), parse_query(goal)
    atoms = [literal for literal in (*facts, *goal) if isinstance(literal, Term)]
    return Problem("test", {name: OBJECT for atom in atoms for name in atom.args if isinstance(name, str)}, facts, goal)


ROADS = domain_of(
    {"at": 1, "road": 2},
    schema("drive(A, B) :- at(A), road(A, B).", effect(adds="at(B)", deletes="at(A)", cost=1)),
)
