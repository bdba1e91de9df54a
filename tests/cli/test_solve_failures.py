"""What `solve` tells and offers when the policy fails."""

from dataclasses import replace

import pytest
from small_worlds import ferry_policy

import relrl


@pytest.fixture(autouse=True)
def _one_trip(folder):
    """It never sails back, so it solves only the problem with one car."""
    ferry_policy("board(_, _) :- not at(_, east). debark(_, east). sail(west, east).").save(folder / "one trip.pl")


def test_searched_plans_are_counted_apart(command):
    code, out, _ = command("solve 'one trip.pl' domain.pddl problems --search")
    assert (code, out.count("(by search)")) == (0, 2)
    assert "Solved 3 of 3 problems: 1 by the policy alone, and 2 by search." in out
    result = command("solve 'one trip.pl' domain.pddl problems --search --json").json
    assert (result["solved"], result["solved_by_search"]) == (3, 2)
    assert [problem["searched"] for problem in result["problems"]] == [False, True, True]


def test_the_repair_command_works_as_printed_and_overwrites_nothing(command, folder):
    (folder / "one trip-repaired.pl").write_text("mine")
    code, out, _ = command("solve 'one trip.pl' domain.pddl problems")
    *_, repair, hint = out.splitlines()
    assert (code, hint) == (1, "To search for the plans that the policy does not find, add --search.")
    assert repair == "  relrl train domain.pddl problems --start-from 'one trip.pl' -o 'one trip-repaired-2.pl'"
    assert command(repair.removeprefix("  relrl ")).code == 0
    assert command("solve 'one trip-repaired-2.pl' domain.pddl problems").code == 0


def test_the_explain_command_works_as_printed(command):
    [explain] = [
        line for line in command("solve 'one trip.pl' domain.pddl problems").out.splitlines() if "--fail" in line
    ]
    assert explain == "  relrl explain 'one trip.pl' domain.pddl problems --failure"
    assert "Unachieved" in command(explain.removeprefix("  relrl ")).out


def test_nothing_is_offered_for_a_problem_without_a_plan(command):
    code, out, _ = command("solve random roads/domain.pddl roads/problems --search")
    assert code == 1
    assert "The problem is unsolvable" in out
    assert "repair" not in out


def test_no_repair_is_offered_for_a_policy_that_train_would_refuse(command, folder):
    carry = relrl.subroutine(ferry_policy(""), "carry(Car) :- at(Car, east)")
    replace(ferry_policy("board(_, _)."), subroutines=(carry,)).save(folder / "mixed.pl")
    code, out, _ = command("solve mixed.pl domain.pddl problems")
    assert (code, "repair" in out) == (1, False)
    assert out.startswith("stuck         1 step  ")
