"""A real scheduler and two workers, in processes of their own on loopback."""

import json
import os
import subprocess
import sys
import time
from types import SimpleNamespace

import distributed
import pytest

import relrl
from relrl.studies.study import grid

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
def cluster(tmp_path, request, monkeypatch):
    for name, value in getattr(request, "param", {}).items():
        monkeypatch.setenv(name, value)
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
        yield address, started[0], workers
    finally:
        for process in started:
            process.kill()
            process.wait()


def policies(done):
    return {file.name: file.read_text() for file in (done.folder / "policies").iterdir()}


def test_a_study_outlives_a_worker_and_gives_what_a_local_run_does(tmp_path, cluster):
    (address, _, workers), study, counted = cluster, tmp_path / "study.toml", []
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
    assert policies(remote) == policies(local)


FATAL = SimpleNamespace(jobs=lambda quick: grid(range(1)), run=lambda job: os._exit(1), report=None)


@pytest.mark.parametrize("cluster", [{"DASK_DISTRIBUTED__SCHEDULER__ALLOWED_FAILURES": "0"}], indirect=True)
def test_each_way_for_a_cluster_to_fail_ends_in_a_message(tmp_path, cluster, monkeypatch):
    (address, scheduler, _), study = cluster, tmp_path / "study.toml"
    study.write_text(STUDY)
    with monkeypatch.context() as patch, pytest.raises(relrl.InputError, match=r"need relrl 9\.9, as here, but tcp"):
        patch.setattr(relrl, "__version__", "9.9", raising=False)
        relrl.reproduce(study, tmp_path / "other", cluster=address)
    with pytest.raises(relrl.InputError, match="one run killed each worker that tried it"):
        relrl.reproduce(FATAL, tmp_path / "fatal", cluster=address)
    with pytest.raises(relrl.InputError, match="was lost"):
        relrl.reproduce(study, tmp_path / "cut", cluster=address, progress=lambda n, _: n == 2 and scheduler.kill())
    assert relrl.reproduce(study, tmp_path / "cut", jobs=1).resumed >= 2


def test_an_address_that_is_none_is_refused(tmp_path):
    with pytest.raises(relrl.InputError, match="cannot reach a Dask scheduler at 'nonsense:"):
        relrl.reproduce("aycinena", tmp_path / "out", cluster="nonsense://127.0.0.1:1")
    assert not (tmp_path / "out").exists()
