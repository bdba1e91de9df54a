"""Running a study: its jobs in parallel, each saved as it finishes."""

import gc
import importlib
import os
from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import dataclass
from pathlib import Path

import joblib

from relrl.errors import InputError, did_you_mean
from relrl.files import PathLike, write_table, write_text
from relrl.kernels import compile_all
from relrl.report.results import Results
from relrl.settings import require_positive
from relrl.studies.cluster import on_cluster
from relrl.studies.declared import DeclaredStudy
from relrl.studies.folder import Folder, as_saved
from relrl.studies.study import Job, Outcome, Study

STUDIES = {"aycinena": "aycinena", "bloch-laird": "bloch_laird"}


@dataclass(frozen=True)
class Reproduction:
    """A finished study."""

    folder: Path
    results: Results
    summary: str
    """In Markdown."""
    runs: int
    resumed: int
    """How many of the runs were found finished."""


def reproduce(
    study: PathLike | Study,
    out: PathLike,
    *,
    quick: bool = False,
    jobs: int | None = None,
    cluster: str | None = None,
    progress: Callable[[int, int], None] = lambda done, total: None,
) -> Reproduction:
    """Run a study, or what is left of it, and write its results and figures into the folder `out`.

    `study` may be a name or a TOML file. `jobs` is the number of processes, by default one for each core, and `cluster`
    the address of a Dask scheduler to use instead. Neither makes a difference to the results.
    """
    require_positive({"the number of jobs": jobs})
    name, plan = _opened(study)
    work = list(plan.jobs(quick))
    with on_cluster(cluster) if cluster else nullcontext():
        folder = Folder(Path(out), name, quick, work)
        outcomes = {number: outcome for number, job in enumerate(work) if (outcome := folder.load(job))}
        tasks = [
            joblib.delayed(_run)(plan.run, number, job) for number, job in enumerate(work) if number not in outcomes
        ]
        progress(len(outcomes), len(work))
        if tasks and not cluster:
            compile_all()
        for number, outcome in joblib.Parallel(jobs or -1, return_as="generator_unordered", batch_size=1)(tasks):
            folder.save(work[number], outcome)
            outcomes[number] = outcome
            progress(len(outcomes), len(work))
    finished = [(job, outcomes[number]) for number, job in enumerate(work)]
    results = Results({**job.settings, "seed": job.seed, **row} for job, outcome in finished for row in outcome.rows)
    write_table(folder.path / "results.csv", results.columns())
    summary = plan.report(results, finished, folder.path)
    write_text(folder.path / "summary.md", summary + "\n")
    return Reproduction(folder.path, results, summary, len(work), len(work) - len(tasks))


def _opened(study: PathLike | Study) -> tuple[str, Study]:
    """A study, and its name."""
    if not isinstance(study, str | os.PathLike):
        return getattr(study, "__name__", type(study).__name__), study
    if (name := str(study)) in STUDIES:
        return name, importlib.import_module(f"{__package__}.{STUDIES[name]}")
    if not name.lower().endswith(".toml"):
        known = f"Known: {', '.join(STUDIES)}, or a .toml file."
        raise InputError(f"there is no study '{name}'.{did_you_mean(name, STUDIES)} {known}")
    return Path(name).stem, DeclaredStudy(Path(name))


def _run(run: Callable[[Job], Outcome], number: int, job: Job) -> tuple[int, Outcome]:
    # A run makes many objects and few cycles, so Python's usual collections would cost a tenth of its time.
    usual = gc.get_threshold()
    gc.set_threshold(200_000)
    try:
        return number, as_saved(run(job))
    finally:
        gc.set_threshold(*usual)
        gc.collect()  # What cycles there are hold its arrays.
