"""MiniGrid's DoorKey, fully observed. Needs `pip install 'relrl[minigrid]'`.

relrl train examples/doorkey.py:make --size 5-6 -o doorkey.pl
relrl evaluate doorkey.pl examples/doorkey.py:make --size 16
"""

import functools

import numpy as np
from minigrid.core.constants import OBJECT_TO_IDX, STATE_TO_IDX
from minigrid.envs import DoorKeyEnv
from minigrid.wrappers import FullyObsWrapper

import relrl

SIGNATURE = relrl.declare(
    "doorkey",
    predicates=[
        "at(pose), carrying, key(cell), door(cell), closed(cell), locked(cell), exit(cell)",
        "leads(pose, move, pose), stands(pose, cell), faces(pose, cell)",
    ],
    actions="go(move), pickup, drop, toggle",
    constants=dict.fromkeys(["left", "right", "forward"], "move"),
)
ACTIONS = {"go(left)": 0, "go(right)": 1, "go(forward)": 2, "pickup": 3, "drop": 4, "toggle": 5}
HEADINGS = [("east", 1, 0), ("south", 0, 1), ("west", -1, 0), ("north", 0, -1)]


def cell(x, y):
    return f"x{x}y{y}"


def pose(x, y, heading):
    """A cell, and the way that the agent faces in it."""
    return f"{cell(x, y)}_{HEADINGS[heading % 4][0]}"


@functools.lru_cache(256)
def geometry(walls, size):
    """What follows from the walls alone. It does not say that a key or a closed door is in the way."""
    free = {(x, y) for x in range(size) for y in range(size) if not walls[x * size + y]}
    found = set()
    for x, y in free:
        for heading, (_, dx, dy) in enumerate(HEADINGS):
            here = pose(x, y, heading)
            found.add(("stands", here, cell(x, y)))
            found.add(("leads", here, "left", pose(x, y, heading - 1)))
            found.add(("leads", here, "right", pose(x, y, heading + 1)))
            if (x + dx, y + dy) in free:
                found.add(("faces", here, cell(x + dx, y + dy)))
                found.add(("leads", here, "forward", pose(x + dx, y + dy, heading)))
    return frozenset(found)


def facts(observation):
    kinds, states = observation["image"][:, :, 0], observation["image"][:, :, 2]

    def places(kind):
        return np.argwhere(kinds == OBJECT_TO_IDX[kind]).tolist()

    scene = {("at", pose(x, y, states[x, y])) for x, y in places("agent")}
    scene |= {("key", cell(x, y)) for x, y in places("key")} or {("carrying",)}
    scene |= {("exit", cell(x, y)) for x, y in places("goal")}
    for x, y in places("door"):
        scene.add(("door", cell(x, y)))
        if states[x, y] != STATE_TO_IDX["open"]:
            scene.add(("closed", cell(x, y)))
        if states[x, y] == STATE_TO_IDX["locked"]:
            scene.add(("locked", cell(x, y)))
    return geometry((kinds == OBJECT_TO_IDX["wall"]).tobytes(), len(kinds)) | scene


def make(size: int = 5):
    env = FullyObsWrapper(DoorKeyEnv(size=size))
    return relrl.from_gymnasium(env, SIGNATURE, facts=facts, actions=ACTIONS, solved=lambda _, reward: reward > 0)
