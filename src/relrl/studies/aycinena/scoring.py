"""A policy for the ordered tower, scored in every state. No learner sees any of this."""

import functools
import itertools
from collections.abc import Iterator
from typing import NamedTuple

from relrl.logic.terms import Term
from relrl.policy.accuracy import choices
from relrl.policy.player import Player
from relrl.policy.policy import Policy
from relrl.worlds.blocks import blocks
from relrl.worlds.blocks.towers import TABLE, Towers, on_facts, towers_of
from relrl.worlds.dynamics import Dynamics
from relrl.worlds.model import Problem
from relrl.worlds.space import StateSpace, explore

_State = frozenset[Term]

_MOST_STATES = 5000
_MOST_MOVES = 100


class Score(NamedTuple):
    accuracy: float
    """The paper's: the share of state-action pairs that are classified rightly, over the policy's own actions."""
    solved: float
    """The share of the start states."""
    optimal: float
    """The share of the start states that are solved in the fewest primitive moves."""


class Tower:
    """All states of so many blocks."""

    def __init__(self, size: int) -> None:
        self._world = blocks("tower", size)
        self._problem = problem = next(self._world.episodes())
        space = self._space(Dynamics(self._world.domain))
        facts = list(_facts(space))
        self._distances = dict(zip(map(_state, facts), space.distances.tolist(), strict=True))
        self._starts = [Problem("start", problem.objects, tuple(own), problem.goal) for own in facts]
        self._starts = [start for start in self._starts if self._distances[_state(start.facts)]]

    def baseline(self, *, hierarchical: bool) -> float:
        """The accuracy of calling every action non-optimal."""
        labels = [label for own in self._labels(hierarchical).values() for label in own.values()]
        return 1 - sum(labels) / len(labels)

    def score(self, policy: Policy) -> Score:
        player, labels = Player(policy, self._world.domain), self._labels(bool(policy.subroutines))
        space = self._space(player.dynamics)
        right = [
            (action in picked) == is_optimal
            for facts, picked in zip(list(_facts(space)), choices(space, player.rules), strict=True)
            for action, is_optimal in labels[_state(facts)].items()
        ]
        episodes = ((start, player.play(start, _MOST_MOVES)) for start in self._starts)
        waste = [len(e.actions) - self._distances[_state(start.facts)] for start, e in episodes if e.status == "solved"]
        return Score(sum(right) / len(right), len(waste) / len(self._starts), waste.count(0) / len(self._starts))

    def _space(self, dynamics: Dynamics) -> StateSpace:
        space = explore(dynamics, self._problem, _MOST_STATES, past_goals=True)
        assert space
        return space

    @functools.cache  # noqa: B019 (there is one for each size, and it is kept anyway)
    def _labels(self, hierarchical: bool) -> dict[_State, dict[Term, bool]]:
        """Whether each action is optimal. A call is judged by its plainest optimal way: blocks in the way go down."""
        return {
            state: {
                action: moves + self._distances[frozenset(on_facts(after))] == distance
                for action, moves, after in _outcomes(towers_of(state), hierarchical)
            }
            for state, distance in self._distances.items()
        }


@functools.cache
def tower(size: int) -> Tower:
    return Tower(size)


def _outcomes(towers: Towers, hierarchical: bool) -> Iterator[tuple[Term, int, Towers]]:
    """Each legal action, its number of moves, and what it leads to."""
    names, facts = [block for tower in towers for block in tower], on_facts(towers)
    if hierarchical and len(towers) < len(names):
        yield Term("unstack"), len(names) - len(towers), [[block] for block in names]
    for block, target in itertools.product(names, [*names, TABLE]):
        if block != target and ("on", block, target) not in facts:
            heights = [min((n + 1 for n, b in enumerate(t) if b in (block, target)), default=len(t)) for t in towers]
            cleared = [[b] for tower, height in zip(towers, heights, strict=True) for b in tower[height:]]
            moves = 1 + sum(one != [block] for one in cleared)
            rest = [[b for b in tower if b != block] for tower in (*map(_cut, towers, heights), *cleared)]
            after = [[*tower, block] if tower[-1] == target else tower for tower in rest if tower]
            after += [[block]] * (target == TABLE)
            if hierarchical or moves == 1:
                yield Term("makeOn" if hierarchical else "move", block, target), moves, after


def _cut(tower: list[str], height: int) -> list[str]:
    return tower[:height]


def _facts(space: StateSpace) -> Iterator[list[Term]]:
    facts = space.database.terms(space.states.atoms)
    return (facts[start:end] for start, end in itertools.pairwise(space.states.start.tolist()))


def _state(facts: list[Term] | tuple[Term, ...]) -> _State:
    return frozenset(fact for fact in facts if fact.name == "on")
