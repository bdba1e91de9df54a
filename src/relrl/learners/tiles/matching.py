"""The value of a feature for an action, with as little matching as possible.

The engine keeps derived facts, and a digest of each relation, up to date from each step's changes. A value is filed
under the digests of the relations that its query reads and the arguments that it looks at. So all tiles, and all
actions that agree on those arguments, share one match; and it stands until a change touches what it read.
"""

import math

import numpy as np

from relrl.kernels import Words, inline, inner
from relrl.learners.tiles import layout as of
from relrl.learners.tiles.layout import Agent
from relrl.logic.engine import layout as at
from relrl.logic.engine.arithmetic import to_number
from relrl.logic.engine.machine import advance, begin
from relrl.logic.engine.store import argument, arity, mix


@inline
def measure(code: Words, heap: Words, agent: Agent, feature: int, action: int) -> float:
    """A numeric feature's value, or another's cell. NaN if it has none."""
    features, matches = agent.features, agent.matches
    case = features[feature, of.CASES]
    while case and code[case + of.TAG] != heap[action + at.KEY]:
        case = code[case + at.SIBLING]
    if not case:
        return 1.0 if features[feature, of.KIND] == of.BOOLEAN else math.nan
    key, reads = code[case + of.QUERY], features[feature, of.READS]
    for place in range(code[reads]):
        key += heap[code[code[reads + 1 + place] + at.ADDRESS] + at.DIGEST]
    key = mix(key)
    for place in range(code[case + of.POSITIONS]):
        key = mix(key + argument(heap, action, code[case + of.POSITIONS + 1 + place]))
    slot = key & len(matches) - 2
    if matches[slot] != key:
        value = _match(
            code, heap, code[case + of.QUERY], action, features[feature, of.KIND], features[feature, of.LISTED]
        )
        matches[slot], matches[slot + 1] = key, np.float64(value).view(np.int64)
    return np.int64(matches[slot + 1]).view(np.float64)


@inner
def _match(code: Words, heap: Words, query: int, action: int, kind: int, listed: int) -> float:
    begin(code, heap, query, action)
    if kind == of.BOOLEAN:
        return 0.0 if advance(code, heap, query, False) else 1.0
    least = math.inf
    while advance(code, heap, query, False):
        value = code[query + at.PATTERN + arity(code, query + at.PATTERN)]
        if kind != of.ENUMERATED:
            least = min(least, to_number(value))
        for cell in range(code[listed] if kind == of.ENUMERATED else 0):
            if code[listed + 1 + cell] == value:
                least = min(least, cell)
    return least if least < math.inf else math.nan


@inline
def cell_of(agent: Agent, feature: int, value: float, cut: float) -> int:
    """The cell of a value. No value is in the one after the last."""
    if value != value:
        return agent.features[feature, of.CELLS]
    return int(value) if agent.features[feature, of.KIND] < of.INTEGER else int(value >= cut)
