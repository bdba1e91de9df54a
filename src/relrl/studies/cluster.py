"""A Dask cluster as joblib's back end."""

from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError, Future
from contextlib import contextmanager
from importlib import metadata
from typing import Any

import joblib

import relrl
from relrl.errors import InputError
from relrl.worlds.extras import require

_SECONDS_TO_CONNECT = 10
_GO_ON = "The finished runs are saved, and the same command goes on from there."


@contextmanager
def on_cluster(address: str) -> Iterator[None]:
    """Within this, joblib's tasks go to the scheduler at an address. Dask runs again any that a lost worker had."""
    dask = require("distributed")
    try:
        client = dask.Client(address, timeout=_SECONDS_TO_CONNECT, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"cannot reach a Dask scheduler at '{address}': {error}") from None
    with client:
        _require_fit(client, address)
        try:
            with joblib.parallel_config(backend=_backend(client)):
                yield
        except dask.KilledWorker:
            raise InputError(
                f"one run killed each worker that tried it, perhaps for want of memory. {_GO_ON}"
            ) from None
        except CancelledError:
            raise InputError(f"the Dask scheduler at '{address}' was lost, or dropped the runs. {_GO_ON}") from None


def _require_fit(client: Any, address: str) -> None:
    if not (threads := client.nthreads().values()):
        raise InputError(f"the Dask scheduler at '{address}' has no workers.")
    # Runs time themselves by their process's clock, and the engine is not made for threads.
    if max(threads) > 1:
        raise InputError("each Dask worker must have one thread. Start it with: dask worker --nthreads 1 --nworkers N")
    advice = f"the Dask scheduler and each of its workers need relrl {relrl.__version__}, as here"
    try:
        versions = {
            address: client.run_on_scheduler(metadata.version, "relrl"),
            **client.run(metadata.version, "relrl"),
        }
    except ImportError:
        raise InputError(f"{advice}, but one has none.") from None
    for place, version in versions.items():
        if version != relrl.__version__:
            raise InputError(f"{advice}, but {place} has {version}.")


def _backend(client: Any) -> Any:
    from joblib._dask import DaskDistributedBackend

    class Remote(DaskDistributedBackend):  # type: ignore[misc]
        def effective_n_jobs(self, n_jobs: int) -> int:
            """Where this is 1, joblib makes the runs in its own process."""
            return max(2, int(super().effective_n_jobs(n_jobs)))

        def submit(self, func: Any, callback: Callable[[object], object]) -> Future[Any]:
            """joblib would wait for ever for a run that Dask has given up on."""
            future: Future[Any] = super().submit(func, callback)
            future.add_done_callback(lambda done: (error := done.exception()) and callback(error))
            return future

    return Remote(client=client)
