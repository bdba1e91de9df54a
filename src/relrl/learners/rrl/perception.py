"""A black box's state inside the engine, with all that the background derives from it."""

from collections.abc import Sequence

import numpy as np

from relrl.kernels import Indices, Words
from relrl.logic.engine import Program, Symbols, calls
from relrl.logic.terms import Rule, Term
from relrl.worlds.blackbox.mirror import Mirror


class Perception:
    """Follows the states that it is shown, by their differences."""

    def __init__(self, rules: Sequence[Rule], symbols: Symbols | None = None) -> None:
        self.program = Program(rules, symbols)
        self._mirror = Mirror(self.program)
        self.database = self._mirror.state
        self._facts: frozenset[Term] = frozenset()
        self._keys = np.empty(0, np.int64)
        self._ranks: dict[Term, int] = {}

    def look(self, facts: frozenset[Term]) -> None:
        if facts is not self._facts:
            ranks, lost, gained = self._ranks, self._facts - facts, facts - self._facts
            # Ties between matches follow the order of the facts, so it must not be that of a set.
            for fact in sorted([fact for fact in gained if fact not in ranks], key=_spelling):
                ranks[fact] = len(ranks)
            self._mirror.change(sorted(gained, key=ranks.__getitem__), sorted(lost, key=ranks.__getitem__))
            self._facts = facts

    def describe(self, relations: Indices) -> Words:
        """The facts of some relations, stored or derived, as keys. They last until the next call."""
        atoms = self.database.read_atoms(calls.true_atoms, relations)
        while (end := self.database.run(calls.keys_of, atoms, self._keys)) > len(self._keys):
            self._keys = np.empty(2 * end, np.int64)
        return self._keys[:end]


def _spelling(fact: Term) -> list[str]:
    return list(map(str, fact))
