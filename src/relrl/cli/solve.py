"""`relrl solve`."""

import shlex
from pathlib import Path
from typing import Annotated, Any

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
from relrl.cli.output import Exit, counted, print_json, progress_bar


def solve(
    policy: PolicyOrRandom,
    world: World,
    /,
    *,
    plans: Annotated[Path | None, Parameter(help="The folder to write the plans to.", metavar="DIR")] = None,
    time_limit: Annotated[float | None, Parameter(help="The most seconds for each problem.", metavar="S")] = None,
    random_ties: RandomTies = False,
    seed: Seed = 0,
    json: Json = False,
    options: WorldOptions = DEFAULTS,
) -> Exit:
    """Follow a policy on each problem, without search, and write the plans."""

    def report(done: int, total: int, outcome: "relrl.Outcome") -> None:
        bar.update(done, total)
        if not json:
            bar.print(format_outcome(outcome))

    with progress_bar("Solving") as bar:
        outcomes = relrl.solve(
            open_policy(policy),
            open_world(world, options),
            plans=plans,
            time_limit=time_limit,
            max_steps=options.max_steps,
            random_ties=random_ties,
            seed=seed,
            progress=report,
        )
    solved = sum(outcome.solved for outcome in outcomes)
    if json:
        print_json({"solved": solved, "problems": list(map(describe_outcome, outcomes))})
    else:
        written = f" Wrote {counted(solved, 'plan')} to {plans}." if plans and solved else ""
        print(f"Solved {solved:,} of {counted(len(outcomes), 'problem')}.{written}")
        failed = [outcome.problem for outcome in outcomes if not (outcome.solved or outcome.unsolvable)]
        if failed and policy != "random" and len(world) > 1:
            command = ["relrl", "train", world[0], "TRAINING", failed[0], "--start-from", policy, "-o", "repaired.pl"]
            print(
                f"To repair the policy, give the problems that it was trained on as TRAINING:\n  {shlex.join(command)}"
            )
    return Exit.DONE if solved == len(outcomes) else Exit.UNSOLVED


def describe_outcome(outcome: "relrl.Outcome") -> dict[str, Any]:
    return {key: value for key, value in vars(outcome).items() if key != "actions"}


def format_outcome(outcome: "relrl.Outcome") -> str:
    cost = "" if outcome.cost == outcome.steps else f"  (cost {outcome.cost:,})"
    line = f"{outcome.status:7} {outcome.steps:7,} steps {outcome.seconds:6.2f} s  {outcome.problem}{cost}"
    notes = outcome.reason, f"An old plan was kept: {outcome.old_plan}" if outcome.old_plan else None
    return "\n        ".join([line, *filter(None, notes)])
