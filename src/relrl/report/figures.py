"""Figures of means over seeds, each with its bootstrap interval."""

import io
from collections.abc import Mapping
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from relrl.files import PathLike, write_bytes
from relrl.report.results import Results

_PANEL_INCHES = 3.6, 2.7


def panels(rows: int, columns: int, **sharing: Any) -> tuple[Figure, list[list[Axes]]]:
    """A figure that needs no screen, and its grid of panels."""
    figure = Figure(figsize=(columns * _PANEL_INCHES[0], rows * _PANEL_INCHES[1]), layout="constrained")
    grid: list[list[Axes]] = figure.subplots(rows, columns, squeeze=False, **sharing).tolist()
    for axes in figure.axes:
        axes.spines[["top", "right"]].set_visible(False)
        axes.grid(alpha=0.25)
    return figure, grid


def draw_curve(axes: Axes, results: Results, x: str, y: str, **style: Any) -> None:
    """The mean of one column at each value of another, in a band. `style` is for Matplotlib's `plot`."""
    points = [(at, here) for at in sorted(results.distinct(x)) if (here := results.where(**{x: at})).values(y)]
    if points:
        xs = [at for at, _ in points]
        means, lows, highs = zip(*(here.estimate(y) for _, here in points), strict=True)
        [line] = axes.plot(xs, means, **style)
        axes.fill_between(xs, lows, highs, color=line.get_color(), alpha=0.2, linewidth=0)


def draw_means(axes: Axes, groups: Mapping[str, Results], column: str) -> None:
    """A point and a bar for each group's mean of a column, from the top down."""
    for place, group in enumerate(groups.values()):
        mean, low, high = group.estimate(column)
        axes.plot([low, high], [-place] * 2, color="tab:blue")
        axes.plot(mean, -place, "o", color="tab:blue")
    axes.set_yticks(range(0, -len(groups), -1), list(groups), parse_math=False)
    axes.set_xlabel(column)


def save(figure: Figure, path: PathLike) -> None:
    """Write a PNG file, whole or not at all."""
    image = io.BytesIO()
    figure.savefig(image, format="png", dpi=110, metadata={"Software": None})
    write_bytes(path, image.getvalue())
