"""Kernels that find legal actions and their effects.

A schema is a code record with its precondition and a list of effects. An effect has a query, whose head starts with
the action's parameters, and a list of changes to make for each solution. An action is an atom in the heap.
An effect with draws is made only if they all come out its way: see `chance.py`.
"""

import math

from relrl.kernels import Indices, Words, inline, inner, kernel
from relrl.logic.engine import layout as at
from relrl.logic.engine.arithmetic import to_number
from relrl.logic.engine.calls import put
from relrl.logic.engine.derive import refresh
from relrl.logic.engine.machine import advance, begin, fill
from relrl.logic.engine.store import begin_changes, commit_changes, intern, stage
from relrl.worlds.chance import happens

PRECONDITION, EFFECTS, DRAWN = 1, 2, 3
CONDITION, COST, CHANGES, DRAWS = 1, 2, 3, 4
TRUTH, CHANGE_PATTERN = 1, 2


@inline
def schema_of(code: Words, heap: Words, schema: int, action: int) -> int:
    """The action's schema, in the list that starts at `schema`, or 0."""
    while schema and code[code[schema + PRECONDITION] + at.PATTERN] != heap[action + at.KEY]:
        schema = code[schema + at.SIBLING]
    return schema


@inline
def stage_effects(code: Words, heap: Words, schema: int, action: int) -> float:
    """Stage the changes of a legal action, and return its cost. Any draws follow the database's seed."""
    return stage_outcome(code, heap, schema, action, heap[:0])


@inner
def stage_outcome(code: Words, heap: Words, schema: int, action: int, path: Words) -> float:
    """As `stage_effects`, for the outcome that a path leads to, or for a random one if the path is empty."""
    begin_changes(heap)
    cost, code[schema + DRAWN] = 0.0, 0
    effect = code[schema + EFFECTS]
    while effect:
        begin(code, heap, code[effect + CONDITION], action)
        while advance(code, heap, code[effect + CONDITION], False):
            if code[effect + DRAWS] and not happens(code, heap, code[effect + DRAWS], schema + DRAWN, path):
                continue
            cost += to_number(code[code[effect + COST]])
            change = code[effect + CHANGES]
            while change:
                stage(heap, intern(heap, code, fill(code, change + CHANGE_PATTERN)), code[change + TRUTH])
                change = code[change + at.SIBLING]
        effect = code[effect + at.SIBLING]
    # Only now, so that a kernel which is run again in a larger heap draws the same numbers.
    heap[at.RANDOM] += code[schema + DRAWN]
    return cost


@inner
def holds(code: Words, heap: Words, query: int, atom: int) -> bool:
    begin(code, heap, query, atom)
    return advance(code, heap, query, False)


@kernel
def legal_actions(code: Words, heap: Words, schema: int, out: Indices) -> int:
    refresh(code, heap)
    count = 0
    while schema:
        query = code[schema + PRECONDITION]
        begin(code, heap, query, 0)
        while advance(code, heap, query, False):
            count = put(intern(heap, code, query + at.PATTERN), out, count)
        schema = code[schema + at.SIBLING]
    return count


@kernel
def take(code: Words, heap: Words, schemas: int, action: int) -> float:
    """Take an action and return its cost; if it is not legal, do nothing and return NaN."""
    refresh(code, heap)
    schema = schema_of(code, heap, schemas, action)
    if not schema or not holds(code, heap, code[schema + PRECONDITION], action):
        return math.nan
    cost = stage_effects(code, heap, schema, action)
    commit_changes(heap)
    return cost


@kernel
def due_changes(code: Words, heap: Words, out: Indices) -> int:
    """Write the atoms that the next refresh will flip."""
    count, atom = 0, heap[at.PENDING]
    while atom:
        if heap[atom + at.TRUE] != heap[atom + at.WANTED]:
            count = put(atom, out, count)
        atom = heap[atom + at.NEXT]
    return count
