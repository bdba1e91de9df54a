"""A Dask cluster as joblib's back end."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import joblib

from relrl.errors import InputError
from relrl.worlds.extras import require

_SECONDS_TO_CONNECT = 10


@contextmanager
def on_cluster(address: str) -> Iterator[None]:
    """Within this, joblib's tasks go to the scheduler at an address. Dask runs again any that a lost worker had."""
    try:
        client = require("distributed").Client(address, timeout=_SECONDS_TO_CONNECT, set_as_default=False)
    except (OSError, ValueError) as error:
        if isinstance(error, InputError):
            raise
        raise InputError(f"cannot reach a Dask scheduler at '{address}': {error}") from None
    with client:
        if not client.nthreads():
            raise InputError(f"the Dask scheduler at '{address}' has no workers.")
        # Runs time themselves by their process's clock, and the engine is not made for threads.
        if max(client.nthreads().values()) > 1:
            raise InputError(
                "each Dask worker must have one thread. Start them with: dask worker --nthreads 1 --nworkers N"
            )
        with joblib.parallel_config(backend=_backend(client)):
            yield


def _backend(client: Any) -> Any:
    from joblib._dask import DaskDistributedBackend

    class Remote(DaskDistributedBackend):  # type: ignore[misc]
        def effective_n_jobs(self, n_jobs: int) -> int:
            """Where this is 1, joblib makes the runs in its own process."""
            return max(2, int(super().effective_n_jobs(n_jobs)))

    return Remote(client=client)
