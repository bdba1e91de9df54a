"""The interpreter that finds a query's solutions, one at a time.

It is a backtracking join with no fixed plan: at each step it takes the literal with the fewest matches under the
current bindings. So a body's order does not matter, and one query serves whichever variables are bound. On failure it
jumps back to the latest literal that had a part in it, so independent parts of a body are never multiplied out.

Arithmetic without a result is neither true nor false, as in Kleene's logic. The search goes on, and it is an error
only if no other literal rules those bindings out. So a guard works wherever it stands.
"""

from relrl.kernels import Words, inline, inner
from relrl.logic.engine import layout as at
from relrl.logic.engine.arithmetic import add_exactly, compute, to_number, to_value
from relrl.logic.engine.distance import distance
from relrl.logic.engine.store import argument, arity, bucket_key, find, intern, link_offset, random_below, tick

# What a literal costs to take next. One with n matches costs 2n.
_FREE, _NESTED, _FAULTY, _NOT_READY = 0, 3, 1 << 61, 1 << 62


class TooMuchWorkError(Exception):
    """The machine has taken all the steps that it was allowed."""


class UndefinedArithmeticError(Exception):
    """Arithmetic on a symbol, or without a finite result: the FAULT of the query at `heap[CULPRIT]`."""


@inline
def register(code: Words, pattern: int, position: int) -> int:
    return code[pattern + 1 + arity(code, pattern) + position]


@inline
def fill(code: Words, pattern: int) -> int:
    """Copy a pattern's registers into its key, and return the key."""
    for position in range(arity(code, pattern)):
        code[pattern + 1 + position] = code[register(code, pattern, position)]
    return pattern


@inner
def begin(code: Words, heap: Words, query: int, atom: int) -> None:
    """Start a query afresh, with the first arguments of its head bound to those of an atom, if one is given."""
    _unwind(code, code[query + at.CURSOR])
    given = arity(heap, atom + at.KEY) if atom else 0
    for position in range(arity(code, query + at.PATTERN)):
        value = argument(heap, atom, position) if position < given else at.UNBOUND
        code[register(code, query + at.PATTERN, position)] = value
    _open(code, heap, query)
    code[query + at.ACTIVE] = 0


@inline
def pass_over_bodies(code: Words, heap: Words, query: int) -> None:
    """Make a query that has just begun try its bodies from a random one on."""
    for _ in range(random_below(heap, code[query + at.BODY_COUNT])):
        code[query + at.CURSOR] = code[code[query + at.CURSOR] + at.SIBLING]


@inline
def advance(code: Words, heap: Words, query: int, shuffled: bool) -> bool:
    """Find a query's next solution and fill its pattern with it. If `shuffled`, any solution may come first."""
    found = search(code, heap, query, shuffled)
    if not found and code[query + at.FAULT]:
        heap[at.CULPRIT] = query
        raise UndefinedArithmeticError
    return found


@inline
def sweep(code: Words, heap: Words, query: int) -> bool:
    """As `advance`, for a `distinct` query whose solutions are all wanted.

    Most solutions differ from the one before only in the last atom that binds variables. So that atom takes its next
    match at once, and the tests after it stay on the stack.
    """
    top = last = code[code[query + at.CURSOR] + at.TOP] if code[query + at.ACTIVE] > code[query + at.DISTINCT] else 0
    while last and code[last + at.KIND] in (at.ATOM, at.ABSENT, at.DIFFERENT) and not code[last + at.LINK]:
        last = code[last + at.BELOW]
    if last and code[last + at.KIND] == at.ATOM:
        while _next_match(code, heap, last):
            heap[at.WORK] += 1
            test = top
            while test != last and _first(code, heap, test, False):
                test = code[test + at.BELOW]
            if test == last:
                fill(code, query + at.PATTERN)
                return True
        code[last + at.LEFT] = 0
    return advance(code, heap, query, False)


@inner
def search(code: Words, heap: Words, query: int, shuffled: bool) -> bool:
    """As `advance`, but arithmetic without a result only leaves a FAULT on the query."""
    body = code[query + at.CURSOR]
    forward = not code[query + at.ACTIVE]
    conflict = 0 if forward else _binders(code, code[query + at.COUNTED])
    code[query + at.ACTIVE] = 1
    while True:
        heap[at.WORK] += 1
        if 0 < heap[at.WORK_LIMIT] < heap[at.WORK]:
            raise TooMuchWorkError
        owner = code[body + at.OWNER]
        if forward:
            literal = _choose(code, heap, body)
            if literal:
                _push(code, body, literal)
                if code[literal + at.BODIES]:
                    body = _open(code, heap, literal)
                    continue
                forward = _first(code, heap, literal, shuffled and owner == query)
                if not forward:
                    conflict = _pop(code, body)
            elif code[body + at.DOUBT]:
                forward, conflict = False, _pass_fault_up(code, body)
            elif code[owner + at.KIND] == at.NOT:
                _unwind(code, body)
                body = code[owner + at.PARENT]
                forward, conflict = False, _pop(code, body)
            else:
                if _is_new(code, heap, owner):
                    if owner == query:
                        fill(code, query + at.PATTERN)
                        return True
                    _accumulate(code, owner)
                forward, conflict = False, _binders(code, code[owner + at.COUNTED])
        elif code[body + at.TOP]:
            literal = code[body + at.TOP]
            if conflict & code[literal + at.BIT]:
                code[literal + at.CONFLICT] |= conflict
                forward = code[literal + at.KIND] == at.ATOM and _next_match(code, heap, literal)
                conflict = code[literal + at.CONFLICT]
            if not forward:
                _pop(code, body)
        elif code[owner + at.LEFT] > 1:
            code[owner + at.LEFT] -= 1
            body = code[owner + at.CURSOR] = code[body + at.SIBLING]
            forward = True
        elif owner == query:
            return False
        else:
            body = code[owner + at.PARENT]
            forward = _conclude(code, owner)
            if not forward:
                conflict = _pop(code, body)


@inline
def _open(code: Words, heap: Words, owner: int) -> int:
    """Start on the bodies of a query, a negation or an aggregate, and return the first."""
    code[owner + at.CURSOR], code[owner + at.LEFT] = code[owner + at.BODIES], code[owner + at.BODY_COUNT]
    code[owner + at.TOTAL] = at.ZERO if code[owner + at.OPERAND] <= at.SUM_OF else at.UNBOUND
    code[owner + at.STAMP], code[owner + at.REMAINDER], code[owner + at.FAULT] = tick(heap), at.ZERO, 0
    return code[owner + at.CURSOR]


@inline
def _choose(code: Words, heap: Words, body: int) -> int:
    """The cheapest literal that can be taken now, or 0 if all have been."""
    best, least = 0, _NOT_READY
    # Plain tests come first, as they are found without a look at the indexes.
    literal = code[body + at.LITERALS]
    while literal:
        if not code[literal + at.ACTIVE]:
            cost = _cost_as_test(code, literal)
            if cost == _FREE:
                return literal
            if cost < least:
                best, least = literal, cost
        literal = code[literal + at.SIBLING]
    literal = code[body + at.LITERALS]
    while literal and least > 2:
        if not code[literal + at.ACTIVE] and code[literal + at.KIND] == at.ATOM:
            cost = 2 * _choose_bucket(code, heap, literal)
            if cost < least:
                best, least = literal, cost
        literal = code[literal + at.SIBLING]
    return best


@inline
def _cost_as_test(code: Words, literal: int) -> int:
    kind, pattern = code[literal + at.KIND], literal + at.PATTERN
    if kind == at.EQUAL:
        return _FREE if code[register(code, pattern, 0)] or code[register(code, pattern, 1)] else _NOT_READY
    for position in range(arity(code, pattern) - (kind >= at.COMPUTE)):
        if not code[register(code, pattern, position)]:
            return _NOT_READY
    if kind == at.COMPUTE:
        # An operation without a result waits, since another literal may yet rule these bindings out.
        left, right = code[register(code, pattern, 0)], code[register(code, pattern, 1)]
        code[literal + at.TOTAL] = compute(code[literal + at.OPERAND], left, right)
        return _FREE if code[literal + at.TOTAL] else _FAULTY
    code[literal + at.LINK] = 0
    return _FREE if kind < at.NOT else _NESTED


@inline
def _choose_bucket(code: Words, heap: Words, literal: int) -> int:
    """Point an atom at the shortest list that has all its matches, and return that list's length."""
    pattern = literal + at.PATTERN
    best, chosen = code[code[literal + at.OPERAND] + at.ADDRESS], -1
    for position in range(arity(code, pattern)):
        value = code[register(code, pattern, position)]
        if value and heap[best + at.COUNT] > 1:
            bucket = find(heap, heap, bucket_key(heap, code[pattern], position, value))
            if heap[bucket + at.COUNT] < heap[best + at.COUNT]:
                best, chosen = bucket, position
    code[literal + at.BUCKET], code[literal + at.LINK] = best, link_offset(code[pattern], chosen) + at.LINK_NEXT
    return heap[best + at.COUNT]


@inline
def _first(code: Words, heap: Words, literal: int, shuffled: bool) -> bool:
    """Find the first solution of a literal that has no bodies."""
    kind, pattern = code[literal + at.KIND], literal + at.PATTERN
    bucket = code[literal + at.BUCKET]
    if kind == at.ATOM and code[literal + at.LINK]:
        atom, count = heap[bucket + at.FIRST], heap[bucket + at.COUNT]
        if shuffled and count > 1:
            for _ in range(random_below(heap, count)):
                atom = heap[atom + code[literal + at.LINK]]
        code[literal + at.CURSOR], code[literal + at.LEFT] = atom, count
        for position in range(arity(code, pattern)):
            if not code[register(code, pattern, position)]:
                code[register(code, pattern, position) + at.BINDER] = literal
        return _next_match(code, heap, literal)
    if kind <= at.ABSENT:
        return heap[find(heap, code, fill(code, pattern)) + at.TRUE] == (kind == at.ATOM)
    if kind == at.DISTANCE:
        plan = code[literal + at.OPERAND]
        fill(code, plan + at.SEARCH_PATTERN)
        steps = distance(code, heap, plan, code[register(code, pattern, 0)])
        return steps >= 0 and _give(code, literal, to_value(float(steps)))
    if kind == at.SIZE:
        return _give(code, literal, to_value(float(heap[code[code[literal + at.OPERAND] + at.ADDRESS] + at.COUNT])))
    if kind == at.COMPUTE:
        code[literal + at.FAULT] = 0
        if not code[literal + at.TOTAL]:
            _fault(code, literal, literal, code[register(code, pattern, 0)], code[register(code, pattern, 1)])
        return _conclude(code, literal)
    left, right = register(code, pattern, 0), register(code, pattern, 1)
    if kind == at.DIFFERENT:
        return code[left] != code[right]
    return _unify(code, literal, right, code[left]) if code[left] else _unify(code, literal, left, code[right])


@inline
def _next_match(code: Words, heap: Words, literal: int) -> bool:
    """Bind an atom's free variables to its next match."""
    pattern, atom = literal + at.PATTERN, code[literal + at.CURSOR]
    for left in range(code[literal + at.LEFT] - 1, -1, -1):
        matches = True
        for position in range(arity(code, pattern)):
            variable = register(code, pattern, position)
            if code[variable + at.BINDER] == literal:
                code[variable] = argument(heap, atom, position)
            elif code[variable] != argument(heap, atom, position):
                matches = False
                break
        atom = heap[atom + code[literal + at.LINK]] or heap[code[literal + at.BUCKET] + at.FIRST]
        if matches:
            code[literal + at.CURSOR], code[literal + at.LEFT] = atom, left
            return True
    return False


@inline
def _unify(code: Words, literal: int, variable: int, value: int) -> bool:
    if not code[variable]:
        code[variable], code[variable + at.BINDER] = value, literal
    return code[variable] == value


@inline
def _give(code: Words, literal: int, value: int) -> bool:
    """Unify a literal's result with a value. It fails if there is no value."""
    result = register(code, literal + at.PATTERN, arity(code, literal + at.PATTERN) - 1)
    return value != at.UNBOUND and _unify(code, literal, result, value)


@inline
def _conclude(code: Words, literal: int) -> bool:
    """Whether to go on from an operation, or from a negation or an aggregate whose bodies have no more solutions."""
    if code[literal + at.FAULT]:
        body = code[literal + at.PARENT]
        code[body + at.DOUBT] = code[body + at.DOUBT] or literal
        return True
    return code[literal + at.KIND] == at.NOT or _give(code, literal, code[literal + at.TOTAL])


@inline
def _is_new(code: Words, heap: Words, owner: int) -> bool:
    if not code[owner + at.DISTINCT]:
        return True
    solution = intern(heap, code, fill(code, code[owner + at.COUNTED]))
    seen = heap[solution + at.MARK] == code[owner + at.STAMP]
    heap[solution + at.MARK] = code[owner + at.STAMP]
    return not seen


@inner
def _accumulate(code: Words, aggregate: int) -> None:
    function, value = code[aggregate + at.OPERAND], code[code[aggregate + at.SUMMAND]]
    total, summand = to_number(code[aggregate + at.TOTAL]), to_number(value)
    if function <= at.SUM_OF:
        total, remainder = add_exactly(total, to_number(code[aggregate + at.REMAINDER]), summand)
        code[aggregate + at.REMAINDER] = to_value(remainder)
    elif not (total <= summand if function == at.MIN_OF else total >= summand):
        total = summand
    code[aggregate + at.TOTAL] = to_value(total)
    if not code[aggregate + at.TOTAL]:
        _fault(code, aggregate, aggregate, value, value)


@inline
def _fault(code: Words, literal: int, culprit: int, left: int, right: int) -> None:
    """Give a literal a fault, unless it has one."""
    fault = literal + at.FAULT
    if not code[fault]:
        code[fault], code[fault + 1], code[fault + 2] = culprit, left, right


@inline
def _pass_fault_up(code: Words, body: int) -> int:
    """Hand the fault that nothing in a body has ruled out to its owner, and return the conflict set that undoes it."""
    literal = code[body + at.DOUBT]
    fault = literal + at.FAULT
    _fault(code, code[body + at.OWNER], code[fault], code[fault + 1], code[fault + 2])
    return code[literal + at.BIT]


@inline
def _binders(code: Words, pattern: int) -> int:
    """The conflict set of the literals that bound a pattern's registers."""
    conflict = 0
    for position in range(arity(code, pattern)):
        binder = code[register(code, pattern, position) + at.BINDER]
        if binder:
            conflict |= code[binder + at.BIT]
    return conflict


@inline
def _push(code: Words, body: int, literal: int) -> None:
    code[literal + at.ACTIVE], code[literal + at.LEFT] = 1, 0
    code[literal + at.CONFLICT] = _binders(code, literal + at.PATTERN)
    code[literal + at.BELOW], code[body + at.TOP] = code[body + at.TOP], literal


@inline
def _pop(code: Words, body: int) -> int:
    """Undo a body's latest literal, and return its conflict set."""
    literal = code[body + at.TOP]
    code[body + at.TOP], code[literal + at.ACTIVE] = code[literal + at.BELOW], 0
    if code[body + at.DOUBT] == literal:
        code[body + at.DOUBT] = 0
    for position in range(arity(code, literal + at.PATTERN)):
        variable = register(code, literal + at.PATTERN, position)
        if code[variable + at.BINDER] == literal:
            code[variable], code[variable + at.BINDER] = at.UNBOUND, 0
    return code[literal + at.CONFLICT]


@inline
def _unwind(code: Words, body: int) -> None:
    while body and code[body + at.TOP]:
        _pop(code, body)
