"""One domain, and a goal for each of the papers' tasks."""

import itertools
import math
import random
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NamedTuple

from relrl.logic.reader import parse_query
from relrl.logic.signature import OBJECT, Signature
from relrl.logic.terms import Body, Rule, Term, Var
from relrl.worlds.blocks.backgrounds import BACKGROUNDS
from relrl.worlds.blocks.optimum import fewest_moves
from relrl.worlds.blocks.towers import TABLE, Towers, block_names, on_facts, random_towers, towers_of
from relrl.worlds.model import Domain, Effect, Model, Problem, Schema

_A, _B, _C = Var("A"), Var("B"), Var("C")
_SAMPLE = 100
_SAMPLE_BLOCKS = 10_000  # A sample of large problems stops at about so many blocks in all.

DOMAIN = Domain(
    Signature(
        "blocks",
        predicates={"on": ("block", OBJECT), "clear": ("block",)},
        actions={"move": ("block", OBJECT)},
        types={"block": (OBJECT,)},
        constants={TABLE: OBJECT},
    ),
    schemas=(
        Schema(
            Term("move", _A, _B),
            parse_query(r"clear(A), (B = table ; clear(B)), A \= B, not on(A, B)"),
            effects=(
                Effect(adds=(Term("on", _A, _B),), deletes=(Term("clear", _B),), cost=1),
                Effect(deletes=(Term("on", _A, _C),), condition=parse_query("on(A, C)")),
                Effect(adds=(Term("clear", _C),), condition=parse_query("on(A, C), block(C)")),
            ),
        ),
    ),
)


class _Goal(NamedTuple):
    """How to pose a goal for some blocks, and the fewest moves that meet it from some towers."""

    pose: Callable[[list[str], random.Random], Body]
    fewest_moves: Callable[[Towers, Body], int | None]


def _above(block: str, towers: Towers) -> list[str]:
    return next(tower[tower.index(block) + 1 :] for tower in towers if block in tower)


def _fewest_for_on(towers: Towers, goal: Body) -> int:
    return 0 if _above("b", towers)[:1] == ["a"] else len({*_above("a", towers), *_above("b", towers)}) + 1


def _fewest_for_arrangement(towers: Towers, goal: Body) -> int | None:
    return fewest_moves(towers, towers_of(goal))


_ONE_TOWER = parse_query(r"not (on(A, table), on(B, table), A \= B)")
_NO_TOWER = parse_query(r"not (on(_, B), block(B))")

GOALS = {
    "stack": _Goal(lambda names, rng: _ONE_TOWER, lambda towers, goal: sum(map(len, towers)) - max(map(len, towers))),
    "unstack": _Goal(lambda names, rng: _NO_TOWER, lambda towers, goal: sum(map(len, towers)) - len(towers)),
    "clear": _Goal(lambda names, rng: (Term("clear", "a"),), lambda towers, goal: len(_above("a", towers))),
    "on": _Goal(lambda names, rng: (Term("on", "a", "b"),), _fewest_for_on),
    "tower": _Goal(lambda names, rng: tuple(reversed(on_facts([names[::-1]]))), _fewest_for_arrangement),
    "arrange": _Goal(lambda names, rng: tuple(on_facts(random_towers(names, rng))), _fewest_for_arrangement),
}


class Generated(Model):
    """A blocks world whose problems come without end."""

    domain = DOMAIN
    _sizes: range

    def problems(self, seed: int = 0) -> Sequence[Problem]:
        """The distinct problems among the first episodes. The larger they are, the fewer."""
        count = min(_SAMPLE, math.ceil(_SAMPLE_BLOCKS / self._sizes[-1]))
        distinct: dict[object, Problem] = {}
        for problem in itertools.islice(self.episodes(seed), count):
            distinct.setdefault((frozenset(problem.facts), frozenset(problem.goal)), problem)
        return list(distinct.values())

    @property
    def backgrounds(self) -> Mapping[str, tuple[Rule, ...]]:
        return BACKGROUNDS

    @property
    def default_episodes(self) -> int:
        return _SAMPLE


class Blocks(Generated):
    """Uniformly random states that do not yet meet the goal, of a size that is uniform over a range."""

    def __init__(self, goal: str, sizes: range) -> None:
        self._name, self._goal, self._sizes = goal, GOALS[goal], sizes

    def episodes(self, seed: int = 0) -> Iterator[Problem]:
        rng = random.Random(seed)
        for number in itertools.count(1):
            names = block_names(rng.choice(self._sizes))
            goal = self._goal.pose(names, rng)
            while self._is_met(towers := random_towers(names, rng), goal):
                continue
            facts = (*on_facts(towers), *(Term("clear", tower[-1]) for tower in towers))
            yield Problem(f"{self._name}-{number}", {TABLE: OBJECT} | dict.fromkeys(names, "block"), facts, goal)

    def optimum(self, problem: Problem) -> int | None:
        return self._goal.fewest_moves(towers_of(problem.facts), problem.goal)

    def _is_met(self, towers: Towers, goal: Body) -> bool:
        if self._goal.fewest_moves is _fewest_for_arrangement:
            return set(on_facts(towers)) == set(goal)
        return self._goal.fewest_moves(towers, goal) == 0
