"""Kernels that choose actions by query, and play episodes."""

from typing import NamedTuple

from relrl.kernels import Indices, Reals, Words, inline, inner, kernel
from relrl.logic.engine import layout as at
from relrl.logic.engine.derive import refresh
from relrl.logic.engine.machine import advance, begin, pass_over_bodies, sweep
from relrl.logic.engine.store import commit_changes, intern, random_below, short_key
from relrl.policy import calling
from relrl.policy.calling import Routines, part_of, pop, push, stack_in, top_call
from relrl.worlds.transitions import holds, schema_of, stage_effects

# How an action is chosen: the first match of the first rule that has one, any match of that rule, any match of any
# rule, or that with equal chances, which takes listing them all.
FIRST_MATCH, RANDOM_MATCH, RANDOM_RULE, UNIFORM = range(4)

PAUSED, SOLVED, LOOP, STUCK = range(4)


class Setting(NamedTuple):
    """What an episode is played with. It is a loop when a state comes up more than `visits` times."""

    schemas: int
    goal: int
    ties: int
    visits: int


class Trace(NamedTuple):
    """An episode so far. `marks` holds its length and, after a loop, the step at which the state last came up."""

    actions: Indices
    costs: Reals
    marks: Words


@kernel
def choose(code: Words, heap: Words, rules: Indices, ties: int) -> int:
    """The action that the rules choose, or 0. A negative address puts a rule in the tier of the one before it."""
    refresh(code, heap)
    action = matches = start = 0
    shuffled = ties in (RANDOM_MATCH, RANDOM_RULE)
    while start < len(rules):
        size = 1
        while start + size < len(rules) and (ties == RANDOM_RULE or rules[start + size] < 0):
            size += 1
        first = random_below(heap, size) if shuffled and size > 1 else 0
        for index in range(first, first + size):
            rule = abs(int(rules[start + index % size]))
            begin(code, heap, rule, 0)
            if shuffled:
                pass_over_bodies(code, heap, rule)
            while sweep(code, heap, rule) if ties == UNIFORM else advance(code, heap, rule, shuffled):
                matches += 1
                if matches == 1 or not random_below(heap, matches):
                    action = intern(heap, code, rule + at.PATTERN)
                if ties != UNIFORM:
                    return action
        start += size
    return action


@kernel
def decide(code: Words, heap: Words, routines: Routines, step: int, ties: int, top: bool) -> int:
    """The primitive action for an episode's step, or 0. Without `top`, only the calls on the stack may choose."""
    while top or top_call(heap, routines):
        call = top_call(heap, routines)
        part = routines.parts[part_of(code, heap, routines, call)]
        refresh(code, heap)
        if call and holds(code, heap, part[calling.ACHIEVED], 0):
            pop(code, heap, routines)
        elif call and step >= heap[stack_in(heap) + calling.LIMIT]:
            _fail(code, heap, routines, call)
        else:
            action = choose(code, heap, routines.rules[part[calling.FIRST_RULE] : part[calling.END_OF_RULES]], ties)
            if part_of(code, heap, routines, action):
                push(code, heap, routines, action, step)
            elif action or not _give_up(code, heap, routines, step):
                return action
    return 0


@inline
def _fail(code: Words, heap: Words, routines: Routines, call: int) -> None:
    pop(code, heap, routines)
    routines.failures[part_of(code, heap, routines, call)] += 1


@inline
def _give_up(code: Words, heap: Words, routines: Routines, step: int) -> bool:
    """End the calls up to one that has acted, if any has: the others' callers would only choose them again."""
    heap[stack_in(heap) + calling.ABANDONED] = top_call(heap, routines)
    while top_call(heap, routines):
        call = top_call(heap, routines)
        _fail(code, heap, routines, call)
        if heap[call + calling.BEGAN] < step:
            return True
    return False


@kernel
def play(code: Words, heap: Words, setting: Setting, routines: Routines, trace: Trace, until: int) -> int:
    """Go on with an episode until it ends or has `until` steps."""
    while True:
        refresh(code, heap)
        step, is_in_call = trace.marks[0], top_call(heap, routines) != 0
        if holds(code, heap, setting.goal, 0):
            return SOLVED
        # A call that goes round in circles is no loop yet, as its step limit will end it.
        if setting.visits and not is_in_call and _visit(heap, trace, step) > setting.visits:
            return LOOP
        if step == until:
            return PAUSED
        action = decide(code, heap, routines, step, setting.ties, not is_in_call)
        if action:
            _take(code, heap, setting, trace, action)
        elif not is_in_call:
            return STUCK


@inner
def _take(code: Words, heap: Words, setting: Setting, trace: Trace, action: int) -> None:
    step = trace.marks[0]
    trace.costs[step] = stage_effects(code, heap, schema_of(code, heap, setting.schemas, action), action)
    trace.actions[step], trace.marks[0] = action, step + 1
    commit_changes(heap)


@inline
def _visit(heap: Words, trace: Trace, step: int) -> int:
    """Count this step's visit to the state, once however often the step is begun, and return the count."""
    visit = intern(heap, heap, short_key(heap, at.VISIT_TAG, heap[at.FINGERPRINT], 0))
    if heap[visit + at.MARK] != step + 1:
        trace.marks[1], heap[visit + at.MARK] = heap[visit + at.MARK] - 1, step + 1
        heap[visit + at.NUMBER] += 1
    return heap[visit + at.NUMBER]
