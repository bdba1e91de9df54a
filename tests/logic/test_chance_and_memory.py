"""Random numbers, and what keeps a long run's memory flat."""

import pytest
from scipy import stats

from relrl.errors import InputError
from relrl.logic.engine import Database, Program, layout
from relrl.logic.reader import parse_query, parse_rules
from relrl.logic.terms import draws


def drawn(seed):
    program = Program()
    query = program.compile(parse_rules("q(Item, X) :- X is random(Item), item(Item)."))
    database = Database(program, program.symbols.encode(("item", f"i{number}") for number in range(2000)))
    database.seed(seed)
    return [x for _, _, x in database.solutions(query)]


def test_each_binding_of_the_key_gets_a_uniform_draw_of_its_own():
    numbers = drawn(0)
    assert len(set(numbers)) == 2000
    assert stats.kstest(numbers, "uniform").pvalue > 0.01


def test_the_seed_decides_the_draws():
    assert drawn(1) == drawn(1) != drawn(2)


def test_a_derived_predicate_cannot_be_random():
    program = Program(parse_rules("lucky(X) :- item(X), random(X) < 0.5.", "rules.pl"))
    with pytest.raises(InputError, match=r"rules.pl:1:1: 'lucky' cannot be defined by a random number"):
        program.require([("lucky", 1)])


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("p(X), Y is 2 * random(X)", True),
        ("p(X), not (q(X) ; random(X) < 0.5)", True),
        ("aggregate_all(sum(random(X)), p(X), S)", True),
        ("random(X), Y = random(a)", False),
    ],
)
def test_a_draw_is_found_wherever_it_stands(query, expected):
    assert draws(parse_query(query)) == expected


def digest(database, predicate):
    database.facts(predicate)
    return database.heap[database.code[database.program.relation(predicate) + layout.ADDRESS] + layout.DIGEST]


def test_compacting_keeps_the_facts_their_order_and_their_digest():
    program = Program(parse_rules("high(X) :- level(X, L), L > 998."))
    database = Database(program)
    for level in range(1000):
        database.update([("level", "a", level), ("level", "b", -level)], database.facts(("level", 2)))
    small = database.compacted([("level", 2)])
    assert small.size < database.size / 100
    assert small.facts(("level", 2), ("high", 1)) == database.facts(("level", 2), ("high", 1))
    assert small.facts(("high", 1)) == [("high", "a")]
    assert digest(small, ("level", 2)) == digest(database, ("level", 2))


def test_a_digest_tells_apart_relations_that_only_trade_arguments():
    program = Program()
    straight = Database(program, program.symbols.encode([("on", "a", "b"), ("on", "c", "d")]))
    crossed = Database(program, program.symbols.encode([("on", "a", "d"), ("on", "c", "b")]))
    assert digest(straight, ("on", 2)) != digest(crossed, ("on", 2))
