"""Measure TILDE on the data sets of ACE and BoostSRL: accuracy, fit time, growth, and agreement with other systems.

Each data set runs through both the API and the command. Its tree is compared with ACE's where a .out.tilde file holds
that, and its exported program is run by SWI-Prolog on every example.
"""

import argparse
import re
import subprocess
import tempfile
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from measure import run_relrl, warm_up
from table import Row, print_table

import relrl
from relrl import Dataset, Term

_REPEATS = 7
_DEPTHS = {"blocks_q": 6}  # As in the comparison with srlearn.


def data_sets(folder: Path) -> list[Path]:
    """The folders that hold one."""
    return sorted({path.parent for pattern in ("*.s", "train") for path in folder.rglob(pattern)})


def fit_seconds(dataset: Dataset, settings: dict[str, int]) -> float:
    """The least of a few fits, since other work on the machine can only add time."""
    return min(relrl.induce(dataset, settings=settings).fit_seconds for _ in range(_REPEATS))


def tenfold(dataset: Dataset) -> Dataset:
    """Ten copies of each example. Where facts are shared, each copy has its own first key, and own facts about it."""
    keys = {example.key[0] for example in dataset.examples if example.key}
    facts, examples = list(dataset.facts), list(dataset.examples)
    for copy in range(1, 10):
        names = {key: f"{key}/{copy}" for key in keys}
        facts += [(fact[0], names[fact[1]], *fact[2:]) for fact in dataset.facts if keys.intersection(fact[1:2])]
        examples += [e._replace(key=(names[e.key[0]], *e.key[1:])) if e.key else e for e in dataset.examples]
    return replace(dataset, facts=facts, examples=examples, test=None)


def is_aces_tree(tree: relrl.Tree, folder: Path) -> bool | None:
    """Whether the tests, but for the names of their variables, and the leaves' classes and sizes are ACE's."""
    output = next(folder.glob("*.out.tilde"), None)
    if not output:
        return None
    theirs = output.read_text().partition("Compact notation of pruned tree:")[2].partition("-----")[0]
    theirs = re.sub(r"\[[\d.]+/(\d+)[.0]*\]", r"\1", theirs)
    ours = re.sub(r" \[\w+:.*", "", str(tree))
    return len({re.sub(r"\b[A-Z]\w*|\s", "", text) for text in (ours, theirs)}) == 1


def prolog_agreement(tree: relrl.Tree, dataset: Dataset) -> tuple[int, int]:
    """On how many examples SWI-Prolog predicts as the tree does, and of how many."""
    cases = [
        Term("case", Term("[]", *example.facts), Term("[]", *example.key), value)
        for example, value in zip(dataset.examples, tree.predict(dataset), strict=True)
    ]
    main = """
    agrees(Facts, Key, Value) :-
        maplist(assertz, Facts), append([predict | Key], [Found], Parts), Goal =.. Parts, once(Goal),
        maplist(retract, Facts), Found == Value.
    main :- forall(fact(Fact), assertz(Fact)),
        aggregate_all(count, (case(F, K, V), once(agrees(F, K, V))), N), writeln(N).
    :- dynamic fact/1.
    """
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "tree.pl").write_text(tree.to_prolog())
        clauses = [*(Term("fact", fact) for fact in dataset.facts), *cases]
        Path(folder, "run.pl").write_text(main + "".join(f"{clause}.\n" for clause in clauses))
        command = ["swipl", "-q", "-g", "main", "-t", "halt", "tree.pl", "run.pl"]
        return int(subprocess.check_output(command, cwd=folder)), len(cases)


def measure(root: Path) -> Iterator[Row]:
    for folder in data_sets(root):
        settings = {"max_depth": _DEPTHS[folder.name]} if folder.name in _DEPTHS else {}
        folds = folder / "folds" if (folder / "folds").is_dir() else None
        dataset = relrl.read_dataset(folder)
        induction = relrl.induce(dataset, settings=settings, folds=folds)
        score, seconds = induction.score, fit_seconds(dataset, settings)
        command = run_relrl("induce", folder, "--json", *(f"--set={key}={value}" for key, value in settings.items()))
        agreements = [prolog_agreement(induction.tree, part) for part in (dataset, dataset.test) if part]
        yield {
            "Data": str(folder.relative_to(root)),
            "Examples": induction.examples,
            "Tests": induction.tree.tests,
            "Score": f"{score.accuracy:.1%}" if score.rmse is None else f"RMSE {score.rmse:.4f}",
            "On": induction.scored_on,
            "ACE's tree": {True: "same", False: "other", None: None}[is_aces_tree(induction.tree, folder)],
            "Prolog agrees": "{} of {}".format(*map(sum, zip(*agreements, strict=True))),
            "Fit ms": f"{1000 * seconds:.1f}",
            "Tenfold": f"{fit_seconds(tenfold(dataset), settings) / seconds:.1f}x",
            "Command: fit ms": f"{1000 * command.json['fit_seconds']:.1f}",
            "Command: CPU s": f"{command.cpu_seconds:.1f}",
        }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="a folder with ACE and BoostSRL data sets somewhere below it")
    folder = parser.parse_args().data
    warm_up()
    print_table(measure(folder), first_width=21)


if __name__ == "__main__":
    main()
