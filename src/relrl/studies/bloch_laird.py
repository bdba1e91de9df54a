"""Bloch and Laird's Figures 2 and 3, four-block goals, and what each change of the default agent buys."""

import statistics
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from relrl.learners.tiles.learner import STEPS
from relrl.learners.training import train
from relrl.report.results import Cell, Results, markdown_table
from relrl.studies.study import Job, Outcome
from relrl.worlds.blocks import blocks

Settings = Mapping[str, Cell]

_SEEDS, _QUICK_SEEDS, _QUICK_STEPS = 30, 2, 10_000
# A curve has its points close together around the flip, and further apart later.
_EARLY_STEPS, _LATE_STRIDE = 10_000, 5000

_CRITERIA = "catde", "policy", "value", "random"
_MODES = "none", "plain", "boost", "boost+concrete", "blacklist"
_FIGURE_3 = {
    "catde": (-12.5, -158.3, -8.3, -5.5),
    "policy": (-20.2, -45.1, -30.0, -11.5),
    "value": (-5.1, -7.4, -5.3, -5.2),
}
_WORLD: Settings = {"goal_blocks": 3, "shaping": True, "flips": "5000"}


def _agent(criterion: str, respecialize: str, *, centre: bool = False, **world: Cell) -> Settings:
    return {"criterion": criterion, "respecialize": respecialize, "centre": centre, **_WORLD, **world}


def _default(**world: Cell) -> Settings:
    """It centres only a shaped reward."""
    return _agent("evidence", "plain", centre=bool(world.get("shaping", True)), **world)


_PAPER = {f"{criterion}, {mode}": _agent(criterion, mode) for criterion in _CRITERIA for mode in _MODES}
_CHANGES = {
    "value, none": _agent("value", "none"),
    "evidence alone": _agent("evidence", "none"),
    "centring alone": _agent("value", "none", centre=True),
    "evidence and respecializing": _agent("evidence", "plain"),
    "evidence and centring": _agent("evidence", "none", centre=True),
    "all three: the default": _default(),
}
_OTHER_WORLDS = {
    "default, flip at 50,000": _default(flips="50000"),
    "default, flips at 5,000 and 100,000": _default(flips="5000,100000"),
    "default, only -1 a step": _default(shaping=False),
    "default, four-block goals": _default(goal_blocks=4),
    "value, none, four-block goals": _agent("value", "none", goal_blocks=4),
    "value, boost+concrete, four-block goals": _agent("value", "boost+concrete", goal_blocks=4),
}


def jobs(quick: bool) -> Iterator[Job]:
    named = *_PAPER.values(), *_CHANGES.values(), *_OTHER_WORLDS.values()
    for settings in {tuple(settings.items()): settings for settings in named}.values():
        for seed in range(_QUICK_SEEDS if quick else _SEEDS):
            yield Job({**settings, "run_steps": _QUICK_STEPS if quick else STEPS}, seed)


def run(job: Job) -> Outcome:
    """As the authors had it, an episode has no step limit. The last row is the final result."""
    settings = dict(job.settings)
    steps = int(settings.pop("run_steps") or STEPS)
    world = blocks("distractors", 4, **{name: settings.pop(name) for name in _WORLD})
    training = train(world, learner="tiles", settings=settings, seed=job.seed, steps=steps, max_steps=steps, curve=True)
    rows: list[dict[str, Cell]] = []
    before = begun = 0.0
    for values in zip(*training.curve.values(), strict=True):
        point = dict(zip(training.curve, values, strict=True))
        if point["steps"] <= _EARLY_STEPS or not point["steps"] % _LATE_STRIDE:
            point["recent_reward_per_episode"] = (before - point["steps"]) / max(point["episodes"] - begun, 1)
            before, begun = point["steps"], point["episodes"]
            rows.append({**point, "final": point["steps"] == steps})
    rows[-1]["learn_seconds"] = training.learn_seconds
    return Outcome(rows)


def report(results: Results, finished: Sequence[tuple[Job, Outcome]], folder: Path) -> str:
    _draw_figure_2(results, folder / "figure-2.png")
    _draw_changes(results, folder / "default.png")
    final = results.where(final=True)
    (steps,) = final.distinct("steps")
    printed = {
        f"{criterion}, {mode}": reward
        for criterion, rewards in _FIGURE_3.items()
        for mode, reward in zip(_MODES, rewards, strict=False)
    }
    return "\n\n".join(
        [
            f"Cumulative reward per episode after {steps:,} steps. Weights and CPU time are means.",
            "## Figure 3",
            _table(final, _PAPER, printed),
            "## What each change buys",
            _table(final, _CHANGES),
            "## Other versions of the world",
            _table(final, _OTHER_WORLDS),
        ]
    )


def _table(final: Results, agents: Mapping[str, Settings], printed: Mapping[str, float] | None = None) -> str:
    rows = []
    for name, settings in agents.items():
        runs = final.where(**settings)
        rewards, weights = runs.values("reward_per_episode"), runs.values("weights")
        rows.append(
            [
                name,
                *([printed.get(name, "")] if printed else []),
                len(rewards),
                f"{runs.estimate('reward_per_episode'):.2f}",
                f"{statistics.median(rewards):.2f}",
                f"{min(rewards):.2f}",
                f"{statistics.fmean(weights):,.0f} ({max(weights):,})",
                f"{statistics.fmean(runs.values('learn_seconds')):.1f}",
            ]
        )
    headings = "Seeds", "Mean (95% interval)", "Median", "Worst", "Weights (most)", "CPU s"
    return markdown_table(["Agent", *["Paper"] * bool(printed), *headings], rows)


def _draw_figure_2(results: Results, path: Path) -> None:
    rows = {mode: {criterion: _agent(criterion, mode) for criterion in _CRITERIA} for mode in _MODES}
    _draw(results, {f"respecialize={mode}": {**agents, "default": _default()} for mode, agents in rows.items()}, path)


def _draw_changes(results: Results, path: Path) -> None:
    defaults = {name: settings for name, settings in _OTHER_WORLDS.items() if name.startswith("default")}
    _draw(results, {"The default's changes": _CHANGES, "Other worlds": defaults}, path)


def _draw(results: Results, rows: Mapping[str, Mapping[str, Settings]], path: Path) -> None:
    """Immediate reward on the left and cumulative on the right, as in the paper."""
    from relrl.report import figures  # The processes that only make runs need no Matplotlib.

    figure, grid = figures.panels(len(rows), 2, sharex=True)
    figure.set_figwidth(10)
    measures = {"recent_reward_per_episode": "immediate", "reward_per_episode": "cumulative"}
    for (title, agents), pair in zip(rows.items(), grid, strict=True):
        curves = {name: results.where(**settings) for name, settings in agents.items()}
        for axes, (column, kind) in zip(pair, measures.items(), strict=True):
            for name, curve in curves.items():
                figures.draw_curve(axes, curve, "steps", column, label=name, linewidth=1.2)
            axes.set_yscale("symlog", linthresh=1)
            axes.set(title=f"{title}: {kind}", ylabel="reward per episode", xlabel="steps", xscale="log")
            lowest = max(axes.get_ylim()[0], -1000)
            ticks = [tick for tick in (-3, -5, -10, -20, -50, -100, -300, -1000) if tick >= lowest]
            axes.set_yticks(ticks, map(str, ticks))
            axes.set_ylim(lowest, -2.5)
        pair[1].legend(fontsize="small", loc="center left", bbox_to_anchor=(1, 0.5), frameon=False)
    figures.save(figure, path)
