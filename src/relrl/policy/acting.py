"""Kernels that choose actions by query, and play episodes."""

from typing import NamedTuple

from relrl.kernels import Indices, Reals, Words, inline, inner, kernel
from relrl.logic.engine import layout as at
from relrl.logic.engine.derive import refresh
from relrl.logic.engine.machine import advance, begin, pass_over_bodies, sweep
from relrl.logic.engine.store import commit_changes, intern, random_below, short_key
from relrl.worlds.transitions import holds, schema_of, stage_effects

# How an action is chosen: the first match of the first rule that has one, any match of that rule, any match of any
# rule, or that with equal chances, which takes listing them all.
FIRST_MATCH, RANDOM_MATCH, RANDOM_RULE, UNIFORM = range(4)

PAUSED, SOLVED, LOOP, STUCK, GOING = range(5)


class Setting(NamedTuple):
    """What an episode is played with. It is a loop when a state comes up more than `visits` times."""

    schemas: int
    goal: int
    ties: int
    visits: int
    subgoal: int = 0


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
def play(code: Words, heap: Words, setting: Setting, rules: Indices, trace: Trace, until: int) -> int:
    """Go on with an episode until it ends or has `until` steps. At the setting's subgoal, it is still GOING."""
    while True:
        status = _status(code, heap, setting, trace, until)
        if status != GOING or (setting.subgoal and holds(code, heap, setting.subgoal, 0)):
            return status
        action = choose(code, heap, rules, setting.ties)
        if not action:
            return STUCK
        _take(code, heap, setting, trace, action)


@kernel
def proceed(code: Words, heap: Words, setting: Setting, trace: Trace, until: int, step: int, action: int) -> int:
    """Take an action as an episode's step, unless it is 0, and return how the episode stands."""
    if action and trace.marks[0] == step:
        refresh(code, heap)
        _take(code, heap, setting, trace, action)
    return _status(code, heap, setting, trace, until)


@inner
def _status(code: Words, heap: Words, setting: Setting, trace: Trace, until: int) -> int:
    refresh(code, heap)
    step = trace.marks[0]
    if holds(code, heap, setting.goal, 0):
        return SOLVED
    if setting.visits and _visit(heap, trace, step) > setting.visits:
        return LOOP
    return PAUSED if step == until else GOING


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
