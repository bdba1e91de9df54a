"""Keeping derived facts true to a state that changes.

Each change fires the triggers of the rules that read it, which name the heads that it may have affected. Stratum by
stratum, those suspects are then checked. In a recursive stratum they are first all deleted, with whatever may rest on
them, and then derived again: DRed (Gupta, Mumick and Subrahmanian 1993).
"""

from relrl.kernels import Words, inline, inner, kernel
from relrl.logic.engine import layout as at
from relrl.logic.engine.machine import advance, begin
from relrl.logic.engine.store import (
    argument,
    arity,
    attach,
    bucket_key,
    flip,
    intern,
    mix,
    next_atom,
    tick,
)


class EndlessDerivationError(Exception):
    """The relation at `heap[CULPRIT]` has passed its stratum's limit."""


@kernel
def link(code: Words, heap: Words) -> None:
    """Join fresh code, whose strata are all dirty, to a heap."""
    heap[at.EPOCH] = tick(heap)
    relation = code[at.RELATIONS]
    while relation:
        address = intern(heap, heap, bucket_key(heap, code[relation + at.RELATION_TAG], -1, 0))
        code[relation + at.ADDRESS], heap[address + at.DEFINITION] = address, relation
        relation = code[relation + at.SIBLING]


@kernel
def refresh(code: Words, heap: Words) -> None:
    """Make the pending changes, and bring every derived relation up to date."""
    while heap[at.PENDING]:
        atom = heap[at.PENDING]
        if heap[atom + at.TRUE] != heap[atom + at.WANTED]:
            _toggle(code, heap, atom)
        heap[at.PENDING] = heap[atom + at.NEXT]
    stratum = code[at.STRATA]
    while stratum:
        if code[stratum + at.DIRTY] or code[stratum + at.FIRST_SUSPECT]:
            _repair(code, heap, stratum)
        stratum = code[stratum + at.SIBLING]


@inner
def _toggle(code: Words, heap: Words, atom: int) -> None:
    relation = heap[attach(heap, atom) + at.DEFINITION]
    triggers = code[relation + at.TRIGGERS] if relation else 0
    if triggers:
        _fire(code, heap, triggers, atom)
    flip(heap, atom)
    if not relation or not code[relation + at.RULES]:
        heap[at.FINGERPRINT] ^= mix(atom)
    if triggers:
        _fire(code, heap, triggers, atom)


@inner
def _fire(code: Words, heap: Words, trigger: int, atom: int) -> None:
    while trigger:
        relation = code[trigger + at.HEAD_RELATION]
        stratum, query = code[relation + at.STRATUM], code[relation + at.RULES]
        if not code[trigger + at.BODY]:
            code[stratum + at.DIRTY] = 1
        elif not code[stratum + at.DIRTY] and code[trigger + at.WHEN] == heap[atom + at.TRUE]:
            begin(code, heap, query, 0)
            code[query + at.CURSOR], code[query + at.LEFT] = code[trigger + at.BODY], 1
            if _bind(code, heap, trigger, atom):
                _suspect_heads(code, heap, stratum, query)
            _unbind(code, trigger, arity(heap, atom + at.KEY))
        trigger = code[trigger + at.SIBLING]


@inline
def _bind(code: Words, heap: Words, trigger: int, atom: int) -> bool:
    for position in range(arity(heap, atom + at.KEY)):
        variable = code[trigger + at.REGISTERS + position]
        if variable:
            if not code[variable]:
                code[variable], code[variable + at.BINDER] = argument(heap, atom, position), trigger
            if code[variable] != argument(heap, atom, position):
                return False
    return True


@inline
def _unbind(code: Words, trigger: int, count: int) -> None:
    for position in range(count):
        variable = code[trigger + at.REGISTERS + position]
        if variable and code[variable + at.BINDER] == trigger:
            code[variable], code[variable + at.BINDER] = at.UNBOUND, 0


@inline
def _suspect_heads(code: Words, heap: Words, stratum: int, query: int) -> None:
    while advance(code, heap, query, False):
        _suspect(code, heap, stratum, intern(heap, code, query + at.PATTERN))


@inline
def _suspect(code: Words, heap: Words, stratum: int, atom: int) -> None:
    if heap[atom + at.MARK] != heap[at.EPOCH]:
        heap[atom + at.MARK], heap[atom + at.NEXT] = heap[at.EPOCH], 0
        if code[stratum + at.FIRST_SUSPECT]:
            heap[code[stratum + at.LAST_SUSPECT] + at.NEXT] = atom
        else:
            code[stratum + at.FIRST_SUSPECT] = atom
        code[stratum + at.LAST_SUSPECT] = atom


@inner
def _repair(code: Words, heap: Words, stratum: int) -> None:
    dirty = code[stratum + at.DIRTY]
    member = code[stratum + at.MEMBERS] if dirty else 0
    while member:
        atom = heap[code[code[member + at.MEMBER] + at.ADDRESS] + at.FIRST]
        while atom:
            _suspect(code, heap, stratum, atom)
            atom = next_atom(heap, atom, -1)
        member = code[member + at.SIBLING]

    atom = code[stratum + at.FIRST_SUSPECT] if code[stratum + at.RECURSIVE] else 0
    while atom:
        if heap[atom + at.TRUE]:
            _toggle(code, heap, atom)
        atom = heap[atom + at.NEXT]

    code[stratum + at.DIRTY] = 0
    member = code[stratum + at.MEMBERS] if dirty else 0
    while member:
        query = code[code[member + at.MEMBER] + at.RULES]
        begin(code, heap, query, 0)
        _suspect_heads(code, heap, stratum, query)
        member = code[member + at.SIBLING]
    _check_suspects(code, heap, stratum)


@inline
def _check_suspects(code: Words, heap: Words, stratum: int) -> None:
    while code[stratum + at.FIRST_SUSPECT]:
        atom = code[stratum + at.FIRST_SUSPECT]
        code[stratum + at.FIRST_SUSPECT], heap[atom + at.MARK] = heap[atom + at.NEXT], 0
        if heap[atom + at.TRUE] and code[stratum + at.RECURSIVE]:
            continue
        address = attach(heap, atom)
        relation = heap[address + at.DEFINITION]
        begin(code, heap, code[relation + at.RULES], atom)
        if advance(code, heap, code[relation + at.RULES], False) != heap[atom + at.TRUE]:
            _toggle(code, heap, atom)
            if heap[address + at.COUNT] > code[stratum + at.LIMIT]:
                heap[at.CULPRIT] = relation
                raise EndlessDerivationError
