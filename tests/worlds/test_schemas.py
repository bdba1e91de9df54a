import math
import random
from collections import Counter

import pytest

import relrl
from relrl import action, effect, one_of

BLOCKS = relrl.declare(
    "blocks", predicates="on(block, object), clear(block)", actions="move(block, object)", constants={"table": "object"}
)
MOVE = action(
    "move(A, B)",
    when=r"clear(A), on(A, From), (B = table ; clear(B)), A \= B, From \= B",
    then=["on(A, B), not on(A, From), not clear(B)", effect("clear(From)", when="block(From)")],
)
LAMPS = relrl.declare("lamps", predicates="lit(lamp), odds(lamp, number), total(number)", actions="try")
ODDS = ["odds(a, 0.2)", "odds(b, 0.6)", "total(0)"]


def lamps(then=(), facts=ODDS, goal=(), when="true", reward=0, **options):
    return relrl.model(LAMPS, [action("try", when=when, then=then, reward=reward)], [(facts, goal)], **options)


def test_written_blocks_behave_as_the_built_in_ones():
    built_in = relrl.blocks("arrange", 5)
    first, chance = next(built_in.episodes(0)), random.Random(0)
    ours, theirs = map(relrl.Simulator, [relrl.model(BLOCKS, [MOVE], [(first.facts, first.goal)]), built_in])
    assert ours.reset(0) == theirs.reset(0)
    for _ in range(300):
        legal = theirs.legal_actions()
        assert sorted(legal) == sorted(ours.legal_actions())
        move = chance.choice(legal)
        assert ours.step(move) == theirs.step(move)


@pytest.mark.parametrize(
    ("then", "expected"),
    [
        (effect("lit(L)", when="odds(L, P)", chance="P"), {"": 0.32, "a": 0.08, "b": 0.48, "ab": 0.12}),
        (effect("lit(L)", when="odds(L, _)", chance=0.5), {"": 0.25, "a": 0.25, "b": 0.25, "ab": 0.25}),
        (one_of((0.3, effect("lit(L)", when="lamp(L)"))), {"": 0.7, "ab": 0.3}),
        (
            one_of(
                (0.5, effect("lit(L)", when="odds(L, 0.2)")), (0.5, effect("lit(L)", when="odds(L, 0.6)", chance=0.2))
            ),
            {"a": 0.5, "b": 0.1, "": 0.4},
        ),
    ],
)
def test_outcomes_are_as_frequent_as_stated(then, expected):
    world, found, samples = relrl.Simulator(lamps(then)), Counter(), 1000
    for _ in range(samples):
        world.reset()
        found["".join(sorted(fact[1] for fact in world.step(("try",)).facts if fact[0] == "lit"))] += 1
    assert found.keys() == expected.keys()
    assert all(abs(found[key] / samples - p) < 4 * math.sqrt(p * (1 - p) / samples) for key, p in expected.items())


def test_numbers_rewards_horizon_and_discount():
    count = "total(N), not total(M)"
    world = lamps(
        [count, effect(when="odds(_, P)", reward="P")],
        when="total(M), N is M + 1, lamp(_)",
        reward="N",
        horizon=3,
        discount=0.5,
    )
    result = relrl.evaluate(None, world, episodes=1)
    assert (result.has_goal, result.failures) == (False, {})
    assert result.mean_return == pytest.approx(1.8 + 2.8 / 2 + 3.8 / 4)


def test_giving_up_does_not_pay_in_a_model_without_a_goal():
    result = relrl.evaluate(relrl.Policy(LAMPS), lamps(reward=-2, horizon=5), episodes=3)
    assert (result.failures, result.mean_return) == ({"stuck": 3}, -10)


def test_chance_differs_between_the_episodes_of_an_evaluation():
    world = lamps(effect("lit(L)", when="odds(L, 0.2)", chance=0.25), goal=["lit(a)"], reward=-1)
    result = relrl.evaluate(relrl.Policy(LAMPS, (world.domain.schemas[0].rule,)), world)
    assert (result.solved, result.optimal, result.accuracy) == (1000, None, None)
    assert result.mean_return_interval[0] < -4 < result.mean_return_interval[1]


def test_rules_define_predicates_for_actions_and_goals():
    rules = "dark(L) :- lamp(L), not lit(L)."
    world = lamps(effect("lit(L)", when="dark(L)"), goal="not dark(_)", when="dark(_)", rules=rules)
    assert relrl.evaluate(None, world).mean_steps == 1


def test_the_default_learner_learns_a_written_model():
    def world(size):
        def start(chance):
            names = chance.sample([f"b{number}" for number in range(size)], size)
            tower = [("on", *pair) for pair in zip(names, [*names[1:], "table"], strict=True)]
            return [*tower, ("clear", names[0])], [("clear", chance.choice(names[1:]))]

        return relrl.model(BLOCKS, [MOVE], start)

    policy = relrl.train(relrl.mixture(map(world, (3, 4)))).policy
    assert relrl.evaluate(policy, world(30), episodes=10).solved == 10


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (
            lambda: lamps("litt(L)", when="lamp(L)"),
            r"test_schemas.py:\d+: 'litt' is not a predicate.*Did you mean 'lit'",
        ),
        (lambda: lamps("lit(L)"), r"test_schemas.py:\d+: .*\bL\b"),
        (lambda: lamps(reward="R"), r"test_schemas.py:\d+: .*\bR\b"),
        (lambda: lamps(effect("total(1)", chance="P")), r"test_schemas.py:\d+: .*\bP\b"),
        (lambda: lamps("lit(a)"), "'a' is not a constant of domain 'lamps'"),
        (lambda: lamps("lamp(L)", when="lit(L)"), "cannot change 'lamp'"),
        (lambda: lamps("lit(L), L = a"), "Move the rest"),
        (lambda: lamps(when="lit(L"), r"in the precondition 'lit\(L'"),
        (lambda: lamps(when=["lit(L)"]), "'when' must be a string"),
        (lambda: lamps({0.5: "lit(L)"}), "expected a string, an effect"),
        (lambda: lamps(facts=["odds(a, high)"]), "'high' is not a number"),
        (lambda: lamps(horizon=0), "the horizon must be"),
        (lambda: lamps(discount=2), "the discount must be"),
        (lambda: effect(chance=1.5), "from 0 to 1"),
        (lambda: one_of((0.6, ""), (0.6, "")), "add up to 1.2"),
        (lambda: one_of("lit(L)"), r"must be a tuple \(a number, a value\)"),
        (lambda: action("move(A, A)"), "a variable of its own"),
        (lambda: action("move(a, B)"), "a variable of its own"),
        (lambda: relrl.model(BLOCKS, [], []), "declared, but not written"),
        (lambda: relrl.model(BLOCKS, [MOVE, action("move(X, Y)")], []), "written twice"),
        (lambda: relrl.model(BLOCKS, [action("move(X)")], []), "takes 2 arguments"),
        (lambda: relrl.model(BLOCKS, [MOVE], []), "at least one start"),
        (lambda: relrl.model(BLOCKS, [MOVE], lambda _: ["clear(a)"]).problems(), r"py:\d+: a start must be a pair"),
        (
            lambda: relrl.check(relrl.model(LAMPS, [action("try")], lambda _: ([("total", random.random())], ()))),
            "seed",
        ),
        (lambda: relrl.declare("d", predicates="on(a), on(a, b)", actions="go"), "'on' is declared twice"),
        (lambda: relrl.declare("d", predicates="on(Block)", actions="go"), "in lower case"),
        (lambda: relrl.declare("d", predicates={"on": 2}, actions="go"), "a string or a list of strings"),
        (lambda: relrl.declare("d", predicates="on", actions="go", constants=["north"]), "must be a dict"),
    ],
)
def test_a_mistake_is_refused_with_its_cause(make, message):
    with pytest.raises(relrl.InputError, match=message):
        make()
