"""Bloch and Laird's blocks world: a random goal that the agent can see, with true features or with distractors."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Annotated

import msgspec
import numpy as np

from relrl.errors import InputError
from relrl.logic.reader import parse_query, parse_rules
from relrl.logic.signature import NUMBER, OBJECT
from relrl.logic.terms import Term, Var
from relrl.worlds.blocks.batches import THE_TABLE, Arrangements, arrange, shuffled, unmet_goals
from relrl.worlds.blocks.optimum import fewest_moves
from relrl.worlds.blocks.towers import TABLE, block_names, towers_of
from relrl.worlds.blocks.world import DOMAIN, Generated
from relrl.worlds.course import Course, Starts, Switch, Table
from relrl.worlds.model import Draw, Effect, Problem

_FIRST_BATCH, _LARGEST_BATCH = 2**10, 2**15  # In objects. Many callers want only a few problems.
_A, _X, _OLD, _NEW = map(Var, ("A", "X", "Old", "New"))
_FLIPPED = Term("flipped")

# The paper's reward: the change in the number of blocks whose whole tower is the lower part of a goal tower.
(_POTENTIAL,) = parse_rules("potential(Blocks) :- aggregate_all(sum(H), (clear(A), placed(A, H)), Blocks).")

_SHARED_FEATURES = """
placed(table, 0).
placed(A, Height) :- on(A, B), goal_on(A, B), placed(B, Below), Height is Below + 1.
boolean(to_table, move(_, table)).
"""

_TRUE_FEATURES = """
boolean(source_matches, move(A, _)) :- placed(A, _).
boolean(destination_matches, move(_, B)) :- placed(B, _).
boolean(belongs, move(A, B)) :- goal_on(A, B), placed(B, _).
"""

# A corrupted feature is always false, or for `belongs` true of only some blocks, as in the authors' code.
_DISTRACTORS = """
boolean(early_source_matches, move(A, _)) :- not flipped, placed(A, _).
boolean(late_source_matches, move(A, _)) :- flipped, placed(A, _).
boolean(early_destination_matches, move(_, B)) :- not flipped, placed(B, _).
boolean(late_destination_matches, move(_, B)) :- flipped, placed(B, _).
boolean(early_belongs, move(A, B)) :- goal_on(A, B), placed(B, _), (not flipped ; odd(A)).
boolean(late_belongs, move(A, B)) :- goal_on(A, B), placed(B, _), (flipped ; odd(A)).
enumerated(source_name, move(A, _), A, [{names}]).
enumerated(destination_name, move(_, B), B, [table, {names}]).
integer(source_height, move(A, _), H, 0, {size}) :- height(A, H).
integer(destination_height, move(_, B), H, 0, {size}) :- height(B, H).
real(source_brightness, move(A, _), X, 0, 1) :- brightness(A, X).
real(destination_brightness, move(_, B), X, 0, 1) :- brightness(B, X).
boolean(source_glows, move(A, _)) :- brightness(A, X), X > 0.5.
boolean(destination_glows, move(_, B)) :- brightness(B, X), X > 0.5.
"""

_DISTRACTING_PREDICATES = {"height": ("block", NUMBER), "brightness": ("block", NUMBER), "odd": ("block",)}
_DISTRACTING_EFFECTS = (
    Effect(
        adds=(Term("height", _A, _NEW),),
        deletes=(Term("height", _A, _OLD),),
        condition=parse_query("height(A, Old), (B = table, New = 1 ; height(B, Below), New is Below + 1)"),
    ),
    Effect(
        adds=(Term("brightness", _X, _NEW),),
        deletes=(Term("brightness", _X, _OLD),),
        condition=parse_query("brightness(X, Old)"),
        draws=(Draw(Term("brightness", _X), value=_NEW),),
    ),
)


class PlainSettings(msgspec.Struct, frozen=True, kw_only=True):
    goal_blocks: Annotated[int, msgspec.Meta(ge=2)] | None = None
    """The goal arranges the first so many blocks. By default, all."""
    shaping: bool = True
    """Whether a learner is paid for progress, as the authors' was, or only -1 a step."""


class DistractorSettings(PlainSettings, frozen=True, kw_only=True):
    goal_blocks: Annotated[int, msgspec.Meta(ge=2)] | None = 3
    """The authors ran with three, and wrote four."""
    flips: int | str | tuple[int, ...] = 5000
    """The steps at which the early and the late features trade places: `5000`, `5000,20000` or `none`."""


class Plain(Course, Generated):
    """With the paper's four true features."""

    def __init__(self, sizes: range, settings: PlainSettings) -> None:
        self._sizes, self._goal_blocks = sizes, settings.goal_blocks or sizes[-1]
        self._objects = {TABLE: OBJECT} | dict.fromkeys(block_names(sizes[-1]), "block")
        self.features = _TRUE_FEATURES + _SHARED_FEATURES
        self.potential = _POTENTIAL if settings.shaping else None

    def starts(self, seed: int = 0) -> Iterator[Starts]:
        rng, objects = np.random.default_rng(seed % 2**64), np.arange(len(self._objects))
        batch = _FIRST_BATCH
        while True:
            sizes = rng.integers(self._sizes.start, self._sizes.stop, 1 + batch // len(objects))
            batch = min(2 * batch, _LARGEST_BATCH)
            present = objects <= sizes[:, None]
            blocks = present & (objects != THE_TABLE)
            in_goal = blocks & (objects <= self._goal_blocks)
            start = arrange(shuffled(blocks, rng), sizes, rng)
            goal = unmet_goals(start, in_goal, rng)
            facts = Table("on", blocks, (objects, start.support)), Table("clear", start.clear, (objects,))
            wanted = [Table("on", in_goal, (objects, goal.support))]
            if self._goal_blocks < self._sizes[-1]:
                wanted.append(Table("clear", goal.clear, (objects,)))
            yield Starts(self._objects, present, (*facts, *self._distractors(start, goal, rng)), tuple(wanted))

    def optimum(self, problem: Problem) -> int | None:
        start, goal = towers_of(problem.facts), towers_of(problem.goal)
        spare = {block for tower in start for block in tower} - {block for tower in goal for block in tower}
        # One block outside the goal can only end alone on the table. More may end in several ways.
        return fewest_moves(start, [*goal, *([block] for block in spare)]) if len(spare) <= 1 else None

    def _distractors(self, start: Arrangements, goal: Arrangements, rng: np.random.Generator) -> tuple[Table, ...]:
        return ()


class Distractors(Plain):
    """With names, heights and brightness, and each true relation in two copies of which one is corrupted."""

    domain = replace(
        DOMAIN,
        signature=replace(
            DOMAIN.signature, predicates={**DOMAIN.signature.predicates, **_DISTRACTING_PREDICATES, _FLIPPED.name: ()}
        ),
        schemas=tuple(replace(move, effects=(*move.effects, *_DISTRACTING_EFFECTS)) for move in DOMAIN.schemas),
    )

    def __init__(self, sizes: range, settings: DistractorSettings) -> None:
        super().__init__(sizes, settings)
        self.features = _DISTRACTORS.format(names=", ".join(map(repr, block_names(sizes[-1]))), size=sizes[-1])
        self.features += _SHARED_FEATURES
        steps = 0, *_read_flips(settings.flips)
        self.switches = tuple(Switch(step, _FLIPPED, count % 2 == 1) for count, step in enumerate(steps))

    def _distractors(self, start: Arrangements, goal: Arrangements, rng: np.random.Generator) -> tuple[Table, ...]:
        blocks, objects = start.height > 0, np.arange(len(self._objects))
        odd = (objects + np.where(goal.support == THE_TABLE, THE_TABLE, goal.base)) % 2 == 1
        return (
            Table("height", blocks, (objects, start.height.astype(float))),
            Table("brightness", blocks, (objects, rng.random(blocks.shape))),
            Table("odd", odd & (goal.height > 0), (objects,)),
            Table(_FLIPPED.name, np.full((len(blocks), 1), self.switches[-1].holds), ()),
        )


def _read_flips(flips: int | str | tuple[int, ...]) -> list[int]:
    written = map(str, flips) if isinstance(flips, tuple) else [] if flips == "none" else str(flips).split(",")
    steps = [step.strip() for step in written]
    if not all(step.isascii() and step.isdecimal() and len(step) < 19 for step in steps):
        raise InputError(f"flips must be steps, such as 5000 or 5000,20000, or none. It is {flips!r}.")
    return sorted(map(int, steps))
