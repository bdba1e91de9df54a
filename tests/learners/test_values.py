"""The values of a choice of actions, against plain value iteration on the outcomes of a state space."""

import random
from collections import defaultdict
from dataclasses import replace

import numpy as np
import pytest
from uncertain_worlds import gorges

from relrl.learners.rules.budget import Budget
from relrl.learners.rules.values.process import Process
from relrl.worlds.dynamics import Dynamics
from relrl.worlds.space import Edges, explore

STATES = 8


@pytest.fixture(scope="module")
def blank(tmp_path_factory):
    world = gorges(tmp_path_factory.mktemp("gorges"), [1])
    return explore(Dynamics(world.domain), world.problems()[0], 100)


def random_space(blank, rng, least_cost):
    """The last state is a goal, and the one before it a dead end."""
    rows = []
    for source in range(STATES - 2):
        for action in range(rng.randint(1, 3)):
            shares = [rng.randint(1, 3) for _ in range(rng.randint(1, 3))]
            rows += [
                (source, rng.randrange(STATES), action, n / sum(shares), rng.randint(least_cost, 3)) for n in shares
            ]
    columns = np.array(rows).T.copy()
    return replace(
        blank, edges=Edges(*columns[:3].astype(np.int32), *columns[3:]), is_goal=np.arange(STATES) == STATES - 1
    )


def actions_of(space):
    actions = defaultdict(list)
    for source, target, action, probability, cost in zip(*(column.tolist() for column in space.edges), strict=True):
        actions[source, action].append((target, probability, cost))
    return actions


def iterated(actions, values, pick, discount, costs):
    """`pick` has, for each state, the function that chooses among its actions' values."""
    while True:
        options = defaultdict(list)
        for (state, _), outcomes in actions.items():
            options[state].append(sum(p * (costs * cost + discount * values[to]) for to, p, cost in outcomes))
        new = [pick[state](options[state]) if state in options else old for state, old in enumerate(values)]
        if np.allclose(new, values, rtol=0, atol=1e-10):
            return np.array(new)
        values = new


def random_choice(process, actions, rng):
    """Some covered states, with some of their actions each, and all the actions of the others."""
    covered = np.array([rng.random() < 0.6 for _ in range(STATES)])
    kept = {
        key: outcomes for key, outcomes in actions.items() if not covered[key[0]] or not key[1] or rng.random() < 0.4
    }
    taken = np.array([key in kept for key in actions if process.alive[key[0]]], np.bool_)
    return kept, covered, process.values(taken, np.append(covered[process.alive], [False, False]))


def test_the_risk_is_that_of_the_worst_tie_where_a_rule_fires_and_of_the_best_action_elsewhere(blank):
    rng, risks = random.Random(0), set()
    for _ in range(150):
        space = random_space(blank, rng, 1)
        process, actions, start = (
            Process(space, None, Budget()),
            actions_of(space),
            space.is_goal.astype(float).tolist(),
        )
        best = iterated(actions, start, [max] * STATES, 1, 0)
        assert process.alive.tolist() == ((best > 0) & ~space.is_goal).tolist()
        assert 1 - process.optimum.risk[:-2] == pytest.approx(best[process.alive], abs=1e-5)
        kept, covered, values = random_choice(process, actions, rng)
        chance = iterated(kept, start, [min if is_covered else max for is_covered in covered], 1, 0)
        assert 1 - values.risk[:-2] == pytest.approx(chance[process.alive], abs=1e-5)
        risks.update(values.risk[:-2].round(1))
    assert {0, 0.5, 1} <= risks


def test_discounted_costs_are_those_of_value_iteration(blank):
    rng = random.Random(1)
    for _ in range(60):
        space = random_space(blank, rng, -3)
        process, actions = Process(space, 0.9, Budget()), actions_of(space)
        best = iterated(actions, [0] * STATES, [min] * STATES, 0.9, 1)
        assert process.optimum.cost[:-2] == pytest.approx(best[:-2], abs=1e-3)
        kept, covered, values = random_choice(process, actions, rng)
        cost = iterated(kept, [0] * STATES, [max if is_covered else min for is_covered in covered], 0.9, 1)
        assert values.cost[:-2] == pytest.approx(cost[:-2], abs=1e-2)


@pytest.mark.parametrize(("holds", "steps"), [(0.999, 3 / 0.6), (1, 1)])
def test_the_cheapest_way_counts_only_among_the_likeliest(tmp_path, holds, steps):
    world = gorges(tmp_path, [1], holds)
    optimum = Process(explore(Dynamics(world.domain), world.problems()[0], 100), None, Budget()).optimum
    assert optimum.risk[0] == pytest.approx(0, abs=1e-9)
    assert optimum.cost[0] == pytest.approx(steps, rel=0.02)
