import ast
import re
from pathlib import Path

import pytest
from small_worlds import FERRY, ferry_problem, write_world

import relrl

GUIDE = Path(__file__).parents[1] / "docs" / "python.md"


def test_type_checkers_see_the_names_that_run():
    imports = [node for node in ast.walk(ast.parse(Path(relrl.__file__).read_text())) if isinstance(node, ast.alias)]
    assert sorted(node.asname for node in imports if node.asname) == relrl.__all__
    assert [getattr(relrl, name).__name__ for name in relrl.__all__] == relrl.__all__


def test_an_unknown_name_is_an_attribute_error():
    with pytest.raises(AttributeError, match="no attribute 'trian'"):
        _ = relrl.trian


def test_the_guide_lists_every_name():
    assert [name for name in relrl.__all__ if f"`{name}" not in GUIDE.read_text()] == []


def test_the_guides_examples_run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, sizes in {"training": (1, 2, 3), "testing": (30, 50)}.items():
        write_world(tmp_path, FERRY, {f"p{cars}.pddl": ferry_problem(cars) for cars in sizes})[1].rename(name)
    names = {}
    for example in re.findall(r"```python\n(.*?)```", GUIDE.read_text(), re.DOTALL):
        exec(example, names)
    assert sorted(path.name for path in Path("plans").iterdir()) == ["p30.plan", "p50.plan"]
    assert names["action"] == ("board", "c1", "west")
    assert names["evaluation"].solved == 100
    assert names["simulator"].solved


def test_the_readmes_example_runs(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    for name, sizes in {"training": (1, 2, 3), "testing": (30,)}.items():
        write_world(tmp_path, FERRY, {f"p{cars}.pddl": ferry_problem(cars) for cars in sizes})[1].rename(name)
    [example] = re.findall(r"```python\n(.*?)```", (GUIDE.parents[1] / "README.md").read_text(), re.DOTALL)
    exec(example, {})
    assert capsys.readouterr().out == "board(c1, west)\n"
    assert Path("plans", "p30.plan").exists()
