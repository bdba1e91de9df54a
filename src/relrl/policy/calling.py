"""Kernels for the stack of the subroutines that are running.

The stack is in the heap. A call is an action's atom, which knows its caller and the step at which it began. Two stored
facts show it to rules: that it is on the stack, and, while it is, that it is on top.
"""

from typing import NamedTuple

from relrl.kernels import IndexMatrix, Indices, Words, inline, inner, kernel
from relrl.logic.engine import layout as at
from relrl.logic.engine.calls import put
from relrl.logic.engine.derive import make_changes
from relrl.logic.engine.store import argument, arity, begin_changes, commit_changes, intern, short_key, stage

# A part: the span of its rules, the query for its subgoal, and in the code the keys of a call and of its two facts.
FIRST_RULE, END_OF_RULES, ACHIEVED, CALL_KEY, RUNNING_KEY, ACTIVE_KEY, PART_SIZE = range(7)
# A call's atom.
CALLER, BEGAN = at.NEXT, at.MARK
# The stack: its top, the step at which all its calls must end, and its top when the rules there last had no action.
TOP, LIMIT, ABANDONED = range(1, 4)

SPARE_STEPS, STEPS_PER_OBJECT = 20, 10
"""The most that a call may take, those of its own calls included."""


class Routines(NamedTuple):
    """A compiled policy. Part 0 is its own rules, and the others are its subroutines."""

    rules: Indices
    parts: IndexMatrix
    objects: int
    """The relation that holds all objects."""
    failures: Words
    """For each part, how many calls ended short of its subgoal."""


@inline
def stack_in(heap: Words) -> int:
    return intern(heap, heap, short_key(heap, at.LABEL_TAG, 0, 0))


@inline
def top_call(heap: Words, routines: Routines) -> int:
    """The latest call that is running, or 0."""
    return heap[stack_in(heap) + TOP] if len(routines.parts) > 1 else 0


@inline
def part_of(code: Words, heap: Words, routines: Routines, action: int) -> int:
    """The subroutine that an action calls, or 0."""
    part = len(routines.parts) - 1
    while part and code[routines.parts[part, CALL_KEY]] != heap[action + at.KEY]:
        part -= 1
    return part


@kernel
def push(code: Words, heap: Words, routines: Routines, call: int, step: int) -> int:
    """Begin a call, and return the step at which it must end."""
    stack = stack_in(heap)
    caller = heap[stack + TOP]
    _mark(code, heap, routines, call, caller, 1)
    heap[call + CALLER], heap[call + BEGAN], heap[stack + TOP] = caller, step, call
    if not caller:
        objects = heap[code[routines.objects + at.ADDRESS] + at.COUNT]
        heap[stack + LIMIT] = step + SPARE_STEPS + STEPS_PER_OBJECT * objects
    return int(heap[stack + LIMIT])


@kernel
def pop(code: Words, heap: Words, routines: Routines) -> None:
    """End the latest call."""
    stack = stack_in(heap)
    call = heap[stack + TOP]
    _mark(code, heap, routines, call, heap[call + CALLER], 0)
    heap[stack + TOP] = heap[call + CALLER]


@kernel
def calls_from(code: Words, heap: Words, field: int, out: Indices) -> int:
    """Write the call in a field of the stack and then its callers, and return how many there are."""
    call, count = heap[stack_in(heap) + field], 0
    while call:
        call, count = heap[call + CALLER], put(call, out, count)
    return count


@inline
def _mark(code: Words, heap: Words, routines: Routines, call: int, caller: int, truth: int) -> None:
    make_changes(code, heap)
    begin_changes(heap)
    if caller and not truth:
        stage(heap, _fact(code, heap, routines, caller, ACTIVE_KEY), 1)
    stage(heap, _fact(code, heap, routines, call, RUNNING_KEY), truth)
    stage(heap, _fact(code, heap, routines, call, ACTIVE_KEY), truth)
    if caller and truth:
        stage(heap, _fact(code, heap, routines, caller, ACTIVE_KEY), 0)
    commit_changes(heap)


@inner
def _fact(code: Words, heap: Words, routines: Routines, call: int, column: int) -> int:
    key = routines.parts[part_of(code, heap, routines, call), column]
    for position in range(arity(code, key)):
        code[key + 1 + position] = argument(heap, call, position)
    return intern(heap, code, key)
