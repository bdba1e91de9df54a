"""`relrl predict`."""

import sys
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

import relrl
from relrl.cli.induce import describe_score, format_score
from relrl.cli.options import Json
from relrl.cli.output import Exit, print_json


def predict(
    tree: Annotated[Path, Parameter(help="A tree file.")],
    data: Annotated[Path, Parameter(help="An ACE .s or .kb file, or a BoostSRL folder.")],
    /,
    *,
    json: Json = False,
) -> Exit:
    """Print what a saved tree predicts for each example, and score it where the values are known."""
    from relrl.induction.prediction import missing_predicates  # Help pages need not wait for it.

    loaded = relrl.load_tree(tree)
    dataset = relrl.read_dataset(data, loaded)
    values = loaded.predict(dataset)
    for remark in missing_predicates(loaded, dataset):
        print(remark, file=sys.stderr)
    score = dataset.score(values)
    rows = [(example.name, value, example.target) for example, value in zip(dataset.examples, values, strict=True)]
    if json:
        keys = "example", "predicted", "actual"
        predictions = [dict(zip(keys, map(_plain, row), strict=True)) for row in rows]
        print_json({"examples": len(rows), **(describe_score(score) if score else {}), "predictions": predictions})
        return Exit.DONE
    print("\n".join(f"{name}\t{value}" for name, value, _ in rows))
    if score:
        print(format_score(score, "example"), file=sys.stderr)
    return Exit.DONE


def _plain(value: object) -> object:
    """A term is a tuple, which JSON would take for a list."""
    return str(value) if isinstance(value, tuple) else value
