"""The compiled loop that plays a model's episodes, one `step` after another."""

import math
from typing import NamedTuple

from relrl.kernels import Indices, RealMatrix, Reals, Words, inline, kernel
from relrl.learners.tiles import layout as of
from relrl.learners.tiles.layout import Agent, Options
from relrl.learners.tiles.step import require_room, step
from relrl.logic.engine import layout as at
from relrl.logic.engine.arithmetic import to_number
from relrl.logic.engine.derive import refresh
from relrl.logic.engine.store import arity, begin_changes, commit_changes, intern, stage
from relrl.worlds.listing import put_legal_actions
from relrl.worlds.transitions import holds, schema_of, stage_deletion, stage_effects

# A row of `problems`: where its facts' keys begin and end, its goal query, and how its episode ends.
KEYS, KEYS_END, GOAL, STEP_LIMIT, GOAL_REWARD, STUCK_ENDING, PROBLEM_SIZE = range(7)
# `marks`. NEXT is the row of the problem to start next, and AGE the steps of the current one.
STAGE, NEXT, AGE, LEGAL, ACTION, STEPS, EPISODES, SOLVED, MARK_SIZE = range(9)
STARTING, DECIDING, ACTING = range(3)
# `sums`: all rewards so far, the last step's cost, and the potential before it.
REWARD, COST, POTENTIAL, SUM_SIZE = range(4)


class Life(NamedTuple):
    """A model, a batch of its problems, and how far the agent has come."""

    schemas: int
    potential: int
    """A query, or 0 if the agent is paid the model's reward."""
    stored: Indices
    """The relations that a start replaces."""
    keys: Words
    problems: RealMatrix
    listings: Words
    actions: Indices
    marks: Words
    sums: Reals


@kernel
def live(code: Words, heap: Words, agent: Agent, options: Options, life: Life, steps: int, episodes: int) -> None:
    """Go on until there have been so many steps or episodes in all, or the batch is used up.

    It stops as soon as the last step is taken, when it holds no atom's address. The next call learns from that step.
    """
    marks = life.marks
    while True:
        refresh(code, heap)
        if marks[STAGE] == DECIDING:
            _decide(code, heap, agent, options, life)
        elif marks[STEPS] == steps:
            return
        elif marks[STAGE] == ACTING:
            schema = schema_of(code, heap, life.schemas, marks[ACTION])
            life.sums[COST] = stage_effects(code, heap, schema, marks[ACTION])
            commit_changes(heap)
            marks[STAGE], marks[AGE], marks[STEPS] = DECIDING, marks[AGE] + 1, marks[STEPS] + 1
            life.sums[REWARD] -= life.sums[COST]
            if marks[STEPS] == steps:
                return
        elif marks[EPISODES] == episodes or marks[NEXT] == len(life.problems):
            return
        else:
            _start(code, heap, life)
            marks[STAGE], marks[AGE], marks[NEXT], marks[EPISODES] = DECIDING, 0, marks[NEXT] + 1, marks[EPISODES] + 1


@inline
def _start(code: Words, heap: Words, life: Life) -> None:
    """Change the state into the next problem's, so that what the two have in common need not be matched again."""
    begin_changes(heap)
    stage_deletion(code, heap, life.stored)
    problem = life.problems[life.marks[NEXT]]
    key = int(problem[KEYS])
    while key < problem[KEYS_END]:
        stage(heap, intern(heap, life.keys, key), 1)
        key += 1 + arity(life.keys, key)
    commit_changes(heap)


@inline
def _decide(code: Words, heap: Words, agent: Agent, options: Options, life: Life) -> None:
    marks, sums, problem = life.marks, life.sums, life.problems[life.marks[NEXT] - 1]
    solved = holds(code, heap, int(problem[GOAL]), 0)
    if agent.counters[of.STAGE] == of.LEARNING:  # A step that is taken up again must see the same list.
        marks[LEGAL] = 0 if solved else put_legal_actions(code, heap, life.schemas, life.listings, life.actions, 0)
    count = marks[LEGAL]
    require_room(agent, count)
    if count:
        ending = of.TRUNCATED if marks[AGE] >= problem[STEP_LIMIT] else of.GOING
    else:
        ending = of.TERMINATED if solved else int(problem[STUCK_ENDING])
    prize = problem[GOAL_REWARD] if solved and marks[AGE] else 0.0
    reward, potential = prize - sums[COST], 0.0
    if life.potential:
        has_value = holds(code, heap, life.potential, 0)
        potential = to_number(code[life.potential + at.PATTERN + 1]) if has_value else math.nan
        reward = potential - sums[POTENTIAL]
    choice = step(code, heap, agent, options, life.actions[:count], reward, ending)
    sums[REWARD], sums[POTENTIAL], marks[SOLVED] = sums[REWARD] + prize, potential, marks[SOLVED] + solved
    marks[STAGE], marks[ACTION] = STARTING if choice == of.NONE else ACTING, life.actions[max(choice, 0)]
