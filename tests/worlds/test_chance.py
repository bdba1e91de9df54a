import math
from collections import Counter
from dataclasses import replace

import pytest
from rich_worlds import Listed, domain_of, effect, problem_of, schema

from relrl.errors import InputError
from relrl.logic.terms import Term, Var
from relrl.worlds.dynamics import Dynamics
from relrl.worlds.model import NO_GOAL, Draw, Effect, one_of
from relrl.worlds.simulator import Simulator
from relrl.worlds.space import explore

X, P = Var("X"), Var("P")
PREDICATES = {"lit": 1, "lamp": 2, "reading": 1}


def lit(name, cost=0):
    return [effect(adds=f"lit({name})", cost=cost)]


def each_lamp(draw):
    return [replace(effect(adds="lit(X)", when="lamp(X, P)"), draws=(draw,))]


# The effects of one action, and the probability of each set of lit lamps with its cost.
CASES = {
    "alternatives": (
        one_of(Term("u"), (0.25, lit("a", 2)), (0.5, lit("b"))),
        {("a", 2): 0.25, ("b", 0): 0.5, ("", 0): 0.25},
    ),
    "tenths": (one_of(Term("u"), *[(0.1, lit(name)) for name in "aaabbbbbbb"]), {("a", 0): 0.3, ("b", 0): 0.7}),
    "nested": (
        one_of(Term("u"), (0.5, [*lit("a"), *one_of(Term("v"), (0.2, lit("b", -1)))]), (0.5, lit("b"))),
        {("a", 0): 0.4, ("ab", -1): 0.1, ("b", 0): 0.5},
    ),
    "a draw for each object, with its own probability": (
        each_lamp(Draw(Term("u", X), high=P)),
        {("", 0): 0.32, ("a", 0): 0.08, ("b", 0): 0.48, ("ab", 0): 0.12},
    ),
    "one draw for all objects": (each_lamp(Draw(Term("u"), high=P)), {("ab", 0): 0.2, ("b", 0): 0.4, ("", 0): 0.4}),
}


def world_of(effects, **fields):
    problem = replace(problem_of("lamp(a, 0.2), lamp(b, 0.6)", "false"), goal=NO_GOAL, **fields)
    return Listed(domain_of(PREDICATES, schema("try.", *effects)), problem)


def lamps(facts):
    return "".join(sorted(fact.args[0] for fact in facts if fact.name == "lit"))


@pytest.mark.parametrize(("effects", "expected"), CASES.values(), ids=CASES)
def test_exploring_lists_each_outcome_with_its_probability_and_cost(effects, expected):
    world = world_of(effects)
    space, found = explore(Dynamics(world.domain), world.problems()[0], 100), Counter()
    for source, target, _, probability, cost in zip(*space.edges, strict=True):
        if source == 0:
            atoms = space.states.atoms[space.states.start[target] : space.states.start[target + 1]]
            found[lamps(space.database.terms(atoms)), cost] += probability
    assert found == pytest.approx(expected)


@pytest.mark.parametrize(("effects", "expected"), CASES.values(), ids=CASES)
def test_outcomes_are_as_frequent_as_stated(effects, expected):
    world, found, samples = Simulator(world_of(effects)), Counter(), 2000
    for _ in range(samples):
        world.reset()
        step = world.step(("try",))
        found[lamps(step.facts), -step.reward] += 1
    assert found.keys() == expected.keys()
    for outcome, p in expected.items():
        assert abs(found[outcome] / samples - p) < 4 * math.sqrt(p * (1 - p) / samples)


def test_an_effect_can_use_the_number_that_it_draws():
    measure = Effect(adds=(Term("reading", X),), cost=X, draws=(Draw(Term("u"), value=X),))
    model = world_of([measure], horizon=400)
    world = Simulator(model)
    steps = [world.step(("try",)) for _ in range(400)]
    readings = {fact.args[0] for fact in steps[-1].facts if fact.name == "reading"}
    assert readings == {-step.reward for step in steps}
    assert Counter(int(4 * reading) for reading in readings) == pytest.approx(dict.fromkeys(range(4), 100), abs=35)
    assert [step.truncated for step in steps] == [False] * 399 + [True]
    assert explore(Dynamics(model.domain), model.problems()[0], 100) is None


def test_a_seed_repeats_the_outcomes():
    world = Simulator(world_of(one_of(Term("u"), (0.5, lit("a", 1)))))

    def rewards(seed):
        world.reset(seed)
        return [world.step(("try",)).reward for _ in range(50)]

    first, following, again, other = map(rewards, (1, None, 1, 2))
    assert first == again
    assert following != first != other


def test_certain_and_impossible_alternatives_are_no_chance():
    assert not world_of(one_of(Term("u"), (0, lit("a")), (1, lit("b")))).domain.has_chance
    assert world_of(one_of(Term("u"), (0.5, lit("a")))).domain.has_chance


@pytest.mark.parametrize("probabilities", [(0.6, 0.5), (-0.1,), (math.nan,)])
def test_impossible_probabilities_are_refused(probabilities):
    with pytest.raises(InputError, match="probabilit"):
        one_of(Term("u"), *[(probability, lit("a")) for probability in probabilities])
