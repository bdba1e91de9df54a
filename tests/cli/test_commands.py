import re
from pathlib import Path

import pytest
from small_worlds import ferry_policy, ferry_problem, is_valid_plan, roads_policy

import relrl


def test_solve_prints_a_line_for_each_problem(command):
    code, out, err = command("solve ferry.pl domain.pddl problems --plans out")
    assert (code, err) == (0, "")
    assert re.sub(r"\d+\.\d\d s", "0.00 s", out).splitlines() == [
        "solved        3 steps   0.00 s  problems/p1.pddl",
        "solved        7 steps   0.00 s  problems/p2.pddl",
        "solved       11 steps   0.00 s  problems/p3.pddl",
        "Solved 3 of 3 problems. Wrote 3 plans to out.",
    ]
    assert is_valid_plan("domain.pddl", "problems/p3.pddl", Path("out/p3.plan"))


def test_solve_describes_each_problem_in_json(command):
    [problem] = command("solve ferry.pl domain.pddl problems/p2.pddl --plans out --json").json["problems"]
    assert problem.pop("seconds") > 0
    assert problem == {
        "problem": "problems/p2.pddl",
        "status": "solved",
        "steps": 7,
        "cost": 7,
        "searched": False,
        "plan": "out/p2.plan",
        "old_plan": None,
        "reason": None,
        "unsolvable": False,
        "expanded": 0,
        "limit": None,
    }


def test_solve_exits_with_1_and_keeps_old_plans_if_a_problem_is_unsolved(command):
    command("solve ferry.pl domain.pddl problems --plans out")
    plan = Path("out/p3.plan").read_text()
    code, out, _ = command("solve ferry.pl domain.pddl problems --plans out --max-steps 7")
    assert code == 1
    assert "An old plan was kept: out/p3.plan\nSolved 2 of 3 problems." in out
    assert Path("out/p3.plan").read_text() == plan


def test_solve_says_that_a_problem_is_unsolvable(command):
    roads_policy().save("roads.pl")
    code, out, _ = command("solve roads.pl roads/domain.pddl roads/problems")
    assert code == 1
    assert "The problem is unsolvable" in out


def test_solve_takes_another_goal(command):
    result = command("solve ferry.pl domain.pddl problems --goal 'at(car-1, north)' --json")
    assert [problem["steps"] for problem in result.json["problems"]] == [3, 3, 3]


def test_solve_takes_a_built_in_world(command):
    result = command("solve random blocks:unstack --size 3 --plans out --json")
    assert result.code == 0
    assert {Path(problem["plan"]) for problem in result.json["problems"]} == set(Path("out").iterdir())


def test_names_are_printed_as_they_are(command):
    path = Path(f"[red]{'long ' * 30}[bold]:smile:.pddl")
    path.write_text(ferry_problem())
    assert f"  {path}\n" in command(f"solve ferry.pl domain.pddl '{path}'").out


def test_evaluate_prints_a_table(command):
    assert command("evaluate ferry.pl domain.pddl problems/p1.pddl --episodes 2").out.splitlines() == [
        "solved       2 of 2",
        "optimal      2 of 2",
        "mean steps   3.00",
        "mean return  -3.00 (95% interval -3.00 to -3.00)",
        "accuracy     100.0%",
    ]


def test_evaluate_leaves_out_what_is_unknown(command):
    result = command("evaluate random blocks:on --goal 'on(b, a)' --size 60 --episodes 2 --max-steps 5 --json")
    assert result.code == 0
    assert result.json == {
        "episodes": 2,
        "solved": 0,
        "failures": {"timeout": 2},
        "mean_steps": None,
        "mean_return": -5,
        "mean_return_interval": [-5, -5],
    }


def test_check_counts_the_first_problem(command):
    report = command("check domain.pddl problems --json").json
    assert (report["problems"], report["objects"], report["facts"], report["applicable"]) == (3, 4, 3, 3)
    assert command("check domain.pddl problems").out.endswith("applicable     3\n")


def test_the_size_is_also_a_world_setting(command):
    small, large = (
        command("check blocks:stack --size 7 --json"),
        command("check blocks:stack --world-set size=9 --json"),
    )
    assert large.json["objects"] - small.json["objects"] == 2


def test_show_prints_the_rules(command):
    assert command("show ferry.pl") == (0, f"{ferry_policy()}\n", "")
    assert command("show ferry.pl --json").json["rules"][0] == "debark(Car, Loc) :- goal_at(Car, Loc)."


def test_the_demo_solves_500_blocks(command):
    result = command("demo --json")
    assert (result.code, result.json["blocks"], result.json["outcome"]["status"]) == (0, 500, "solved")
    assert result.json["outcome"]["steps"] <= 1000


def test_the_version_is_the_packages(command):
    assert command("--version") == (0, f"{relrl.__version__}\n", "")


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("solve ferry.pl domain.pddl empty", "empty: "),
        ("solve ferry.pl roads/domain.pddl roads/problems", "is for domain 'ferry', and does not fit domain 'roads'"),
        ("solve cut.pl domain.pddl problems", "the file is truncated"),
        ("solve domain.pddl problems/p1.pddl", "It looks like PDDL"),
        ("solve ferry.pl domain.pddl problems --plans ferry.pl", "plans need a folder"),
        ("solve ferry.pl domain.pddl problems --time-limit -1", "more than 0 seconds"),
        ("solve ferry.pl domain.pddl problems --time-limit soon", "--time-limit"),
        ("solve ferry.pl domain.pddl problems --memory-limit 100", "is for a search"),
        ("solve ferry.pl", "WORLD"),
        ("show '[/missing].pl'", "[/missing].pl: cannot read the file"),
        ("evaluate random blocks:stack --episodes 0", "at least 1"),
        ("evaluate random blocks:stack --max-steps 0", "at least 1"),
        ("check blocks:stak", "Did you mean 'stack'?"),
        ("check blocks:stack problems", "makes its own problems"),
        ("check blocks:stack --size 5-3", "the smaller first"),
        ("check blocks:stack --size many", "not 'many'"),
        ("check blocks:stack --size 4 --world-set size=5", "'size' is set twice"),
        ("check blocks:stack --world-set sise=4", "Did you mean 'size'?"),
        ("check blocks:stack --world-set size", "KEY=VALUE"),
        ("check domain.pddl problems --size 4", "a PDDL world has no setting 'size'"),
        ("check domain.pddl problems --goal 'att(X, Y)'", "Did you mean 'at'?"),
        ("train domain.pddl problems", "--output"),
        ("trian", "train"),
    ],
)
def test_bad_input_is_one_line_on_standard_error(command, line, message):
    Path("empty").mkdir()
    Path("cut.pl").write_text(Path("ferry.pl").read_text()[:200])
    code, out, err = command(f"{line} --json")
    assert (code, out, err.count("\n")) == (2, "", 1)
    assert message in err
