"""Kernels that find legal actions and their effects.

A schema is a code record with its precondition, a list of effects, and last the relations that the precondition reads.
An effect has a query, whose head starts with the action's parameters, and a list of changes to make for each
solution. An action is an atom in the heap.
An effect with draws is made only if they all come out its way: see `chance.py`.
"""

from relrl.kernels import Indices, Words, inline, inner, kernel
from relrl.logic.engine import layout as at
from relrl.logic.engine.arithmetic import to_number
from relrl.logic.engine.calls import change, put
from relrl.logic.engine.derive import make_changes, refresh
from relrl.logic.engine.machine import advance, begin, fill, sweep
from relrl.logic.engine.store import begin_changes, commit_changes, intern, next_atom, stage
from relrl.worlds.chance import happens

PRECONDITION, EFFECTS, DRAWN, READS = 1, 2, 3, 4
CONDITION, COST, CHANGES, DRAWS, CONDITIONAL = 1, 2, 3, 4, 5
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
        # Without a condition, binding the parameters is all there is to do.
        once = not code[effect + CONDITIONAL]
        while once or (code[effect + CONDITIONAL] and advance(code, heap, code[effect + CONDITION], False)):
            once = False
            if code[effect + DRAWS] and not happens(code, heap, code[effect + DRAWS], schema + DRAWN, path):
                continue
            cost += to_number(code[code[effect + COST]])
            atom = code[effect + CHANGES]
            while atom:
                stage(heap, intern(heap, code, fill(code, atom + CHANGE_PATTERN)), code[atom + TRUTH])
                atom = code[atom + at.SIBLING]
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
        count = put_actions(code, heap, schema, out, count)
        schema = code[schema + at.SIBLING]
    return count


@inner
def put_actions(code: Words, heap: Words, schema: int, out: Indices, count: int) -> int:
    """Append the legal actions of one schema."""
    query = code[schema + PRECONDITION]
    begin(code, heap, query, 0)
    while sweep(code, heap, query):
        count = put(intern(heap, code, query + at.PATTERN), out, count)
    return count


@kernel
def restart(code: Words, heap: Words, relations: Indices, atoms: Indices) -> None:
    """Replace the facts of some relations. They are left in the order that a new database would have them in."""
    make_changes(code, heap)
    begin_changes(heap)
    stage_deletion(code, heap, relations)
    commit_changes(heap)
    change(code, heap, atoms[:0], atoms)


@inline
def stage_deletion(code: Words, heap: Words, relations: Indices) -> None:
    for relation in relations:
        atom = heap[code[relation + at.ADDRESS] + at.FIRST]
        while atom:
            stage(heap, atom, 0)
            atom = next_atom(heap, atom, -1)


@inline
def put_changes(heap: Words, out: Indices, count: int) -> int:
    """Append the atoms that the staged changes would flip."""
    atom = heap[at.STAGED]
    while atom:
        if heap[atom + at.TRUE] != heap[atom + at.WANTED]:
            count = put(atom, out, count)
        atom = heap[atom + at.NEXT]
    return count
