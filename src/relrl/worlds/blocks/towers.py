"""States of the blocks world as lists of towers, each from the bottom up."""

import functools
import itertools
import math
import random
import string
from collections.abc import Iterable

from relrl.logic.terms import Term

TABLE = "table"

Towers = list[list[str]]


def block_names(count: int) -> list[str]:
    """a to z, then aa, ab and so on."""
    words = (itertools.product(string.ascii_lowercase, repeat=length) for length in itertools.count(1))
    return list(map("".join, itertools.islice(itertools.chain.from_iterable(words), count)))


def random_towers(names: list[str], rng: random.Random) -> Towers:
    """Each arrangement is as likely as any other."""
    (count,) = rng.choices(range(1, len(names) + 1), cum_weights=_tower_counts(len(names)))
    order = rng.sample(names, len(names))
    cuts = [0, *sorted(rng.sample(range(1, len(names)), count - 1)), len(names)]
    return [order[start:end] for start, end in itertools.pairwise(cuts)]


def on_facts(towers: Towers) -> list[Term]:
    return [Term("on", upper, lower) for tower in towers for lower, upper in itertools.pairwise([TABLE, *tower])]


def towers_of(facts: Iterable[object]) -> Towers:
    """The towers that the `on` facts among these describe."""
    supports = [fact[1:] for fact in facts if isinstance(fact, Term) and fact.name == "on"]
    on_top = {lower: upper for upper, lower in supports}
    towers = [[upper] for upper, lower in supports if lower == TABLE]
    for tower in towers:
        while tower[-1] in on_top:
            tower.append(on_top[tower[-1]])
    return towers


@functools.lru_cache(16)
def _tower_counts(blocks: int) -> list[float]:
    """Cumulative weights for the number of towers: the Lah numbers L(n, k), scaled to fit in floats."""
    ratios = (math.log((blocks - towers) / (towers * (towers + 1))) for towers in range(1, blocks))
    logarithms = list(itertools.accumulate(ratios, initial=0.0))
    largest = max(logarithms)
    return list(itertools.accumulate(math.exp(logarithm - largest) for logarithm in logarithms))
