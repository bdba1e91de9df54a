import csv
import errno
import itertools
import json
import random
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import scipy.stats

import relrl
from relrl.report.results import estimate
from relrl.studies.study import Outcome, grid

SAMPLE = Path(__file__).parent / "samples" / "dice-format-1"


class Dice:
    """Throws dice. It can be made to fail after some runs, as if it were killed."""

    def __init__(self, fails_after=None):
        self.fails_after, self.ran = fails_after, []

    def jobs(self, quick):
        return grid(range(3), sides=(6, 20), name="=1+1")

    def run(self, job):
        if len(self.ran) == self.fails_after:
            raise KeyboardInterrupt
        self.ran.append(job)
        chance = random.Random(job.seed)
        return Outcome([{"throw": n, "eyes": chance.randint(1, job.settings["sides"])} for n in range(2)])

    def report(self, results, finished, folder):
        return f"{sum(results.values('eyes'))} eyes in {len(finished)} runs"


def test_the_results_are_tidy_and_text_stays_text(tmp_path):
    done = relrl.reproduce(Dice(), tmp_path, jobs=1)
    rows = list(csv.DictReader((tmp_path / "results.csv").read_text().splitlines()))
    assert len(rows) == 2 * 3 * 2
    assert rows[0] == {
        "sides": "6",
        "name": "'=1+1",
        "seed": "0",
        "throw": "0",
        "eyes": str(random.Random(0).randint(1, 6)),
    }
    assert (tmp_path / "summary.md").read_text() == done.summary + "\n"
    assert json.loads((tmp_path / "study.json").read_text())["versions"]["relrl"] == relrl.__version__


def test_a_killed_study_makes_only_the_runs_that_are_left(tmp_path):
    with pytest.raises(KeyboardInterrupt):
        relrl.reproduce(Dice(fails_after=4), tmp_path / "killed", jobs=1)
    resumed = relrl.reproduce(study := Dice(), tmp_path / "killed", jobs=1)
    assert (len(study.ran), resumed.resumed, resumed.runs) == (2, 4, 6)
    assert resumed.results.rows == relrl.reproduce(Dice(), tmp_path / "whole", jobs=1).results.rows


def test_a_second_run_keeps_out_of_a_folder_that_is_in_use(tmp_path):
    def intrude(done, total):
        with pytest.raises(relrl.InputError, match="another process is running a study in this folder"):
            relrl.reproduce(Dice(fails_after=0), tmp_path, jobs=1)

    assert relrl.reproduce(Dice(), tmp_path, jobs=1, progress=intrude).runs == 6


@pytest.mark.parametrize("room", range(10))
def test_a_full_disk_loses_no_saved_run_and_leaves_no_part_of_a_file(tmp_path, monkeypatch, room):
    replace, files = Path.replace, itertools.count()

    def replace_if_it_fitted(draft, target):
        if next(files) >= room:
            raise OSError(errno.ENOSPC, "No space left on device")
        return replace(draft, target)

    with monkeypatch.context() as patch, pytest.raises(relrl.InputError, match="No space left"):
        patch.setattr(Path, "replace", replace_if_it_fitted)
        relrl.reproduce(Dice(), tmp_path, jobs=1)
    assert len([file for file in tmp_path.rglob("*") if file.is_file() and file.name != ".lock"]) == room
    assert relrl.reproduce(Dice(), tmp_path, jobs=1).resumed == min(max(room - 1, 0), 6)


KILLED = """
import os, signal, sys, relrl
from relrl.studies.study import Outcome, grid

class Dice:
    def jobs(self, quick):
        return grid(range(3), sides=(6, 20), name="=1+1")

    def run(self, job):
        return Outcome([{"eyes": 1}])

def progress(done, total):
    if done == 2:
        os.kill(os.getpid(), signal.SIGKILL)

relrl.reproduce(Dice(), sys.argv[1], jobs=2, progress=progress)
"""


def test_a_killed_process_frees_its_folder_and_takes_its_workers_with_it(tmp_path):
    # The workers share its pipes, so this returns only when they have ended.
    killed = subprocess.run([sys.executable, "-c", KILLED, tmp_path], capture_output=True, timeout=200)
    assert killed.returncode == -signal.SIGKILL
    (draft := tmp_path / "runs" / ".relrl-0123.tmp").write_text('{"format": 1, "jo')
    assert relrl.reproduce(Dice(), tmp_path, jobs=1).resumed == 2
    assert not draft.exists()


def test_a_folder_of_format_1_opens_whole(tmp_path):
    shutil.copytree(SAMPLE, tmp_path / "old")
    done = relrl.reproduce(Dice(fails_after=0), tmp_path / "old", jobs=1)
    assert (done.resumed, done.results.rows) == (6, relrl.reproduce(Dice(), tmp_path / "new", jobs=1).results.rows)


def test_a_folder_with_other_files_or_another_study_is_left_alone(tmp_path):
    (tmp_path / "results.csv").write_text("mine")
    with pytest.raises(relrl.InputError, match="a new or empty folder"):
        relrl.reproduce(Dice(), tmp_path)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]
    relrl.reproduce(Dice(), tmp_path / "dice", jobs=1)
    with pytest.raises(relrl.InputError, match="holds the study 'Dice'"):
        relrl.reproduce(Dice(), tmp_path / "dice", quick=True)


@pytest.mark.parametrize(
    ("text", "message"), [('{"format": 1, "jo', "damaged.*Delete it"), ('{"format": 2}', "Upgrade")]
)
def test_a_run_that_cannot_be_read_is_named(tmp_path, text, message):
    relrl.reproduce(Dice(), tmp_path, jobs=1)
    file = min((tmp_path / "runs").iterdir())
    file.write_text(text)
    with pytest.raises(relrl.InputError, match=f"{file.name}: .*{message}"):
        relrl.reproduce(Dice(), tmp_path, jobs=1)


def test_numpys_numbers_are_saved_and_a_list_is_refused(tmp_path):
    study = Dice()
    study.run = lambda job: Outcome([{"eyes": np.mean([1, 2]), "count": np.int64(2), "none": np.nan}])
    fresh, resumed = (relrl.reproduce(study, tmp_path / "numpy", jobs=1).results.rows for _ in range(2))
    assert fresh == resumed
    assert [fresh[0][key] for key in ("eyes", "count", "none")] == [1.5, 2, None]
    study.run = lambda job: Outcome([{"eyes": [1, 2]}])
    with pytest.raises(relrl.InputError, match="cells are numbers, text or None"):
        relrl.reproduce(study, tmp_path / "list", jobs=1)


def test_an_unknown_study_is_refused_before_any_folder_is_made(tmp_path):
    with pytest.raises(relrl.InputError, match="Did you mean 'aycinena'"):
        relrl.reproduce("aycenina", tmp_path / "out")
    assert not (tmp_path / "out").exists()


def test_the_interval_is_scipys_percentile_bootstrap():
    values = [random.Random(seed).expovariate(1) for seed in range(30)]
    expected = scipy.stats.bootstrap([values], lambda v, axis: v.mean(axis), method="percentile", rng=0)
    assert estimate(values)[1:] == pytest.approx(expected.confidence_interval, abs=0.03)
