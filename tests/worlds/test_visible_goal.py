"""Bloch and Laird's blocks worlds."""

import itertools
from collections import Counter

import pytest
from scipy import stats

import relrl
from relrl.errors import InputError
from relrl.worlds.blocks.towers import towers_of


def problems(world, count, seed=0):
    return itertools.islice(world.episodes(seed), count)


def chances(blocks):
    """Of each arrangement, when the blocks are shuffled and each goes on a tower or the table with equal chances."""
    found, orders = Counter(), list(itertools.permutations(blocks))

    def place(towers, left, chance):
        if not left:
            found[frozenset(towers)] += chance
        for index in range(len(towers) + 1) if left else ():
            tower = (*towers, ())[index]
            place((*towers[:index], (*tower, left[0]), *towers[index + 1 :]), left[1:], chance / (len(towers) + 1))

    for order in orders:
        place((), order, 1 / len(orders))
    return found


def test_starts_have_the_authors_distribution():
    expected = chances("abcd")
    seen = Counter(frozenset(map(tuple, towers_of(problem.facts))) for problem in problems(relrl.blocks("plain"), 5000))
    assert seen.keys() == expected.keys()
    assert stats.chisquare([seen[key] for key in expected], [5000 * p for p in expected.values()]).pvalue > 0.01


@pytest.mark.parametrize(
    ("settings", "blocks"), [({}, "abc"), ({"goal_blocks": "4"}, "abcd"), ({"goal_blocks": 2}, "ab")]
)
def test_a_goal_arranges_the_first_blocks_and_does_not_hold_at_the_start(settings, blocks):
    for problem in problems(relrl.blocks("distractors", **settings), 500):
        goal = towers_of(problem.goal)
        assert sorted(itertools.chain(*goal)) == list(blocks)
        assert not all(tower in towers_of(problem.facts) for tower in goal)
        assert not set(problem.goal) <= set(problem.facts)


def test_a_range_of_sizes_is_mixed_from_the_first_episodes_on():
    sample = list(problems(relrl.blocks("plain", (2, 4)), 30))
    assert {len(problem.objects) - 1 for problem in sample} == {2, 3, 4}
    assert all(len(problem.goal) == len(problem.objects) - 1 for problem in sample)


def test_heights_follow_the_moves_and_brightness_is_drawn_anew():
    world, drawn = relrl.Simulator(relrl.blocks("distractors", 6)), []
    for step in range(100):
        actions = world.legal_actions()
        facts = world.step(actions[step * 7 % len(actions)]).facts
        heights = {(block, place + 1) for tower in towers_of(facts) for place, block in enumerate(tower)}
        assert {fact.args for fact in facts if fact.name == "height"} == heights
        drawn += [fact[2] for fact in facts if fact.name == "brightness"]
    assert len(set(drawn)) == len(drawn) == 600
    assert stats.kstest(drawn, "uniform").pvalue > 0.01


@pytest.mark.parametrize(
    ("flips", "expected"),
    [("none", [0]), (7, [0, 7]), ("7", [0, 7]), ("20000, 5000", [0, 5000, 20000]), ((1, 2), [0, 1, 2])],
)
def test_flips_are_read_in_any_form(flips, expected):
    world = relrl.blocks("distractors", flips=flips)
    assert [switch.step for switch in world.switches] == expected
    assert (("flipped",) in world.problems()[0].facts) == (len(expected) % 2 == 0)


@pytest.mark.parametrize(
    ("name", "settings", "message"),
    [
        ("distractors", {"flips": "soon"}, "flips must be steps"),
        ("distractors", {"flips": -1}, "flips must be steps"),
        ("distractors", {"flip": "1"}, "Did you mean 'flips'"),
        ("distractors", {"goal_blocks": "1"}, "goal_blocks"),
        ("plain", {"flips": "1"}, "'flips' is not a setting of the world 'blocks:plain'"),
        ("stack", {"flips": "1"}, "Known: size"),
    ],
)
def test_bad_settings_are_refused(name, settings, message):
    with pytest.raises(InputError, match=message):
        relrl.blocks(name, **settings)
