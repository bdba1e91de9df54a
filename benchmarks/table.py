"""Markdown tables, printed a row at a time so that a long run shows its progress."""

from collections.abc import Iterable, Mapping, Sequence

Row = Mapping[str, object]


def print_table(rows: Iterable[Row], first_width: int = 12) -> None:
    """The first row's keys are the headings. The first column is aligned left, and the others right."""
    widths: list[int] = []
    for row in rows:
        if not widths:
            widths = [first_width, *(max(len(heading), 7) for heading in list(row)[1:])]
            _print_line(list(row), widths)
            _print_line(["-" * first_width, *(":".rjust(width, "-") for width in widths[1:])], widths)
        _print_line([_format(value) for value in row.values()], widths)


def _format(value: object) -> str:
    if value is None:
        return "-"
    return f"{value:.2f}" if isinstance(value, float) else str(value)


def _print_line(cells: Sequence[str], widths: Sequence[int]) -> None:
    padded = [cells[0].ljust(widths[0]), *map(str.rjust, cells[1:], widths[1:])]
    print(f"| {' | '.join(padded)} |", flush=True)
