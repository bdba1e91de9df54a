"""Telling a world of stacked things from the shape of its facts, whatever their names, and placing its blocks."""

import heapq
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from relrl.logic.terms import Argument, Term
from relrl.policy.explaining.recording import Move, Recording

HAND = -1
"""The column of a block that is held."""

_Pair = tuple[Argument, Argument]


class Place(NamedTuple):
    block: int
    column: int
    height: int
    goal: int
    """1 if it and all below it are where the goal wants them, and otherwise 0."""


class Towers(NamedTuple):
    """The blocks, where each starts, and where each step puts those that it moves."""

    blocks: list[Argument]
    start: list[Place]
    moves: list[list[Place]]


class _NotTowersError(Exception):
    pass


def towers(recording: Recording) -> Towers | None:
    """The episode as towers, if some relation of two arguments behaves like `on` throughout.

    Each block is on at most one thing, only the table carries several, some block is on another, and a step moves at
    most one, from the top. A block that is alone in a changing property, and in no tower, is held.
    """
    for name, types in recording.signature.predicates.items():
        for order in (1, -1) if len(types) == 2 else ():
            try:
                return _Site(recording, name, order).follow()
            except _NotTowersError:
                continue
    return None


class _Site:
    """A relation taken for `on`, with its arguments in an order."""

    def __init__(self, recording: Recording, name: str, order: int) -> None:
        self._recording, self._name, self._order = recording, name, order
        gained = [fact for move in recording.moves for fact in move.gained]
        lost = [fact for move in recording.moves for fact in move.lost]
        start, wanted = self._pairs(recording.facts), self._pairs(recording.goal)
        pairs = [*start, *self._pairs(gained), *wanted]
        uppers = dict.fromkeys(upper for upper, _ in pairs)
        changes = self._pairs([*gained, *lost]) or (not recording.moves and not {*wanted} <= {*start})
        if not changes or not any(lower in uppers for _, lower in pairs):
            raise _NotTowersError
        self._table = {lower for _, lower in pairs if lower not in uppers and lower in recording.signature.constants}
        stacked = dict.fromkeys(thing for pair in pairs for thing in pair if thing not in self._table)
        changing = {fact.key for fact in (*gained, *lost) if len(fact) == 2} & {*recording.signature.keys}
        marks = [fact for fact in (*recording.facts, *gained) if fact.key in changing]
        of_blocks = {fact.name for fact in marks if fact[1] in stacked}
        stacked |= dict.fromkeys(fact[1] for fact in marks if fact.name in of_blocks and fact[1] not in self._table)
        self._numbers = {block: number for number, block in enumerate(stacked)}
        self._wanted = dict(wanted)
        self._in_goal = {thing for pair in wanted for thing in pair}
        self._holding = self._hand(of_blocks)
        self._below: dict[Argument, Argument] = {}
        self._above: dict[Argument, Argument] = {}
        self._held = set[Argument]()
        self._places: dict[Argument, Place] = {}
        self._free: list[int] = []
        self._columns = 0

    def follow(self) -> Towers:
        self._change(self._recording.facts, ())
        start = []
        for bottom in (block for block in self._numbers if self._below.get(block) not in self._numbers):
            start.append(self._place(block := bottom))
            while block in self._above:
                start.append(self._place(block := self._above[block]))
        if len(start) < len(self._numbers):  # The others are in a ring.
            raise _NotTowersError
        return Towers(list(self._numbers), sorted(start), [self._step(move) for move in self._recording.moves])

    def _pairs(self, facts: Iterable[object]) -> list[_Pair]:
        own = (fact for fact in facts if isinstance(fact, Term) and fact[0] == self._name and len(fact) == 3)
        return [fact[1:][:: self._order] for fact in own if all(isinstance(arg, str) for arg in fact[1:])]

    def _hand(self, candidates: set[str]) -> set[str]:
        """The properties that no two blocks ever share, and that no block in a tower has."""
        holders: dict[str, set[Argument]] = defaultdict(set)
        links = Counter[Argument]()
        candidates = set(candidates)
        for gained, lost in self._all_changes():
            for facts, sign in ((gained, 1), (lost, -1)):
                for thing in (thing for pair in self._pairs(facts) for thing in pair):
                    links[thing] += sign
                for fact in (fact for fact in facts if fact[0] in candidates and len(fact) == 2):
                    holders[fact[0]] ^= {fact[1]}
            candidates = {n for n in candidates if len(holders[n]) < 2 and not any(links[b] for b in holders[n])}
        return candidates

    def _all_changes(self) -> Iterator[tuple[Sequence[Term], Sequence[Term]]]:
        yield self._recording.facts, ()
        yield from ((move.gained, move.lost) for move in self._recording.moves)

    def _change(self, gained: Sequence[Term], lost: Sequence[Term]) -> list[Argument]:
        """Follow a step, and return the blocks that it moves."""
        left, came = self._pairs(lost), self._pairs(gained)
        for upper, lower in left:
            del self._below[upper]
            self._above.pop(lower, None)
        for upper, lower in came:
            if upper in self._below or lower in self._above:
                raise _NotTowersError
            self._below[upper] = lower
            if lower not in self._table:
                self._above[lower] = upper
        handled = [fact[1] for fact in (*gained, *lost) if fact[0] in self._holding and fact[1] in self._numbers]
        for block in handled:
            self._held ^= {block}
        return list(dict.fromkeys([*(upper for upper, _ in (*left, *came)), *handled]))

    def _step(self, move: Move) -> list[Place]:
        moved = self._change(move.gained, move.lost)
        if len(moved) > 1 or any(block in self._above for block in moved):
            raise _NotTowersError
        old = [self._places[block] for block in moved]
        new = [self._place(block) for block in moved]
        for place in old:
            if not place.height and place.column != HAND:
                heapq.heappush(self._free, place.column)
        return new

    def _place(self, block: Argument) -> Place:
        """A block keeps to the column of its tower, and on the table takes the first that is free."""
        lower = self._below.get(block)
        under = self._places.get(lower) if lower is not None else None
        if block in self._held:
            place = HAND, 0, 0
        elif under:
            place = (
                under.column,
                under.height + 1,
                int(self._wanted.get(block) == lower and self._is_firm(lower, under)),
            )
        else:
            self._columns += not self._free
            column = heapq.heappop(self._free) if self._free else self._columns - 1
            place = column, 0, int(block in self._in_goal and self._wanted.get(block, lower) == lower)
        self._places[block] = Place(self._numbers[block], *place)
        return self._places[block]

    def _is_firm(self, block: Argument | None, place: Place) -> bool:
        """A block that the goal puts nowhere may stay where it is."""
        return bool(place.goal) or block not in self._wanted
