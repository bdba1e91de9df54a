"""A state, and the answers to queries about it."""

import copy
from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import Any, Concatenate, NoReturn, ParamSpec, TypeVar

import numpy as np

from relrl import limits
from relrl.errors import InputError
from relrl.kernels import Flags, Indices, Words
from relrl.kernels.growing import Growing
from relrl.logic.engine import calls
from relrl.logic.engine import layout as at
from relrl.logic.engine.assembler import Query
from relrl.logic.engine.derive import EndlessDerivationError, link, refresh
from relrl.logic.engine.machine import TooMuchWorkError, UndefinedArithmeticError
from relrl.logic.engine.program import Program
from relrl.logic.engine.store import HeapFullError, grown, new_heap
from relrl.logic.strata import blaming
from relrl.logic.terms import Predicate, Term, Value

_P = ParamSpec("_P")
_R = TypeVar("_R")
_Array = TypeVar("_Array", Words, Indices)

STEPS_PER_SECOND = 30_000_000

_NO_ATOMS = np.empty(0, np.int32)
_NO_KEYS = np.empty(0, np.int64)
_NO_ROOM = Growing(np.empty(0, np.int64))
_ENDLESS = "it derives new numbers, probably without end. Give them a bound, such as N < 100."


class TooLargeError(InputError):
    """A heap would have to grow past its database's `most_bytes`."""


class Database:
    """Stored facts, and the facts that a program derives from them. The program may gain queries at any time."""

    def __init__(self, program: Program, keys: Words = _NO_KEYS, *, room: int = 0, snug: bool = False) -> None:
        """Start from encoded facts, with room for about so many more records before the heap must grow.

        A `snug` hash table is for a state that will gain little. More of it stays in the processor's cache.
        """
        self.program, self.symbols = program, program.symbols
        keys = np.concatenate([program.facts, keys]) if len(program.facts) else keys
        slots = 1 << (3 * len(keys) + 2 * room + 256).bit_length()
        # Each word of a key makes at most one record: the atom, or an argument's bucket.
        self.heap = new_heap(1 << (len(keys) + 2 * room + 256).bit_length() if snug else slots, 3 * slots)
        self.most_bytes = limits.DATABASE_BYTES
        self.code, self._room = _NO_KEYS, _NO_ROOM
        self._keys, self._atoms = np.empty(256, np.int64), np.empty(256, np.int32)
        self._terms: dict[int, Term] = {}
        self.run(calls.change, _NO_ATOMS, self.intern(keys))

    def copy(self) -> "Database":
        """An independent database in the same state, with the same addresses."""
        self.run(refresh)
        other = copy.copy(self)
        other.code, other.heap, other._terms = self.code.copy(), self.heap.copy(), self._terms.copy()
        return other

    def compacted(self, stored: Sequence[Predicate], room: int = 0) -> "Database":
        """A new database with this one's facts of some predicates. It is the only way to free atoms that are false."""
        other = Database(self.program, self.keys(self.true_atoms(stored)), room=room)
        other.heap[at.RANDOM] = self.heap[at.RANDOM]
        return other

    @property
    def size(self) -> int:
        """The words that the heap's records take."""
        return int(self.heap[at.FREE])

    def seed(self, seed: int) -> None:
        """Seed random numbers, and the choices of queries that are asked to shuffle their solutions."""
        self.heap[at.RANDOM] = seed % 2**31 << 32

    @property
    def work(self) -> int:
        """The steps that queries have taken so far. About `STEPS_PER_SECOND` take a second."""
        return int(self.heap[at.WORK])

    def allow(self, steps: float) -> None:
        """Raise `TooMuchWorkError` after so many more steps, as nothing else can interrupt a query."""
        self.heap[at.WORK_LIMIT] = self.work + max(1, int(steps)) if steps < 2**60 else 0

    def run(self, function: Callable[Concatenate[Words, Words, _P], _R], *args: _P.args, **kwargs: _P.kwargs) -> _R:
        """Call a kernel on the code and the heap. It is called again if the heap must grow, so it must be safe to."""
        while True:
            try:
                if len(self.code) != len(self.program.words):
                    self._load_code()
                return function(self.code, self.heap, *args, **kwargs)
            except HeapFullError:
                self.code = _NO_KEYS
                self._grow()
            except TooMuchWorkError:
                self.code = _NO_KEYS
                raise
            except UndefinedArithmeticError:
                code, self.code = self.code, _NO_KEYS
                literal, *operands = code[self.heap[at.CULPRIT] + at.FAULT :][:3].tolist()
                self._blame(literal, _describe_operation([self.symbols.value(word) for word in operands]))
            except EndlessDerivationError:
                self.code = _NO_KEYS
                self._blame(int(self.heap[at.CULPRIT]), _ENDLESS)

    def abandon_queries(self) -> None:
        """Call this when a kernel has raised an error of its own, perhaps in the middle of a query."""
        self.code = _NO_KEYS

    def atoms(self, facts: Iterable[tuple[Any, ...]], space: Hashable = None) -> Indices:
        """The addresses of ground atoms, true or not. They stay valid for as long as this database does."""
        return self.intern(self.symbols.encode(list(facts), space))

    def intern(self, keys: Words) -> Indices:
        """The addresses of encoded atoms."""
        atoms = np.empty(len(keys), np.int32)
        return atoms[: self.run(calls.intern_all, keys, atoms)]

    def keys(self, atoms: Indices) -> Words:
        """The atoms at some addresses, encoded. Any database with the same symbols can `intern` them."""
        self._keys, end = self._collect(calls.keys_of, self._keys, atoms)
        return self._keys[:end].copy()

    def truths(self, atoms: Indices) -> Flags:
        """Whether each of some atoms is true."""
        self.run(refresh)
        return self.heap[atoms + at.TRUE].astype(np.bool_)

    def terms(self, atoms: Indices) -> list[Term]:
        """The ground atoms at some addresses."""
        addresses = atoms.tolist()
        if new := [address for address in dict.fromkeys(addresses) if address not in self._terms]:
            self._terms.update(zip(new, self._read_keys(calls.keys_of, np.array(new, np.int32)), strict=True))
        return [self._terms[address] for address in addresses]

    def update(self, added: Iterable[tuple[Any, ...]] = (), deleted: Iterable[tuple[Any, ...]] = ()) -> None:
        """Delete some stored facts, then add others."""
        added, deleted = list(added), list(deleted)
        for fact in added + deleted:
            if (fact[0], len(fact) - 1) in self.program.derived:
                raise InputError(f"{Term(*fact)} cannot be a fact, because rules define '{fact[0]}'.")
        self.change(self.atoms(deleted), self.atoms(added))

    def change(self, deleted: Indices, added: Indices) -> None:
        """Delete some atoms, then add others."""
        self.run(calls.change, deleted, added)

    def solutions(self, query: Query, *, given: int = 0, most: int = -1) -> list[Term]:
        """A query's heads. With `given`, only those that start with that atom's arguments."""
        return self._read_keys(calls.solutions, query.address, given, most)

    def table(self, query: Query, most: int) -> Words:
        """The words of a query's first heads, a row for each."""
        self._keys, end = self._collect(calls.solutions, self._keys, query.address, 0, most)
        return self._keys[:end].reshape(-1, 1 + len(query.head))[:, 1:].copy()

    def holds(self, query: Query, *, given: int = 0) -> bool:
        return self.run(calls.solutions, query.address, given, 1, self._keys) > 0

    def count(self, query: Query) -> int:
        return self.run(calls.count_solutions, query.address)

    def true_atoms(self, predicates: Sequence[Predicate]) -> Indices:
        """The addresses of the facts of some predicates, stored or derived."""
        return self.read_atoms(calls.true_atoms, self.program.relations(predicates))

    def facts(self, *predicates: Predicate) -> list[Term]:
        """The facts of some predicates, stored or derived."""
        return self.terms(self.true_atoms(predicates))

    def read_atoms(self, function: Callable[..., int], *args: Any) -> Indices:
        """The output of a kernel that writes addresses into its last argument and returns how many it has."""
        self._atoms, count = self._collect(function, self._atoms, *args)
        return self._atoms[:count].copy()

    def _read_keys(self, function: Callable[..., int], *args: Any) -> list[Term]:
        self._keys, end = self._collect(function, self._keys, *args)
        return list(self.symbols.decode(self._keys[:end]))

    def _collect(self, function: Callable[..., int], out: _Array, *args: Any) -> tuple[_Array, int]:
        while (size := self.run(function, *args, out)) > len(out):
            out = np.empty(2 * size, out.dtype)
        return out, size

    def _load_code(self) -> None:
        """New queries are only appended. Anything else that is new needs fresh code, and all facts derived again."""
        if len(self.code) >= self.program.linked_size:
            # A learner adds queries by the thousand, so room is kept for more.
            self._room = self._room if self._room.rows is self.code else Growing(self.code)
            self._room.extend(self.program.words[len(self.code) :])
            self.code = self._room.rows
        else:
            self.code = self.program.image.copy()
            link(self.code, self.heap)

    def _grow(self) -> None:
        if 2 * self.heap.nbytes > self.most_bytes:
            raise TooLargeError(f"the facts and what rules derive from them need over {self.most_bytes >> 30} GB.")
        self.heap = grown(self.heap)

    def _blame(self, record: int, cause: str) -> NoReturn:
        with blaming(self.program.sources[record]):
            raise InputError(cause) from None


def _describe_operation(operands: list[Value]) -> str:
    if names := [operand for operand in operands if not isinstance(operand, int | float)]:
        return f"arithmetic on '{names[0]}', which is not a number."
    numbers = " and ".join(f"{operand:.15g}" for operand in dict.fromkeys(operands))
    return f"arithmetic on {numbers} has no finite result."
