"""`relrl induce`."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from cyclopts import Parameter

import relrl
from relrl.cli.options import Json, Seed, parse_settings
from relrl.cli.output import Exit, counted, print_json, progress_bar, require_writable, save_or_print
from relrl.cli.show import describe_tree

if TYPE_CHECKING:
    from relrl.induction.dataset import Score

_SCORED_ON = {"folds": "cross-validated", "test": "test", "training": "training"}


def induce(
    data: Annotated[Path, Parameter(help="An ACE settings file (.s), or a BoostSRL folder.")],
    /,
    *,
    output: Annotated[Path | None, Parameter(alias="-o", help="The file to save the tree to.", metavar="TREE")] = None,
    folds: Annotated[
        str | None, Parameter(help="Cross-validate: a number of folds, or a folder that lists them.", metavar="N|DIR")
    ] = None,
    settings: Annotated[
        list[str] | None, Parameter(name="--set", help="A setting of TILDE, such as max_depth=6.", metavar="KEY=VALUE")
    ] = None,
    seed: Seed = 0,
    json: Json = False,
) -> Exit:
    """Learn a first-order decision tree from relational data with TILDE, print it and score it."""
    with progress_bar("Reading") as bar:
        dataset = relrl.read_dataset(data)
        if output:
            require_writable(output, dataset.files, "tree")
        induction = relrl.induce(
            dataset,
            settings=parse_settings(settings or ()),
            folds=int(folds) if folds and folds.removeprefix("-").isdecimal() else folds,
            seed=seed,
            progress=lambda done, total: bar.update(done, total, "Learning"),
        )
    if output:
        from relrl.induction.file import format_tree  # Help pages need not wait for it.

        save_or_print(output, format_tree(induction.tree), "tree")
    for remark in induction.remarks:
        print(remark, file=sys.stderr)
    if json:
        print_json({"saved": output, **_describe(induction)})
        return Exit.DONE
    tests, examples = counted(induction.tree.tests, "test"), counted(induction.examples, "example")
    print(f"{induction.tree}\n\nLearned {tests} from {examples} in {induction.fit_seconds:.3f} s.")
    print(format_score(induction.score, f"{_SCORED_ON[induction.scored_on]} example"))
    if output:
        print(f"Saved the tree to {output}.")
    return Exit.DONE


def describe_score(score: "Score") -> dict[str, Any]:
    measure = {"accuracy": score.accuracy} if score.rmse is None else {"rmse": score.rmse}
    return {"scored": score.examples, **measure}


def format_score(score: "Score", noun: str) -> str:
    measure = f"RMSE {score.rmse:.4g}" if score.accuracy is None else f"Accuracy {score.accuracy:.1%}"
    return f"{measure} on {counted(score.examples, noun)}."


def _describe(induction: "relrl.Induction") -> dict[str, Any]:
    return {
        "examples": induction.examples,
        "fit_seconds": induction.fit_seconds,
        "scored_on": induction.scored_on,
        **describe_score(induction.score),
        "remarks": induction.remarks,
        **describe_tree(induction.tree),
    }
