"""A database that follows facts which are kept in Python."""

from collections.abc import Collection, Iterable

import numpy as np

from relrl.kernels import Words
from relrl.logic.engine import Database, Program
from relrl.logic.terms import Term
from relrl.worlds.blackbox.memo import Memo


class Mirror:
    """Each fact is encoded once, and looked up once in each database. After that, a change is one call of a kernel."""

    def __init__(self, program: Program) -> None:
        self._program = program
        self._encoded = Memo(self._encode)
        self.load(())

    def load(self, facts: Iterable[Term], room: int = 0) -> None:
        """Start a new database."""
        self.state = Database(self._program, self._keys(facts), room=room)
        self.addresses: dict[Term, int] = {}

    def change(self, gained: Collection[Term], lost: Collection[Term]) -> None:
        if not gained and not lost:
            return
        addresses, changed = self.addresses, [*lost, *gained]
        if new := [fact for fact in changed if fact not in addresses]:
            addresses.update(zip(new, self.state.intern(self._keys(new)).tolist(), strict=True))
        atoms = np.array([addresses[fact] for fact in changed], np.int32)
        self.state.change(atoms[: len(lost)], atoms[len(lost) :])

    def _keys(self, facts: Iterable[Term]) -> Words:
        return np.frombuffer(bytearray().join(map(self._encoded.__getitem__, facts)), np.int64)

    def _encode(self, fact: Term) -> bytes:
        return self._program.symbols.encode([fact]).tobytes()
