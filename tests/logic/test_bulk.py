"""The short cuts for data sets give what the long ways give."""

from hypothesis import given, settings
from hypothesis import strategies as st

from relrl.errors import InputError
from relrl.logic.engine import Database, Program, Symbols
from relrl.logic.reader import parse_data, parse_rules

NAMES = st.sampled_from(["p", "q_1", "café", "not", "is", "island", "call", "goal", "distance", "X", "'a b'"])
NUMBERS = ["0", "-7", "007", "1.50", "-0.0", "1e3", "9" * 30, "9" * 400 + ".0", "0." + "0" * 400 + "1", "- 1"]
ARGUMENTS = NAMES | st.sampled_from([*NUMBERS, "''", "' a '", "'a,b'", "'it''s'", "'a)'", "a-b", "f(a)", " a ", "_"])
ARGUMENTS |= st.sampled_from(["'a.'", "'a. b'", "'a). b'", "'a(b'", "'1'"])
ARGUMENTS |= st.builds(lambda name, args: f"{name}({','.join(args)})", NAMES, st.lists(ARGUMENTS, max_size=2))
FACTS = st.builds(lambda name, args: f"{name}({','.join(args)}).\n", NAMES, st.lists(ARGUMENTS, max_size=4))
FACTS |= NAMES.map("{}. ".format)
VALUES = st.sampled_from(["a", "p", 0, 1, 1.0, -2.5, 10**30, 1e-320, ("f", "a")])


def outcome(text):
    try:
        return [(repr(rule.head), rule.where) for rule in parse_rules(text)]
    except InputError as error:
        return error.cause, error.where.line


@settings(max_examples=300, derandomize=True, deadline=None)
@given(st.lists(FACTS, max_size=3).map("".join))
def test_flat_facts_read_as_the_parser_reads_them(text):
    assert outcome(text) == outcome(text.replace(").\n", ") .\n"))
    if isinstance(expected := outcome(text), list):
        runs = [run if isinstance(run, list) else [run.head] for run in parse_data(text, "", located=["p"])]
        assert [repr(fact) for run in runs for fact in run] == [fact for fact, _ in expected]


def test_only_the_facts_that_need_a_location_get_one():
    first, located, last = parse_data("a. q(1, b).\n  p(c).\npp(d).\n", "data.kb", located=["p"])
    assert (first, str(located.where), last) == ([("a",), ("q", 1, "b")], "data.kb:2:3", [("pp", "d")])


@settings(derandomize=True, deadline=None)
@given(st.lists(st.builds(lambda name, args: (name, *args), st.sampled_from("pq"), st.lists(VALUES, max_size=3))))
def test_many_facts_encode_as_a_few_do(facts):
    symbols = Symbols()
    assert symbols.encode(100 * facts, "space").tolist() == 100 * [
        word for fact in facts for word in symbols.encode([fact], "space")
    ]


def test_a_new_query_over_known_predicates_keeps_what_was_derived():
    program = Program(parse_rules("p(1). p(2). q(X) :- p(X), X > 1."))
    database = Database(program)
    assert database.count(program.compile(parse_rules("a(X) :- q(X)."))) == 1
    linked = program.linked_size
    assert database.count(program.compile(parse_rules("b(X, Y) :- q(X), p(Y)."))) == 2
    assert program.linked_size == linked


def test_a_snug_table_grows_before_it_is_full():
    program = Program(parse_rules("pair(X, Y) :- n(X), n(Y)."))
    database = Database(program, program.symbols.encode([("n", n) for n in range(100)]), snug=True)
    assert database.count(program.compile(parse_rules("a(X, Y) :- pair(X, Y)."))) == 10_000
