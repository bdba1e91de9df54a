import json

import pytest
from paper_trees import FIGURE_12, p_tree

from relrl.cli.main import run
from relrl.studies import aycinena
from relrl.studies.aycinena.scoring import tower
from relrl.studies.folder import Folder


@pytest.mark.parametrize(("size", "pairs", "optimal"), [(3, 30, 12), (4, 240, 85), (5, 2140, 700)])
def test_the_baseline_is_the_share_of_pairs_that_are_not_optimal(size, pairs, optimal):
    assert tower(size).baseline(hierarchical=False) == pytest.approx(1 - optimal / pairs)


def test_figure_12_scores_as_it_does_in_evaluate():
    assert tower(3).score(p_tree(FIGURE_12)) == (29 / 30, 1, 1)


def test_the_quick_study_runs_in_parallel_and_gives_what_one_process_does(tmp_path, capsys):
    assert run(["reproduce", "aycinena", "--quick", "--jobs", "2", "--out", str(tmp_path), "--json"]) == 0
    jobs = list(aycinena.jobs(quick=True))
    assert json.loads(capsys.readouterr().out)["runs"] == len(jobs)
    assert {path.name for path in tmp_path.glob("*.png")} == {"accuracy.png", "optimal.png", "figures-10-and-11.png"}
    assert "| ours | 3 | derived | flat | 100.0 | 100.0 | 100.0 |" in (tmp_path / "summary.md").read_text()
    job = next(job for job in jobs if job.settings["part"] == "large" and job.settings["smallest"] == 3)
    assert Folder(tmp_path, "aycinena", True, jobs).load(job) == aycinena.run(job)
