"""The engine on cases whose answers are known."""

import itertools
import math
import re

import pytest

from relrl import limits
from relrl.errors import InputError
from relrl.logic.engine import Database, Program
from relrl.logic.reader import parse_rules


class Base:
    """Rules and stored facts, and a query for `q`."""

    def __init__(self, text, facts=()):
        rules = parse_rules(text, "rules.pl")
        self.program = Program(rule for rule in rules if rule.head.name != "q")
        self.query = self.program.compile([rule for rule in rules if rule.head.name == "q"], distinct=True)
        self.database = Database(self.program, self.program.symbols.encode(facts))

    def answers(self, added=(), deleted=()):
        self.database.update(added, deleted)
        heads = self.database.solutions(self.query)
        return {head.args[0] if len(head.args) == 1 else head.args for head in heads}


def answers(text, facts=()):
    return Base(text, facts).answers()


def refusal(message):
    return pytest.raises(InputError, match=re.escape(message))


def in_any_order(*literals):
    return [", ".join(order) for order in itertools.permutations(literals)]


def test_left_recursion_terminates():
    rules = "above(X, Z) :- above(X, Y), on(Y, Z).  above(X, Y) :- on(X, Y).  q(X) :- above(X, 0)."
    assert answers(rules, [("on", block + 1, block) for block in range(50)]) == set(range(1, 51))


def test_a_symmetric_rule_terminates():
    assert answers("near(a, b).  near(X, Y) :- near(Y, X).  q(X, Y) :- near(X, Y).") == {("a", "b"), ("b", "a")}


def test_facts_that_only_support_each_other_go_with_their_source():
    rules = "lit(X) :- source(X).  lit(Y) :- lit(X), wire(X, Y).  q(X) :- lit(X)."
    base = Base(rules, [("source", "a"), ("wire", "a", "b"), ("wire", "b", "a")])
    assert base.answers() == {"a", "b"}
    assert base.answers(deleted=[("source", "a")]) == set()


def test_recursion_may_go_through_a_double_negation():
    rules = "done(X) :- task(X), not (needs(X, Y), not done(Y)).  q(X) :- done(X)."
    base = Base(rules, [*(("task", name) for name in "abc"), ("needs", "b", "a"), ("needs", "c", "c")])
    assert base.answers() == {"a", "b"}
    assert base.answers(added=[("needs", "a", "b")], deleted=[("needs", "c", "c")]) == {"c"}


@pytest.mark.parametrize("body", in_any_order("X \\= Y", "p(X)", "p(Y)"))
def test_a_difference_waits_for_its_variables(body):
    assert answers(f"p(a). p(b).  q(X, Y) :- {body}.") == {("a", "b"), ("b", "a")}


def test_a_rule_that_needs_bound_arguments_is_judged_at_the_call():
    rules = "p(1). p(2).  eq(X, X).  next(X, Y) :- Y is X + 1."
    assert answers(f"{rules}  q(X, Z) :- eq(Z, Y), next(X, Y), p(X).") == {(1, 2), (2, 3)}
    with refusal("nothing binds the variable"):
        answers(f"{rules}  q(X) :- next(X, Y), p(Y).")


def test_numbers_and_terms_are_values():
    rules = "at(pos(1, 2), 1).  at([a, b], 2.5).  at('1', -0.0).  q(X) :- at(X, N), (N = 1.0 ; N = 0 ; X = [a, b])."
    assert answers(rules) == {("pos", 1, 2), ("[]", "a", "b"), "1"}


@pytest.mark.parametrize("value", [math.nan, math.inf, 10**400, None])
def test_other_values_are_refused(value):
    with refusal("is not a name, a finite number or a term"):
        answers("q(X) :- p(X).", [("p", value)])


@pytest.mark.parametrize(
    ("expression", "value"),
    {
        "7 / 2": 3.5,
        "-7 // 2": -3,
        "-7 mod 2": 1,
        "7 mod -2": -1,
        "2 ** -1 + 2 ^ 3": 8.5,
        "sqrt(9) * abs(-2)": 6,
        "floor(-1.5) - ceiling(1.5)": -4,
        "exp(0) + log(1)": 1,
        "min(1, 2) - max(1, 2)": -1,
    }.items(),
)
def test_arithmetic_is_prologs(expression, value):
    assert answers(f"q(X) :- X is {expression}.") == {value}


@pytest.mark.parametrize(
    ("function", "of_nothing", "of_three"),
    [("count", {0}, {3}), ("sum(W)", {0}, {5}), ("min(W)", set(), {1}), ("max(W * 2)", set(), {4})],
)
def test_aggregates_go_over_distinct_bindings(function, of_nothing, of_three):
    base = Base(f"q(N) :- aggregate_all({function}, (weight(X, W) ; weight(X, W), W > 1), N).")
    assert base.answers() == of_nothing
    assert base.answers(added=[("weight", "a", 2), ("weight", "b", 2), ("weight", "c", 1)]) == of_three


def test_anonymous_variables_are_counted():
    assert answers("block(a). block(b).  q(N) :- aggregate_all(count, block(_), N).") == {2}


def test_a_count_is_the_same_in_an_inlined_rule():
    rules = "on(a, t). on(b, t).  load(X, N) :- aggregate_all(count, on(Y, X), N).  q(N) :- load(t, N)."
    assert answers(rules) == {2}


def test_the_variables_of_an_inlined_rule_are_not_counted():
    rules = "p(a). r(a, b). r(a, c).  other(X, Y) :- r(X, Z), Z \\= Y."
    assert answers(f"{rules}  q(N) :- aggregate_all(count, (p(X), other(X, d)), N).") == {1}


def test_a_count_can_be_compared_with_a_variable_that_it_reads():
    rules = "p(1). p(2). r(1, a). r(2, a).  q(N) :- p(N), aggregate_all(count, r(N, _), N)."
    assert answers(rules) == {1}


def test_a_sum_does_not_depend_on_the_order_of_its_terms():
    for numbers in itertools.permutations([0.1, 0.2, 0.3, 1e9, -1e9]):
        assert answers("q(S) :- aggregate_all(sum(X), p(X), S).", [("p", number) for number in numbers]) == {0.6}


@pytest.mark.parametrize(
    "literal", ["N > 1", "M is N + 1", "not (N > 1, heavy(X))", "aggregate_all(sum(N), size(X, _), _)"]
)
def test_arithmetic_on_a_name_is_an_error_that_names_the_rule(literal):
    rules = f"size(a, 3). size(b, tall). heavy(b).\nbig(X) :- size(X, N), {literal}.\nq(X) :- big(X)."
    with refusal("rules.pl:2:1: in the rule for 'big': arithmetic on 'tall', which is not a number."):
        answers(rules)


def test_an_update_can_bring_an_arithmetic_error_and_another_can_take_it_away():
    base = Base("inverse(Y) :- p(X), Y is 1 / X.  q(Y) :- inverse(Y).", [("p", 2)])
    assert base.answers() == {0.5}
    for _ in range(2):
        with refusal("in the rule for 'inverse': arithmetic on 1 and 0 has no finite result."):
            base.answers(added=[("p", 0)])
    assert base.answers(added=[("p", 4)], deleted=[("p", 0)]) == {0.5, 0.25}


@pytest.mark.parametrize("guard", ["X \\= 0", "fine(X, _)", "not bad(X, _)", "(X < 0 ; X > 0)"])
@pytest.mark.parametrize(
    "division", ["4 / X > 1", "not 4 / X =< 1", "(4 / X > 1 ; X = 9)", "aggregate_all(sum(4 / X), p(2), 2)"]
)
def test_a_guard_keeps_off_a_division_by_zero_wherever_it_stands(guard, division):
    facts = "p(0). p(2). p(8). bad(0, a). fine(2, a). fine(2, b). fine(8, a). fine(8, b)."
    for body in in_any_order("p(X)", guard, division):
        assert answers(f"{facts}  q(X) :- {body}.") == {2}


def test_a_division_by_zero_halfway_through_a_change_is_no_error():
    rules = """
        share(S) :- aggregate_all(count, p(_), N), S is 1 / N.
        low :- p(X), not r(X), 1 / X < 1.
        q(S) :- share(S), not low."""
    base = Base(rules, [("p", 0), ("r", 0)])
    assert base.answers() == {1}
    for _ in range(2):
        assert base.answers(added=[("p", 1)], deleted=[("p", 0), ("r", 0)]) == {1}
        assert base.answers(added=[("p", 0), ("r", 0)], deleted=[("p", 1)]) == {1}


def test_a_state_that_is_never_asked_about_raises_no_error():
    base = Base("inverse(Y) :- p(X), Y is 1 / X.  q(Y) :- inverse(Y).", [("p", 0)])
    assert base.answers(added=[("p", 2)], deleted=[("p", 0)]) == {0.5}


@pytest.mark.parametrize(
    ("rule", "cause"),
    [
        ("p(X) :- r(X), X \\= Y.", "nothing binds the variable Y"),
        ("p(X) :- r(X), not (Y > X).", "nothing binds the variable Y"),
        ("p(X) :- p(Y), not r(X).", "nothing binds the variable X"),
        ("p(X) :- r(X), aggregate_all(count, r(N), N).", "nothing binds the variable N"),
        ("p(X) :- r(X), not p(X).", "'p' depends on itself through a negation"),
        ("p(X) :- r(X), not s(X).  s(X) :- p(X).", "'s' depends on itself through a negation"),
        ("p(X) :- aggregate_all(count, p(_), X).", "'p' depends on itself through a negation, a count"),
        ("p(X) :- r(X), distance(edge, p, X, 1).", "'p' depends on itself through a negation, a count or a distance"),
        ("p(X) :- r(Y), X is cos(Y).", "cos/1 is not an arithmetic function"),
        ("p(X) :- r(f(X)).", "f(X) has a variable inside a term"),
    ],
)
def test_a_rule_without_a_meaning_is_refused_with_its_line(rule, cause):
    with refusal(f"rules.pl:2:1: in the rule for 'p': {cause}"):
        answers(f"r(1).\n{rule}\nq(X) :- p(X).")


def test_a_refused_rule_stays_refused_and_spoils_no_other():
    base = Base("r(1).  good(X) :- r(X).  bad(X) :- good(Y), X is cos(Y).  q(X) :- r(X).")
    for _ in range(2):
        with refusal("cos/1"):
            base.database.facts(("bad", 1))
    assert base.database.facts(("good", 1)) == [("good", 1)]


@pytest.mark.parametrize("change", ["added", "deleted"])
def test_derived_facts_cannot_be_changed(change):
    with refusal("p(a) cannot be a fact, because rules define 'p'"):
        Base("p(X) :- r(X).  q(X) :- p(X).", [("r", "a")]).answers(**{change: [("p", "a")]})


@pytest.mark.parametrize(
    "rule",
    [
        "n(Y) :- n(X), Y is X + 1.",
        "n(Y) :- n(X), (Y is X + 1 ; Y is X - 1).",
        "n(Z) :- n(X), n(Y), Z is X + Y.",
    ],
)
def test_an_endless_derivation_is_refused(rule):
    with refusal("rules.pl:2:1: in the rule for 'n': it derives new numbers, probably without end."):
        answers(f"n(1).\n{rule}\nq(X) :- n(X).")


def test_recursion_that_only_compares_numbers_is_never_taken_for_endless(monkeypatch):
    monkeypatch.setattr(limits, "RECURSIVE_NUMERIC_FACTS", 10)
    rules = "up(0).  up(Y) :- up(X), edge(X, Y), Y > X.  q(X) :- up(X)."
    assert answers(rules, [("edge", node, node + 1) for node in range(50)]) == set(range(51))


def test_rules_that_multiply_out_without_bound_are_refused(monkeypatch):
    monkeypatch.setattr(limits, "ALTERNATIVES", 64)
    choices = ", ".join(f"(a(X{index}) ; b(X{index})), X{index} \\= c" for index in range(40))
    with refusal("the disjunctions multiply out"):
        answers(f"q :- {choices}.")
    doublings = " ".join(f"p{level + 1}(X) :- p{level}(X), p{level}(X)." for level in range(40))
    with refusal("calls to rules that need their arguments bound"):
        answers(f"p0(X) :- X \\= a.  {doublings}  q :- p40(b).")


def test_independent_parts_of_a_body_are_not_multiplied_out():
    # The parts with few matches are taken first, and have 20 ** 30 solutions.
    parts = ", ".join(f"few(X{index})" for index in range(30))
    facts = [*(("few", index) for index in range(20)), *(("edge", index, index + 1) for index in range(100))]
    assert answers(f"q :- {parts}, edge(A, B), edge(B, A).", facts) == set()
    assert answers(f"q(A) :- {parts}, edge(A, _).", facts) == set(range(100))
    assert answers(f"q :- not ({parts}, edge(A, B), edge(B, A)).", facts) == {()}


def test_a_body_may_have_more_literals_than_a_word_has_bits():
    path = ", ".join(f"edge(X{index}, X{index + 1})" for index in range(150))
    facts = [("edge", node, node + 1) for node in range(152)] + [("edge", node, -node) for node in range(1, 152)]
    ends = {(start, sign * (start + 150) + (sign < 0)) for start in range(3) for sign in (1, -1)}
    assert answers(f"q(X0, X150) :- {path}.", facts) == ends


def test_a_predicate_may_have_more_arguments_than_a_word_has_bits():
    names = [f"X{index}" for index in range(100)]
    rules = f"turned({', '.join(reversed(names))}) :- wide({', '.join(names)})."
    base = Base(f"{rules}  q(X0, X99) :- turned({', '.join(names)}), X1 = 98.", [("wide", *range(1, 101))])
    assert base.answers(added=[("wide", *range(100))]) == {(99, 0)}
    assert base.answers(deleted=[("wide", *range(100))]) == set()


def test_a_database_grows_from_nothing():
    base = Base("path(X, Y) :- edge(X, Y).  path(X, Z) :- path(X, Y), edge(Y, Z).  q(X, Y) :- path(X, Y).")
    assert base.answers(added=[("edge", node, node + 1) for node in range(99)]) == set(
        itertools.combinations(range(100), 2)
    )


def test_distances_on_a_large_grid_follow_its_changes():
    cells = list(itertools.product(range(100), repeat=2))
    edges = [("edge", ("c", x, y), ("c", x + dx, y + dy)) for x, y in cells for dx, dy in ((0, 1), (1, 0))]
    edges = [edge for edge in edges if max(edge[2][1:]) < 100]
    edges += [(name, end, start) for name, start, end in edges]
    base = Base("q(C, D) :- edge(C, _), distance(edge, exit, C, D).", [*edges, ("exit", ("c", 0, 0))])
    assert base.answers() == {(("c", x, y), x + y) for x, y in cells}
    nearest = {(("c", x, y), min(x + y, 198 - x - y)) for x, y in cells}
    assert base.answers(added=[("exit", ("c", 99, 99))]) == nearest
    into_the_corner = [edge for edge in edges if edge[2] == ("c", 0, 0)]
    assert base.answers(deleted=into_the_corner) == {(("c", x, y), 198 - x - y if x or y else 0) for x, y in cells}


def test_closer_keeps_its_distances_apart_from_anonymous_variables():
    rules = "edge(a, b). edge(b, c). exit(c).  q(X, Y) :- edge(_, _), edge(X, Y), closer(edge, exit, X, Y)."
    assert answers(rules) == {("a", "b"), ("b", "c")}


def test_a_count_that_stands_alone_follows_changes_without_counting_again():
    rules = "stock(N, M) :- aggregate_all(count, (has(_, X), good(X)), N), aggregate_all(count, good(_), M)."
    database = Database(Program(parse_rules(rules)))
    database.update([("has", "me", n) for n in range(1000)] + [("has", "you", 0)] + [("good", n) for n in range(500)])
    assert database.facts(("stock", 2)) == [("stock", 501, 500)]
    work = database.work
    database.update([("good", 2000)], [("good", 0)])
    assert database.facts(("stock", 2)) == [("stock", 499, 500)]
    assert database.work - work < 200
