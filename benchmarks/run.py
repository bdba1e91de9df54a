"""Train and solve each domain of a benchmark folder through the command line, and have plado check every plan.

Columns:
  solved       test problems with a valid plan. An invalid plan is named, and makes the exit code 1
  by search    with --search, the further problems with a valid plan that only a search found
  quality      the sum of min(1, best known cost / ours), over the solved problems with a known cost
  cost         the sum of the costs of the policy's own plans
  rules        those that act or call, with the subroutines'
  literals     in the bodies of those rules, and of the definitions that they need
  train s      CPU time of learning, with reading and without start-up
  solve s      wall time of all test problems, with reading and without start-up
  slowest s    the most of that for one problem
  peak MB      the most memory of any solving process
  alone s, MB  the worst whole command, start-up included, among the problems of --alone
"""

import argparse
import shutil
import statistics
import sys
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import baseline
import suite
from measure import Measured, run_relrl, warm_up
from scramble import scramble_folder
from table import Row, print_table
from validate import InvalidPlanError, plan_cost

import relrl
from relrl.worlds.names import simple_literals


@dataclass(frozen=True)
class Attempt:
    problem: Path
    seconds: float
    cost: float | None = None
    """Of a plan that the validator accepts."""
    invalid: bool = False
    searched: bool = False


class Size(NamedTuple):
    rules: int
    definitions: int
    literals: int


class Benchmark:
    def __init__(self, options: argparse.Namespace, work: Path) -> None:
        self._options, self._work = options, work
        self.attempts: list[Attempt] = []
        self.sizes: list[Size] = []

    def rows(self) -> Iterator[Row]:
        for seed in self._options.seeds:
            work, folder = self._work / f"seed-{seed}", self._options.folder.resolve()
            if self._options.scramble:
                scramble_folder(folder, work / "scrambled", seed, self._options.domains)
                folder = work / "scrambled"
            for domain in suite.domains(folder, self._options.domains):
                yield self._row(domain, seed, work / domain.name) | self._baseline_columns(domain, seed)

    def _row(self, domain: Path, seed: int, work: Path) -> dict[str, object]:
        policy = work / "policy.pl"
        work.mkdir(parents=True, exist_ok=True)
        if self._options.policies:
            training = {}
            shutil.copyfile(self._options.policies / policy.relative_to(self._work), policy)
        else:
            training = self._train(domain, policy, seed).json
        self.sizes.append(_size(relrl.load(policy)))
        together, alone = self._split(domain / "testing")
        singles = [self._solve(domain, policy, [problem], seed) for problem in alone]
        runs = [*singles, self._solve(domain, policy, together, seed)] if together else singles
        attempts = [_check(domain, outcome) for run in runs for outcome in run.json["problems"]]
        self.attempts += attempts
        return {
            "domain": domain.name,
            "seed": seed,
            "solved": _coverage(attempts),
            **({"by search": _found_by_search(attempts)} if self._options.search else {}),
            "quality": _quality(attempts, suite.best_costs(domain.parent)),
            "cost": round(sum(attempt.cost or 0 for attempt in attempts if not attempt.searched)),
            **self.sizes[-1]._asdict(),
            "train s": training.get("learn_seconds"),
            "training ended": training.get("ended"),
            "solve s": sum(attempt.seconds for attempt in attempts),
            "slowest s": max(attempt.seconds for attempt in attempts),
            "peak MB": round(max(run.megabytes for run in runs)),
        } | (_alone_columns(singles) if self._options.alone else {})

    def _split(self, testing: Path) -> tuple[list[Path], list[Path]]:
        """The problems to solve in one process, and those to solve in a process each."""
        if not (problems := suite.problems(testing)):
            raise SystemExit(f"{testing} has no problems.")
        alone = suite.problems(testing / self._options.alone) if self._options.alone else []
        return [problem for problem in problems if problem not in alone], alone

    def _train(self, domain: Path, policy: Path, seed: int) -> Measured:
        flags = ["--time-limit", self._options.train_limit] if self._options.train_limit else []
        flags += [f"--set={setting}" for setting in self._options.set]
        return run_relrl("train", domain / "domain.pddl", domain / "training", "-o", policy, *flags, *_common(seed))

    def _solve(self, domain: Path, policy: Path, problems: Sequence[Path], seed: int) -> Measured:
        # Plans are named from the problems' common folder, so those of two commands could collide.
        plans = tempfile.mkdtemp(prefix="plans-", dir=policy.parent)
        flags = ["--plans", plans, "--time-limit", self._options.time_limit, *_common(seed)]
        ties = ["--random-ties"] if self._options.random_ties else []
        search = ["--search"] if self._options.search else []
        return run_relrl("solve", policy, domain / "domain.pddl", *problems, *flags, *ties, *search)

    def _baseline_columns(self, domain: Path, seed: int) -> dict[str, object]:
        if not self._options.prototype:
            return {}
        figures = baseline.run_prototype(self._options.prototype, domain, seed)
        return dict(zip(["prototype solved", "its train s", "its solve s"], figures, strict=True))


def _common(seed: int) -> list[object]:
    return ["--seed", seed, "--json"]


def _size(policy: relrl.Policy) -> Size:
    parts = [policy, *policy.subroutines]
    rules, definitions = ([rule for part in parts for rule in getattr(part, key)] for key in ("rules", "background"))
    literals = [literal for rule in (*rules, *definitions) for literal in simple_literals(rule.body)]
    return Size(len(rules), len(definitions), len(literals))


def _check(domain: Path, outcome: dict) -> Attempt:
    problem, seconds = Path(outcome["problem"]), outcome["seconds"]
    if outcome["status"] != "solved":
        return Attempt(problem, seconds)
    try:
        cost = plan_cost(domain / "domain.pddl", problem, Path(outcome["plan"]))
        return Attempt(problem, seconds, cost, searched=outcome["searched"])
    except InvalidPlanError as error:
        print(f"Invalid plan for {problem}: {error}", file=sys.stderr)
        return Attempt(problem, seconds, invalid=True)


def _coverage(attempts: Sequence[Attempt]) -> str:
    return f"{sum(attempt.cost is not None and not attempt.searched for attempt in attempts)}/{len(attempts)}"


def _found_by_search(attempts: Sequence[Attempt]) -> int:
    return sum(attempt.searched for attempt in attempts)


def _quality(attempts: Sequence[Attempt], best: dict[Path, float]) -> float | None:
    pairs = [(best[each.problem], None if each.searched else each.cost) for each in attempts if each.problem in best]
    scores = (1.0 if cost <= known else known / cost for known, cost in pairs if cost is not None)
    return sum(scores, 0.0) if pairs else None


def _alone_columns(runs: Sequence[Measured]) -> dict[str, object]:
    return {
        "alone s": max((run.seconds for run in runs), default=None),
        "alone MB": max((round(run.megabytes) for run in runs), default=None),
    }


def _parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__,
        epilog=f"FOLDER: {suite.__doc__}\n--prototype: {baseline.__doc__}",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    add = parser.add_argument
    add("folder", type=Path, metavar="FOLDER")
    add("--domains", nargs="+", default=[], metavar="NAME", help="default: all")
    add("--seeds", nargs="+", type=int, default=[0], metavar="N", help="default: 0")
    add("--time-limit", type=float, default=60, metavar="S", help="for each test problem (default: 60)")
    add("--train-limit", type=float, metavar="S", help="for each training run (default: none)")
    add("--set", nargs="+", default=[], metavar="KEY=VALUE", help="settings of the learner")
    add("--policies", type=Path, metavar="DIR", help="do not train, but use those that an earlier --keep left")
    add("--random-ties", action="store_true", help="solve with random ties")
    add("--search", action="store_true", help="search the problems that the policy fails")
    add("--scramble", action="store_true", help="rename and shuffle everything first, anew for each seed")
    add("--alone", metavar="SUBFOLDER", help="solve each problem of testing/SUBFOLDER in a process of its own")
    add("--prototype", type=Path, metavar="DIR", help="also run the baseline DIR/learn.py")
    add("--keep", type=Path, metavar="DIR", help="keep the policies and plans in this new folder")
    options = parser.parse_args()
    if options.keep and options.keep.exists():
        parser.error(f"{options.keep} already exists")
    if options.prototype and not (options.prototype / "learn.py").exists():
        parser.error(f"{options.prototype} has no learn.py")
    return options


def main() -> int:
    options = _parse_options()
    warm_up()
    with tempfile.TemporaryDirectory() as scratch:
        benchmark = Benchmark(options, (options.keep or Path(scratch)).resolve())
        print_table(benchmark.rows())
    invalid = sum(attempt.invalid for attempt in benchmark.attempts)
    more = f", and {_found_by_search(benchmark.attempts)} more by search" if options.search else ""
    print(f"\nSolved {_coverage(benchmark.attempts)}{more}. Invalid plans: {invalid}.")
    medians = map(statistics.median, zip(*benchmark.sizes, strict=True))
    print("The median policy has {:g} rules, {:g} definitions and {:g} literals.".format(*medians))
    return 1 if invalid else 0


if __name__ == "__main__":
    sys.exit(main())
