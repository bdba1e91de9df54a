"""Worlds with chance or rewards, as PPDDL and as black boxes."""

import itertools
import random

from small_worlds import write_world

import relrl

# Each gorge has a short rope, which may snap, and a way round by two ledges. Steps often fail, and do no harm.
GORGES = """
(define (domain gorges)
  (:predicates (at ?p) (path ?a ?b) (rope ?a ?b))
  (:action walk :parameters (?a ?b) :precondition (and (at ?a) (path ?a ?b))
    :effect (probabilistic 0.6 (and (at ?b) (not (at ?a)))))
  (:action swing :parameters (?a ?b) :precondition (and (at ?a) (rope ?a ?b))
    :effect (and (not (at ?a)) (probabilistic HOLDS (at ?b)))))
"""


def gorges(folder, sizes, holds=0.98):
    problems = {}
    for size in sizes:
        places = [f"p{number}" for number in range(3 * size + 1)]
        paths = " ".join(f"(path {a} {b}) (path {b} {a})" for a, b in itertools.pairwise(places))
        ropes = " ".join(f"(rope {a} {b})" for a, b in itertools.pairwise(places[::3]))
        problems[f"{size}.pddl"] = f"""(define (problem p) (:domain gorges) (:objects {" ".join(places)})
            (:init (at p0) {paths} {ropes}) (:goal (at {places[-1]})))"""
    return relrl.pddl(*write_world(folder, GORGES.replace("HOLDS", str(holds)), problems))


# No goal. Picking pays a little at once, and three times as much if one waits until the fruit is ripe.
ORCHARD = """
(define (domain orchard) (:requirements :rewards :probabilistic-effects :conditional-effects)
  (:predicates (tree ?t) (ripe ?t))
  (:action pick :parameters (?t) :precondition (tree ?t)
    :effect (and (increase (reward) 1) (when (ripe ?t) (and (increase (reward) 9) (not (ripe ?t))))))
  (:action water :parameters (?t) :precondition (tree ?t) :effect (probabilistic 0.7 (ripe ?t))))
"""


def orchard(folder, sizes):
    problems = {}
    for size in sizes:
        trees = [f"t{number}" for number in range(size)]
        problems[f"{size}.pddl"] = f"""(define (problem p) (:domain orchard) (:objects {" ".join(trees)})
            (:init {" ".join(f"(tree {tree})" for tree in trees)}) (:metric maximize (reward)))"""
    return relrl.pddl(*write_world(folder, ORCHARD, problems))


class Maze:
    """A new maze in each episode, under names that mean nothing. Moves have no arguments, and a wall stops them."""

    signature = relrl.declare(
        "zv", predicates="qa(k), qb(k), qc, la(k, k), lb(k, k), lc(k, k), ld(k, k), qd(k)", actions="ma, mb, mc, md, mx"
    )
    _MOVES = (("a", 0, 1), ("b", 1, 0), ("c", 0, -1), ("d", -1, 0))

    def __init__(self, size=3, slip=0.0):
        self.size, self.slip, self.max_steps = size, slip, 10 * size * size

    def reset(self, seed=None):
        if seed is not None:
            self.random = random.Random(seed)
        cells, self.links = list(itertools.product(range(self.size), repeat=2)), {}
        joined = {cells[0]}
        while len(joined) < len(cells):
            (x, y), way = self.random.choice(sorted(joined)), self.random.randrange(4)
            name, dx, dy = self._MOVES[way]
            if (other := (x + dx, y + dy)) in cells and other not in joined:
                joined.add(other)
                self.links |= {((x, y), name): other, (other, self._MOVES[way - 2][0]): (x, y)}
        self.at, self.key, self.exit = self.random.sample(cells, 3)
        self.map = [(f"l{name}", _cell(here), _cell(there)) for (here, name), there in self.links.items()]
        return self.facts(), ()

    @property
    def solved(self):
        return self.key is None and self.at == self.exit

    def facts(self):
        key = ("qb", _cell(self.key)) if self.key else ("qc",)
        return [*self.map, ("qa", _cell(self.at)), key, ("qd", _cell(self.exit))]

    def legal_actions(self):
        return ["ma", "mb", "mc", "md", "mx"]

    def step(self, action):
        if action == "mx" and self.at == self.key:
            self.key = None
        elif self.random.random() >= self.slip:
            self.at = self.links.get((self.at, action[1]), self.at)
        return self.facts(), -1, self.solved, False


def _cell(place):
    return f"k{(place[0] * 37 + place[1]) * 101 % 1369}"


class Farm:
    """Plants wilt at random, so that states hardly ever recur. Watering costs, and helps only a dry plant."""

    signature = relrl.declare("farm", predicates="dry(plant), green(plant)", actions="water(plant), rest")
    max_steps = 30

    def __init__(self, size=16):
        self.plants = [f"p{number}" for number in range(size)]

    def reset(self, seed=None):
        if seed is not None:
            self.random = random.Random(seed)
        self.dry = {plant for plant in self.plants if self.random.random() < 0.2}
        return self.facts(), ()

    def facts(self):
        return [("dry" if plant in self.dry else "green", plant) for plant in self.plants]

    def legal_actions(self):
        return [("rest",), *(("water", plant) for plant in self.plants)]

    def step(self, action):
        reward = len(self.plants) - len(self.dry) - (action[0] == "water")
        self.dry = (self.dry - set(action[1:])) | {plant for plant in self.plants if self.random.random() < 0.04}
        return self.facts(), reward, False, False


class Dial:
    """A number, to be turned to the one that the goal names."""

    signature = relrl.declare("dial", predicates="shows(number)", actions="up, down")
    max_steps = 200

    def __init__(self, size=6):
        self.size = size

    def reset(self, seed=None):
        if seed is not None:
            self.random = random.Random(seed)
        self.shown, self.wanted = self.random.sample(range(self.size), 2)
        return [("shows", self.shown)], [("shows", self.wanted)]

    def legal_actions(self):
        return ["up", "down"]

    def step(self, action):
        self.shown = min(self.size - 1, max(0, self.shown + (1 if action == "up" else -1)))
        return [("shows", self.shown)], -1, self.shown == self.wanted, False
