"""`relrl demo`."""

import relrl
from relrl.cli.options import Json, Seed
from relrl.cli.output import Exit, print_json, progress_bar
from relrl.cli.solve import describe_outcome
from relrl.cli.train import describe_training, format_training

_LARGE = 500


def demo(*, seed: Seed = 0, json: Json = False) -> Exit:
    """Learn to arrange 3 to 5 blocks, print the policy, and arrange 500 blocks with it."""

    def say(text: str) -> None:
        if not json:
            print(text, flush=True)

    say("Learning to turn any arrangement of blocks into any other, on worlds of 3 to 5 blocks.\n")
    with progress_bar("Learning") as bar:
        training = relrl.train(
            relrl.blocks("arrange", (3, 5)),
            seed=seed,
            progress=lambda progress: bar.update(progress.done, progress.total, progress.activity),
        )
    if training.ended == "interrupted":
        return Exit.INTERRUPTED
    say(f"{training.policy}\n\n{format_training(training)}")
    [outcome] = relrl.solve(training.policy, relrl.blocks("arrange", _LARGE), first=1, seed=seed)
    say(_verdict(outcome))
    if json:
        print_json({**describe_training(training), "blocks": _LARGE, "outcome": describe_outcome(outcome)})
    return Exit.DONE if outcome.solved else Exit.UNSOLVED


def _verdict(outcome: "relrl.Outcome") -> str:
    world = f"a random world of {_LARGE} blocks"
    if outcome.solved:
        return f"Solved {world} in {outcome.steps} moves and {outcome.seconds:.2f} s, without search."
    return f"Did not solve {world}. {outcome.reason}"
