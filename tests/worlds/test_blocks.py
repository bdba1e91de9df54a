from collections import Counter
from functools import cache
from itertools import islice, product

import pytest

import relrl
from relrl.errors import InputError
from relrl.logic.terms import Term
from relrl.worlds.model import Problem

# In these tests a state is a set of (block, support) pairs.
MEETS = {
    "stack": lambda state, goal: sum(lower == "table" for _, lower in state) == 1,
    "unstack": lambda state, goal: all(lower == "table" for _, lower in state),
    "clear": lambda state, goal: all(lower != "a" for _, lower in state),
    "on": lambda state, goal: ("a", "b") in state,
    "tower": lambda state, goal: state == supports(goal),
    "arrange": lambda state, goal: state == supports(goal),
}


def supports(facts):
    return frozenset(fact[1:] for fact in facts if fact[0] == "on")


def clear_blocks(state):
    return {upper for upper, _ in state} - {lower for _, lower in state}


@cache
def moves(state):
    below, clear = dict(state), clear_blocks(state)
    return {
        ("move", block, to): frozenset((below | {block: to}).items())
        for block in clear
        for to in (clear | {"table"}) - {block, below[block]}
    }


def distances_from(states):
    """Breadth-first search. Every move can be undone, so these are also the distances to the states."""
    distances, queue = dict.fromkeys(states, 0), list(states)
    for state in queue:
        for successor in moves(state).values():
            if successor not in distances:
                distances[successor] = distances[state] + 1
                queue.append(successor)
    return distances


def all_states(size):
    return list(distances_from([frozenset((block, "table") for block in "abcdef"[:size])]))


def optimum(world, state, goal):
    return world.optimum(Problem("any", {}, tuple(Term("on", *pair) for pair in sorted(state)), goal))


@pytest.mark.parametrize(("name", "size"), [*product(MEETS, [3, 4, 5]), ("tower", 6), ("arrange", 6)])
def test_the_optimum_is_that_of_breadth_first_search(name, size):
    world, states = relrl.blocks(name, size), all_states(size)
    for goal in {problem.goal for problem in islice(world.episodes(), 20 if size < 6 else 4)}:
        expected = distances_from([state for state in states if MEETS[name](state, goal)])
        assert {state: optimum(world, state, goal) for state in states} == expected


@pytest.mark.parametrize(
    ("size", "states", "pairs", "mean"),
    [(3, 13, 30, 2.7692), (4, 73, 240, 4.5205), (5, 501, 2140, 6.1956), (6, 4051, 21300, 7.8378)],
)
def test_the_mean_distance_to_the_tower_is_the_known_one(size, states, pairs, mean):
    world, found = relrl.blocks("tower", size), all_states(size)
    goal = next(world.episodes()).goal
    assert (len(found), sum(len(moves(state)) for state in found)) == (states, pairs)
    assert round(sum(optimum(world, state, goal) for state in found) / states, 4) == mean


@pytest.mark.parametrize("name", MEETS)
def test_moves_and_goals_follow_the_rules(name):
    simulator = relrl.Simulator(relrl.blocks(name, 4))
    for seed in range(10):
        facts, goal = simulator.reset(seed)
        state = supports(facts)
        assert not simulator.solved
        distances = distances_from([other for other in all_states(4) if MEETS[name](other, goal)])
        while distances[state]:
            assert set(simulator.legal_actions()) == moves(state).keys()
            _, action = min((distances[successor], action) for action, successor in moves(state).items())
            step, state = simulator.step(action), moves(state)[action]
            assert (supports(step.facts), step.reward, step.terminated) == (state, -1, distances[state] == 0)
            assert {fact[1] for fact in step.facts if fact[0] == "clear"} == clear_blocks(state)


def test_start_states_are_uniform_over_those_that_miss_the_goal():
    counts = Counter(supports(problem.facts) for problem in islice(relrl.blocks("unstack", 4).episodes(), 72 * 100))
    assert counts.keys() == set(all_states(4)[1:])
    # The 99.9th percentile of chi-squared with 71 degrees of freedom.
    assert sum((count - 100) ** 2 / 100 for count in counts.values()) < 113.6


@pytest.mark.parametrize("name", MEETS)
def test_no_episode_starts_at_its_goal(name):
    problems = islice(relrl.blocks(name, (2, 3)).episodes(), 200)
    assert not any(MEETS[name](supports(problem.facts), problem.goal) for problem in problems)


@pytest.mark.parametrize(("size", "count"), [(100, 100), (3000, 4), ((3, 5000), 2), (20_000, 1)])
def test_a_sample_of_larger_problems_is_smaller(size, count):
    assert len(relrl.blocks("on", size).problems()) == count


def test_a_sample_is_distinct_seeded_and_spread_over_the_sizes():
    world = relrl.blocks("on", (3, 5))
    sample, again, other = ([problem.facts for problem in world.problems(seed)] for seed in (1, 1, 2))
    assert sample == again != other
    assert len(set(map(frozenset, sample))) == len(sample)
    assert {len(supports(facts)) for facts in sample} == {3, 4, 5}


def test_blocks_are_named_like_a_spreadsheets_columns():
    names = list(next(relrl.blocks("clear", 28).episodes()).objects)
    assert (names[:3], names[-3:]) == (["table", "a", "b"], ["z", "aa", "ab"])


def test_a_tower_of_any_height_has_an_optimum():
    world = relrl.blocks("tower", 5000)
    problem = next(world.episodes())
    names = list(problem.objects)[1:]
    upside_down = zip(names, ["table", *names], strict=False)
    assert optimum(world, upside_down, problem.goal) == 5000


@pytest.mark.parametrize(("size", "known"), [(10, True), (500, False), (5000, False)])
def test_the_optimum_of_a_large_arrangement_is_unknown(size, known):
    world = relrl.blocks("arrange", size)
    assert {world.optimum(problem) is not None for problem in islice(world.episodes(), 5)} == {known}


@pytest.mark.parametrize("size", [0, 1, (5, 3), 100_001])
def test_a_bad_size_is_refused(size):
    with pytest.raises(InputError, match="the size must be from 2 to 100,000"):
        relrl.blocks("on", size)


def test_an_unknown_goal_gets_the_nearest():
    with pytest.raises(InputError, match="Did you mean 'tower'"):
        relrl.blocks("towr")
