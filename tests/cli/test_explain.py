import re
from pathlib import Path

import pytest
from small_worlds import ferry_policy, ferry_problem


def numbers(text):
    return [int(number) for number in re.findall(r"^Step (\d+):", text, re.MULTILINE)]


def test_each_step_is_explained_in_words(command):
    code, out, err = command("explain ferry.pl domain.pddl problems --episode 2")
    assert (code, err, numbers(out)) == (0, "", [1, 2, 3, 4, 5, 6, 7])
    assert "  By rule 1: debark(Car, Loc) :- goal_at(Car, Loc).\n    with Car = " in out
    assert out.endswith("problems/p2.pddl: solved in 7 steps.\n")


@pytest.mark.parametrize(
    ("option", "expected"),
    [
        ("", [*range(1, 11), *range(30, 40)]),
        ("--steps all", [*range(1, 40)]),
        ("--steps 12", [12]),
        ("--steps 38-99", [38, 39]),
    ],
)
def test_a_long_episode_shows_its_ends_or_the_steps_asked_for(command, option, expected):
    Path("long.pddl").write_text(ferry_problem(10))
    out = command(f"explain ferry.pl domain.pddl long.pddl {option}").out
    assert numbers(out) == expected
    assert ("Steps 11 to 29 are left out" in out) == (not option)


def test_json_has_the_trace(command):
    result = command("explain ferry.pl domain.pddl problems --steps 1 --json").json
    [turn] = result.pop("trace")
    assert result == {
        "problem": "problems/p1.pddl",
        "episode": 1,
        "status": "solved",
        "reason": None,
        "steps": 3,
        "return": -3,
        "actions": ["board('car-1', west)", "sail(west, east)", "debark('car-1', east)"],
        "loop": None,
        "stuck": None,
        "html": None,
    }
    assert (turn["gained"], turn["choices"][0]["bindings"]) == (["on('car-1')"], {"Car": "car-1"})
    assert turn["choices"][0]["reasons"][0]["because"][0]["text"] == "goal_at('car-1', east)"


def test_the_first_failure_is_found(command):
    assert command("explain ferry.pl domain.pddl problems --failure").out == "No episode fails, up to episode 3.\n"
    result = command("explain ferry.pl domain.pddl problems --failure --max-steps 5 --json")
    assert (result.code, result.json["problem"], result.json["status"]) == (0, "problems/p2.pddl", "timeout")


def test_a_stuck_policy_says_what_its_rules_lack(command):
    ferry_policy("board(Car, Loc).").save("stuck.pl")
    out = command("explain stuck.pl domain.pddl problems").out
    assert "Then there is no action:\n  Rule 1 lacks at(Car, Loc), for the action to be legal." in out


@pytest.mark.parametrize("line", ["explain ferry.pl domain.pddl problems", "show ferry.pl"])
def test_a_page_is_written_but_never_over_an_input(command, line):
    assert command(f"{line} --html pages/ferry.html").out.endswith("Wrote the page to pages/ferry.html.\n")
    assert Path("pages/ferry.html").read_text().startswith("<!doctype html>")
    policy = Path("ferry.pl").read_text()
    assert (command(f"{line} --html ferry.pl").code, Path("ferry.pl").read_text()) == (2, policy)


@pytest.mark.parametrize(
    ("option", "message"),
    [
        ("--steps 0", "counted from 1"),
        ("--steps 3-2", "found '3-2'"),
        ("--steps 4-9", "there is no step 4: the episode has 3"),
        ("--episode 0", "at least 1"),
    ],
)
def test_steps_that_are_none_are_refused(command, option, message):
    code, out, err = command(f"explain ferry.pl domain.pddl problems {option}")
    assert (code, out) == (2, "")
    assert message in err


@pytest.mark.parametrize("name", ["kept.pl", "kept.toml"])
@pytest.mark.parametrize("words", ["show policy.pl", "explain policy.pl domain.pddl problems"])
def test_a_page_is_not_written_over_a_policy_or_a_study(command, words, name):
    ferry_policy().save("policy.pl")
    Path(name).write_text("mine")
    assert command(f"{words} --html {name}").code == 2
    assert Path(name).read_text() == "mine"
