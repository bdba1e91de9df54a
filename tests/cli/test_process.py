"""What only a real process shows."""

import contextlib
import errno
import json
import os
import pty
import re
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from small_worlds import ferry_policy, ferry_problem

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


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
def test_printing_to_a_full_disk_gives_one_message():
    with Path("/dev/full").open("w") as full:
        process = subprocess.run([*RELRL, "show", "ferry.pl"], stdout=full, stderr=subprocess.PIPE, text=True)
    assert (process.returncode, process.stderr) == (2, f"cannot write the output: {os.strerror(errno.ENOSPC)}.\n")


def test_a_name_that_the_output_cannot_encode_is_escaped():
    ferry_policy("sail(Från, To) :- at(Car, Från), at(Car, To).").save("names.pl")
    printed = subprocess.check_output([*RELRL, "show", "names.pl"], env={**os.environ, "PYTHONIOENCODING": "ascii"})
    assert rb"Fr\xe5n" in printed


def test_a_kill_at_any_call_while_saving_leaves_the_old_policy_or_the_new():
    script = """if True:
        import itertools, os, pathlib, signal, sys, relrl, relrl.files
        from relrl.cli.main import run
        file = pathlib.Path("ferry.pl")
        old, training = file.read_bytes(), relrl.Training(relrl.load("new.pl"))
        relrl.train = lambda *args, **options: training
        def watch(frame, event, argument):
            if frame.f_code.co_filename == relrl.files.__file__ and next(calls) == fatal:
                os.kill(os.getpid(), signal.SIGKILL)
        def train():
            run(["train", "blocks:on", "--size", "2", "-o", "ferry.pl"])
        train()
        for fatal in itertools.count():
            file.write_bytes(old)
            if not (child := os.fork()):
                calls, replace = itertools.count(), relrl.files._replace
                relrl.files._replace = lambda *args: (sys.setprofile(watch), replace(*args), os._exit(0))
                train()
            killed = os.waitpid(child, 0)[1]
            print("left", {old: "old", pathlib.Path("new.pl").read_bytes(): "new"}[file.read_bytes()], flush=True)
            if not killed:
                break
    """
    ferry_policy("sail(_, _).").save("new.pl")
    printed = subprocess.check_output([sys.executable, "-c", script], text=True)
    left = re.findall("^left (.*)", printed, re.MULTILINE)
    assert left.count("old") > 5
    assert left == sorted(left, reverse=True)
    assert left[-1] == "new"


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
