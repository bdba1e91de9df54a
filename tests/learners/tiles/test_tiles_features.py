"""Features as they are declared, matched in training and run in a saved policy, against the paper's definitions."""

import functools
import random
import re

import pytest

import relrl
from relrl.errors import InputError
from relrl.logic.engine import Database, Program
from relrl.logic.reader import parse_rules
from relrl.policy.file import format_policy, parse_policy
from relrl.worlds.blocks.towers import towers_of


def good_towers(facts, goal):
    return [tower for tower in towers_of(facts) if any(tower == wanted[: len(tower)] for wanted in towers_of(goal))]


def features(facts, goal, action):
    """Worked out from the towers, with none of the world's rules."""
    _, block, target = action
    towers = {tower[-1]: tower for tower in towers_of(facts)} | {"table": []}
    good = [[], *good_towers(facts, goal)]
    brightness = {fact[1]: fact[2] for fact in facts if fact[0] == "brightness"}
    source, destination = towers[block], towers[target]
    belongs = any([*destination, block] == wanted[: len(destination) + 1] for wanted in towers_of(goal))
    odd = sum(" abcd".index(name) for name in [block, *destination[:1]]) % 2 == 1
    values = {"to_table": target == "table"}
    for copy, is_right in (("late", ("flipped",) in facts), ("early", ("flipped",) not in facts)):
        values[f"{copy}_source_matches"] = is_right and source in good
        values[f"{copy}_destination_matches"] = is_right and destination in good
        values[f"{copy}_belongs"] = belongs and (is_right or odd)
    for side, name in (("source", block), ("destination", target)):
        values[f"{side}_name"], values[f"{side}_height"] = name, len(towers[name]) or None
        values[f"{side}_brightness"], values[f"{side}_glows"] = brightness.get(name), brightness.get(name, 0) > 0.5
    return values


def q(tile, values):
    if not tile.feature or (value := values[tile.feature.name]) is None:
        return tile.weight
    if tile.feature.kind == "enumerated":
        return tile.weight + q(tile.children[tile.feature.values.index(value)], values)
    return tile.weight + q(
        tile.children[not value if tile.feature.kind == "boolean" else value >= tile.threshold], values
    )


@functools.cache
def large_policy():
    settings = {"criterion": "random", "respecialize": "none"}
    return relrl.train(relrl.blocks("distractors"), learner="tiles", steps=12_000, settings=settings).policy


class Watched:
    """A blocks world as a black box, which checks that each action has the highest Q."""

    def __init__(self, model):
        self.world, self.features, self.checked = relrl.Simulator(model, max_steps=8), model.features, 0
        self.signature, self.legal_actions = self.world.signature, self.world.legal_actions

    def reset(self, seed=None):
        self.facts, self.goal = self.world.reset(seed)
        return self.facts, self.goal

    def step(self, action):
        root = large_policy().decision.root
        values = {legal: q(root, features(self.facts, self.goal, legal)) for legal in self.legal_actions()}
        assert values[action] == pytest.approx(max(values.values()), abs=1e-9)
        self.checked += 1
        self.facts, *rest = self.world.step(action)
        return self.facts, *rest


@pytest.mark.parametrize("flips", ["none", 5000])
def test_the_learner_finds_the_highest_q(flips):
    assert len(large_policy().decision.features) == 15
    world = Watched(relrl.blocks("distractors", flips=flips))
    frozen = {"epsilon": 0, "learning_rate": 1e-300, "max_tiles": 1}
    relrl.train(world, learner="tiles", steps=1200, settings=frozen, start_from=large_policy())
    assert world.checked == 1200


@pytest.mark.parametrize("flips", ["none", 5000])
def test_a_saved_policy_finds_the_highest_q(flips):
    world, agent = (
        Watched(relrl.blocks("distractors", flips=flips)),
        parse_policy(format_policy(large_policy())).agent(),
    )
    while world.checked < 300:
        agent.reset(*world.reset())
        while not any(world.step(agent.act(world.facts))[2:]):
            continue


def test_the_potential_counts_the_blocks_in_good_towers():
    world = relrl.blocks("plain", 5, goal_blocks=4)
    program = Program(rule for rule in parse_rules(world.features) if rule.head.name == "placed")
    query, counts = program.compile([world.potential]), set()
    for problem in world.problems():
        facts = [*problem.facts, *((f"goal_{fact.name}", *fact.args) for fact in problem.goal)]
        count = sum(map(len, good_towers(problem.facts, problem.goal)))
        assert Database(program, program.symbols.encode(facts)).solutions(query) == [("potential", count)]
        counts.add(count)
    assert len(counts) >= 3


class Bag:
    """One step. `take(X)` pays if the lightest thing in X weighs less than 5, and the first of its colours is red."""

    signature = relrl.declare("bag", predicates="weighs(bag, number), colour(bag, hue)", actions="take(bag)")
    features = """
        real(weight, take(X), W, 0, 10) :- weighs(X, W).
        enumerated(colour, take(X), C, [blue, red]) :- colour(X, C).
    """

    def reset(self, seed=None):
        if seed is not None:
            self.random = random.Random(seed)
        draw = self.random
        self.bags = {
            bag: (draw.sample([2, 7], draw.randrange(3)), draw.sample(["blue", "red", "tan"], 2)) for bag in "ab"
        }
        weights = [("weighs", bag, weight) for bag, (weights, _) in self.bags.items() for weight in weights]
        return weights + [("colour", bag, hue) for bag, (_, hues) in self.bags.items() for hue in hues], ()

    def legal_actions(self):
        return [("take", bag) for bag in self.bags]

    def pays(self, bag):
        weights, hues = self.bags[bag]
        return 2 in weights and "blue" not in hues

    def step(self, action):
        return [], self.pays(action[1]), True, False


def test_of_several_values_the_least_or_the_first_listed_counts():
    world = Bag()
    agent = relrl.train(world, learner="tiles", steps=3000, settings={"learning_rate": 0.1}).policy.agent()
    for _ in range(200):
        facts, goal = world.reset()
        agent.reset(facts, goal)
        assert world.pays(agent.act(facts, legal=world.legal_actions())[1]) == any(map(world.pays, "ab"))


def train_with(tmp_path, text, steps=10):
    (tmp_path / "features.pl").write_text(text)
    return relrl.train(relrl.blocks("plain"), learner="tiles", steps=steps, language=tmp_path / "features.pl")


def test_a_language_file_replaces_the_worlds_features_and_may_use_its_rules(tmp_path):
    text = "right(A, B) :- goal_on(A, B), placed(B, _).\nboolean(mine, move(A, B)) :- right(A, B)."
    policy = train_with(tmp_path, text, 1000).policy
    assert [feature.name for feature in policy.decision.features] == ["mine"]
    assert {rule.head.name for rule in policy.background} == {"right", "placed"}


def test_templates_of_a_language_file_are_chained(tmp_path):
    text = "template(X) :- on(X, Y).\ntemplate(X) :- goal_on(X, Y).\ntemplate(X, Y) :- goal_on(X, Y)."
    names = [feature.name for feature in train_with(tmp_path, text, 5000).policy.decision.features]
    assert "move(A, B): goal_on(A, B)" in names
    assert any("X2" in name for name in names)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("% nothing", "features.pl: the file declares no features"),
        (
            "bolean(f, move(A, _)) :- clear(A).",
            "features.pl:1:1: 'bolean' is not a declaration. Did you mean 'boolean'?",
        ),
        ("boolean(f, _).\ntemplat(X) :- clear(X).", "features.pl:2:1: 'templat' is not a declaration"),
        ("boolean(f) :- clear(a).", "features.pl:1:1: expected boolean(name, Action)"),
        ("boolean(f, mov(A, B)).", "features.pl:1:1: 'mov' is not an action. Did you mean 'move'?"),
        ("boolean(f, move(A)).", "features.pl:1:1: 'move' takes 2 arguments"),
        ("boolean(f, A) :- clear(A).", "features.pl:1:1: 'f' needs an action"),
        ("boolean(f, move(A, _)) :- cleer(A).", "features.pl:1:1: 'cleer' is not a predicate"),
        (
            "real(f, move(A, _), X, 0, 1) :- clear(A).",
            "features.pl:1:1: in the rule for 'f': nothing binds the variable",
        ),
        ("real(f, move(A, _), A, 0, 1).", "features.pl:1:1: in the rule for 'f': arithmetic on '"),
        ("real(f, _, 1, 1, 0).", "features.pl:1:1: the range of 'f' must be finite, with its low end first"),
        ("integer(f, _, 1, 0, 2.5).", "features.pl:1:1: the range of 'f' must be of whole numbers"),
        ("enumerated(f, move(A, _), A, [a, a]).", "features.pl:1:1: the values of 'f' must be constants"),
        ("boolean(f, _).\nreal(f, _, 1).", "features.pl:2:1: 'f' is declared above with another kind"),
        ("template(X, X) :- on(X, X).", "features.pl:1:1: a template has a body, and distinct variables"),
        ("template(X) :- Y > X.", "features.pl:1:1: in the rule for 'template': nothing binds the variable Y"),
        ("placed(A, 1) :- clear(A).\nboolean(f, _).", "features.pl:1:1: 'placed' has another definition"),
    ],
)
def test_a_bad_language_file_is_refused_with_its_line(tmp_path, text, message):
    with pytest.raises(InputError, match=re.escape(message)):
        train_with(tmp_path, text)
