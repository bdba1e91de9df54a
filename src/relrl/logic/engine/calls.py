"""The kernels behind `Database`. Each can be run again from the start after the heap has grown."""

from relrl.kernels import Indices, Words, inline, kernel
from relrl.logic.engine import layout as at
from relrl.logic.engine.derive import make_changes, refresh
from relrl.logic.engine.machine import advance, begin
from relrl.logic.engine.store import arity, begin_changes, commit_changes, intern, next_atom, stage


@kernel
def intern_all(code: Words, heap: Words, keys: Words, atoms: Indices) -> int:
    """Write the atom of each key, and return how many there are."""
    key = count = 0
    while key < len(keys):
        atoms[count] = intern(heap, keys, key)
        key += 1 + arity(keys, key)
        count += 1
    return count


@kernel
def change(code: Words, heap: Words, deleted: Indices, added: Indices) -> None:
    """Delete some atoms and add others. It takes effect at the next refresh."""
    make_changes(code, heap)
    begin_changes(heap)
    for atom in added:
        stage(heap, atom, 1)
    for atom in deleted:
        stage(heap, atom, 0)
    commit_changes(heap)


@inline
def put(atom: int, out: Indices, count: int) -> int:
    """Append an address to `out[:count]` if there is room, and return the new count either way."""
    if count < len(out):
        out[count] = atom
    return count + 1


@inline
def _put_key(words: Words, key: int, out: Words, end: int) -> int:
    size = 1 + arity(words, key)
    if end + size <= len(out):
        for offset in range(size):
            out[end + offset] = words[key + offset]
    return end + size


@kernel
def solutions(code: Words, heap: Words, query: int, atom: int, most: int, out: Words) -> int:
    """Write the keys of a query's first solutions, with its head bound to an atom's arguments if one is given."""
    refresh(code, heap)
    begin(code, heap, query, atom)
    end = 0
    while most and advance(code, heap, query, False):
        end = _put_key(code, query + at.PATTERN, out, end)
        most -= 1
    return end


@kernel
def count_solutions(code: Words, heap: Words, query: int) -> int:
    refresh(code, heap)
    begin(code, heap, query, 0)
    count = 0
    while advance(code, heap, query, False):
        count += 1
    return count


@kernel
def true_atoms(code: Words, heap: Words, relations: Indices, out: Indices) -> int:
    """Write the true atoms of some relations, as far as there is room, and return how many there are."""
    refresh(code, heap)
    return put_facts(code, heap, relations, out, 0)


@inline
def put_facts(code: Words, heap: Words, relations: Indices, out: Indices, count: int) -> int:
    for relation in relations:
        atom = heap[code[relation + at.ADDRESS] + at.FIRST]
        while atom:
            count = put(atom, out, count)
            atom = next_atom(heap, atom, -1)
    return count


@kernel
def keys_of(code: Words, heap: Words, atoms: Indices, out: Words) -> int:
    end = 0
    for atom in atoms:
        end = _put_key(heap, atom + at.KEY, out, end)
    return end
