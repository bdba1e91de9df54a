import dataclasses

import pytest
from agreement import Plado
from rich_worlds import PDDL_WORLDS, ROADS, problem_of, write_pddl

from relrl.logic.reader import parse_rules
from relrl.worlds.blocks import blocks
from relrl.worlds.dynamics import Dynamics
from relrl.worlds.pddl import pddl
from relrl.worlds.space import UNSOLVABLE, explore

# Found by listing every state. Pairs in a goal state are not optimal.
STATES_AND_PAIRS = {3: (13, 30), 4: (73, 240), 5: (501, 2140), 6: (4051, 21300)}
OPTIMAL_PAIRS = {
    "tower": {3: 12, 4: 85, 5: 700, 6: 6578},
    "unstack": {3: 12, 4: 84, 5: 680, 6: 6270},
    "stack": {3: 12, 4: 84, 5: 680, 6: 6630},
    "on": {3: 11, 4: 78, 5: 653, 6: 6242},
}
MEAN_DISTANCE_TO_THE_TOWER = {3: 2.7692, 4: 4.5205, 5: 6.1956, 6: 7.8378}


def blocks_space(goal, size, limit=5000, background=""):
    model = blocks(goal, size)
    return explore(Dynamics(model.domain, parse_rules(background)), next(model.episodes()), limit, past_goals=True)


def facts_by_state(space, states):
    facts = space.database.terms(states.atoms)
    return [frozenset(facts[start:end]) for start, end in zip(states.start, states.start[1:], strict=False)]


@pytest.mark.parametrize("size", STATES_AND_PAIRS)
@pytest.mark.parametrize("goal", OPTIMAL_PAIRS)
def test_blocks_spaces_have_the_known_sizes(goal, size):
    space = blocks_space(goal, size)
    assert (len(space), len(space.edges.source)) == STATES_AND_PAIRS[size]
    assert (space.distances[space.edges.target] < space.distances[space.edges.source]).sum() == OPTIMAL_PAIRS[goal][
        size
    ]


@pytest.mark.parametrize(("size", "mean"), MEAN_DISTANCE_TO_THE_TOWER.items())
def test_distances_to_the_tower_have_the_known_mean(size, mean):
    assert blocks_space("tower", size).distances.mean() == pytest.approx(mean, abs=5e-5)


@pytest.mark.parametrize("name", PDDL_WORLDS)
def test_the_space_is_the_one_that_plado_finds(name, tmp_path):
    model, peer = pddl(*write_pddl(tmp_path, name)), Plado(*write_pddl(tmp_path, name, plain=True))
    space = explore(Dynamics(model.domain), model.problems()[0], 1000, past_goals=True)
    states, actions = facts_by_state(space, space.states), space.database.terms(space.edges.action)
    edges = zip(space.edges.source, actions, space.edges.target, strict=True)

    found, expected = {frozenset(peer.facts(peer.start)): peer.start}, set()
    for facts in states:
        for action in peer.actions(found[facts]):
            [(successor, _, _)] = peer.outcomes(found[facts], action)
            found[target := frozenset(peer.facts(successor))] = successor
            expected.add((facts, action, target))
    assert {(states[source], action, states[target]) for source, action, target in edges} == expected
    assert space.is_goal.tolist() == [peer.is_goal(found[facts]) for facts in states]
    assert len(space) == len(found)


def test_a_space_over_the_limit_is_none():
    assert len(blocks_space("stack", 4, limit=73)) == 73
    assert [blocks_space("stack", 4, limit) for limit in (72, 1, 0)] == [None] * 3


def test_exploring_stops_at_goals_and_marks_dead_ends():
    problem = problem_of("at(a), road(a, pit), road(a, b), road(b, home), road(home, beyond)", "at(home)")
    space = explore(Dynamics(ROADS), problem, 10)
    places = [place for [(_, place)] in facts_by_state(space, space.states)]
    assert dict(zip(places, space.distances, strict=True)) == {"a": 2, "b": 1, "home": 0, "pit": UNSOLVABLE}
    assert space.solvable
    assert not explore(Dynamics(ROADS), dataclasses.replace(problem, facts=problem.facts[:3]), 10).solvable


def test_derived_facts_are_observed_in_every_state():
    space = blocks_space("stack", 5, background="above(X, Y) :- on(X, Y).  above(X, Z) :- on(X, Y), above(Y, Z).")
    seen = facts_by_state(space, space.observe([("above", 2)]))
    for state, above in zip(facts_by_state(space, space.states), seen, strict=True):
        support, expected = dict(fact.args for fact in state if fact.name == "on"), set()
        for block in support:
            below = block
            while below := support.get(below):
                expected.add(("above", block, below))
        assert above == expected
