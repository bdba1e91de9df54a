"""A real scheduler and two workers, in processes of their own on loopback."""

import json
import subprocess
import sys
import time

import distributed
import pytest

import relrl

STUDY = """
world = "blocks:tower"
world_set.size = 3
seeds = 24
test.episodes = 5
[[learner]]
name = "tabular"
episodes = 10
"""


@pytest.fixture
def cluster(tmp_path):
    file, started = tmp_path / "scheduler.json", []

    def start(*arguments):
        command = [sys.executable, "-m", "dask", *arguments, "--scheduler-file", str(file), "--no-dashboard"]
        started.append(subprocess.Popen([*command, "--host", "127.0.0.1"], stderr=subprocess.DEVNULL, cwd=tmp_path))
        return started[-1]

    try:
        start("scheduler", "--port", "0", "--dashboard-address", "127.0.0.1:0")
        workers = [
            start("worker", "--nthreads", "1", "--no-nanny", "--dashboard-address", "127.0.0.1:0") for _ in range(2)
        ]
        for _ in range(600):
            if not file.exists() or not file.read_text().rstrip().endswith("}"):
                time.sleep(0.1)
        address = json.loads(file.read_text())["address"]
        with distributed.Client(address, set_as_default=False) as client:
            client.wait_for_workers(2, timeout=60)
        yield address, workers
    finally:
        for process in started:
            process.kill()
            process.wait()


def test_a_study_outlives_a_worker_and_gives_what_a_local_run_does(tmp_path, cluster):
    (address, workers), study, counted = cluster, tmp_path / "study.toml", []
    study.write_text(STUDY)

    def progress(done, total):
        counted.append(done)
        if done == 6:
            workers[0].kill()

    remote = relrl.reproduce(study, tmp_path / "remote", cluster=address, progress=progress)
    local = relrl.reproduce(study, tmp_path / "local", jobs=1)
    assert counted == list(range(25))
    assert workers[0].wait() != 0
    assert [{**row, "learn_seconds": 0} for row in remote.results.rows] == [
        {**row, "learn_seconds": 0} for row in local.results.rows
    ]


def test_an_address_that_is_none_is_refused(tmp_path):
    with pytest.raises(relrl.InputError, match="cannot reach a Dask scheduler at 'nonsense:"):
        relrl.reproduce("aycinena", tmp_path / "out", cluster="nonsense://127.0.0.1:1")
    assert not (tmp_path / "out").exists()
