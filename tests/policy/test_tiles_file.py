"""Tiles in a policy file."""

import re

import pytest

import relrl
from relrl.errors import InputError
from relrl.policy.file import format_policy, parse_policy

TILES = """tile(1).
tile(0.5) :- down.
tile(-1) :- down, load < 2.
tile(2) :- down, load >= 2.
tile(-0.25) :- not down.
tile(3) :- not down, name = a.
tile(0) :- not down, name = b.
boolean(down, move(_, table)).
integer(load, move(A, _), N, 0, 4) :- aggregate_all(count, (on(A, B), on(B, _) ; on(A, B)), M), N is M + 1.
enumerated(name, move(A, _), A, [a, b]).
steps(12).
"""
SIGNATURE = format_policy(relrl.Policy(relrl.blocks("on").domain.signature)).partition(":- section(signature)")


def policy(tiles=TILES):
    return parse_policy(f":- relrl_format(1).\n:- section(tiles).\n{tiles}{''.join(SIGNATURE[1:])}", "tiles.pl")


def test_it_prints_each_weight_with_the_sum_down_to_it():
    assert str(policy()).splitlines()[:8] == [
        "   weight         Q",
        "       +1         1  any action",
        "     +0.5       1.5  down",
        "       -1       0.5  |  load < 2",
        "       +2       3.5  |  load >= 2",
        "    -0.25      0.75  not down",
        "       +3      3.75  |  name = a",
        "       +0      0.75  |  name = b",
    ]
    assert policy().summary == "7 tiles"


def test_saving_gives_back_the_same_lines():
    assert TILES in format_policy(policy())


def test_the_order_of_the_lines_makes_no_difference():
    assert policy("\n".join(reversed(TILES.splitlines())) + "\n") == policy()


def test_a_tile_that_is_left_out_weighs_nothing():
    assert policy(TILES.replace("tile(0) :- not down, name = b.\n", "")) == policy()


def test_an_action_in_no_cell_has_the_q_of_the_tiles_above():
    agent = policy(TILES.replace("tile(2)", "tile(-1)").replace("tile(0) :-", "tile(-9) :-")).agent()
    facts = ["on(b, a)", "on(a, table)", "on(c, table)", "clear(b)", "clear(c)"]
    agent.reset(facts)
    assert agent.act(facts, legal=["move(b, table)", "move(b, c)", "move(c, b)"]) == ("move", "c", "b")


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("tile(1).", "tile(one).", "tiles.pl:3:1: expected tile(Weight) with a finite number"),
        ("tile(1).", "tile(1e305).", "tiles.pl:3:1: expected tile(Weight) with a finite number"),
        ("tile(1).", "tiel(1).", "Did you mean 'tile'?"),
        ("tile(1).", "tile(1). tile(2).", "tiles.pl:3:10: this tile is given twice"),
        (
            "tile(0.5) :- down.",
            "",
            "tiles.pl:5:1: the tile that this one is a part of is missing. Add: tile(0) :- down.",
        ),
        ("load >= 2", "load >= 3", "tiles.pl:6:1: a tile is split in one way, and 'load < 2' has split this one"),
        ("load >= 2", "load > 2", "tiles.pl:6:1: the feature is integer: write 'load < number' or 'load >= number'"),
        ("name = b", "name = c", "tiles.pl:9:1: the feature is enumerated"),
        ("name = b", "nam = b", "tiles.pl:9:1: 'nam' is not a declared feature. Did you mean 'name'?"),
        ("name = b", "X = b", "tiles.pl:9:1: 'X = b' is not a cell of a feature"),
        ("move(_, table)", "drop(_)", "tiles.pl:10:1: 'drop' is not an action"),
        ("on(B, _)", "onn(B, _)", "tiles.pl:11:1: 'onn' is not a predicate"),
        ("steps(12)", "steps(-1)", "tiles.pl:13:1: expected"),
    ],
)
def test_a_bad_section_is_refused_with_its_line(old, new, message):
    with pytest.raises(InputError, match=re.escape(message)):
        policy(TILES.replace(old, new)).agent()
