"""A progress bar on standard error, drawn only on a terminal and gone when the work is done."""

import sys
from typing import Self

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeElapsedColumn


class Bar:
    """A context in which a bar is shown."""

    def __init__(self, activity: str) -> None:
        self._progress = Progress(
            TextColumn("{task.description}", markup=False),
            BarColumn(),
            MofNCompleteColumn(),
            TimeElapsedColumn(),
            console=Console(stderr=True),
            transient=True,
            redirect_stdout=False,
            disable=not sys.stderr.isatty(),
        )
        self._task = self._progress.add_task(activity, total=None)

    def __enter__(self) -> Self:
        self._progress.start()
        return self

    def __exit__(self, *exception: object) -> None:
        self._progress.stop()

    def update(self, done: int, total: int, activity: str | None = None) -> None:
        self._progress.update(self._task, completed=done, total=total, description=activity)

    def print(self, text: str) -> None:
        """Print on standard output, which may be the same terminal."""
        self._progress.stop()
        print(text, flush=True)
        self._progress.start()
