"""Keeping derived facts true to a state that changes.

Each change fires the triggers of the rules that read it, which name the heads that it may have affected. Stratum by
stratum, those suspects are then checked. In a recursive stratum they are first all deleted, with whatever may rest on
them, and then derived again: DRed (Gupta, Mumick and Subrahmanian 1993).

Triggers run in states that are halfway through a change. Arithmetic may have no result there, so it is an error only
if it has none in the repaired stratum either.
"""

from relrl.kernels import Words, inline, inner, kernel
from relrl.logic.engine import layout as at
from relrl.logic.engine.machine import advance, begin, search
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

# A rule such as `n(Z) :- n(X), n(Y), Z is X + Y` would take hours to reach the limit on facts.
_DERIVATIONS_PER_FACT = 16


class EndlessDerivationError(Exception):
    """The stratum at `heap[CULPRIT]` has passed its limit."""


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
    make_changes(code, heap)
    stratum = code[at.STRATA]
    while stratum:
        if code[stratum + at.DIRTY] or code[stratum + at.FIRST_SUSPECT] or code[stratum + at.DOUBTED]:
            _repair(code, heap, stratum)
        stratum = code[stratum + at.SIBLING]


@inline
def make_changes(code: Words, heap: Words) -> None:
    """Make the pending changes, and leave the suspects to the next refresh."""
    while heap[at.PENDING]:
        atom = heap[at.PENDING]
        if heap[atom + at.TRUE] != heap[atom + at.WANTED]:
            _toggle(code, heap, atom)
        heap[at.PENDING] = heap[atom + at.NEXT]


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
    while search(code, heap, query, False):
        head = intern(heap, code, query + at.PATTERN)
        _suspect(code, heap, stratum, head)
        heap[head + at.WANTED] |= code[stratum + at.PROVING]
        code[stratum + at.DERIVATIONS] += code[stratum + at.PROVING]
    code[stratum + at.DOUBTED] |= code[query + at.FAULT] != 0


@inline
def _suspect(code: Words, heap: Words, stratum: int, atom: int) -> None:
    if heap[atom + at.MARK] != heap[at.EPOCH]:
        heap[atom + at.MARK], heap[atom + at.NEXT], heap[atom + at.WANTED] = heap[at.EPOCH], 0, 0
        if code[stratum + at.FIRST_SUSPECT]:
            heap[code[stratum + at.LAST_SUSPECT] + at.NEXT] = atom
        else:
            code[stratum + at.FIRST_SUSPECT] = atom
        code[stratum + at.LAST_SUSPECT] = atom


@inner
def _repair(code: Words, heap: Words, stratum: int) -> None:
    anew = code[stratum + at.DIRTY] != 0
    if anew:
        _suspect_all(code, heap, stratum)
    if code[stratum + at.RECURSIVE]:
        _delete_suspects(code, heap, stratum)
    code[stratum + at.DIRTY], code[stratum + at.PROVING], code[stratum + at.DERIVATIONS] = 0, 1, 0
    if anew:
        _run_rules(code, heap, stratum)
    _check_suspects(code, heap, stratum, anew)
    if code[stratum + at.DOUBTED]:
        _raise_any_fault(code, heap, stratum)
    code[stratum + at.PROVING] = code[stratum + at.DOUBTED] = 0


@inline
def _suspect_all(code: Words, heap: Words, stratum: int) -> None:
    member = code[stratum + at.MEMBERS]
    while member:
        atom = heap[code[code[member + at.MEMBER] + at.ADDRESS] + at.FIRST]
        while atom:
            _suspect(code, heap, stratum, atom)
            atom = next_atom(heap, atom, -1)
        member = code[member + at.SIBLING]


@inline
def _delete_suspects(code: Words, heap: Words, stratum: int) -> None:
    atom = code[stratum + at.FIRST_SUSPECT]
    while atom:
        if heap[atom + at.TRUE]:
            _toggle(code, heap, atom)
        atom = heap[atom + at.NEXT]


@inline
def _run_rules(code: Words, heap: Words, stratum: int) -> None:
    member = code[stratum + at.MEMBERS]
    while member:
        query = code[code[member + at.MEMBER] + at.RULES]
        begin(code, heap, query, 0)
        _suspect_heads(code, heap, stratum, query)
        member = code[member + at.SIBLING]


@inline
def _check_suspects(code: Words, heap: Words, stratum: int, anew: bool) -> None:
    """Give each suspect its truth. When a stratum is derived anew, every true head gets proven sooner or later."""
    while code[stratum + at.FIRST_SUSPECT]:
        atom = code[stratum + at.FIRST_SUSPECT]
        code[stratum + at.FIRST_SUSPECT], heap[atom + at.MARK] = heap[atom + at.NEXT], 0
        relation = attach(heap, atom)
        truth = heap[atom + at.WANTED] != 0
        if not truth and not anew:
            query = code[heap[relation + at.DEFINITION] + at.RULES]
            begin(code, heap, query, atom)
            truth = search(code, heap, query, False)
            code[stratum + at.DOUBTED] |= code[query + at.FAULT] != 0
        if truth != heap[atom + at.TRUE]:
            _toggle(code, heap, atom)
            _raise_if_endless(code, heap, stratum, heap[relation + at.COUNT])


@inline
def _raise_if_endless(code: Words, heap: Words, stratum: int, facts: int) -> None:
    limit = code[stratum + at.LIMIT]
    if limit and (facts > limit or code[stratum + at.DERIVATIONS] > _DERIVATIONS_PER_FACT * limit):
        heap[at.CULPRIT] = stratum
        raise EndlessDerivationError


@inline
def _raise_any_fault(code: Words, heap: Words, stratum: int) -> None:
    member = code[stratum + at.MEMBERS]
    while member:
        query = code[code[member + at.MEMBER] + at.RULES]
        begin(code, heap, query, 0)
        while advance(code, heap, query, False):
            pass
        member = code[member + at.SIBLING]
