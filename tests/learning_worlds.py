"""Seeded PDDL worlds, each of which needs another part of the rule learner."""

import random
from itertools import pairwise

from small_worlds import FERRY, write_world

import relrl


def _problem(objects, facts, goal):
    facts, goal = " ".join(facts), " ".join(goal)
    return f"(define (problem p) (:domain d) (:objects {objects}) (:init {facts}) (:goal (and {goal})))"


def _names(stem, count):
    return [f"{stem}{number}" for number in range(count)]


def ferry(size, rng):
    cars, places = _names("car", size), _names("place", size + 1)
    trips = {car: rng.sample(places, 2) for car in cars}
    facts = ["(empty)", f"(at-ferry {rng.choice(places)})", *(f"(at {car} {trips[car][0]})" for car in cars)]
    goal = [f"(at {car} {trips[car][1]})" for car in cars]
    return _problem(f"{' '.join(cars)} - car {' '.join(places)} - location", facts, goal)


# Untyped, and a road map: the way to a letter is found by `closer`.
POST = """
(define (domain post)
  (:predicates (town ?t) (letter ?l) (road ?a ?b) (van ?t) (lies ?l ?t) (carried ?l))
  (:action drive :parameters (?a ?b) :precondition (and (van ?a) (road ?a ?b)) :effect (and (van ?b) (not (van ?a))))
  (:action collect :parameters (?l ?t) :precondition (and (letter ?l) (van ?t) (lies ?l ?t))
    :effect (and (carried ?l) (not (lies ?l ?t))))
  (:action deliver :parameters (?l ?t) :precondition (and (van ?t) (carried ?l))
    :effect (and (lies ?l ?t) (not (carried ?l)))))
"""


def post(size, rng):
    towns, letters = _names("town", 2 * size + 1), _names("letter", size)
    roads = [(town, rng.choice(towns[max(0, place - 1) : place + 1])) for place, town in enumerate(towns[1:])]
    trips = {letter: rng.sample(towns, 2) for letter in letters}
    facts = [
        f"(van {towns[0]})",
        *(f"(town {town})" for town in towns),
        *(f"(road {a} {b}) (road {b} {a})" for a, b in roads),
    ]
    facts += [f"(letter {letter}) (lies {letter} {trips[letter][0]})" for letter in letters]
    return _problem(" ".join(towns + letters), facts, [f"(lies {letter} {trips[letter][1]})" for letter in letters])


# Dead ends: the river runs one way, and a raft that has gone past a castaway cannot go back.
RIVER = """
(define (domain river)
  (:types bank castaway)
  (:predicates (flows ?a ?b - bank) (raft ?b - bank) (waits ?c - castaway ?b - bank) (aboard ?c - castaway))
  (:action drift :parameters (?a ?b - bank) :precondition (and (raft ?a) (flows ?a ?b))
    :effect (and (raft ?b) (not (raft ?a))))
  (:action rescue :parameters (?c - castaway ?b - bank) :precondition (and (raft ?b) (waits ?c ?b))
    :effect (and (aboard ?c) (not (waits ?c ?b)))))
"""


def river(size, rng):
    banks, castaways = _names("bank", size + 2), _names("castaway", size)
    facts = [f"(raft {banks[0]})", *(f"(flows {a} {b})" for a, b in pairwise(banks))]
    facts += [f"(waits {castaway} {rng.choice(banks)})" for castaway in castaways]
    goal = [f"(aboard {castaway})" for castaway in castaways]
    return _problem(f"{' '.join(banks)} - bank {' '.join(castaways)} - castaway", facts, goal)


# Each bus serves two neighbouring stops, so a rider changes buses many times, and never rides the wrong way.
BUSES = """
(define (domain buses)
  (:types bus stop rider)
  (:predicates (serves ?b - bus ?s - stop) (parked ?b - bus ?s - stop)
               (at ?r - rider ?s - stop) (on ?r - rider ?b - bus))
  (:action run :parameters (?b - bus ?from ?to - stop) :precondition (and (parked ?b ?from) (serves ?b ?to))
    :effect (and (not (parked ?b ?from)) (parked ?b ?to)))
  (:action board :parameters (?r - rider ?b - bus ?s - stop) :precondition (and (at ?r ?s) (parked ?b ?s))
    :effect (and (on ?r ?b) (not (at ?r ?s))))
  (:action alight :parameters (?r - rider ?b - bus ?s - stop) :precondition (and (on ?r ?b) (parked ?b ?s))
    :effect (and (at ?r ?s) (not (on ?r ?b)))))
"""


def buses(size, rng):
    stops, fleet, riders = _names("stop", size + 2), _names("bus", size + 1), _names("rider", size)
    trips = {rider: rng.sample(stops, 2) for rider in riders}
    facts = [f"(at {rider} {trips[rider][0]})" for rider in riders]
    for bus, ends in zip(fleet, pairwise(stops), strict=True):
        facts += [f"(parked {bus} {rng.choice(ends)})", *(f"(serves {bus} {stop})" for stop in ends)]
    objects = f"{' '.join(stops)} - stop {' '.join(fleet)} - bus {' '.join(riders)} - rider"
    return _problem(objects, facts, [f"(at {rider} {trips[rider][1]})" for rider in riders])


# The way to the treasure is barred, and the lever for each door may be anywhere before it.
VAULT = """
(define (domain vault)
  (:requirements :typing :negative-preconditions)
  (:types room door)
  (:predicates (joins ?d - door ?a ?b - room) (in ?r - room) (shut ?d - door) (lever ?d - door ?r - room)
               (treasure ?r - room) (looted ?r - room))
  (:action walk :parameters (?a ?b - room ?d - door) :precondition (and (in ?a) (joins ?d ?a ?b) (not (shut ?d)))
    :effect (and (in ?b) (not (in ?a))))
  (:action pull :parameters (?d - door ?r - room) :precondition (and (in ?r) (lever ?d ?r) (shut ?d))
    :effect (not (shut ?d)))
  (:action loot :parameters (?r - room) :precondition (and (in ?r) (treasure ?r)) :effect (looted ?r)))
"""


def vault(size, rng):
    rooms, doors = _names("room", 2 * size + 1), _names("door", 2 * size)
    facts = [f"(in {rooms[0]})", f"(treasure {rooms[-1]})"]
    for place, door in enumerate(doors, 1):
        near, far = rng.choice(rooms[max(0, place - 2) : place]), rooms[place]
        facts += [f"(joins {door} {near} {far}) (joins {door} {far} {near})"]
        facts += [f"(shut {door}) (lever {door} {rng.choice(rooms[:place])})"] * (place % 2 == 0)
    return _problem(f"{' '.join(rooms)} - room {' '.join(doors)} - door", facts, [f"(looted {rooms[-1]})"])


WORLDS = {
    "ferry": (FERRY, ferry),
    "post": (POST, post),
    "river": (RIVER, river),
    "buses": (BUSES, buses),
    "vault": (VAULT, vault),
}


def write(folder, name, sizes, seed=0):
    """The paths of a domain and of a folder with a problem of each size."""
    (domain, make), rng = WORLDS[name], random.Random(seed)
    return write_world(folder, domain, {f"p{number}.pddl": make(size, rng) for number, size in enumerate(sizes)})


def world(folder, name, sizes, seed=0):
    return relrl.pddl(*write(folder, name, sizes, seed))
