"""Fit one tree with srlearn's SRLBoost and one with TILDE, side by side, on a BoostSRL folder.

srlearn needs Java, and scikit-learn 1.5 at the latest. Its fit writes the facts to files for Java to read, so ours is
given both from facts in memory and with the files read. Times are CPU times.
"""

import argparse
import os
import time
from pathlib import Path

import srlearn
from srlearn.rdn import BoostedRDNClassifier, BoostedRDNRegressor
from table import Row, print_table
from trees import fit_seconds

import relrl


def database(dataset: relrl.Dataset) -> srlearn.Database:
    written = srlearn.Database()
    written.facts = [f"{fact}." for fact in dataset.facts]
    for example in dataset.examples:
        atom = relrl.Term(dataset.target.atom.name, *example.key)
        line = f"regressionExample({atom}, {example.target})." if dataset.target.regression else f"{atom}."
        (written.neg if example.target == "neg" else written.pos).append(line)
    return written


def peer(dataset: relrl.Dataset, test: relrl.Dataset, depth: int, node_size: int) -> Row:
    target, name = dataset.target, dataset.target.atom.name
    background = srlearn.Background(modes=Path(dataset.where.file).read_text().split())
    kind = BoostedRDNRegressor if target.regression else BoostedRDNClassifier
    model = kind(background, name, n_estimators=1, node_size=node_size, max_tree_depth=depth, solver="SRLBoost")
    train, before = database(dataset), sum(os.times()[:4])
    model.fit(train)
    seconds = sum(os.times()[:4]) - before
    # Its own `predict` cannot read these results with NumPy 2.
    model._run_inference(database(test))
    lines = (model.file_system.files.TEST_DIR / f"results_{name}.db").read_text().splitlines()
    found = {atom.lstrip("!"): (atom[0] == "!", float(rest.split()[0])) for atom, rest in (x.split(")") for x in lines)}
    results = [found[str(relrl.Term(name, *example.key))[:-1]] for example in test.examples]
    # For a negative example it gives the chance of being negative.
    values = [
        p if target.regression else "neg" if (1 - p if negative else p) <= model.threshold_ else "pos"
        for negative, p in results
    ]
    return row("srlearn", test, values, seconds, seconds)


def row(system: str, test: relrl.Dataset, values: list, seconds: float, with_reading: float) -> Row:
    score = test.score(values)
    measure = f"{score.accuracy:.1%}" if score.rmse is None else f"RMSE {score.rmse:.4f}"
    return {"System": system, "Test": measure, "Fit s": f"{seconds:.3f}", "With reading s": f"{with_reading:.2f}"}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "data", type=Path, help="a BoostSRL folder with a test folder, and only modes in its background"
    )
    parser.add_argument("--depth", type=int, default=6)
    parser.add_argument("--node-size", type=int, default=1, help="the most literals in a node of srlearn's tree")
    args = parser.parse_args()
    start = time.process_time()
    dataset, settings = relrl.read_dataset(args.data), {"max_depth": args.depth}
    reading, seconds = time.process_time() - start, fit_seconds(dataset, settings)
    values = relrl.induce(dataset, settings=settings).tree.predict(dataset.test)
    print_table(
        [
            row("relrl", dataset.test, values, seconds, reading + seconds),
            peer(dataset, dataset.test, args.depth, args.node_size),
        ]
    )


if __name__ == "__main__":
    main()
