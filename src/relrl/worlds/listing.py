"""Listing legal actions from memory, where a precondition reads the same facts as it did in an earlier state.

The memory is one array: a header, a hash table, and then the remembered actions. It is emptied when it is full, and
never loses a single entry. So what is listed, in which order, depends only on the states since it was last emptied.
"""

import numpy as np

from relrl.kernels import Indices, Words, inline, inner
from relrl.logic.engine import layout as at
from relrl.logic.engine.calls import put
from relrl.logic.engine.store import mix
from relrl.worlds.transitions import READS, put_actions

# The header. Entries of another ERA count as empty.
_ERA, _ENTRIES, _USED, _TABLE = range(4)
# An entry.
_KEY, _OF_ERA, _START, _END, _ENTRY_SIZE = range(5)

_SLOTS = 2**12
_ACTIONS = _TABLE + _SLOTS * _ENTRY_SIZE
_ROOM = 2**17


def new_memory() -> Words:
    memory = np.zeros(_ACTIONS + _ROOM, np.int64)
    memory[_ERA] = 1
    return memory


def forget(memory: Words) -> None:
    """Have the memory emptied before its next use. It serves only one database."""
    memory[_ENTRIES] = _SLOTS


@inner
def put_legal_actions(code: Words, heap: Words, schema: int, words: Words, out: Indices, count: int) -> int:
    """Append the legal actions of a list of schemas, with `words` for a memory. Those that do not fit are counted."""
    while schema:
        if words[_ENTRIES] > _SLOTS // 2 or words[_USED] > _ROOM // 2:
            words[_ERA], words[_ENTRIES], words[_USED] = words[_ERA] + 1, 0, 0
        key = _key(code, heap, schema)
        entry = _entry(words, key)
        if words[entry + _OF_ERA] == words[_ERA]:
            for place in range(words[entry + _START], words[entry + _END]):
                count = put(words[place], out, count)
        else:
            first, count = count, put_actions(code, heap, schema, out, count)
            if count <= len(out) and count - first <= _ROOM // 2:
                _remember(words, entry, key, out[first:count])
        schema = code[schema + at.SIBLING]
    return count


@inline
def _key(code: Words, heap: Words, schema: int) -> int:
    key, read = mix(schema), schema + READS
    while code[read]:
        key += heap[code[code[read] + at.ADDRESS] + at.DIGEST]
        read += 1
    return key


@inline
def _entry(words: Words, key: int) -> int:
    """The entry that has a key, or the empty one where it belongs."""
    slot = key
    while True:
        entry = _TABLE + (slot & _SLOTS - 1) * _ENTRY_SIZE
        if words[entry + _OF_ERA] != words[_ERA] or words[entry + _KEY] == key:
            return entry
        slot += 1


@inline
def _remember(words: Words, entry: int, key: int, actions: Indices) -> None:
    start = _ACTIONS + words[_USED]
    for index in range(len(actions)):
        words[start + index] = actions[index]
    words[entry + _KEY], words[entry + _OF_ERA] = key, words[_ERA]
    words[entry + _START], words[entry + _END] = start, start + len(actions)
    words[_ENTRIES], words[_USED] = words[_ENTRIES] + 1, words[_USED] + len(actions)
