"""The study of Bloch and Laird's agents."""

import best_reward
import pytest

import relrl
from relrl.studies import bloch_laird
from relrl.studies.runner import reproduce


def test_every_agent_gets_thirty_runs_of_the_papers_length():
    jobs = list(bloch_laird.jobs(quick=False))
    assert len({(*job.settings.values(), job.seed) for job in jobs}) == len(jobs) == 31 * 30
    assert {job.settings["run_steps"] for job in jobs} == {200_000}


def test_the_table_has_the_reward_that_training_gives(tmp_path, monkeypatch):
    monkeypatch.setattr(bloch_laird, "_QUICK_SEEDS", 1)
    monkeypatch.setattr(bloch_laird, "_QUICK_STEPS", 1000)
    summary = reproduce("bloch-laird", tmp_path, quick=True, jobs=1).summary
    for row, settings in (
        ("all three: the default", {}),
        ("value, boost | -5.3", {"criterion": "value", "respecialize": "boost"}),
    ):
        training = relrl.train(relrl.blocks("distractors"), learner="tiles", settings=settings, steps=1000)
        assert f"| {row} | 1 | {training.reward_per_episode:.2f} (" in summary
    assert {"figure-2.png", "default.png"} <= {path.name for path in tmp_path.iterdir()}


def test_the_best_possible_reward_is_that_of_the_shortest_plans():
    world = relrl.blocks("distractors")
    problems = zip(range(3000), world.episodes(), strict=False)
    mean = sum(world.optimum(problem) for _, problem in problems) / 3000
    assert best_reward.best_reward(3, epsilon=0) == pytest.approx(-mean, abs=0.05)
