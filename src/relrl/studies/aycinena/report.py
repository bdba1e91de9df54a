"""The study's tables and figures."""

import itertools
from collections.abc import Iterator, Sequence
from pathlib import Path

from relrl.report import figures
from relrl.report.results import Results, markdown_table
from relrl.studies.aycinena.plan import ACTIONS, BACKGROUNDS, FLAT, HIERARCHICAL
from relrl.studies.aycinena.scoring import tower
from relrl.studies.study import Job, Outcome

_COLOURS = {FLAT: "tab:blue", HIERARCHICAL: "tab:orange"}
_DASHES = {"limited": "--", "extended": "-"}
_AXES = {
    "episode": "episodes",
    "accuracy": "accuracy",
    "optimal": "starts solved in the fewest moves",
}
_SETTINGS = {"paper": "The paper's settings", "ours": "Our settings"}


def report(results: Results, finished: Sequence[tuple[Job, Outcome]], folder: Path) -> str:
    towers = results.where(part="towers")
    _draw_figures_10_and_11(results.where(part="figures"), folder / "figures-10-and-11.png")
    for measure in ("accuracy", "optimal"):
        _draw_towers(towers, measure, folder / f"{measure}.png")
    trees = (f"{name}:\n\n```\n{text}\n```" for _, outcome in finished for name, text in outcome.texts.items())
    sections = {
        "Figures 10 and 11: three blocks, the paper's settings": _figures(results.where(part="figures")),
        "The ordered tower": _towers(towers),
        "Moves until nine starts in ten are solved in the fewest": _moves_to_learn(towers),
        "Larger towers": _large(results.where(part="large")),
        "What each trap costs": _traps(results.where(part="traps")),
        "Transfer from 3 to 5 blocks": _transfer(results.where(part="transfer")),
        "Learned trees": "\n\n".join(trees),
    }
    note = "Shares are in percent. Brackets give 95% bootstrap intervals of the mean over seeds."
    return "\n\n".join(["# Aycinena's experiments", note, *(f"## {name}\n\n{text}" for name, text in sections.items())])


def _groups(results: Results, *columns: str) -> Iterator[tuple[tuple[object, ...], Results]]:
    choices = (sorted(own) if isinstance(own[0], int) else own for own in map(results.distinct, columns))
    for values in itertools.product(*choices):
        if group := results.where(**dict(zip(columns, values, strict=True))):
            yield values, group


def _last(results: Results) -> Results:
    return results.where(episode=max(results.values("episode")))


def _percent(results: Results, column: str) -> str:
    mean, low, high = (100 * value for value in results.estimate(column))
    return f"{mean:.1f}" if low == high else f"{mean:.1f} ({low:.1f} to {high:.1f})"


def _mean(results: Results, column: str) -> str:
    return f"{results.estimate(column).mean:,.0f}"


def _seeds(results: Results, column: str, least: float) -> str:
    return f"{sum(value >= least for value in results.values(column))} of {len(results.rows)}"


def _scores(results: Results) -> list[str]:
    return [*(_percent(results, column) for column in ("accuracy", "solved", "optimal")), _mean(results, "moves")]


def _figures(results: Results) -> str:
    rows = ([*key, *_scores(group)] for key, group in _groups(_last(results), "background", "actions"))
    return markdown_table(["Background", "Actions", "Accuracy", "Solved", "Optimal", "Moves"], rows)


def _towers(results: Results) -> str:
    rows = []
    for key, group in _groups(results, "settings", "blocks", "background", "actions"):
        perfect = _seeds(early, "accuracy", 1) if (early := group.where(episode=100)) else ""
        rows.append([*key, *_scores(_last(group)), f"{max(group.values('moves')):,}", perfect])
    headings = "Accuracy", "Solved", "Optimal", "Moves", "Most moves", "Seeds at 100% accuracy after 100 episodes"
    return markdown_table(["Settings", "Blocks", "Background", "Actions", *headings], rows)


def _moves_to_learn(results: Results) -> str:
    """The moves, a hierarchy's training of subroutines included, at the first checkpoint that is good enough."""
    rows = []
    for key, group in _groups(results.where(settings="ours"), "blocks", "background", "actions"):
        good = [[row for row in run.rows if float(row["optimal"] or 0) >= 0.9] for _, run in _groups(group, "seed")]
        first = Results(own[0] for own in good if own)
        moves = f"{first.estimate('moves'):,.0f}" if first else ""
        rows.append([*key, f"{len(first.rows)} of {len(good)}", moves, _mean(group, "subroutine_moves")])
    return markdown_table(["Blocks", "Background", "Actions", "Seeds", "Moves", "Of them, for subroutines"], rows)


def _large(results: Results) -> str:
    rows = (
        [f"{smallest} to {size}" if smallest != size else size, actions, _mean(group, "goals_reached")]
        + [_percent(group, column) for column in ("solved", "optimal")]
        for (size, smallest, actions), group in _groups(results, "blocks", "smallest", "actions")
    )
    return markdown_table(["Trained on", "Actions", "Training episodes that reach the goal", "Solved", "Optimal"], rows)


def _traps(results: Results) -> str:
    rows = ([*key, *_scores(group)] for key, group in _groups(results, "actions", "settings"))
    return markdown_table(["Actions", "Settings", "Accuracy", "Solved", "Optimal", "Moves"], rows)


def _transfer(results: Results) -> str:
    rows = (
        [*key, _percent(group, "optimal"), _seeds(group, "optimal", 0.99), _mean(group, "tests")]
        for key, group in _groups(results, "goal", "background", "blocks")
    )
    return markdown_table(["Goal", "Background", "Blocks", "Optimal", "Seeds at 99% or more", "Tests"], rows)


def _draw_figures_10_and_11(results: Results, path: Path) -> None:
    figure, [panels] = figures.panels(1, 2, sharey=True)
    for number, (axes, background) in enumerate(zip(panels, BACKGROUNDS, strict=True), 10):
        for actions in ACTIONS:
            own = results.where(background=background, actions=actions)
            figures.draw_curve(axes, own, "episode", "accuracy", color=_COLOURS[actions], label=actions)
            axes.axhline(tower(3).baseline(hierarchical=actions != FLAT), color=_COLOURS[actions], linestyle=":")
        axes.set(title=f"Figure {number}: {background} background", xlabel=_AXES["episode"], ylim=(0.3, 1.02))
    panels[0].set_ylabel(_AXES["accuracy"])
    panels[0].legend(frameon=False, loc="lower right")
    figures.save(figure, path)


def _draw_towers(results: Results, measure: str, path: Path) -> None:
    sizes = sorted(results.distinct("blocks"))
    figure, grid = figures.panels(len(_SETTINGS), len(sizes), sharex=True, sharey=True)
    for panels, (settings, title) in zip(grid, _SETTINGS.items(), strict=True):
        for axes, size in zip(panels, sizes, strict=True):
            for actions, background in itertools.product(ACTIONS, BACKGROUNDS):
                own = results.where(settings=settings, blocks=size, actions=actions, background=background)
                style = {"color": _COLOURS[actions], "linestyle": _DASHES[background]}
                figures.draw_curve(axes, own, "episode", measure, label=f"{actions}, {background}", **style)
            for actions in ACTIONS if measure == "accuracy" else ():
                axes.axhline(tower(size).baseline(hierarchical=actions != FLAT), color=_COLOURS[actions], linestyle=":")
            axes.set(title=f"{title}, {size} blocks", xscale="log")
    figure.supxlabel(_AXES["episode"])
    figure.supylabel(_AXES[measure])
    grid[-1][0].legend(frameon=False, loc="lower right")
    figures.save(figure, path)
