"""A tidy table of results: a row for each measurement of each run, with its settings and its seed."""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

Cell = str | int | float | bool | None
Row = Mapping[str, Cell]

_RESAMPLES = 2000
_MARKUP = re.compile(r"[\\|*`\[]|<(?=[\w/!?])|&(?=#?\w+;)|(?<![^\W_])_|_(?![^\W_])")


class Estimate(NamedTuple):
    """A mean over runs, with its 95% interval by the percentile bootstrap."""

    mean: float
    low: float
    high: float

    def __format__(self, spec: str) -> str:
        return f"{self.mean:{spec}} ({self.low:{spec}} to {self.high:{spec}})"


def estimate(values: Sequence[float]) -> Estimate:
    """The same values always give the same interval."""
    means = np.random.default_rng(0).choice(values, (_RESAMPLES, len(values))).mean(axis=1)
    return Estimate(float(np.mean(values)), *np.quantile(means, (0.025, 0.975)).tolist())


class Results:
    def __init__(self, rows: Iterable[Row]) -> None:
        self.rows = list(rows)

    def __bool__(self) -> bool:
        return bool(self.rows)

    def where(self, **wanted: Cell) -> "Results":
        return Results(row for row in self.rows if all(row.get(name) == value for name, value in wanted.items()))

    def values(self, column: str) -> list[Any]:
        """The column's values, without the blanks."""
        return [row[column] for row in self.rows if row.get(column) is not None]

    def distinct(self, column: str) -> list[Any]:
        """The column's values, each once, in the order of the rows."""
        return list(dict.fromkeys(self.values(column)))

    def estimate(self, column: str) -> Estimate:
        return estimate(self.values(column))

    def columns(self) -> dict[str, list[Cell]]:
        names = dict.fromkeys(name for row in self.rows for name in row)
        return {name: [row.get(name) for row in self.rows] for name in names}


def markdown_table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = headings, ["---"] * len(headings), *rows
    return "\n".join("| " + " | ".join(escaped(str(cell)) for cell in line) + " |" for line in lines)


def escaped(text: str) -> str:
    """Text that Markdown takes for nothing else, on one line."""
    return _MARKUP.sub(r"\\\g<0>", " ".join(text.splitlines()))
