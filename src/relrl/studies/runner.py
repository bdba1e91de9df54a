"""Running a study: its jobs in parallel, each saved as it finishes."""

import importlib
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import joblib

from relrl.errors import InputError, did_you_mean
from relrl.files import PathLike, write_table, write_text
from relrl.kernels import compile_all
from relrl.report.results import Results
from relrl.settings import require_positive
from relrl.studies.folder import Folder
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
    study: str | Study,
    out: PathLike,
    *,
    quick: bool = False,
    jobs: int | None = None,
    progress: Callable[[int, int], None] = lambda done, total: None,
) -> Reproduction:
    """Run a study, or what is left of it, and write its results and figures into the folder `out`.

    `jobs` is the number of processes, by default one for each core. It makes no difference to the results.
    """
    require_positive({"the number of jobs": jobs})
    name, plan = (
        (study, _named(study)) if isinstance(study, str) else (getattr(study, "__name__", type(study).__name__), study)
    )
    work = list(plan.jobs(quick))
    folder = Folder(Path(out), name, quick, work)
    outcomes = {number: outcome for number, job in enumerate(work) if (outcome := folder.load(job))}
    resumed, tasks = (
        len(outcomes),
        [joblib.delayed(_run)(plan.run, n, job) for n, job in enumerate(work) if n not in outcomes],
    )
    progress(resumed, len(work))
    if tasks:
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
    return Reproduction(folder.path, results, summary, len(work), resumed)


def _named(name: str) -> Study:
    if name not in STUDIES:
        raise InputError(f"there is no study '{name}'.{did_you_mean(name, STUDIES)} Known: {', '.join(STUDIES)}.")
    return importlib.import_module(f"{__package__}.{STUDIES[name]}")


def _run(run: Callable[[Job], Outcome], number: int, job: Job) -> tuple[int, Outcome]:
    return number, run(job)
