"""`relrl evaluate`."""

from typing import Annotated

from cyclopts import Parameter

import relrl
from relrl.cli.options import (
    DEFAULTS,
    Json,
    PolicyOrRandom,
    RandomTies,
    Seed,
    World,
    WorldOptions,
    open_policy,
    open_world,
)
from relrl.cli.output import Exit, print_json, print_table, progress_bar

_LEFT_OUT = ("optimal", None), ("accuracy", None), ("has_goal", True)


def evaluate(
    policy: PolicyOrRandom,
    world: World,
    /,
    *,
    episodes: Annotated[
        int | None, Parameter(help="How many episodes to play. For PDDL, the default is one a problem.", metavar="N")
    ] = None,
    random_ties: RandomTies = False,
    seed: Seed = 0,
    json: Json = False,
    options: WorldOptions = DEFAULTS,
) -> Exit:
    """Score a policy over many episodes."""
    with progress_bar("Evaluating") as bar:
        evaluation = relrl.evaluate(
            open_policy(policy),
            open_world(world, options),
            episodes=episodes,
            seed=seed,
            max_steps=options.max_steps,
            random_ties=random_ties,
            progress=bar.update,
        )
    if json:
        print_json({key: value for key, value in vars(evaluation).items() if (key, value) not in _LEFT_OUT})
    else:
        print_table(_rows(evaluation))
    return Exit.DONE


def _rows(result: "relrl.Evaluation") -> dict[str, str | None]:
    interval = result.mean_return_interval
    spread = f" (95% interval {interval[0]:,.2f} to {interval[1]:,.2f})" if interval else ""
    return {
        "solved": f"{result.solved:,} of {result.episodes:,}" if result.has_goal else None,
        "episodes": None if result.has_goal else f"{result.episodes:,}",
        "failures": ", ".join(f"{count:,} {status}" for status, count in result.failures.items()) or None,
        "optimal": None if result.optimal is None else f"{result.optimal:,} of {result.episodes:,}",
        "mean steps": None if result.mean_steps is None else f"{result.mean_steps:,.2f}",
        "mean return": f"{result.mean_return:,.2f}{spread}",
        "accuracy": None if result.accuracy is None else f"{result.accuracy:.1%}",
    }
