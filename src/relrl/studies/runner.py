"""Running a study: its jobs in parallel, each saved as it finishes."""

import gc
import importlib
import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import BrokenExecutor
from contextlib import nullcontext
from dataclasses import dataclass
from pathlib import Path

import joblib

from relrl.bulk import rarely_collecting
from relrl.errors import InputError, did_you_mean
from relrl.files import PathLike, write_table, write_text
from relrl.kernels import compile_all
from relrl.report.pages import study_page
from relrl.report.results import Results
from relrl.settings import require_positive
from relrl.studies.cluster import on_cluster
from relrl.studies.declared import DeclaredStudy
from relrl.studies.folder import Folder, as_saved, claimed, name_of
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
    if cluster and jobs:
        raise InputError("on a cluster its workers make the runs, so there is no use for a number of jobs.")
    work = list({name_of(job): job for job in plan.jobs(quick)}.values())
    with on_cluster(cluster) if cluster else nullcontext(), claimed(Path(out)):
        folder = Folder(Path(out), name, quick, work)
        outcomes = {number: outcome for number, job in enumerate(work) if (outcome := folder.load(job))}
        left = {number: job for number, job in enumerate(work) if number not in outcomes}
        progress(len(outcomes), len(work))
        for number, outcome in _made(plan, left, jobs, on_a_cluster=bool(cluster)):
            folder.save(work[number], outcome)
            outcomes[number] = outcome
            progress(len(outcomes), len(work))
        finished = [(job, outcomes[number]) for number, job in enumerate(work)]
        results = Results({**job.settings, "seed": job.seed, **row} for job, own in finished for row in own.rows)
        write_table(folder.path / "results.csv", results.columns())
        summary = plan.report(results, finished, folder.path)
        write_text(folder.path / "summary.md", summary + "\n")
        write_text(folder.path / "report.html", _page(name, summary, finished, folder, quick))
    return Reproduction(folder.path, results, summary, len(work), len(work) - len(left))


def _made(plan: Study, work: Mapping[int, Job], jobs: int | None, on_a_cluster: bool) -> Iterator[tuple[int, Outcome]]:
    """The outcomes as they come."""
    if work and not on_a_cluster:
        compile_all()
    # A cluster gets all the runs at once, for the sake of workers that join later.
    ahead = "all" if on_a_cluster else "2 * n_jobs"
    parallel = joblib.Parallel(jobs or -1, return_as="generator_unordered", batch_size=1, pre_dispatch=ahead)
    try:
        yield from parallel(joblib.delayed(_run)(plan.run, number, job) for number, job in work.items())
    except BrokenExecutor:
        cause = "a process was killed in the middle of a run, perhaps for want of memory."
        raise InputError(f"{cause} The same command goes on from here, and fewer --jobs need less.") from None


def _page(name: str, summary: str, finished: Sequence[tuple[Job, Outcome]], folder: Folder, quick: bool) -> str:
    facts = {"runs": f"{len(finished):,}{', with --quick' * quick}", **folder.versions}
    # The summary may well show a text already.
    texts = {
        job.label: new
        for job, outcome in reversed(finished)
        if (new := {key: text for key, text in outcome.texts.items() if text not in summary})
    }
    return study_page(name, summary, sorted(folder.path.glob("*.png")), facts, dict(reversed(texts.items())))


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


@rarely_collecting()
def _run(run: Callable[[Job], Outcome], number: int, job: Job) -> tuple[int, Outcome]:
    try:
        return number, as_saved(run(job))
    except InputError as error:
        raise InputError(f"in the run '{job.label}' with seed {job.seed}: {error.cause}", error.where) from None
    finally:
        gc.collect()  # What cycles there are hold its arrays.
