"""Seeded random PPDDL against a literal interpreter."""

import os
from collections import Counter

import pytest
from agreement import walk_together
from random_pddl import Writer
from reference import Reference

import relrl
from relrl.worlds.dynamics import Dynamics
from relrl.worlds.space import explore


@pytest.mark.parametrize("seed", range(int(os.environ.get("RELRL_TEST_SEEDS", 40))))
def test_walks_and_outcomes_agree_with_the_reference(seed, tmp_path):
    paths = Writer(seed).write(tmp_path)
    model, reference = relrl.pddl(*paths), Reference(*paths)
    walk_together(model, reference, steps=30, seed=seed)

    expected, found = Counter(), Counter()
    for action in reference.actions(reference.start):
        for successor, reward, probability in reference.outcomes(reference.start, action):
            expected[action, successor ^ reference.start, reward] += probability
    if space := explore(Dynamics(model.domain), model.problems()[0], 500, past_goals=True):
        (start, atoms), first = space.states, space.edges.source == 0
        for _, target, action, probability, cost in zip(*(column[first] for column in space.edges), strict=True):
            changes = {*space.database.terms(atoms[: start[1]])} ^ {
                *space.database.terms(atoms[start[target] : start[target + 1]])
            }
            found[space.database.terms(action[None])[0], frozenset(changes), -cost] += probability
        assert found == pytest.approx(expected)
