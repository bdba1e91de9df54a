import itertools
import random

import numpy as np
import pytest

from relrl import InputError
from relrl.induction.dataset import CLASS, Dataset, Example, Target
from relrl.induction.formats.declarations import Declarations
from relrl.induction.refinement import Refiner
from relrl.induction.store import Store
from relrl.induction.table import Table
from relrl.logic.printer import format_body
from relrl.logic.reader import parse_rules
from relrl.logic.terms import Compare, Not, Var

TYPES = "typed_language(yes). type(on(b, b)). type(size(b, n)). type(red(b)). type(eq(T, T)). root(size(X, N)). "


def prepare(language, examples, lookahead=1, exhaustive=0):
    target = Target(CLASS)
    language = Declarations(language, "<text>").language(target)
    rows = [Example(row, (), facts, None) for row, facts in enumerate(examples)]
    store = Store(Dataset(target, rows, background=parse_rules("eq(X, X).")), [m.body for m in language.all_modes])
    return store, Refiner(store, language, lookahead, exhaustive)


def columns(refinements):
    return range(refinements.families[-1].stop)


def candidates(language, **settings):
    _, refiner = prepare(language, [[("size", "a", 1)], [("size", "b", 2), ("on", "b", "c")]], **settings)
    return [format_body(refiner.root.test(column)[0]) for column in columns(refiner.root)]


@pytest.mark.parametrize(
    ("language", "expected"),
    [
        ("rmode(on(+X, -Y)).", ["on(A, C)"]),
        ("rmode(on(+-X, +-Y)).", ["on(A, A)", "on(A, C)", "on(C, A)", "on(C, D)"]),
        ("rmode(on(+X, X)). rmode(on(+X, table)).", ["on(A, A)", "on(A, table)"]),
        ("rmode(red(+X)). rmode(red(+-X)).", ["red(A)", "red(C)"]),
        ("rmode((on(+X, -Y), red(Y))).", ["on(A, C), red(C)"]),
        ("rmode(size(+X, #[5, 7])).", ["size(A, 5)", "size(A, 7)"]),
        ("rmode(size(+X, #)).", ["size(A, 1)", "size(A, 2)"]),
        ("rmode(size(#[a], #[1, 2])).", ["size(a, 1)", "size(a, 2)"]),
        ("type(n < n). rmode(+N < #). rmode(size(+X, 9)).", ["B < 1", "B < 2", "size(A, 9)"]),
        ("rmode(#(C: on(_, C), on(+X, C))).", ["on(A, c)"]),
        ("rmode(#(1*9*C: member(C, [3, 4]), size(+X, C))).", ["size(A, 3)", "size(A, 4)"]),
        ("rmode(eq(+X, +Y)).", ["eq(A, A)", "eq(B, B)"]),
        ("rmode(on(+X, +-\\Y)).", ["on(A, C)"]),
        ("rmode(\\+ on(-X, +Y)).", ["not on(C, A)"]),
        ("rmode(on(+X, -Y)). lookahead(on(_, Y), red(Y)).", ["on(A, C)", "on(A, C), red(C)"]),
        (
            "rmode(on(+X, -Y)). lookahead(on(_, Y), on(Y, +Z)).",
            ["on(A, C)", "on(A, C), on(C, A)", "on(A, C), on(C, C)"],
        ),
        (
            "rmode(size(+X, #[1, 2])). lookahead(size(X, 2), red(X)).",
            ["size(A, 1)", "size(A, 2)", "size(A, 2), red(A)"],
        ),
    ],
)
def test_what_modes_allow(language, expected):
    assert candidates(TYPES + language) == expected


def test_without_types_any_variable_stands_anywhere():
    assert candidates("root(size(X, N)). rmode(red(+X)).") == ["red(A)", "red(B)"]


def test_lookahead_is_repeated_as_often_as_allowed():
    language = TYPES + "rmode(on(+X, -Y)). lookahead(on(X, Y), on(Y, Z))."
    chains = ["on(A, C)", "on(A, C), on(C, D)", "on(A, C), on(C, D), on(D, E)"]
    assert [candidates(language, lookahead=depth) for depth in range(3)] == [chains[:1], chains[:2], chains]


def test_exhaustive_lookahead_tests_the_new_variables():
    found = candidates(TYPES + "rmode(on(+X, -Y)). rmode(red(+X)).", exhaustive=1)
    assert found == ["on(A, C)", "red(A)", "on(A, C), on(C, D)", "on(A, C), red(C)"]


def test_a_mode_is_spent_after_its_limit():
    _, refiner = prepare("rmode(2: red(-X)). rmode(on(-X, -Y)).", [[("red", "a")]])
    table, spent = Table(refiner), []
    for _ in range(2):
        table = table.after(0)
        spent.append(np.isinf(table.ranks).tolist())
    assert spent == [[False, False], [True, False]]


def test_a_language_without_end_is_refused(monkeypatch):
    monkeypatch.setattr("relrl.limits.TEST_FORMS", 500)
    with pytest.raises(InputError, match="more than 500 forms of test"):
        candidates("rmode(on(+-X, +-Y)).", exhaustive=10)


def solutions(body, facts, bindings):
    """The oracle: Prolog's search, over a list of facts."""
    if not body:
        yield bindings
        return
    first, rest = body[0], body[1:]
    if isinstance(first, Not):
        options = [] if any(True for _ in solutions(first.body, facts, bindings)) else [bindings]
    elif isinstance(first, Compare):
        options = [bindings] * (bindings[first.left] < bindings.get(first.right, first.right))
    else:
        options = []
        for fact in (fact for fact in facts if fact[0] == first.name):
            new = dict(bindings)
            pairs = zip(first.args, fact[1:], strict=True)
            if all((new.setdefault(arg, value) if isinstance(arg, Var) else arg) == value for arg, value in pairs):
                options.append(new)
    for option in options:
        yield from solutions(rest, facts, option)


@pytest.mark.parametrize("seed", range(12))
def test_every_cell_says_whether_the_whole_query_holds(seed):
    chance = random.Random(seed)
    possible = [("on", *pair) for pair in itertools.product("abc", repeat=2)] + [("red", block) for block in "abc"]
    possible += [("size", block, size) for block in "abc" for size in (1, 2, 3)]
    examples = [[("size", "a", 1), *chance.sample(possible, chance.randint(3, 14))] for _ in range(20)]
    for facts in examples[::3]:  # The engine has one way for a few facts about a block, and another for many.
        facts += [("on", "a", f"far{number}") for number in range(13)]
    language = """rmode(on(+-X, +-Y)). rmode(red(+-X)). rmode(size(+-X, #)). rmode(size(+X, -N)). type(n < n).
    rmode(+N < #[2, 3]). rmode(+N < +M). rmode(not on(+X, -Y)). lookahead(on(X, Y), size(Y, #[1, 3]))."""
    store, refiner = prepare(TYPES + language, examples)
    table = Table(refiner)
    table.rows_for(store.rows[1::2])
    rows = table.rows_for(store.rows)
    for _ in range(4):
        above = table.refinements
        queries = [(*above.path.body, *above.test(column)[0]) for column in columns(above)]
        expected = [[any(solutions(query, examples[row], {})) for query in queries] for row in table.examples]
        assert table.cells.tolist() == expected
        column = chance.choice(np.flatnonzero(2 * table.cells[rows].sum(axis=0) >= len(rows)).tolist())
        rows, parent, table = rows[table.cells[rows, column] > 0], table, table.after(column)
        if table is not parent:
            table.rows_for(rows[::3])
            rows = table.rows_for(rows)
