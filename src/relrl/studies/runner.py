"""Running a study: its jobs in parallel, each saved as it finishes."""

import importlib
import os
from collections.abc import Callable, Sequence
from contextlib import closing, nullcontext
from dataclasses import dataclass
from pathlib import Path

from relrl.errors import InputError, did_you_mean
from relrl.files import PathLike, write_table, write_text
from relrl.report.pages import study_page
from relrl.report.results import Results
from relrl.settings import require_positive
from relrl.studies.cluster import on_cluster
from relrl.studies.declared import DeclaredStudy
from relrl.studies.folder import Folder, claimed, name_of
from relrl.studies.study import Job, Outcome, Study
from relrl.studies.workers import outcomes_of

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
    work = list({name_of(job): job for job in plan.jobs(quick)}.values())
    with on_cluster(cluster) if cluster else nullcontext(), claimed(Path(out)):
        folder = Folder(Path(out), name, quick, work)
        outcomes = {number: outcome for number, job in enumerate(work) if (outcome := folder.load(job))}
        left = {number: job for number, job in enumerate(work) if number not in outcomes}
        progress(len(outcomes), len(work))
        with closing(outcomes_of(plan.run, left, jobs, on_cluster=bool(cluster))) as made:
            for number, outcome in made:
                folder.save(work[number], outcome)
                outcomes[number] = outcome
                progress(len(outcomes), len(work))
        results, summary = _report(plan, [(job, outcomes[number]) for number, job in enumerate(work)], folder)
    return Reproduction(folder.path, results, summary, len(work), len(work) - len(left))


def _report(plan: Study, finished: Sequence[tuple[Job, Outcome]], folder: Folder) -> tuple[Results, str]:
    """Write the tables, the figures and the page."""
    results = Results({**job.settings, "seed": job.seed, **row} for job, own in finished for row in own.rows)
    write_table(folder.path / "results.csv", results.columns())
    summary = plan.report(results, finished, folder.path)
    write_text(folder.path / "summary.md", summary + "\n")
    facts = {"runs": f"{len(finished):,}{', with --quick' * folder.quick}", **folder.versions}
    texts: dict[str, dict[str, str]] = {}
    for job, outcome in finished:
        if job.label not in texts:  # The summary may well show a text already.
            texts[job.label] = {name: text for name, text in outcome.texts.items() if text not in summary}
    figures = sorted(folder.path.glob("*.png"))
    write_text(folder.path / "report.html", study_page(folder.study, summary, figures, facts, texts))
    return results, summary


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
