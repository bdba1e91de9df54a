"""Problems of any size for some domains of the IPC 2023 learning track. Each file grows in step with its size."""

import random
from collections.abc import Callable, Iterable, Mapping
from itertools import combinations, pairwise
from math import isqrt

Facts = list[tuple[str, ...]]
Parts = tuple[Mapping[str, list[str]], Facts, Facts]
"""The objects of each type, the start and the goal."""


def _names(stem: str, count: int) -> list[str]:
    return [f"{stem}{number}" for number in range(count)]


def _blocksworld(size: int, rng: random.Random) -> Parts:
    def towers() -> Facts:
        order, cuts = rng.sample(blocks, size), sorted(rng.sample(range(1, size), isqrt(size)))
        piles = [order[start:end] for start, end in pairwise([0, *cuts, size])]
        ends = [fact for pile in piles for fact in (("clear", pile[0]), ("on-table", pile[-1]))]
        return ends + [("on", *pair) for pile in piles for pair in pairwise(pile)]

    blocks = _names("b", size)
    return {"object": blocks}, [("arm-empty",), *towers()], towers()


def _ferry(size: int, rng: random.Random) -> Parts:
    cars, places = _names("car", size), _names("loc", size // 2)
    start, goal = ([("at", car, rng.choice(places)) for car in cars] for _ in range(2))
    return {"car": cars, "location": places}, [("empty-ferry",), ("at-ferry", places[0]), *start], goal


def _miconic(size: int, rng: random.Random) -> Parts:
    people, floors = _names("p", size), _names("f", 2 * isqrt(size))
    start = [("lift-at", floors[0]), *(("above", *pair) for pair in combinations(floors, 2))]
    for person in people:
        origin, destination = rng.sample(floors, 2)
        start += [("origin", person, origin), ("destin", person, destination)]
    return {"passenger": people, "floor": floors}, start, [("served", person) for person in people]


def _transport(size: int, rng: random.Random) -> Parts:
    packages, places, trucks = _names("p", size), _names("l", size // 4), _names("v", 20)
    roads = [*pairwise(places), *(tuple(rng.sample(places, 2)) for _ in range(size // 2))]
    start = [("road", *way) for road in roads for way in (road, road[::-1])]
    start += [("at", thing, rng.choice(places)) for thing in (*packages, *trucks)]
    start += [("capacity-predecessor", "c0", "c1"), ("capacity-predecessor", "c1", "c2")]
    start += [("capacity", truck, "c2") for truck in trucks]
    objects = {"vehicle": trucks, "package": packages, "location": places, "size": _names("c", 3)}
    return objects, start, [("at", package, rng.choice(places)) for package in packages]


def _spanner(size: int, rng: random.Random) -> Parts:
    spanners, nuts, places = _names("spanner", size), _names("nut", size // 2), _names("loc", size // 4)
    start = [("at", "bob", places[0]), *(("link", *pair) for pair in pairwise(places))]
    start += [fact for tool in spanners for fact in (("at", tool, rng.choice(places[1:-1])), ("usable", tool))]
    start += [fact for nut in nuts for fact in (("at", nut, places[-1]), ("loose", nut))]
    objects = {"man": ["bob"], "spanner": spanners, "nut": nuts, "location": places}
    return objects, start, [("tightened", nut) for nut in nuts]


def _childsnack(size: int, rng: random.Random) -> Parts:
    children, breads, fillings, snacks = (_names(stem, size) for stem in ("child", "bread", "content", "sandw"))
    trays, tables, allergic = _names("tray", 10), _names("table", 3), size // 3
    start = [*(("at", tray, "kitchen") for tray in trays), *(("notexist", snack) for snack in snacks)]
    start += [("waiting", child, rng.choice(tables)) for child in children]
    for kind, things in (("bread", breads), ("content", fillings)):
        start += [(f"at_kitchen_{kind}", thing) for thing in things]
        start += [(f"no_gluten_{kind}", thing) for thing in rng.sample(things, allergic)]
    for number, child in enumerate(rng.sample(children, size)):
        start.append(("allergic_gluten" if number < allergic else "not_allergic_gluten", child))
    objects = {"child": children, "tray": trays, "sandwich": snacks, "place": tables}
    return {**objects, "bread-portion": breads, "content-portion": fillings}, start, [("served", c) for c in children]


def _satellite(size: int, rng: random.Random) -> Parts:
    satellites, instruments = _names("sat", size // 10), _names("ins", size // 5)
    modes, directions = _names("mod", 10), _names("dir", size // 2)
    start = [fact for one in satellites for fact in (("pointing", one, rng.choice(directions)), ("power_avail", one))]
    for number, one in enumerate(instruments):
        start += [("calibration_target", one, rng.choice(directions)), ("on_board", one, satellites[number // 2])]
        start += [("supports", one, mode) for mode in (modes[number % 10], rng.choice(modes))]
    goal = [("have_image", rng.choice(directions), rng.choice(modes)) for _ in range(size)]
    goal += [("pointing", one, rng.choice(directions)) for one in satellites[::2]]
    return {"satellite": satellites, "instrument": instruments, "mode": modes, "direction": directions}, start, goal


GENERATORS: dict[str, Callable[[int, random.Random], Parts]] = {
    "blocksworld": _blocksworld,
    "childsnack": _childsnack,
    "ferry": _ferry,
    "miconic": _miconic,
    "satellite": _satellite,
    "spanner": _spanner,
    "transport": _transport,
}


def problem_text(domain: str, size: int, seed: int = 0) -> str:
    """A problem with about `size` goals, which is a multiple of 100."""
    objects, start, goal = GENERATORS[domain](size, random.Random(seed))
    declared = "\n".join(f"{' '.join(names)} - {type_}" for type_, names in objects.items())
    parts = f"(:objects {declared})\n(:init {_listed(start)})\n(:goal (and {_listed(goal)}))"
    return f"(define (problem large) (:domain {domain})\n{parts})\n"


def _listed(facts: Iterable[tuple[str, ...]]) -> str:
    return "\n".join(f"({' '.join(fact)})" for fact in dict.fromkeys(facts))
