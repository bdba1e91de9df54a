"""What a study is: runs that depend only on their settings and a seed, and a report on them."""

import itertools
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, Protocol

from msgspec import Struct

from relrl.report.results import Cell, Results


class Job(Struct, frozen=True):
    """One run. Its settings become columns of the results."""

    settings: dict[str, Cell]
    seed: int

    @property
    def label(self) -> str:
        """Its settings in a few words. A value that starts with `#` is a hash, and is left out."""
        shown = {key: value for key, value in self.settings.items() if not str(value).startswith("#")}
        words = (
            str(value) if key == "learner" else f"{key.removeprefix('set.')}={value}" for key, value in shown.items()
        )
        return " ".join(words)


class Outcome(Struct, frozen=True):
    """What a run measured, in rows such as one for each point of a curve; and any texts, such as a policy."""

    rows: list[dict[str, Cell]]
    texts: dict[str, str] = {}


class Study(Protocol):
    """A module can be one. `run` is sent to other processes, so it must be a function at the top of a module."""

    def jobs(self, quick: bool) -> Iterable[Job]:
        """The runs, best with the longest first. With `quick`, only enough to see that it works."""

    def run(self, job: Job) -> Outcome: ...

    def report(self, results: Results, finished: Sequence[tuple[Job, Outcome]], folder: Path) -> str:
        """Write any figures into the folder, and return a summary in Markdown."""


def grid(seeds: Iterable[int], **choices: Sequence[Cell] | Cell) -> Iterator[Job]:
    """A job for each seed and each combination of settings. A list, tuple or range gives a setting's choices."""
    options: list[Any] = [value if isinstance(value, list | tuple | range) else [value] for value in choices.values()]
    for *values, seed in itertools.product(*options, seeds):
        yield Job(dict(zip(choices, values, strict=True)), seed)
