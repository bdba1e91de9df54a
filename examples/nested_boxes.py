"""Pick the crate with the prize. Each holds a chain of boxes, one inside the next.

The prize is in an innermost box, and no fixed number of variables can follow every chain.

relrl train examples/nested_boxes.py:NestedBoxes --learner tiles --steps 30000 -o boxes.pl
"""

import itertools
import random

import relrl

CRATES = "north", "south", "east", "west"


class NestedBoxes:
    signature = relrl.declare(
        "boxes", predicates="crate(thing), holds(thing, thing), prize(thing)", actions="pick(thing)"
    )

    def __init__(self, depth: int = 4):
        self.depth = depth

    def reset(self, seed=None):
        if seed is not None:
            self.random = random.Random(seed)
        facts, innermost = [("crate", crate) for crate in CRATES], {}
        for crate in CRATES:
            chain = [crate, *(f"{crate}{level}" for level in range(self.random.randint(0, self.depth)))]
            facts += [("holds", outer, inner) for outer, inner in itertools.pairwise(chain)]
            innermost[crate] = chain[-1]
        self.winner = self.random.choice(CRATES)
        return [*facts, ("prize", innermost[self.winner])], ()

    def legal_actions(self):
        return [("pick", crate) for crate in CRATES]

    def step(self, action):
        return [], int(action[1] == self.winner), True, False
