import re
from pathlib import Path

import pytest

import relrl

PAGE = (Path(__file__).parents[2] / "docs" / "studies.md").read_text()
[STUDY], [SCRIPT] = (re.findall(rf"```{language}\n(.*?)```", PAGE, re.DOTALL) for language in ("toml", "python"))

LEARNER = """
import msgspec, relrl
from relrl.logic.reader import parse_rules

class Fixed(msgspec.Struct):
    rule: str = "move(_, table)."

    def learn(self, task):
        return relrl.Training(relrl.Policy(task.signature, parse_rules(self.rule)))
"""

OWN = """
world = "blocks:unstack"
seeds = 2
test.episodes = 5
[[learner]]
name = "mine.py:Fixed"
set.rule = ["move(_, table).", "move(a, a)."]
"""


def reproduce(folder, text):
    (folder / "study.toml").write_text(text)
    return relrl.reproduce(folder / "study.toml", folder / "out", jobs=1)


def test_the_manuals_file_runs_and_tests_on_larger_worlds(tmp_path):
    done = reproduce(tmp_path, STUDY.replace('name = "rules"', 'name = "tabular"\nepisodes = 3'))
    assert done.runs == 3 * (1 + 2 * 2)
    assert done.results.where(learner="p-rrl", episodes=100).estimate("solved").mean > 0.5
    assert done.results.where(learner="tabular").values("solved") == [0, 0, 0]
    assert "| p-rrl episodes=100 heuristic=gain |" in done.summary
    assert (tmp_path / "out" / "returns.png").read_bytes().startswith(b"\x89PNG")


def test_the_manuals_script_runs(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    exec(SCRIPT, {"__name__": "script"})
    assert "| 0.9 |" in capsys.readouterr().out


def test_a_users_learner_runs_and_only_an_edit_makes_its_runs_again(tmp_path):
    (tmp_path / "mine.py").write_text(LEARNER)
    assert reproduce(tmp_path, OWN).results.values("solved") == [1, 1, 0, 0]
    assert reproduce(tmp_path, OWN.replace("seeds = 2", "seeds = 3")).resumed == 4
    assert reproduce(tmp_path, OWN.replace("episodes = 5", "episodes = 6")).resumed == 0
    (tmp_path / "mine.py").write_text(LEARNER + "# Changed.")
    assert reproduce(tmp_path, OWN).resumed == 0


def test_an_edit_to_an_imported_module_makes_the_runs_again(tmp_path):
    (tmp_path / "mine.py").write_text(f"import helper_of_mine\n{LEARNER}")
    (tmp_path / "helper_of_mine.py").write_text("")
    reproduce(tmp_path, OWN)
    (tmp_path / "unrelated.py").write_text("")
    assert reproduce(tmp_path, OWN).resumed == 4
    (tmp_path / "helper_of_mine.py").write_text("CHANGED = True")
    assert reproduce(tmp_path, OWN).resumed == 0


def test_the_test_has_the_step_limit_of_the_training_world(tmp_path):
    (tmp_path / "mine.py").write_text(LEARNER)
    assert reproduce(tmp_path, f"size = 20\nmax_steps = 2\n{OWN}").results.values("solved") == [0, 0, 0, 0]


def test_a_users_copy_of_a_policy_outlives_the_next_run(tmp_path):
    (tmp_path / "mine.py").write_text(LEARNER)
    reproduce(tmp_path, OWN)
    policy = min((tmp_path / "out" / "policies").iterdir())
    copy = policy.rename(policy.with_stem(f"{policy.stem}-repaired"))
    reproduce(tmp_path, OWN)
    assert copy.exists()


PLAIN = """
import relrl
from relrl.logic.reader import parse_rules

class Fixed:
    def __init__(self, rule):
        self.rule = rule

    def learn(self, task):
        return relrl.Training(relrl.Policy(task.signature, parse_rules(self.rule)))
"""


def test_a_plain_class_is_a_learner_too_and_its_policies_follow_an_edit(tmp_path):
    (tmp_path / "mine.py").write_text(PLAIN)
    assert reproduce(tmp_path, OWN).results.values("solved") == [1, 1, 0, 0]
    reproduce(tmp_path, OWN.replace('"move(_, table).", ', "").replace("seeds = 2", "seeds = [7]"))
    [file] = (tmp_path / "out" / "policies").iterdir()
    assert (file.name, str(relrl.load(file))) == ("1-mine-py-Fixed-rule-move-a-a-seed-7.pl", "move(a, a).")


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("self.rule))", "self.rul))", r"mine.py:10: in the run 'mine.py:Fixed rule=.*' with seed 0: AttributeError"),
        ("return ", "", r"mine.py:9: .* must return a relrl.Training, and not NoneType"),
        ("self.rule = rule", "raise SystemExit", r"mine.py:7: SystemExit"),
        ("self, rule", "self, rules", r"study.toml:6: 'rule' is not a setting .* Did you mean 'rules'"),
        ("def learn", "def train", r"study.toml:6: .* with a method learn\(task\)"),
    ],
)
def test_a_fault_in_a_users_learner_is_placed(tmp_path, old, new, message):
    (tmp_path / "mine.py").write_text(PLAIN.replace(old, new))
    with pytest.raises(relrl.InputError, match=message):
        reproduce(tmp_path, OWN)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("seeds = 3", "seeds = ", r"study.toml:4:9: invalid value"),
        ("seeds = 3", "seeds =\N{NO-BREAK SPACE}3", r"study.toml:4:8: invalid value. Here is a no-break space"),
        ("seeds = 3", "sedes = 3", r"study.toml:4: 'sedes' is not a key here. Did you mean 'seeds'"),
        ("seeds = 3", "seeds = 0", r"study.toml:4: bad value for 'seeds': expected 'int' >= 1"),
        ('world = "blocks:stack"', "", r"study.toml: it lacks the required field 'world'"),
        ("blocks:stack", "blocks:stak", r"study.toml:2: .*Did you mean 'stack'"),
        ('"p-rrl"', '"p-rll"', r"study.toml:14: there is no learner 'p-rll'"),
        ('"gainratio"', '"ratio"', r"study.toml:14: .*heuristic is one of"),
        ('"rules"', '"p-rrl"', r"two learners have the same name"),
        ('"rules"', '"gone.py:Mine"', r"gone.py: cannot read the file"),
    ],
)
def test_a_mistake_is_found_before_any_run(tmp_path, old, new, message):
    with pytest.raises(relrl.InputError, match=message):
        reproduce(tmp_path, STUDY.replace(old, new))
    assert not (tmp_path / "out").exists()
