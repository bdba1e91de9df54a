"""`relrl solve`."""

import itertools
import os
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
    search: Annotated[
        bool, Parameter(help="Search each problem that the policy fails, for 60 seconds unless there is a time limit.")
    ] = False,
    memory_limit: Annotated[
        int | None, Parameter(help="The most megabytes for a search. By default, 2000.", metavar="MB")
    ] = None,
    seed: Seed = 0,
    json: Json = False,
    options: WorldOptions = DEFAULTS,
) -> Exit:
    """Follow a policy on each problem, and write the plans."""

    def report(done: int, total: int, outcome: "relrl.Outcome") -> None:
        bar.update(done, total)
        if not json:
            bar.print(format_outcome(outcome))

    with progress_bar("Solving") as bar:
        opened = open_policy(policy)
        outcomes = relrl.solve(
            opened,
            open_world(world, options),
            plans=plans,
            time_limit=time_limit,
            max_steps=options.max_steps,
            random_ties=random_ties,
            search=search,
            memory_limit=memory_limit,
            seed=seed,
            progress=report,
        )
    solved = [outcome for outcome in outcomes if outcome.solved]
    searched = sum(outcome.searched for outcome in solved)
    failed = any((outcome.searched or not outcome.solved) and not outcome.unsolvable for outcome in outcomes)
    repair = _repair_command(policy, world, options, seed) if failed and opened and _can_repair(opened) else None
    if json:
        problems = list(map(describe_outcome, outcomes))
        print_json({"solved": len(solved), "solved_by_search": searched, "repair": repair, "problems": problems})
    else:
        apart = f": {len(solved) - searched:,} by the policy alone, and {searched:,} by search" if search else ""
        written = f" Wrote {counted(len(solved), 'plan')} to {plans}." if plans and solved else ""
        print(f"Solved {len(solved):,} of {counted(len(outcomes), 'problem')}{apart}.{written}")
        if failed and opened and not random_ties:
            print(
                f"To see why the policy fails:\n  {_command(['explain', policy, *world, '--failure'], options, seed)}"
            )
        if repair:
            print(f"To repair the policy, run this, with any other problems that it was trained on:\n  {repair}")
        if failed and not search:
            print("To search for the plans that the policy does not find, add --search.")
    return Exit.DONE if len(solved) == len(outcomes) else Exit.UNSOLVED


def _can_repair(policy: "relrl.Policy") -> bool:
    from relrl.learners.rules.hierarchy.subgoals import require_repairable

    try:
        require_repairable(policy, can_call=True)
    except relrl.InputError:
        return False
    return True


def _repair_command(policy: str, world: list[str], options: WorldOptions, seed: int) -> str:
    """It trains on all the problems, so that those which the policy solves stay solved, and writes to a new file."""
    names = (f"{Path(policy).stem}-repaired{f'-{number}' * (number > 1)}.pl" for number in itertools.count(1))
    output = next(name for name in names if not os.path.lexists(name))
    return _command(["train", *world], options, seed, ("--start-from", policy), ("-o", output))


def _command(words: list[str], options: WorldOptions, seed: int, *more: tuple[str, object]) -> str:
    """Another command for the same world, as a shell takes it."""
    flags: list[tuple[str, object]] = [("--world-set", setting) for setting in options.world_set or ()]
    flags += [("--size", options.size), ("--goal", options.goal), ("--max-steps", options.max_steps)]
    flags += [("--seed", seed or None), *more]
    return shlex.join(["relrl", *words, *(str(word) for flag in flags if flag[1] is not None for word in flag)])


def describe_outcome(outcome: "relrl.Outcome") -> dict[str, Any]:
    return {key: value for key, value in vars(outcome).items() if key != "actions"}


def format_outcome(outcome: "relrl.Outcome") -> str:
    cost = "" if outcome.cost == outcome.steps else f"  (cost {outcome.cost:,})"
    how = "  (by search)" if outcome.searched and outcome.solved else ""
    steps = "step " if outcome.steps == 1 else "steps"
    line = f"{outcome.status:7} {outcome.steps:7,} {steps} {outcome.seconds:6.2f} s  {outcome.problem}{cost}{how}"
    notes = outcome.reason, f"An old plan was kept: {outcome.old_plan}" if outcome.old_plan else None
    return "\n        ".join([line, *filter(None, notes)])
