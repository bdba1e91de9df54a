"""What only a real process shows."""

import contextlib
import json
import os
import pty
import signal
import subprocess
import sys

import pytest
from small_worlds import ferry_problem

RELRL = [sys.executable, "-m", "relrl"]

pytestmark = pytest.mark.usefixtures("folder")


@pytest.mark.parametrize("arguments", [["--help"], ["train", "--help"], ["show", "ferry.pl"]])
def test_light_commands_import_no_heavy_library(arguments):
    process = subprocess.run([sys.executable, "-v", *RELRL[1:], *arguments], capture_output=True, text=True, check=True)
    assert "import 'cyclopts'" in process.stderr
    assert "import 'numpy'" not in process.stderr


def test_a_closed_pipe_is_quiet():
    reader, writer = os.pipe()
    os.close(reader)
    process = subprocess.run([*RELRL, "show", "ferry.pl"], stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (process.returncode, process.stderr) == (141, b"")


def test_ctrl_c_is_quiet_and_keeps_the_plans_so_far(folder):
    (folder / "problems/p2.pddl").write_text(ferry_problem(300))
    arguments = ["solve", "random", "domain.pddl", "problems", "--plans", "out", "--max-steps", "50000000"]
    # A test runner in the background would pass on that it ignores SIGINT.
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    with subprocess.Popen([*RELRL, *arguments], stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        signal.signal(signal.SIGINT, previous)
        process.stdout.readline()
        process.send_signal(signal.SIGINT)
        assert b"Traceback" not in process.stderr.read()
    assert process.returncode == 130
    assert [path.name for path in (folder / "out").iterdir()] == ["p1.plan"]


def test_progress_and_warnings_go_to_a_terminal_and_leave_the_json_alone():
    script = """if True:
        import logging, relrl, relrl.cli.main
        def solve(*args, solve=relrl.solve, **options):
            logging.getLogger("relrl").warning("Compiling [now]")
            return solve(*args, **options)
        relrl.solve = solve
        relrl.cli.main.main()
    """
    screen, terminal = pty.openpty()
    arguments = [sys.executable, "-c", script, "solve", "ferry.pl", "domain.pddl", "problems", "--json"]
    with subprocess.Popen(arguments, stdout=subprocess.PIPE, stderr=terminal, env={**os.environ, "TERM": "xterm"}) as p:
        os.close(terminal)
        shown = b""
        with contextlib.suppress(OSError):
            while chunk := os.read(screen, 4096):
                shown += chunk
        assert json.load(p.stdout)["solved"] == 3
    os.close(screen)
    assert all(text in shown for text in (b"Solving", b"3/3", b"Compiling [now]"))
