import errno
import os
from pathlib import Path

import pytest
from small_worlds import FERRY_RULES, ferry_policy, ferry_problem, roads_problem

import relrl


def test_a_trained_policy_is_printed_and_saved_and_solves_larger_problems(command):
    code, out, err = command("train domain.pddl problems -o new/policy.pl")
    assert (code, err) == (0, "")
    assert out.startswith(f"{relrl.load('new/policy.pl')}\n")
    assert "solving 3 of 3 training problems.\nProved, for any tie-break, on " in out
    assert out.endswith("It solves 200 of 200 problems made up to test it.\nSaved the policy to new/policy.pl.\n")
    Path("large.pddl").write_text(ferry_problem(60))
    assert command("solve new/policy.pl domain.pddl large.pddl").code == 0


def test_unsolvable_problems_are_named_and_the_policy_is_saved(command):
    Path("roads/problems/fine.pddl").write_text(roads_problem(("a", "b", 1), ("b", "home", 1)))
    result = command("train roads/domain.pddl roads/problems -o roads.pl --json")
    assert result.code == 1
    assert result.json["unsolved"] == result.json["unsolvable"] == ["roads/problems/cut.pddl"]
    assert result.json["learn_seconds"] > 0
    assert result.json["rules"] == [str(rule) for rule in relrl.load("roads.pl").rules] != []


def test_a_policy_without_rules_never_replaces_a_file(command):
    code, out, _ = command("train roads/domain.pddl roads/problems -o ferry.pl")
    assert code == 1
    assert "Unsolvable (no plan exists): roads/problems/cut.pddl\n" in out
    assert relrl.load("ferry.pl") == ferry_policy()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("missing.pddl -o ferry.pl", "missing.pddl"),
        ("-o ferry.pl --set deph=3", "Did you mean 'depth'?"),
        ("-o ferry.pl --set depth=deep", "depth"),
        ("-o ferry.pl --learner rule", "Did you mean 'rules'?"),
        ("-o ferry.pl --time-limit 0", "more than 0 seconds"),
        ("-o ferry.pl --background missing.pl", "missing.pl: cannot read"),
        ("-o ferry.pl --background ferry.pl", "one of the inputs"),
        ("-o domain.pddl", "one of the inputs"),
        ("-o roads/../problems/p2.pddl", "one of the inputs"),
        ("-o problems", "this is a folder"),
        ("-o ferry.pl/policy.pl", "cannot write the file"),
    ],
)
def test_a_refused_run_changes_no_file(command, folder, arguments, message):
    def contents():
        return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}

    before = contents()
    code, out, err = command(f"train domain.pddl problems {arguments}")
    assert (code, out, contents()) == (2, "", before)
    assert message in err


@pytest.mark.parametrize(
    ("rules", "output", "saved"), [("sail(_, _).", "ferry.pl", True), ("", "ferry.pl", False), ("", "new.pl", True)]
)
def test_an_interrupted_run_saves_what_is_worth_saving(command, monkeypatch, rules, output, saved):
    training = relrl.Training(ferry_policy(rules), 3, (), (), 0.5, "interrupted")
    monkeypatch.setattr(relrl, "train", lambda *args, **options: training)
    code, out, _ = command(f"train domain.pddl problems -o {output}")
    assert (code, "Interrupted." in out, "Saved the policy" in out) == (130, True, saved)
    assert relrl.load(output) == ferry_policy(rules if saved else FERRY_RULES)


def test_a_policy_that_the_disk_has_no_room_for_is_printed_whole(command, monkeypatch):
    def fail(file):
        raise OSError(errno.ENOSPC, "No room")

    monkeypatch.setattr(relrl, "train", lambda *args, **options: relrl.Training(ferry_policy("sail(_, _).")))
    monkeypatch.setattr(os, "fsync", fail)
    code, out, err = command("train domain.pddl problems -o ferry.pl")
    assert (code, err) == (2, "ferry.pl: cannot write the file: No room. The policy's file is printed instead.\n")
    Path("printed.pl").write_text(out)
    assert (relrl.load("ferry.pl"), relrl.load("printed.pl")) == (ferry_policy(), ferry_policy("sail(_, _)."))


def test_the_verdict_on_a_hierarchy_claims_a_proof_only_for_its_subroutines(command):
    code, out, _ = command("train domain.pddl problems -o calls.pl --set hierarchy=always")
    assert code == 0
    assert "Learned 1 rule (and make_at with " in out
    assert "\nIts subroutines are proved, for any tie-break, on " in out
    assert "\nThe whole policy is only tested.\n" in out
