"""Each tutorial is followed from top to bottom, in a folder that holds the examples.

A block whose first line is a comment with a file's name is saved as that file, or must be part of it if it exists.
Other Python is run, and so is each `relrl` command. The lines of a `text` block must be in the output before it.
"""

import re
import shlex
import shutil
import sys
from pathlib import Path

import pytest
from extras import needs_rddl

from relrl.cli.main import run

ROOT = Path(__file__).parents[1]
PAGES = sorted((ROOT / "docs" / "tutorials").glob("*.md"))


@pytest.mark.parametrize(
    "page", [pytest.param(page, id=page.stem, marks=[needs_rddl] if page.stem == "rddl" else []) for page in PAGES]
)
def test_a_tutorial_runs_and_prints_what_it_shows(page, tmp_path, monkeypatch, capsys):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", [str(tmp_path), *sys.path])
    blocks, names = re.findall(r"^```(\w+)\n(.*?)^```", page.read_text(), re.DOTALL | re.MULTILINE), {}
    assert "text" in dict(blocks)
    for language, text in blocks:
        if named := re.match(r"(?:#|//|;|%) ([\w/-]+\.\w+)\n", text):
            save_or_compare(Path(named[1]), text[named.end() :])
        elif language == "python":
            exec(text, names)
        elif language == "sh":
            for command in re.findall(r"^relrl (.*)", text, re.MULTILINE):
                assert run(shlex.split(command)) == 0, command
        elif language == "text":
            assert set(text.splitlines()) <= set(capsys.readouterr().out.splitlines())


def save_or_compare(path, text):
    if path.exists():
        assert text in path.read_text()
    else:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
