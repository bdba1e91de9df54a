"""A generator of problems for each domain in unseen_domains. Each says why its problems have a plan."""

import itertools
import math
from collections.abc import Callable, Iterable, Sequence
from random import Random
from typing import NamedTuple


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


def substation(size: int, rng: Random) -> Problem:
    """Each site is wired to a standby feeder, which can supply it while the worn feeders are overhauled one by one."""
    feeders, sites = _names("feeder", size + 1 + size // 4), _names("site", size + 1)
    usual, standby = zip(*(rng.sample(feeders, 2) for _ in sites), strict=True)
    worn = rng.sample(feeders, size)
    normal = [*_each("live", feeders), *_each("closed", sites, usual)]
    init = [*normal, *_each("wired", sites, usual), *_each("wired", sites, standby), *_each("worn", worn)]
    faults = [*_each("worn", worn), *_each("tripped", sites), *_each("closed", sites, standby)]
    return Problem({"feeder": feeders, "site": sites}, init, [*normal, *_negated(faults)])


def packages(size: int, rng: Random) -> Problem:
    """Dependencies have no cycle, and no wanted package links to a banned one, even through others.

    So the wanted ones can be installed from the bottom up, and then each banned one removed after all that link to it.
    """
    names = _names("package", size + 2)
    libraries: dict[str, list[str]] = {}
    init = []
    for index, name in enumerate(names):
        needs = rng.sample(names[:index], min(index, rng.randint(1, 3)))
        libraries[name] = [need for need in needs if rng.random() < 0.55]
        init += [f"{'links' if need in libraries[name] else 'built-with'} {name} {need}" for need in needs]
    installed = _with_libraries(rng.sample(names[:-1], rng.randint(size // 8, 1 + size // 3)), libraries)
    wanted = [names[-1], *rng.sample(names[:-1], size // 4)]
    kept = _with_libraries(wanted, libraries)
    banned = [name for name in names if name not in kept and rng.random() < 0.6]
    init += _each("installed", [name for name in names if name in installed])
    return Problem({"": names}, init, [*_each("installed", wanted), *_negated(_each("installed", banned))])


def exams(size: int, rng: Random) -> Problem:
    """The problem is drawn around a timetable, and an exam is open to one or both of the two sittings of its day.

    So one announcement settles all the exams that clashes join it to on that day. It is safe to announce an exam with
    one sitting left, and when there is none, to announce any.
    """
    names, days = _names("exam", size + 2), 1 + min(size // 4, rng.randint(0, 1)) + size // 50
    sittings = _names("sitting", 2 * days)
    # Sittings 2n and 2n + 1 make a day, so `^ 1` gives the other sitting of the same day.
    timetable = {name: rng.randrange(len(sittings)) for name in names}
    init, clashes = ["= (total-cost) 0"], []
    for index, (name, slot) in enumerate(timetable.items()):
        for option in [slot] if rng.random() < 0.15 else [slot, slot ^ 1]:
            init += [f"open-to {sittings[option]} {name}", f"= (fee {sittings[option]} {name}) {rng.randint(1, 3)}"]
        same_day = [other for other in names[:index] if timetable[other] == slot ^ 1]
        other_days = [other for other in names[:index] if timetable[other] // 2 != slot // 2]
        for others, count in [(same_day, rng.randint(1, 2)), (other_days, rng.randint(0, 1))]:
            clashes += [(name, other) for other in rng.sample(others, min(count, len(others)))]
    init += [f"clashes {name} {other}" for name, other in _both_ways(clashes)]
    return Problem({"exam": names, "sitting": sittings}, init, _each("announced", names), has_costs=True)


GENERATORS: list[Callable[[int, Random], Problem]] = [
    movers,
    courier,
    yard,
    workshop,
    caves,
    garden,
    substation,
    packages,
    exams,
]


def _names(stem: str, count: int) -> list[str]:
    return [f"{stem}{number}" for number in range(1, count + 1)]


def _each(predicate: str, *columns: Iterable[str]) -> list[str]:
    """A fact for each row of the columns."""
    return [" ".join([predicate, *row]) for row in zip(*columns, strict=True)]


def _negated(facts: list[str]) -> list[str]:
    return [f"not ({fact})" for fact in facts]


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


def _with_libraries(names: list[str], libraries: dict[str, list[str]]) -> set[str]:
    """The packages and all that they link to, even through others. `libraries` lists a library before its users."""
    found = set(names)
    for name in reversed(libraries):
        if name in found:
            found.update(libraries[name])
    return found
