"""A world as a black box: fetch the boxes that are ordered. A box can be shipped only when nothing is on it.

relrl train examples/warehouse.py:Warehouse --size 3-5 -o warehouse.pl
"""

import itertools
import random

import relrl


class Warehouse:
    signature = relrl.declare(
        "warehouse", predicates="on(box, box), stored(box), shipped(box)", actions="unstack(box), ship(box)"
    )

    def __init__(self, size=4):
        self.boxes = [f"b{number}" for number in range(size)]

    def reset(self, seed=None):
        if seed is not None:
            self.random = random.Random(seed)
        order = self.random.sample(self.boxes, len(self.boxes))
        self.on = {upper: lower for upper, lower in itertools.pairwise(order) if self.random.random() < 0.7}
        self.stored, self.ordered = set(order), self.random.sample(order, 1 + len(order) // 4)
        return self.facts(), [("shipped", box) for box in self.ordered]

    def facts(self):
        places = [("stored" if box in self.stored else "shipped", box) for box in self.boxes]
        return places + [("on", upper, lower) for upper, lower in self.on.items()]

    def legal_actions(self):
        free = self.stored.difference(self.on.values())
        return [("ship", box) for box in free] + [("unstack", box) for box in free if box in self.on]

    def step(self, action):
        verb, box = action
        self.on.pop(box, None)
        if verb == "ship":
            self.stored.remove(box)
        mistake = verb == "ship" and box not in self.ordered
        return self.facts(), -20 if mistake else -1, mistake, False
