"""Write a benchmark folder of nine small domains, which were written without running the learner on them.

Each has 20 training problems of size 1 to 5, and 10 test problems of size 50 to 250. The size counts what there is to
deal with, such as parcels or crates. The problems come from unseen_generators.py.
"""

import argparse
import shutil
from pathlib import Path
from random import Random

from unseen_generators import GENERATORS, Problem

_DOMAINS = Path(__file__).with_name("unseen_domains")
_SIZES = {
    "training": [size for size in range(1, 6) for _ in range(4)],
    "testing": [50, 70, 90, 110, 130, 150, 175, 200, 225, 250],
}


def _format(problem: Problem, name: str, domain: str, rng: Random) -> str:
    def facts(atoms: list[str]) -> str:
        # Shuffled, so that the order of construction gives no hint.
        return "".join(f"\n    ({atom})" for atom in rng.sample(atoms, len(atoms)))

    objects = "".join(
        f"\n    {' '.join(rng.sample(names, len(names)))}{type_ and f' - {type_}'}"
        for type_, names in problem.objects.items()
    )
    metric = "\n  (:metric minimize (total-cost))" if problem.has_costs else ""
    return (
        f"(define (problem {name}) (:domain {domain})\n  (:objects{objects})\n"
        f"  (:init{facts(problem.init)})\n  (:goal (and{facts(problem.goal)})){metric})\n"
    )


def write_folder(out: Path, seed: int) -> None:
    for generate in GENERATORS:
        domain = generate.__name__
        for part, sizes in _SIZES.items():
            (out / domain / part).mkdir(parents=True)
            for number, size in enumerate(sizes, 1):
                name, rng = f"p{number:02}", Random(f"{seed} {domain} {part} {number}")
                (out / domain / part / f"{name}.pddl").write_text(_format(generate(size, rng), name, domain, rng))
        shutil.copyfile(_DOMAINS / f"{domain}.pddl", out / domain / "domain.pddl")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path, metavar="OUT", help="a folder that does not exist yet")
    parser.add_argument("--seed", type=int, default=0, metavar="N", help="default: 0")
    options = parser.parse_args()
    if options.out.exists():
        parser.error(f"{options.out} already exists")
    write_folder(options.out, options.seed)


if __name__ == "__main__":
    main()
