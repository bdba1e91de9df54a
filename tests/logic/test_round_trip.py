from hypothesis import given, settings
from hypothesis import strategies as st

from relrl.logic.printer import format_rule
from relrl.logic.reader import parse_rules
from relrl.logic.syntax import ARITHMETIC, COMPARISONS
from relrl.logic.terms import Aggregate, Closer, Compare, Distance, Not, Or, Rule, Term, Var, substitute, variables

AWKWARD = ["p", "not", "true", "false", "is", "goal", "distance", "call", "[]", "a-b", ",", ":-", "=", *ARITHMETIC]


def tuples(items, least=0, most=3):
    return st.lists(items, min_size=least, max_size=most).map(tuple)


def terms(names, args):
    return st.builds(lambda name, args: Term(name, *args), names, args)


def compound_literals(literals):
    bodies = tuples(literals)
    return (
        st.builds(Not, bodies)
        | st.builds(Or, tuples(bodies))
        | st.builds(Aggregate, st.just("count"), st.just(1), bodies, arguments)
        | st.builds(Aggregate, st.sampled_from(["sum", "min", "max"]), arguments, bodies, arguments)
    )


texts = st.text(st.characters(), max_size=3)
names = st.sampled_from(AWKWARD) | texts
unknowns = st.builds(Var, st.sampled_from(["X", "x", "_", "_X", "X_2"]) | texts)
arguments = st.recursive(
    names | unknowns | st.integers() | st.floats(allow_nan=False, allow_infinity=False),
    lambda inner: terms(st.sampled_from([*ARITHMETIC]), tuples(inner, 1, 2)) | terms(names, tuples(inner, 1)),
    max_leaves=5,
)
atoms = terms(names, tuples(arguments, most=4))
literals = st.recursive(
    atoms
    | st.builds(Compare, st.sampled_from(COMPARISONS), arguments, arguments)
    | st.builds(Distance, atoms, atoms, arguments, arguments)
    | st.builds(Closer, atoms, atoms, arguments, arguments),
    compound_literals,
    max_leaves=4,
)


def numbered(rule):
    parts = (rule.head, rule.body)
    return substitute(parts, {variable: Var(f"V{index}") for index, variable in enumerate(variables(parts))})


@settings(derandomize=True, database=None, deadline=None, max_examples=150)
@given(st.builds(Rule, atoms, tuples(literals)))
def test_a_printed_rule_reads_back_the_same_but_for_the_names_of_variables(rule):
    text = format_rule(rule)
    [read] = parse_rules(text)
    assert numbered(read) == numbered(rule)
    assert format_rule(read) == text
