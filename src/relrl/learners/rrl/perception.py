"""A black box's state inside the engine, with all that the background derives from it."""

from collections.abc import Iterable, Sequence

import numpy as np

from relrl.kernels import Indices, Words
from relrl.logic.engine import Database, Program, Symbols, calls
from relrl.logic.terms import Rule, Term


class Perception:
    """Follows the states that it is shown, by their differences."""

    def __init__(self, rules: Sequence[Rule], symbols: Symbols | None = None) -> None:
        self.program = Program(rules, symbols)
        self.database = Database(self.program, room=2**10)
        self._facts: frozenset[Term] = frozenset()
        self._keys = np.empty(0, np.int64)
        self._atoms: dict[Term, int] = {}

    def look(self, facts: frozenset[Term]) -> None:
        if facts is not self._facts:
            lost, gained = self._facts - facts, facts - self._facts
            # Ties between matches follow the order of the facts, so it must not be that of a set.
            if new := sorted([fact for fact in gained if fact not in self._atoms], key=_spelling):
                self._atoms.update(zip(new, self.database.atoms(new).tolist(), strict=True))
            self.database.change(self._addresses(lost), self._addresses(gained))
            self._facts = facts

    def describe(self, relations: Indices) -> Words:
        """The facts of some relations, stored or derived, as keys. They last until the next call."""
        atoms = self.database.read_atoms(calls.true_atoms, relations)
        while (end := self.database.run(calls.keys_of, atoms, self._keys)) > len(self._keys):
            self._keys = np.empty(2 * end, np.int64)
        return self._keys[:end]

    def _addresses(self, facts: Iterable[Term]) -> Indices:
        return np.array(sorted(map(self._atoms.__getitem__, facts)), np.int32)


def _spelling(fact: Term) -> list[str]:
    return list(map(str, fact))
