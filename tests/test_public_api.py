import ast
import gc
import re
import shutil
from pathlib import Path

import pytest

import relrl
from relrl.cli.main import run
from relrl.logic.reader import parse_rules

ROOT = Path(__file__).parents[1]
GUIDE = ROOT / "docs" / "python.md"


def test_type_checkers_see_the_names_that_run():
    imports = [node for node in ast.walk(ast.parse(Path(relrl.__file__).read_text())) if isinstance(node, ast.alias)]
    assert sorted(node.asname for node in imports if node.asname) == relrl.__all__
    assert [getattr(relrl, name).__name__ for name in relrl.__all__] == relrl.__all__


def test_an_unknown_name_is_an_attribute_error():
    with pytest.raises(AttributeError, match="no attribute 'trian'"):
        _ = relrl.trian


def test_a_call_collects_garbage_rarely_and_leaves_the_collector_as_it_was():
    usual, during = gc.get_threshold(), []
    relrl.evaluate(None, relrl.blocks("on", 2), episodes=1, progress=lambda *_: during.append(gc.get_threshold()))
    assert during[0] > usual == gc.get_threshold()


def test_the_guide_lists_every_name():
    assert [name for name in relrl.__all__ if f"`{name}" not in GUIDE.read_text()] == []


@pytest.fixture
def example(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(ROOT / "examples" / "ferry", tmp_path / "ferry"))


def blocks_of(page, language):
    return re.findall(f"```{language}\n(.*?)```", page.read_text(), re.DOTALL)


def test_the_guides_examples_run(example):
    names = {}
    for code in blocks_of(GUIDE, "python"):
        exec(code, names)
    assert sorted(path.name for path in Path("plans").iterdir()) == ["cars-250.plan", "cars-50.plan"]
    assert names["action"] == ("board", "c1", "west")
    assert names["evaluation"].solved == 100
    assert names["simulator"].solved


def test_the_guide_to_explanations_shows_what_is_printed(example, capsys):
    page = ROOT / "docs" / "explain.md"
    [code], [text] = blocks_of(page, "python"), blocks_of(page, "text")
    exec(code, {})
    rules = parse_rules(*blocks_of(ROOT / "README.md", "prolog"))
    relrl.Policy(relrl.pddl("domain.pddl", "training").domain.signature, rules).save("ferry.pl")
    run(["explain", "ferry.pl", "domain.pddl", "training/cars-1.pddl"])
    assert text in capsys.readouterr().out


def test_the_readmes_code_runs(example, capsys):
    [code] = blocks_of(ROOT / "README.md", "python")
    exec(code, {})
    assert capsys.readouterr().out == "board(c1, west)\n"


def test_the_readmes_commands_learn_the_rules_that_it_shows(example):
    commands = re.findall(r"^    relrl (.*)", (ROOT / "README.md").read_text(), re.MULTILINE)
    assert [run(command.split()) for command in commands] == [0, 0, 0]
    [shown] = blocks_of(ROOT / "README.md", "prolog")
    assert set(map(str, relrl.load("ferry.pl").rules)) == set(shown.splitlines())
