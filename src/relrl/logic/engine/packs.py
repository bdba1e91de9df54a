"""Query packs (Blockeel et al. 2002): many tests that extend one query, on many examples.

The shared query, or context, runs once for an example, and the tests are tried on each of its solutions. A test is
compiled once, whatever the context, since it takes the context's variables as given arguments.
"""

import contextlib
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from relrl.errors import InputError
from relrl.kernels import ByteMatrix, IndexMatrix, Indices, Words, inline, kernel
from relrl.logic.engine import layout as at
from relrl.logic.engine.assembler import Query
from relrl.logic.engine.calls import change
from relrl.logic.engine.derive import refresh
from relrl.logic.engine.machine import advance, begin, register
from relrl.logic.engine.program import Program
from relrl.logic.engine.store import argument, arity, bucket_key, find, link_offset
from relrl.logic.terms import Rule, Term

FALSE, TRUE, UNKNOWN = range(3)
"""What a cell says of one test on one example. Only the unknown cells cost time."""

# A plan is a run of packs. A pack is its context, its end, the bucket that it read last, and its tests.
_CONTEXT, _END, _BUCKET, _TESTS = range(4)
# A test is these fields, then its arguments.
_QUERY, _FIRST_CONSTANT, _CONSTANT_COUNT, _ENUMERATES, _ATOM, _COLUMN, _ARGUMENT_COUNT, _ARGUMENTS = range(8)

# So few facts about one thing are read through, which is quicker than a search and stays in the processor's cache.
_FEW = 12
_FEW_CONSTANTS = 3


class Examples(NamedTuple):
    """Example e binds a context's first arguments to its key, and adds some atoms to the state that all share."""

    keys: Words
    """The values of each example's key, end to end."""
    atoms: Indices
    """None of them may be in the shared state."""
    spans: IndexMatrix
    """For each example, the start and end of a run of `atoms`, and of a second. Examples may share a run.

    No atom may be in a first run and in a second.
    """
    entered: Indices
    """The spans of the atoms that are in the state now."""


class Check(NamedTuple):
    """A query that is ready to be a test. With constants, it takes each as its last argument."""

    query: int
    first_constant: int
    """Its constants are a rising run in an array that all checks share."""
    constant_count: int
    enumerates: bool
    """Whether it can list its last argument's values, so that one run answers for all the constants."""
    atom: int
    """If it is one atom whose first argument is given, that atom's pattern."""


class Test(NamedTuple):
    """A check, with its first column, and the positions of its arguments in its context's head."""

    check: Check
    column: int
    arguments: Sequence[int]


def compile_check(program: Program, rule: Rule, constants: range = range(0)) -> Check:
    """A check that the rule's body holds for its head's arguments."""
    given = len(rule.head.args)
    # A lone atom is looked up, which is quicker than a search for its values if there are few to try.
    if len(constants) > (_FEW_CONSTANTS if len(rule.body) == 1 and isinstance(rule.body[0], Term) else 1):
        # An argument that is only compared cannot be listed. Any other fault is raised again below.
        with contextlib.suppress(InputError):
            return Check(program.compile([rule], given=given - 1).address, constants.start, len(constants), True, 0)
    query = program.compile([rule], given=given)
    return Check(query.address, constants.start, len(constants), False, _lone_atom(program.words, query))


def plan_of(packs: Iterable[tuple[Query, Iterable[Test]]]) -> Words:
    """Contexts and their tests, as `run_packs` reads them."""
    words: list[int] = []
    for context, tests in packs:
        pack = len(words)
        words += context.address, 0, 0
        for check, column, arguments in tests:
            words += *check, column, len(arguments), *arguments
        words[pack + _END] = len(words)
    return np.array(words, np.int64)


def _lone_atom(words: list[int], query: Query) -> int:
    literal = words[words[query.address + at.BODIES] + at.LITERALS]
    if words[query.address + at.BODY_COUNT] > 1 or not literal or words[literal + at.SIBLING]:
        return 0
    pattern = literal + at.PATTERN
    count = words[pattern] & at.ARITY_MASK
    is_keyed = words[literal + at.KIND] == at.ATOM and count > 1 and words[pattern + 1 + count] in query.head
    return pattern if is_keyed else 0


@kernel
def enter(code: Words, heap: Words, examples: Examples, example: int) -> None:
    """Put an example's atoms in place of the last one's. It takes effect at the next refresh."""
    entered, atoms = examples.entered, examples.atoms
    for run in (0, 2):
        start, end = examples.spans[example, run], examples.spans[example, run + 1]
        if start != entered[run] or end != entered[run + 1]:
            change(code, heap, atoms[entered[run] : entered[run + 1]], atoms[start:end])
            entered[run], entered[run + 1] = start, end


@inline
def begin_for(code: Words, heap: Words, query: int, examples: Examples, example: int) -> None:
    """Begin a query whose head starts with the key."""
    width = len(examples.keys) // len(examples.spans)
    begin(code, heap, query, 0)
    for position in range(width):
        code[register(code, query + at.PATTERN, position)] = examples.keys[example * width + position]


@kernel
def run_packs(
    code: Words, heap: Words, plan: Words, constants: Words, examples: Examples, rows: Indices, cells: ByteMatrix
) -> None:
    """Make TRUE each UNKNOWN cell whose test holds. Row r of the cells is about the example `rows[r]`."""
    for row in range(len(rows)):
        enter(code, heap, examples, rows[row])
        refresh(code, heap)
        pack = 0
        while pack < len(plan):
            context = plan[pack + _CONTEXT]
            begin_for(code, heap, context, examples, rows[row])
            while advance(code, heap, context, False) and _try_tests(code, heap, plan, pack, constants, cells, row):
                pass
            pack = plan[pack + _END]


@inline
def _try_tests(code: Words, heap: Words, plan: Words, pack: int, constants: Words, cells: ByteMatrix, row: int) -> bool:
    """Try a pack's tests on its context's current solution, and return whether another solution could matter."""
    unsettled = False
    test = pack + _TESTS
    while test < plan[pack + _END]:
        query, column = plan[test + _QUERY], plan[test + _COLUMN]
        first, count = plan[test + _FIRST_CONSTANT], plan[test + _CONSTANT_COUNT]
        for offset in range(max(count, 1)):
            if cells[row, column + offset] != UNKNOWN:
                continue
            if plan[test + _ENUMERATES]:
                begin(code, heap, query, 0)
                _bind(code, plan, pack, test, at.UNBOUND)
                while advance(code, heap, query, False):
                    place = _place(constants, first, first + count, code[_last_register(code, plan, test)])
                    if place >= 0:
                        cells[row, column + place - first] = TRUE
                unsettled = True
                break
            if _holds(code, heap, plan, pack, test, constants[first + offset] if count else at.UNBOUND):
                cells[row, column + offset] = TRUE
            else:
                unsettled = True
        test += _ARGUMENTS + plan[test + _ARGUMENT_COUNT]
    return unsettled


@inline
def _holds(code: Words, heap: Words, plan: Words, pack: int, test: int, constant: int) -> bool:
    query, atom, bucket = plan[test + _QUERY], plan[test + _ATOM], 0
    if atom:
        _bind(code, plan, pack, test, constant)
        bucket = _bucket(heap, plan, pack, code[atom], code[register(code, atom, 0)])
    if atom and heap[bucket + at.COUNT] <= _FEW:
        return _has_match(code, heap, atom, bucket)
    begin(code, heap, query, 0)
    _bind(code, plan, pack, test, constant)
    return advance(code, heap, query, False)


@inline
def _bucket(heap: Words, plan: Words, pack: int, tag: int, value: int) -> int:
    """The atoms of a predicate with a first argument. Neighbouring tests mostly ask for the same ones."""
    key, last = bucket_key(heap, tag, 0, value), plan[pack + _BUCKET]
    if heap[last + at.KEY] != heap[key] or argument(heap, last, 0) != value:
        plan[pack + _BUCKET] = find(heap, heap, key)
    return plan[pack + _BUCKET]


@inline
def _has_match(code: Words, heap: Words, pattern: int, bucket: int) -> bool:
    """Whether an atom in the bucket of a pattern's first argument has its other given arguments too."""
    atom, count = heap[bucket + at.FIRST], arity(code, pattern)
    link = link_offset(code[pattern], 0) + at.LINK_NEXT
    while atom:
        for position in range(1, count):
            variable = code[pattern + 1 + count + position]
            # A variable with a binder was bound by an earlier search, and was not given.
            if code[variable] != argument(heap, atom, position) and code[variable] and not code[variable + at.BINDER]:
                break
        else:
            return True
        atom = heap[atom + link]
    return False


@inline
def _bind(code: Words, plan: Words, pack: int, test: int, constant: int) -> None:
    """Give a test its arguments from its context's solution, and any constant."""
    query, solution = plan[test + _QUERY], plan[pack + _CONTEXT] + at.PATTERN + 1
    for position in range(plan[test + _ARGUMENT_COUNT]):
        code[register(code, query + at.PATTERN, position)] = code[solution + plan[test + _ARGUMENTS + position]]
    if constant:
        code[_last_register(code, plan, test)] = constant


@inline
def _last_register(code: Words, plan: Words, test: int) -> int:
    return register(code, plan[test + _QUERY] + at.PATTERN, plan[test + _ARGUMENT_COUNT])


@inline
def _place(words: Words, low: int, high: int, word: int) -> int:
    """Where a word is in the sorted `words[low:high]`, or -1."""
    while high - low > 1:
        middle = low + high >> 1
        low, high = (middle, high) if words[middle] <= word else (low, middle)
    return low if words[low] == word else -1
