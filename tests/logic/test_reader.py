import pytest

from relrl import limits
from relrl.errors import InputError, Location
from relrl.logic.printer import format_rule
from relrl.logic.reader import Directive, parse_clauses, parse_fact, parse_query, parse_rules, read_rules
from relrl.logic.terms import Compare, Not, Or, Rule, Term, Var, variables

X, Y = Var("X"), Var("Y")
A, B, C = Term("a"), Term("b"), Term("c")


def test_rules_are_read_across_lines_and_comments_with_their_places(tmp_path):
    path = tmp_path / "rules.pl"
    path.write_text("% a. b.\non(a, 'B').% c\n/* d.\n*/ above(X, Y) :-\n\ton(X, /* e */ Y).")
    rules = read_rules(path)
    assert rules == (Rule(Term("on", "a", "B")), Rule(Term("above", X, Y), (Term("on", X, Y),)))
    assert [rule.where for rule in rules] == [(str(path), 2, 1), (str(path), 4, 4)]


@pytest.mark.parametrize(
    ("text", "body"),
    [
        ("not a, b", (Not((A,)), B)),
        ("not(a), b.", (Not((A,)), B)),
        ("\\+a", (Not((A,)),)),
        ("not(a, b ; c)", (Not((Or(((A, B), (C,))),)),)),
        ("not X = Y", (Not((Compare("=", X, Y),)),)),
        ("a ; b, c", (Or(((A,), (B, C))),)),
        ("(a, true), (b, c)", (A, B, C)),
        ("fail", (Or(()),)),
        ("'fail', 'is'(X, 1)", (Term("fail"), Term("is", X, 1))),
        ("is(X, 1)", (Compare("is", X, 1),)),
        ("X=-1", (Compare("=", X, -1),)),
        ("X is-1", (Compare("is", X, -1),)),
        ("(X-1)*2=<Y", (Compare("=<", Term("*", Term("-", X, 1), 2), Y),)),
        ("X is 1 + 2 * -Y ** 3", (Compare("is", X, Term("+", 1, Term("*", 2, Term("-", Term("**", Y, 3))))),)),
        ("goal(on(a, X)), action(move(a, b))", (Term("goal_on", "a", X), Term("action_move", "a", "b"))),
        ("goal(a), p(goal(on(a)))", (Term("goal", "a"), Term("p", Term("goal", Term("on", "a"))))),
        ("at-ferry(loc-1), été(Été)", (Term("at-ferry", "loc-1"), Term("été", Var("Été")))),
    ],
)
def test_queries_mean_what_they_do_in_prolog(text, body):
    assert parse_query(text) == body


def test_numbers_keep_their_kind():
    fact = parse_fact(f"p(3, -3, 3.0, -2.5e-3, 1e3, '3', {'0' * 5000}7)")
    assert [repr(value) for value in fact.args] == ["3", "-3", "3.0", "-0.0025", "1000.0", "'3'", "7"]


@pytest.mark.parametrize(
    ("text", "fact"),
    [
        ("handempty", ("handempty",)),
        ("handempty().", ("handempty",)),
        ("goal(on(a, b))", ("goal_on", "a", "b")),
        ("at-ferry(loc-1)", ("at-ferry", "loc-1")),
        ("call(lift)", ("call", "lift")),
        (r"p('it''s', '\x41\', [a, []])", ("p", "it's", "A", ("[]", "a", ("[]",)))),
    ],
)
def test_a_fact_needs_no_full_stop_or_needless_quotes(text, fact):
    assert parse_fact(text) == fact


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("on(a, B)", "<fact>:1:7: a fact cannot hold the variable B. For a name, write 'B'."),
        ("not(a)", "<fact>:1:1: expected a predicate, but found the operator 'not'."),
        ("a. b.", "<fact>:1:4: expected the end of the text, but found 'b'."),
        ("", "<fact>:1:1: expected a term, but the text ends."),
    ],
)
def test_a_fact_is_one_ground_atom(text, message):
    with pytest.raises(InputError) as raised:
        parse_fact(text)
    assert str(raised.value) == message


def test_each_underscore_is_a_variable_of_its_own():
    assert len(variables(parse_query("p(_, _, _1, _2, _1)"))) == 4


def test_clauses_include_directives_and_come_before_later_errors():
    clauses = parse_clauses("a.\n :- foo(bar). 'oops", "f")
    assert [next(clauses), next(clauses)] == [Rule(A), Directive(Term("foo", "bar"), Location("f", 2, 2))]
    with pytest.raises(InputError, match="f:2:15: this quoted name is not closed"):
        next(clauses)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a :- b,\n  !.", "2:3: the cut ('!') is not supported."),
        ("a :- (b -> c ; d).", "1:9: if-then-else ('->') is not supported."),
        ("a :- findall(X, p(X), L).", "1:6: findall/3 is not supported."),
        ("p([H|T]).", "1:5: '|' is not supported"),
        ("a :- X <= 1.", "1:8: '<=' is not an operator. Did you mean '=<'?"),
        ("a :- 1 < X < 3.", "1:12: '<' cannot follow '<' without brackets."),
        ("a :- b\nc :- d.", "2:1: expected an operator, a comma or a full stop, but found 'c'."),
        ("a :- b\n\n", "1:7: expected an operator, a comma or a full stop, but the text ends."),
        ("p(a, b.", "1:7: expected ',' or ')', but found '.'."),
        ("a :- b, .", "1:9: expected a term, but found '.'."),
        ("a.b.", "1:2: a full stop must be followed by a space"),
        ("a :- X.", "1:6: expected a predicate, but found the variable 'X'."),
        ("X = 1.", "1:1: expected a predicate, but found the operator '='."),
        ("p(a = b).", "1:3: the operator '=' cannot be used inside an argument."),
        ("at(car-1).", "1:4: a name with a hyphen needs quotes: 'car-1'."),
        ("distance(a, b, c, 1).", "1:1: distance/4 is reserved."),
        ("a :- closer(E, t, X, Y).", "1:13: expected a predicate, but found the variable 'E'."),
        ("a :- aggregate_all(bag(X), p(X), L).", "1:20: expected count, sum(Expression),"),
        ("a.\n:- use_module(x).", "2:1: expected a rule or a fact, but found the directive 'use_module'."),
        ("a. /* b.", "1:4: this comment is never closed"),
        ('p("a").', "1:3: strings are not supported."),
        (r"p('a\q').", r"1:5: unknown escape '\q'."),
        (r"p('\x110000\').", r"1:4: unknown escape '\x110000\'."),
        ("p('caf\ufffd').", "1:3: the text is not UTF-8 here."),
        ("p(\0).", r"1:3: expected a term, but found '\x00'."),
        ("p(1e999).", "1:3: this number is too large"),
    ],
)
def test_errors_give_the_place_and_the_cause(text, message):
    with pytest.raises(InputError) as raised:
        parse_rules(text, "f")
    assert str(raised.value).startswith(f"f:{message}")


NESTS = {
    "terms": lambda n: "p(" * n + "a" + ")" * n,
    "lists": lambda n: "p(" + "[" * (n - 1) + "a" + "]" * (n - 1) + ")",
    "negations": lambda n: "p :- " + "not " * (n - 1) + "a",
    "disjunctions": lambda n: "p :- " + "(" * (n - 2) + "a" + " ; b)" * (n - 2),
    "aggregates": lambda n: "p :- " + "aggregate_all(count, " * (n - 1) + "a" + ", 1)" * (n - 1),
    "sums": lambda n: "p(1" + " + 1" * (n - 1) + ")",
    "powers": lambda n: "p(1" + " ^ 1" * (n - 1) + ")",
}


@pytest.mark.parametrize("nest", NESTS.values(), ids=NESTS)
def test_nesting_is_read_and_printed_up_to_the_limit_and_refused_past_it(nest):
    [rule] = parse_rules(nest(limits.NESTING) + ".")
    assert format_rule(rule).split() == f"{nest(limits.NESTING)}.".split()
    for depth in (limits.NESTING + 1, 50_000):
        with pytest.raises(InputError, match="nested deeper than the limit of 200"):
            parse_rules(nest(depth) + ".")


def test_a_long_body_is_not_a_deep_one():
    assert parse_query(", ".join("a" * 5000)) == (A,) * 5000
    assert parse_query(" ; ".join("a" * 5000)) == (Or(((A,),) * 5000),)
