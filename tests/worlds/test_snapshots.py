import operator
import pickle
import random

from relrl.logic.terms import Term
from relrl.worlds.snapshots import Snapshot, flipped

OPERATORS = [getattr(operator, name) for name in ("eq", "ne", "le", "ge", "lt", "and_", "or_", "sub", "xor")]


def test_snapshots_behave_as_the_frozen_sets_that_they_stand_for():
    rng, pool = random.Random(0), [Term("at", number) for number in range(300)]
    views = sets = [frozenset(pool[:200])]
    for _ in range(200):
        changes = rng.sample(pool, rng.randrange(4))
        views, sets = [*views, flipped(views[-1], changes)], [*sets, sets[-1].symmetric_difference(changes)]
        assert views[-1] ^ views[-2] == set(changes)
        assert (len(views[-1]), pool[0] in views[-1]) == (len(sets[-1]), pool[0] in sets[-1])
    assert isinstance(views[-1], Snapshot)
    for _ in range(30):
        a, b = rng.randrange(200), rng.choice([1, 1, 0, 50])
        b = min(200, a + b)
        for apply in OPERATORS:
            expected = apply(sets[a], sets[b])
            assert apply(views[a], views[b]) == apply(views[a], sets[b]) == apply(sets[a], views[b]) == expected
        assert (hash(views[a]), sorted(views[a])) == (hash(sets[a]), sorted(sets[a]))
        assert pickle.loads(pickle.dumps(views[a])).union(pool[:9]) == sets[a].union(pool[:9])
