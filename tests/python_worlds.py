"""Black boxes, written as loosely as a user may."""

import random

import relrl
from relrl.logic.reader import parse_rules


class Corridor:
    """Walk to the exit at the right end. The cell at the left end is a pit."""

    signature = relrl.declare(
        "corridor", predicates="at(cell), next(cell, cell), exit(cell), pit(cell)", actions="walk(cell)"
    )

    def __init__(self, size=4, start=None):
        self.size, self.start = size, start

    def reset(self, seed=None):
        if seed is not None:
            self.random = random.Random(seed)
        self.at = self.start or self.random.randrange(1, self.size - 1)
        return self.facts(), ()

    @property
    def solved(self):
        return self.at == self.size - 1

    def facts(self):
        cells = [("next", f"c{cell}", f"c{cell + 1}") for cell in range(self.size - 1)]
        return [*cells, f"at(c{self.at})", "pit(c0)", ["exit", f"c{self.size - 1}"]]

    def legal_actions(self):
        return [("walk", f"c{self.at + step}") for step in (-1, 1)]

    def step(self, action):
        self.at = int(action[1][1:])
        return self.facts(), -1, self.at in (0, self.size - 1), False


class Meter:
    """No goal: for three steps, `pay` costs 1 and `dodge` costs 4."""

    signature = relrl.declare("meter", predicates="time(number)", actions="pay, dodge")
    discount = 0.5

    def reset(self, seed=None):
        self.time = 0
        return [("time", 0)], None

    def legal_actions(self):
        return {"pay", "dodge"}

    def step(self, action):
        self.time += 1
        return [("time", self.time)], {"pay": -1, "dodge": -4}[action], False, self.time == 3


def policy_for(world, rules):
    return relrl.Policy(world.signature, parse_rules(rules))


RIGHT, LEFT = "walk(To) :- at(From), next(From, To).", "walk(To) :- at(From), next(To, From)."
