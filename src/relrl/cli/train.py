"""`relrl train`."""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any

from cyclopts import Parameter

import relrl
from relrl.cli.options import DEFAULTS, Json, Seed, World, WorldOptions, open_world, parse_settings
from relrl.cli.output import Exit, counted, print_json, progress_bar, require_writable
from relrl.cli.show import describe_policy

_ENDINGS = {
    "finished": "",
    "out of effort": "All the effort allowed was spent. ",
    "time limit": "The time limit was reached. ",
    "interrupted": "Interrupted. ",
}
_PROBLEMS_NAMED = 20


def train(
    world: World,
    /,
    *,
    output: Annotated[Path, Parameter(alias="-o", help="The file to save the policy to.", metavar="POLICY")],
    learner: Annotated[str, Parameter(help="The learner.", metavar="NAME")] = "rules",
    settings: Annotated[
        list[str] | None, Parameter(name="--set", help="A setting of the learner.", metavar="KEY=VALUE")
    ] = None,
    time_limit: Annotated[
        float | None, Parameter(help="Stop after so many seconds, with the best policy so far.", metavar="S")
    ] = None,
    background: Annotated[
        Path | None, Parameter(help="A file of rules whose predicates the policy may use.", metavar="FILE")
    ] = None,
    start_from: Annotated[
        Path | None, Parameter(help="A policy to repair. Its rules are kept as far as they work.", metavar="POLICY")
    ] = None,
    seed: Seed = 0,
    json: Json = False,
    options: WorldOptions = DEFAULTS,
) -> Exit:
    """Learn a policy on a world's problems, print it and save it."""
    with progress_bar("Reading") as bar:
        model = open_world(world, options)
        inputs = [Path(world[0]), background, *(problem.path for problem in model.problems(seed))]
        require_writable(output, [path for path in inputs if path], "policy")
        training = relrl.train(
            model,
            learner=learner,
            settings=parse_settings(settings or ()),
            seed=seed,
            time_limit=time_limit,
            max_steps=options.max_steps,
            background=background,
            start_from=relrl.load(start_from) if start_from else None,
            progress=lambda progress: bar.update(progress.solved, progress.total, progress.activity),
        )
    if saved := bool(training.policy.rules) or not output.exists():
        training.policy.save(output)
    if json:
        print_json({"policy": output, "saved": saved, **describe_training(training)})
    else:
        print(f"{training.policy}\n\n{format_training(training)}")
        print(f"Saved the policy to {output}." if saved else f"The policy has no rules, so {output} is left as it was.")
    if training.ended == "interrupted":
        return Exit.INTERRUPTED
    return Exit.UNSOLVED if training.unsolved else Exit.DONE


def describe_training(training: "relrl.Training") -> dict[str, Any]:
    return {
        "learn_seconds": training.learn_seconds,
        "ended": training.ended,
        "problems": training.problems,
        "solved": training.problems - len(training.unsolved),
        "unsolved": [str(problem.path or problem.name) for problem in training.unsolved],
        "unsolvable": [str(problem.path or problem.name) for problem in training.unsolvable],
        "evidence": vars(training.evidence),
        **describe_policy(training.policy),
    }


def format_training(training: "relrl.Training") -> str:
    solved = training.problems - len(training.unsolved)
    lines = [
        f"{_ENDINGS[training.ended]}Learned {counted(len(training.policy.rules), 'rule')} "
        f"in {training.learn_seconds:.1f} s, solving {solved:,} of {counted(training.problems, 'training problem')}."
    ]
    lines += _format_evidence(training.evidence)
    for problem in sorted(training.unsolved, key=lambda problem: problem not in training.unsolvable)[:_PROBLEMS_NAMED]:
        verdict = "Unsolvable (no plan exists)" if problem in training.unsolvable else "Unsolved"
        lines.append(f"{verdict}: {problem.path or problem.name}")
    if training.unsolved[_PROBLEMS_NAMED:]:
        lines.append(f"Unsolved: {len(training.unsolved) - _PROBLEMS_NAMED:,} more, which --json names.")
    return "\n".join(lines)


def _format_evidence(evidence: "relrl.Evidence") -> Iterator[str]:
    if evidence.proved_problems:
        problems, states = counted(evidence.proved_problems, "small problem"), counted(evidence.proved_states, "state")
        yield f"Proved, for any tie-break, on {problems} ({states}). On larger ones it is only tested."
    if evidence.fragile:
        yield f"With random ties it sometimes fails on {counted(evidence.fragile, 'training problem')} that it solves."
    if evidence.invented:
        passed = evidence.invented - evidence.invented_failed
        rest = " The others may have no plan, or may show a fault." if evidence.invented_failed else ""
        yield f"It solves {passed:,} of {counted(evidence.invented, 'problem')} made up to test it.{rest}"
