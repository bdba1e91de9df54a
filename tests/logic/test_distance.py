"""Distances in graphs with so many edges that probes set out to meet the search from the targets."""

import random

import pytest

from relrl.logic.engine import Database, Program
from relrl.logic.engine import layout as at
from relrl.logic.engine.distance import MANY_EDGES
from relrl.logic.reader import parse_rules


def asking(literal, facts):
    """A database, and a function from a node to its distance there, or None."""
    program = Program()
    query = program.compile(parse_rules(f"q(D) :- asked(X), {literal}."))
    database = Database(program, program.symbols.encode(facts))
    assert not database.holds(query)

    def distance(node):
        database.update([("asked", node)])
        answers = database.solutions(query)
        database.update([], [("asked", node)])
        return answers[0].args[0] if answers else None

    return database, distance


def breadth_first(edges, targets):
    distances, level, steps = {}, set(targets), 0
    while level:
        distances |= dict.fromkeys(level, steps)
        level, steps = {start for start, end in edges if end in level} - distances.keys(), steps + 1
    return distances


@pytest.mark.parametrize("nodes", [100, 400, 900])
@pytest.mark.parametrize(("of_edge", "of_target"), [((), ()), (("a",), ("a",)), ((), ("a", "b")), (("a", "b"), ())])
def test_distances_follow_changes_in_random_directed_graphs(nodes, of_edge, of_target):
    def drawn(count):
        return {(rng.randrange(nodes), rng.randrange(nodes)) for _ in range(count)}

    def facts():
        return {("edge", *of_edge, *edge) for edge in edges} | {("exit", *of_target, node) for node in targets}

    rng = random.Random(nodes)
    edges, targets = drawn(MANY_EDGES + 300), set()
    elsewhere = [("edge", *of_edge[:-1], "z", *edge) for edge in drawn(300) if of_edge]
    elsewhere += [("exit", *of_target[:-1], "z", node) for node, _ in drawn(30) if of_target]
    graph = ", ".join(name + f"({', '.join(of)})" * bool(of) for name, of in (("edge", of_edge), ("exit", of_target)))
    database, distance = asking(f"distance({graph}, X, D)", [*sorted(facts()), *elsewhere])
    for turn in range(16):
        before = facts()
        if turn % 4 == 3:
            edges = set(rng.sample(sorted(edges), len(edges) - 20)) | drawn(20)
        else:
            targets = set(rng.sample(range(nodes), rng.choice([1, 2, 20])))
        database.update(sorted(facts() - before), sorted(before - facts()))
        if turn == 4:
            database.heap[at.FREE] = database.heap[at.TABLE] - 50
        expected, asked = breadth_first(edges, targets), rng.choices(range(nodes), k=25)
        assert [distance(node) for node in asked] == [expected.get(node) for node in asked]


def test_a_far_node_is_met_halfway():
    edges = [("edge", node, node // 2) for node in range(2, 4096)]
    database, distance = asking("distance(edge, exit, X, D)", [*edges, ("exit", 1)])
    size = database.size
    assert distance(4095) == 11
    assert database.size - size < 4095 / 10


def test_a_target_next_door_is_found_without_listing_the_others():
    facts = [fact for node in range(1, 4096) for fact in (("edge", node - 1, node), ("exit", node))]
    database, distance = asking("distance(edge, exit, X, D)", facts)
    size = database.size
    assert distance(0) == 1
    assert database.size - size < 4095 / 10
