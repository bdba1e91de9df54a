from small_worlds import FERRY, ferry_policy, ferry_problem, write_world

import relrl
from relrl.report.towers import HAND, towers

# The blocks world with a hand, under other names, and with `on` the other way round.
CRATES = """(define (domain crates)
  (:predicates (bears ?lower ?upper) (top ?x) (floor ?x) (hoisted ?x) (idle))
  (:action lift :parameters (?x ?y) :precondition (and (bears ?y ?x) (top ?x) (idle))
    :effect (and (hoisted ?x) (top ?y) (not (bears ?y ?x)) (not (top ?x)) (not (idle))))
  (:action lower :parameters (?x) :precondition (hoisted ?x)
    :effect (and (floor ?x) (top ?x) (idle) (not (hoisted ?x)))))"""

PILE = """(define (problem pile) (:domain crates) (:objects a b c)
  (:init (floor a) (bears a b) (bears b c) (top c) (idle)) (:goal (and (floor c) (floor b))))"""


def test_towers_are_told_by_their_shape_and_not_by_their_names(tmp_path):
    found = towers(relrl.explain(None, relrl.pddl(*write_world(tmp_path, CRATES, {"p.pddl": PILE}))).recording)
    start, *moves = (
        {found.blocks[place.block]: (place.column, place.height) for place in places}
        for places in (found.start, *found.moves)
    )
    assert start == {"a": (0, 0), "b": (0, 1), "c": (0, 2)}
    assert moves == [{"c": (HAND, 0)}, {"c": (1, 0)}, {"b": (HAND, 0)}, {"b": (2, 0)}]


def test_cars_at_places_are_no_towers(tmp_path):
    world = relrl.pddl(*write_world(tmp_path, FERRY, {"p.pddl": ferry_problem(1)}))
    assert towers(relrl.explain(ferry_policy(), world).recording) is None
