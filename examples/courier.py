"""A world as schemas: take parcels along roads to their addresses. Loading fails one time in five.

relrl train examples/courier.py:make --size 3-5 -o courier.pl
"""

import relrl

SIGNATURE = relrl.declare(
    "courier",
    predicates="van(town), road(town, town), at(parcel, town), loaded(parcel)",
    actions="drive(town, town), load(parcel, town), unload(parcel, town)",
)
ACTIONS = [
    relrl.action("drive(From, To)", when="van(From), road(From, To)", then="van(To), not van(From)"),
    relrl.action("load(P, T)", when="van(T), at(P, T)", then=relrl.effect("loaded(P), not at(P, T)", chance=0.8)),
    relrl.action("unload(P, T)", when="van(T), loaded(P)", then="at(P, T), not loaded(P)"),
]


def make(size: int = 4):
    towns, parcels = [f"t{number}" for number in range(size)], [f"p{number}" for number in range(size // 2)]

    def start(random):
        facts, goal = [("van", random.choice(towns))], []
        for number, town in enumerate(towns[1:], start=1):
            other = random.choice(towns[:number])
            facts += [("road", town, other), ("road", other, town)]
        for parcel in parcels:
            origin, address = random.sample(towns, 2)
            facts.append(("at", parcel, origin))
            goal.append(("at", parcel, address))
        return facts, goal

    return relrl.model(SIGNATURE, ACTIONS, start)
