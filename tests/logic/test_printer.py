import math

import pytest

from relrl.logic.printer import format_body, format_rule, format_term
from relrl.logic.reader import parse_query, parse_rules
from relrl.logic.terms import Aggregate, Closer, Compare, Distance, Not, Or, Rule, Term, Var

X, Y = Var("X"), Var("Y")
A, B, C = Term("a"), Term("b"), Term("c")


@pytest.mark.parametrize(
    ("argument", "text"),
    [
        ("car_1", "car_1"),
        ("at-ferry", "'at-ferry'"),
        ("Upper", "'Upper'"),
        ("3", "'3'"),
        ("", "''"),
        ("mod", "'mod'"),
        ("café", "'café'"),
        ("it's\\\n\x1b\ufffd", r"'it\'s\\\n\x1b\\xfffd\'"),
        (3, "3"),
        (-0.5, "-0.5"),
        (-math.inf, "-1.0Inf"),
        (math.nan, "1.5NaN"),
        (Term("handempty"), "handempty"),
        (Term("[]"), "[]"),
        (Term("on", "a", Term("[]", 1, X)), "on(a, [1, X])"),
    ],
)
def test_arguments_are_quoted_only_where_needed(argument, text):
    assert format_term(argument) == text


@pytest.mark.parametrize(
    "expression",
    [
        "X - Y - 1",
        "X - (Y - 1)",
        "(X + Y) * 2",
        "X + Y mod 2",
        "X ^ Y ^ 2",
        "(X ** Y) ** 2",
        "-X ** 2",
        "(-X) ** 2",
        "(-2) ** X",
        "-(2 ** X)",
        "-(X + 1)",
        "-(-X)",
        "-(1)",
        "X - -1",
        "max(X + 1, abs(Y))",
    ],
)
def test_arithmetic_keeps_only_the_brackets_that_matter(expression):
    assert format_body(parse_query(f"Z is (({expression}))")) == f"Z is {expression}"


@pytest.mark.parametrize(
    ("literal", "text"),
    [
        (Not((Term("p", X),)), "not p(X)"),
        (Not((A, B)), "not (a, b)"),
        (Not(()), "not true"),
        (Not((Compare("<", X, 3),)), "not (X < 3)"),
        (Not((Or(((A,), (B,))),)), "not (a ; b)"),
        (Or(((A, B), (C,))), "(a, b ; c)"),
        (Or(((A,), ())), "(a ; true)"),
        (Or(((A,),)), "(a ; false)"),
        (Or(()), "false"),
        (Aggregate("count", 1, (Term("p", X),), Y), "aggregate_all(count, p(X), Y)"),
        (Aggregate("sum", X, (Term("p", X), A), Y), "aggregate_all(sum(X), (p(X), a), Y)"),
        (Distance(Term("road", "t"), Term("wanted", "t"), X, Y), "distance(road(t), wanted(t), X, Y)"),
        (Closer(Term("road"), Term("wanted"), X, Y), "closer(road, wanted, X, Y)"),
        (Term("true"), "'true'"),
        (Term("not", X), "'not'(X)"),
        (Term("+", X, Y), "'+'(X, Y)"),
        (Term("distance", 1, 2, 3, 4), "'distance'(1, 2, 3, 4)"),
        (Term("distance", 1, 2, 3), "distance(1, 2, 3)"),
        (Term("goal", Term("on", X)), "'goal'(on(X))"),
        (Term("goal", X), "goal(X)"),
    ],
)
def test_each_literal_has_one_form_that_reads_back(literal, text):
    assert format_body((literal,)) == text
    assert parse_query(text) == (literal,)


def test_variables_get_valid_and_distinct_names():
    names = ["?x", "x", "X", "from-loc", "1", "_once", "_Twice", "_Twice", "_", "_"]
    rule = Rule(Term("p", *map(Var, names)))
    assert format_rule(rule) == "p(X_2, X_3, X, From_loc, V1, _, _Twice, _Twice, V, V)."


def test_a_long_rule_wraps_between_literals():
    a, b, c = (letter * 40 for letter in "abc")
    [rule] = parse_rules(f"h :- {a}, {b}, not ({a}, {c}), ({a}, {b} ; {c}).")
    assert format_rule(rule).splitlines() == [
        f"h :- {a}, {b},",
        f"    not ({a}, {c}),",
        f"    ({a}, {b}",
        f"    ; {c}).",
    ]
