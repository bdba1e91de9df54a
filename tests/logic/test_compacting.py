"""What keeps a long run's memory flat, and its answers reusable."""

from relrl.logic.engine import Database, Program, layout
from relrl.logic.reader import parse_rules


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
