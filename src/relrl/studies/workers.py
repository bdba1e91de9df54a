"""Making a study's runs: in this process, in others beside it, or on a cluster."""

import gc
import os
import threading
import time
import warnings
from collections.abc import Callable, Generator, Iterator, Mapping
from concurrent.futures import BrokenExecutor
from contextlib import contextmanager

import joblib

from relrl.bulk import rarely_collecting
from relrl.errors import InputError
from relrl.kernels import compile_all
from relrl.studies.folder import as_saved
from relrl.studies.study import Job, Outcome

Run = Callable[[Job], Outcome]


def outcomes_of(
    run: Run, work: Mapping[int, Job], processes: int | None, *, on_cluster: bool
) -> Generator[tuple[int, Outcome], None, None]:
    """The outcome of each job as it comes, with the job's number. Closing this ends the runs under way."""
    if not work:
        return
    if not on_cluster:
        compile_all()
    parallel = joblib.Parallel(
        processes or -1,
        return_as="generator_unordered",
        batch_size=1,
        # A cluster gets all the runs at once, for the sake of workers that join later.
        pre_dispatch="all" if on_cluster else "2 * n_jobs",
        initializer=_end_with,
        initargs=(os.getpid(),),
    )
    made = parallel(joblib.delayed(_make)(run, number, job) for number, job in work.items())
    try:
        for outcome in made:  # noqa: UP028 - 'yield from' would close it outside the filter below.
            yield outcome
    except BrokenExecutor:
        cause = "a process was killed in the middle of a run, perhaps for want of memory."
        raise InputError(f"{cause} The same command goes on from here, and fewer --jobs need less.") from None
    finally:
        with warnings.catch_warnings(action="ignore"):  # joblib's advice on the runs that are cut short.
            made.close()


def _end_with(parent: int) -> None:
    """Left to itself, a worker whose parent was killed would finish its run, and then wait minutes for the next."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(1)
        os._exit(1)

    # Where a launcher stands between the two, as on Windows, there is no telling.
    if os.getppid() == parent:
        threading.Thread(target=watch, daemon=True).start()


def _make(run: Run, number: int, job: Job) -> tuple[int, Outcome]:
    try:
        with rarely_collecting(), _collected_afterwards():
            return number, as_saved(run(job))
    except InputError as error:
        raise InputError(f"in the run '{job.label}' with seed {job.seed}: {error.cause}", error.where) from None


@contextmanager
def _collected_afterwards() -> Iterator[None]:
    """A run's cycles hold its arrays. To look through all older objects as well would take longer than a short run."""
    gc.freeze()
    try:
        yield
    finally:
        gc.collect()
        gc.unfreeze()
