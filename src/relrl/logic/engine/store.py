"""The heap: records interned by key, and indexes of the atoms that are true."""

import numpy as np

from relrl.kernels import Words, inline, inner, kernel
from relrl.logic.engine import layout as at

_ADDRESS_MASK = (1 << 32) - 1

# Keys that differ only in the low bits of their first value get neighbouring slots. Objects are mostly visited in the
# order of their symbols, so one trip to memory serves several. After a collision, a probe steps past such a run.
_RUN_BITS = 3
_STEP = (1 << _RUN_BITS) + 1


class HeapFullError(Exception):
    """Raised before a record is made, so that the kernel can be run again in a larger heap."""


def new_heap(slots: int, words: int = 0) -> Words:
    """An empty heap whose hash table has `slots` slots, a power of two, after `words` words for records.

    A record is at least five words, so with the default the table is never the first to fill.
    """
    words = words or 3 * slots
    heap = np.zeros(words + slots, np.int64)
    heap[at.FREE], heap[at.TABLE], heap[at.VACANCIES] = at.HEADER, words, slots * 3 // 4
    return heap


def grown(heap: Words) -> Words:
    """The same records, at the same addresses, with twice the room."""
    slots = len(heap) - int(heap[at.TABLE])
    larger = new_heap(2 * slots, 2 * int(heap[at.TABLE]))
    table = larger[at.TABLE]
    larger[: heap[at.FREE]] = heap[: heap[at.FREE]]
    larger[at.TABLE] = table
    larger[at.VACANCIES] += slots * 3 // 4
    _rehash(heap[heap[at.TABLE] :], larger[table:])
    return larger


@kernel
def _rehash(old: Words, new: Words) -> None:
    for entry in old:
        if entry:
            slot = entry >> 32 & len(new) - 1
            while new[slot]:
                slot = slot + _STEP & len(new) - 1
            new[slot] = entry


@inline
def mix(word: int) -> int:
    """A bijection that scatters the bits of a word."""
    word = (word ^ word >> 32 & _ADDRESS_MASK) * -0x61C8864680B583EB
    word = (word ^ word >> 32 & _ADDRESS_MASK) * -0x40A7B892E31B1A47
    return word ^ word >> 32 & _ADDRESS_MASK


@inline
def tick(heap: Words) -> int:
    """A stamp later than all before it."""
    heap[at.CLOCK] += 1
    return heap[at.CLOCK]


@inline
def random_below(heap: Words, bound: int) -> int:
    heap[at.RANDOM] += 1
    return (mix(heap[at.RANDOM]) >> 1 & (1 << 31) - 1) * bound >> 31


@inline
def random_fraction(heap: Words) -> float:
    """A number from 0 up to 1."""
    heap[at.RANDOM] += 1
    return (mix(heap[at.RANDOM]) >> 11 & (1 << 53) - 1) / (1 << 53)


@inline
def arity(words: Words, key: int) -> int:
    return words[key] & at.ARITY_MASK


@inline
def _hash(words: Words, key: int) -> int:
    first = words[key + 1] if arity(words, key) else 0
    code = words[key] * -0x61C8864680B583EB + (first >> _RUN_BITS)
    for value in range(key + 2, key + 1 + arity(words, key)):
        code = (code ^ code >> 29) * -0x61C8864680B583EB + words[value]
    return ((code ^ code >> 29) * -0x40A7B892E31B1A47 >> 33) + (first & (1 << _RUN_BITS) - 1) & (1 << 31) - 1


@inline
def _probe(heap: Words, words: Words, key: int, code: int) -> int:
    """The address of the table entry that has the key, or of the empty one where it belongs."""
    table = heap[at.TABLE]
    mask = len(heap) - table - 1
    slot = code & mask
    while heap[table + slot]:
        if heap[table + slot] >> 32 == code:
            other = (heap[table + slot] & _ADDRESS_MASK) + at.KEY
            same = 0
            while heap[other + same] == words[key + same]:
                if same == arity(words, key):
                    return table + slot
                same += 1
        slot = slot + _STEP & mask
    return table + slot


@inline
def find(heap: Words, words: Words, key: int) -> int:
    """The record with the key at `words[key]`, or 0."""
    return heap[_probe(heap, words, key, _hash(words, key))] & _ADDRESS_MASK


@inline
def _link_count(tag: int) -> int:
    if tag >> at.ROLE_SHIFT & at.WHOLE or tag >> at.PREDICATE_SHIFT < at.FIRST_PREDICATE:
        return 0
    return 1 if tag & at.ARITY_MASK < 2 else 1 + (tag & at.ARITY_MASK)


@inner
def intern(heap: Words, words: Words, key: int) -> int:
    """The record with the key at `words[key]`, made if there is none."""
    code = _hash(words, key)
    entry = _probe(heap, words, key, code)
    if heap[entry]:
        return heap[entry] & _ADDRESS_MASK
    record = heap[at.FREE]
    end = record + at.KEY + 1 + arity(words, key) + at.LINK_SIZE * _link_count(words[key])
    end += words[key] >> at.ROLE_SHIFT & at.WHOLE == at.WHOLE
    if end > heap[at.TABLE] or not heap[at.VACANCIES]:
        raise HeapFullError
    for offset in range(1 + arity(words, key)):
        heap[record + at.KEY + offset] = words[key + offset]
    heap[entry] = code << 32 | record
    heap[at.FREE] = end
    heap[at.VACANCIES] -= 1
    return record


@inline
def short_key(heap: Words, tag: int, first: int, second: int) -> int:
    """A key of up to two values, in the heap's scratch space."""
    heap[at.SCRATCH], heap[at.SCRATCH + 1], heap[at.SCRATCH + 2] = tag, first, second
    return at.SCRATCH


@inline
def bucket_key(heap: Words, tag: int, position: int, value: int) -> int:
    """The key of the bucket of a predicate's atoms with a value at a position; at position -1, of the relation."""
    predicate = tag >> at.PREDICATE_SHIFT << at.PREDICATE_SHIFT
    role = at.WHOLE << at.ROLE_SHIFT if position < 0 else position + 1 << at.ROLE_SHIFT | 1
    return short_key(heap, predicate | role, value, 0)


@inline
def link_offset(tag: int, position: int) -> int:
    """Where an atom has the link of its bucket for a position; at position -1, of its relation."""
    return at.KEY + 1 + (tag & at.ARITY_MASK) + at.LINK_SIZE * (position + 1)


@inline
def argument(heap: Words, record: int, position: int) -> int:
    return heap[record + at.KEY + 1 + position]


@inline
def next_atom(heap: Words, atom: int, position: int) -> int:
    """The true atom after this one in its bucket for a position."""
    return heap[atom + link_offset(heap[atom + at.KEY], position) + at.LINK_NEXT]


@inner
def attach(heap: Words, atom: int) -> int:
    """Make sure that an atom knows its buckets, and return its relation."""
    tag = heap[atom + at.KEY]
    if not heap[atom + link_offset(tag, -1)]:
        # The relation comes last, as the sign that all is done.
        for position in range(_link_count(tag) - 2, -2, -1):
            key = bucket_key(heap, tag, position, argument(heap, atom, position))
            heap[atom + link_offset(tag, position)] = intern(heap, heap, key)
    return heap[atom + link_offset(tag, -1)]


@inner
def flip(heap: Words, atom: int) -> None:
    """Make an attached atom true if it is false, and false if it is true."""
    tag = heap[atom + at.KEY]
    heap[atom + at.TRUE] ^= 1
    now = tick(heap)
    for position in range(-1, _link_count(tag) - 1):
        link = link_offset(tag, position)
        bucket = heap[atom + link + at.LINK_BUCKET]
        if heap[atom + at.TRUE]:
            previous, following, before, after = 0, heap[bucket + at.FIRST], atom, atom
            heap[atom + link + at.LINK_PREVIOUS], heap[atom + link + at.LINK_NEXT] = previous, following
        else:
            previous, following = heap[atom + link + at.LINK_PREVIOUS], heap[atom + link + at.LINK_NEXT]
            before, after = previous, following
        heap[previous + link + at.LINK_NEXT if previous else bucket + at.FIRST] = after
        if following:
            heap[following + link + at.LINK_PREVIOUS] = before
        heap[bucket + at.COUNT] += 2 * heap[atom + at.TRUE] - 1
        heap[bucket + at.CHANGED] = now
    digest = tag
    for position in range(tag & at.ARITY_MASK):
        digest = mix(digest) + argument(heap, atom, position)
    heap[heap[atom + link_offset(tag, -1)] + at.DIGEST] ^= mix(digest)


@inline
def begin_changes(heap: Words) -> None:
    """Forget the staged changes, and start gathering new ones."""
    heap[at.STAGED] = 0
    heap[at.STAGE_STAMP] = tick(heap)


@inline
def stage(heap: Words, atom: int, truth: int) -> None:
    """Ask for an atom to get a truth value. An atom that is both added and deleted is added."""
    if heap[atom + at.MARK] != heap[at.STAGE_STAMP]:
        heap[atom + at.MARK], heap[atom + at.NEXT], heap[atom + at.WANTED] = heap[at.STAGE_STAMP], heap[at.STAGED], 0
        heap[at.STAGED] = atom
    heap[atom + at.WANTED] |= truth


@inline
def staged_fingerprint(heap: Words) -> int:
    """The fingerprint that the staged changes would lead to."""
    fingerprint, atom = heap[at.FINGERPRINT], heap[at.STAGED]
    while atom:
        if heap[atom + at.TRUE] != heap[atom + at.WANTED]:
            fingerprint ^= mix(atom)
        atom = heap[atom + at.NEXT]
    return fingerprint


@inline
def commit_changes(heap: Words) -> None:
    """Hand the staged changes to the next refresh. It is one write, so a kernel that is run again sees all or none."""
    heap[at.PENDING] = heap[at.STAGED]
