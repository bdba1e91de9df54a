"""`relrl train`."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any

from cyclopts import Parameter

import relrl
from relrl.cli.options import DEFAULTS, Json, Seed, World, WorldOptions, open_world, parse_settings
from relrl.cli.output import Exit, counted, print_json, progress_bar, require_writable, save_or_print
from relrl.cli.show import describe_policy
from relrl.files import write_table

_ENDINGS = {
    "finished": "",
    "out of effort": "All the effort allowed was spent. ",
    "time limit": "The time limit was reached. ",
    "interrupted": "Interrupted. ",
}
_PROBLEMS_NAMED = 20
_LINES_SHOWN = 80


def train(
    world: World,
    /,
    *,
    output: Annotated[Path, Parameter(alias="-o", help="The file to save the policy to.", metavar="POLICY")],
    learner: Annotated[
        str, Parameter(help="The learner: rules, p-rrl, q-rrl, tabular or tiles.", metavar="NAME")
    ] = "rules",
    episodes: Annotated[int | None, Parameter(help="The most episodes to run.", metavar="N")] = None,
    steps: Annotated[int | None, Parameter(help="The most steps to take, in all episodes.", metavar="N")] = None,
    settings: Annotated[
        list[str] | None, Parameter(name="--set", help="A setting of the learner.", metavar="KEY=VALUE")
    ] = None,
    time_limit: Annotated[
        float | None, Parameter(help="Stop after so many seconds, with the best policy so far.", metavar="S")
    ] = None,
    background: Annotated[
        str | None,
        Parameter(help="A file of rules for the policy to use, or the name of built-in ones.", metavar="FILE_OR_NAME"),
    ] = None,
    language: Annotated[
        Path | None, Parameter(help="A file of mode declarations, or of tile features.", metavar="FILE")
    ] = None,
    subroutine: Annotated[
        list[str] | None,
        Parameter(
            help="A policy to call in place of the world's actions. It is named after its file, unless a name or "
            "a subgoal follows, as in 'on.pl=makeOn(A, B) :- on(A, B)'.",
            metavar="POLICY",
        ),
    ] = None,
    start_from: Annotated[
        Path | None, Parameter(help="A policy to repair, or to go on training.", metavar="POLICY")
    ] = None,
    curve: Annotated[Path | None, Parameter(help="A file to write the learning curve to.", metavar="CSV")] = None,
    seed: Seed = 0,
    json: Json = False,
    options: WorldOptions = DEFAULTS,
) -> Exit:
    """Learn a policy on a world's problems, print it and save it."""
    with _keeping_unfinished(output), progress_bar("Reading") as bar:
        from relrl.policy.file import format_policy  # Help pages need not wait for these.
        from relrl.policy.subroutines import load_subroutine
        from relrl.worlds.naming import files_named

        opened = open_world(world, options)
        called = [_file_and_subgoal(word) for word in subroutine or ()]
        problems = [problem.path for problem in opened.problems(seed)] if isinstance(opened, relrl.Model) else []
        named = *files_named(world), background, language, *problems, *(file for file, _ in called)
        inputs = [Path(path) for path in named if path]
        require_writable(output, inputs, "policy")
        if curve:
            require_writable(curve, [*inputs, *filter(None, [start_from])], "curve", besides=output)
        training = relrl.train(
            opened,
            learner=learner,
            settings=parse_settings(settings or ()),
            seed=seed,
            episodes=episodes,
            steps=steps,
            time_limit=time_limit,
            max_steps=options.max_steps,
            background=background,
            language=language,
            subroutines=[load_subroutine(file, subgoal) for file, subgoal in called],
            start_from=relrl.load(start_from) if start_from else None,
            curve=bool(curve),
            progress=lambda progress: bar.update(progress.done, progress.total, progress.activity),
        )
    if saved := bool(training.policy.tiers) or not output.exists():
        save_or_print(output, format_policy(training.policy), "policy")
    if curve:
        write_table(curve, training.curve)
    if json:
        print_json({"policy": output, "saved": saved, **describe_training(training)})
    else:
        print(f"{_abridged(str(training.policy))}\n\n{format_training(training)}")
        print(f"Saved the policy to {output}." if saved else f"The policy has no rules, so {output} is left as it was.")
    if training.ended == "interrupted":
        return Exit.INTERRUPTED
    has_chance = isinstance(opened, relrl.Model) and opened.domain.has_chance
    return Exit.UNSOLVED if training.unsolved and not has_chance else Exit.DONE


@contextmanager
def _keeping_unfinished(output: Path) -> Iterator[None]:
    """What was learned before a world failed goes to a file of its own, as the output may hold a finished policy."""
    try:
        yield
    except relrl.TrainingError as error:
        if not error.training.steps or not error.training.policy.tiers:
            raise
        error.training.policy.save(beside := output.with_stem(f"{output.stem}.unfinished"))
        kept = f"What was learned in {counted(error.training.steps, 'step')} until then is saved in {beside}."
        raise relrl.InputError(f"{error.cause}\n{kept}", error.where) from error


def _abridged(text: str) -> str:
    lines = text.split("\n")
    if len(lines) <= _LINES_SHOWN:
        return text
    return "\n".join(
        [*lines[:_LINES_SHOWN], f"% ... and {len(lines) - _LINES_SHOWN:,} more, which 'relrl show' prints."]
    )


def _file_and_subgoal(word: str) -> tuple[str, str | None]:
    file, equals, subgoal = word.partition("=")
    return (file, subgoal) if equals and not os.path.isfile(word) else (word, None)  # noqa: PTH113 (it never raises)


def describe_training(training: "relrl.Training") -> dict[str, Any]:
    experience = ("episodes", "steps", "reward_per_episode") if training.episodes is not None else ()
    return {
        "learn_seconds": training.learn_seconds,
        **{key: getattr(training, key) for key in experience},
        "ended": training.ended,
        "problems": training.problems,
        "solved": training.problems - len(training.unsolved),
        "unsolved": [str(problem.path or problem.name) for problem in training.unsolved],
        "unsolvable": [str(problem.path or problem.name) for problem in training.unsolvable],
        "evidence": vars(training.evidence),
        "remarks": training.remarks,
        **describe_policy(training.policy),
    }


def format_training(training: "relrl.Training") -> str:
    solved = training.problems - len(training.unsolved)
    summary = f"{_ENDINGS[training.ended]}Learned {training.policy.summary} in {training.learn_seconds:.1f} s"
    if training.episodes is not None:
        summary += f", from {counted(training.episodes, 'episode')} and {counted(training.steps or 0, 'step')}"
    if training.problems:
        summary += f", solving {solved:,} of {counted(training.problems, 'training problem')}"
    lines = [f"{summary}.", *training.remarks]
    lines += _format_evidence(training.evidence, has_calls=bool(training.policy.subroutines))
    if training.episodes is not None and not any(problem.path for problem in training.unsolved):
        return "\n".join(lines)  # A black box's problems have only seeds for names, which --json gives.
    for problem in sorted(training.unsolved, key=lambda problem: problem not in training.unsolvable)[:_PROBLEMS_NAMED]:
        verdict = "Unsolvable (no plan exists)" if problem in training.unsolvable else "Unsolved"
        lines.append(f"{verdict}: {problem.path or problem.name}")
    if training.unsolved[_PROBLEMS_NAMED:]:
        lines.append(f"Unsolved: {len(training.unsolved) - _PROBLEMS_NAMED:,} more, which --json names.")
    return "\n".join(lines)


def _format_evidence(evidence: "relrl.Evidence", *, has_calls: bool) -> Iterator[str]:
    if evidence.proved_problems:
        problems, states = counted(evidence.proved_problems, "small problem"), counted(evidence.proved_states, "state")
        if has_calls:
            yield f"Its subroutines are proved, for any tie-break, on {problems} with one goal ({states})."
            yield "The whole policy is only tested."
        else:
            yield f"Proved, for any tie-break, on {problems} ({states}). On larger ones it is only tested."
    if evidence.fragile:
        yield f"With random ties it sometimes fails on {counted(evidence.fragile, 'training problem')} that it solves."
    if evidence.invented:
        passed = evidence.invented - evidence.invented_failed
        rest = " The others may have no plan, or may show a fault." if evidence.invented_failed else ""
        yield f"It solves {passed:,} of {counted(evidence.invented, 'problem')} made up to test it.{rest}"
