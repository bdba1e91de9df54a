"""Gymnasium's Taxi. Needs `pip install 'relrl[gymnasium]'`.

relrl train examples/taxi.py:make -o taxi.pl
"""

import gymnasium

import relrl

SIGNATURE = relrl.declare(
    "taxi",
    predicates="at(cell), waiting(cell), aboard, destination(cell), road(cell, direction, cell)",
    actions="drive(direction), pickup, dropoff",
    constants=dict.fromkeys(["south", "north", "east", "west"], "direction"),
)
ACTIONS = {"drive(south)": 0, "drive(north)": 1, "drive(east)": 2, "drive(west)": 3, "pickup": 4, "dropoff": 5}


def cell(row, column):
    return f"r{row}c{column}"


def roads(picture):
    """The map as Taxi draws it: a colon between two cells is open, and a bar is a wall."""
    for row in range(5):
        for column in range(5):
            here, below, right = cell(row, column), cell(row + 1, column), cell(row, column + 1)
            if row < 4:
                yield from [("road", here, "south", below), ("road", below, "north", here)]
            if picture[row + 1, 2 * column + 2] == b":":
                yield from [("road", here, "east", right), ("road", right, "west", here)]


def make(rainy: bool = False):
    env = gymnasium.make("Taxi-v4", is_rainy=rainy)
    taxi = env.unwrapped
    streets, stands = frozenset(roads(taxi.desc)), [cell(*stand) for stand in taxi.locs]

    def facts(observation):
        row, column, passenger, destination = taxi.decode(observation)
        rider = ("aboard",) if passenger == len(stands) else ("waiting", stands[passenger])
        return streets | {("at", cell(row, column)), rider, ("destination", stands[destination])}

    # Taxi's mask would give away where `pickup` and `dropoff` are of use.
    return relrl.from_gymnasium(
        env, SIGNATURE, facts=facts, actions=ACTIONS, solved=lambda _, reward: reward > 0, masked=False
    )
