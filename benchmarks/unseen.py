"""Write a benchmark folder of six small domains, which were written without running the learner on them.

Each has 20 training problems of size 1 to 5, and 10 test problems of size 50 to 250. The size counts what there is to
deal with, such as parcels or crates. Each generator says why its problems have a plan.
"""

import argparse
import itertools
import math
import shutil
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from random import Random
from typing import NamedTuple

_DOMAINS = Path(__file__).with_name("unseen_domains")
_SIZES = {
    "training": [size for size in range(1, 6) for _ in range(4)],
    "testing": [50, 70, 90, 110, 130, 150, 175, 200, 225, 250],
}


class Problem(NamedTuple):
    objects: dict[str, Sequence[str]]
    """By their type, which is empty in an untyped domain."""
    init: list[str]
    goal: list[str]
    has_costs: bool = False


def movers(size: int, rng: Random) -> Problem:
    """Every room can be reached, and two hands lift anything."""
    items, rooms, hands = _names("item", size), _names("room", 2 + size // 4), ["left", "right"]
    starts, ends = zip(*(rng.sample(rooms, 2) for _ in items), strict=True)
    heavy = [item for item in items if rng.random() < 0.35]
    init = [*_each("stands-in", [rng.choice(rooms)]), *_each("idle", hands), *_each("heavy", heavy)]
    init += _each("lies-in", items, starts)
    return Problem({"room": rooms, "hand": hands, "item": items}, init, _each("lies-in", items, ends))


def courier(size: int, rng: Random) -> Problem:
    """The streets are two-way, and include a spanning tree of the grid."""
    width = math.isqrt(2 * size + 2)
    corners, parcels = _names("corner", width * ((2 * size + 2) // width)), _names("parcel", size)
    streets = _both_ways(_grid_streets(corners, width, rng))
    starts, ends = zip(*(rng.sample(corners, 2) for _ in parcels), strict=True)
    home = f"bike-at {rng.choice(corners)}"
    init = [home, "basket-empty", "= (total-cost) 0", *_each("waits", parcels, starts)]
    init += _each("addressed", parcels, ends)
    for start, end in streets:
        init += [f"street {start} {end}", f"= (effort {start} {end}) {rng.randint(1, 4)}"]
    return Problem({"corner": corners, "parcel": parcels}, init, [*_each("signed-for", parcels), home], has_costs=True)


def yard(size: int, rng: Random) -> Problem:
    """The goal is part of a real arrangement, and there is a pallet for every crate and one to spare."""
    crates, pallets = _names("crate", size), _names("pallet", size + 1)
    below = _piles(crates, pallets, rng)
    rests = _each("rests", below, below.values())
    goal: list[str] = []
    while set(goal) <= set(rests):
        wanted = _piles(crates, pallets, rng)
        goal = [fact for fact in _each("rests", wanted, wanted.values()) if rng.random() < 0.6]
    bare = [thing for thing in crates + pallets if thing not in below.values()]
    init = [*_each("crate", crates), *_each("pallet", pallets), *rests, *_each("bare", bare)]
    return Problem({"": crates + pallets}, init, goal)


def workshop(size: int, rng: Random) -> Problem:
    """Each stage has its machine, and there is a part for each shape that a product needs."""
    products, shapes = _names("product", 1 + size // 2), _names("shape", 2 + size // 10)
    stages = _names("stage", rng.randint(2, 3) + size // 50)
    machines, parts = _names("machine", len(stages) - 1), _names("part", size)
    needy, needed = zip(*rng.sample(list(itertools.product(products, shapes)), size), strict=True)
    init = [*_each("advances", machines, stages[:-1], stages[1:]), f"last {stages[-1]}", *_each("vacant", machines)]
    init += [*_each("shaped", parts, needed), *_each("on-bench", parts)]
    init += _each("reached", parts, rng.choices(stages[:-1], k=size))
    objects = {"part": parts, "shape": shapes, "product": products, "machine": machines, "stage": stages}
    return Problem(objects, init, _each("includes", needy, needed))


def caves(size: int, rng: Random) -> Problem:
    """Each level is connected and has a chute to the next, so its gems can be bagged before leaving it."""
    depth = rng.randint(1, 2) + math.isqrt(size - 1) // 2
    levels = [_names(f"level{level}-chamber", rng.randint(2, 3) + size // depth) for level in range(depth)]
    chambers, gems, pits = list(itertools.chain(*levels)), _names("gem", size), _names("pit", depth)
    tunnels = [(rng.choice(level[:index]), level[index]) for level in levels for index in range(1, len(level))]
    init = [f"caver-in {rng.choice(levels[0])}", *_each("glints", gems, rng.choices(chambers, k=size))]
    init += [f"tunnel {start} {end}" for start, end in _both_ways(tunnels)]
    for level, lower, pit in zip(levels, [*levels[1:], ["daylight"]], pits, strict=True):
        init += [f"chute {rng.choice(level)} {rng.choice(lower)}", f"chute {rng.choice(level)} {pit}"]
    objects = {"chamber": [*chambers, *pits, "daylight"], "gem": gems}
    return Problem(objects, init, [*_each("bagged", gems), "caver-in daylight"])


def garden(size: int, rng: Random) -> Problem:
    """Each bed has a full tank, and all valves can be set before any tank is drained."""
    beds, tanks = _names("bed", size + 1), _names("tank", 1 + size // 3)
    opened = [bed for bed in beds if rng.random() < 0.5]
    init = [*_each("feeds", rng.choices(tanks, k=len(beds)), beds), *_each("full", tanks)]
    init += [*_each("dry", beds), *_each("open", opened)]
    first, *others = rng.sample(beds, len(beds))
    goal = [f"wet {first}", *(f"{rng.choice(['wet', 'dry'])} {bed}" for bed in others)]
    return Problem({"tank": tanks, "bed": beds}, init, goal)


GENERATORS: list[Callable[[int, Random], Problem]] = [movers, courier, yard, workshop, caves, garden]


def _names(stem: str, count: int) -> list[str]:
    return [f"{stem}{number}" for number in range(1, count + 1)]


def _each(predicate: str, *columns: Iterable[str]) -> list[str]:
    """A fact for each row of the columns."""
    return [" ".join([predicate, *row]) for row in zip(*columns, strict=True)]


def _both_ways(edges: list[tuple[str, str]]) -> list[tuple[str, str]]:
    return edges + [(end, start) for start, end in edges]


def _grid_streets(corners: list[str], width: int, rng: Random) -> list[tuple[str, str]]:
    """Each corner but the first keeps its street to the west, to the north, or both."""
    streets = []
    for index in range(1, len(corners)):
        earlier = [index - step for step, exists in [(1, index % width), (width, index >= width)] if exists]
        streets += [(corners[index], corners[other]) for other in rng.sample(earlier, rng.randint(1, len(earlier)))]
    return streets


def _piles(crates: list[str], pallets: list[str], rng: Random) -> dict[str, str]:
    """What each crate rests on. Only some pallets are used, so that piles grow."""
    tops, below = rng.sample(pallets, 1 + len(crates) // 3), {}
    for crate in rng.sample(crates, len(crates)):
        pile = rng.randrange(len(tops))
        below[crate], tops[pile] = tops[pile], crate
    return below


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
