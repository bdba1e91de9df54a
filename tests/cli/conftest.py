import json
import shlex
from typing import NamedTuple

import pytest
from small_worlds import FERRY, ROADS, ferry_policy, ferry_problem, roads_problem, write_world

from relrl.cli.main import run


class Result(NamedTuple):
    code: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """The working folder, with the ferry's domain, problems and policy, and an unsolvable world under `roads`."""
    write_world(tmp_path, FERRY, {f"p{cars}.pddl": ferry_problem(cars) for cars in (1, 2, 3)})
    write_world(tmp_path / "roads", ROADS, {"cut.pddl": roads_problem(("a", "b", 1))})
    ferry_policy().save(tmp_path / "ferry.pl")
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture
def command(folder, capsys):
    """Runs a command line in this process."""
    return lambda line: Result(run(shlex.split(line)), *capsys.readouterr())
