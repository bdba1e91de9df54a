import sys

import pytest

from relrl.worlds.naming import files_named

WORLD = """import random

import relrl


class Dice:
    signature = relrl.declare("dice", predicates="shows(face), wanted(face)", actions="turn(face)")

    def __init__(self, size=3, price: float = 1, label="x", loud=False):
        self.faces, self.price = [f"f{number}" for number in range(size)], price

    def reset(self, seed=None):
        if seed is not None:
            self.random = random.Random(seed)
        self.shown, self.wanted = self.random.sample(self.faces, 2)
        return self.facts(), ()

    @property
    def solved(self):
        return self.shown == self.wanted

    def facts(self):
        return [("shows", self.shown), ("wanted", self.wanted), *(("face", face) for face in self.faces)]

    def legal_actions(self):
        return [("turn", face) for face in self.faces if face != self.shown]

    def step(self, action):
        self.shown = action[1]
        return self.facts(), -self.price, self.solved, False


make = Dice
fixed = Dice(5)
"""
POLICY = """:- relrl_format(1).
turn(F) :- wanted(F).
:- section(signature).
domain(dice). type(face, [object]). predicate(shows, [face]). predicate(wanted, [face]). action(turn, [face]).
:- end.
"""


@pytest.fixture
def edited(command, folder, monkeypatch):
    """Runs a command on the world, with one text in it replaced."""
    monkeypatch.setattr(sys, "path", list(sys.path))
    (folder / "dice.pl").write_text(POLICY)

    def run(line, old="", new=""):
        assert old in WORLD
        (folder / "dice.py").write_text(WORLD.replace(old, new))
        return command(line)

    return run


@pytest.fixture
def alone(monkeypatch):
    """Spares a test the second process."""
    monkeypatch.setattr("relrl.worlds.blackbox.twin.require_same_elsewhere", lambda *_: None)


def test_a_sound_world_passes_the_check(edited):
    result = edited("check dice.py:Dice --size 4 --json")
    assert (result.code, result.err) == (0, "")
    assert {"objects": 4, "facts": 2, "applicable": 3, "warnings": []}.items() <= result.json.items()


def test_a_choice_from_a_set_is_found_by_a_second_process(edited):
    result = edited("check dice.py --size 9", "sample(self.faces, 2)", "sample(list(set(self.faces)), 2)")
    assert result.code == 2
    assert result.err.startswith("dice.py: the same seed gives other episodes in another process. Sort a set")


@pytest.mark.parametrize(
    ("words", "return_"),
    [("dice.py", -1), ("dice.py:fixed", -1), ("dice.py:make --world-set price=0.5 --world-set loud=true", -0.5)],
)
def test_a_world_is_named_by_its_class_function_or_self(edited, words, return_):
    result = edited(f"evaluate dice.pl {words} --json").json
    assert (result["solved"], result["mean_return"]) == (100, return_)


def test_settings_get_the_types_of_their_parameters(edited):
    line = "evaluate random dice.py --size 2 --world-set price=2 --world-set label=07 --world-set loud=False"
    result = edited(
        line, "make = Dice", "def make(size=3, price: float = 1, label='x', loud=True):\n    raise ValueError(locals())"
    )
    assert "{'size': 2, 'price': 2.0, 'label': '07', 'loud': False}" in result.err


def test_a_range_of_sizes_takes_each_in_turn(edited):
    result = edited("evaluate dice.pl dice.py --size 2-5 --episodes 8 --json", "-self.price", "len(self.faces)")
    assert result.json["mean_return"] == 3.5


def test_another_goal_takes_the_place_of_the_worlds(edited):
    line = "evaluate dice.pl dice.py --size 2 --goal 'shows(f0)' --world-set price=9 --json"
    result = edited(line).json
    assert result["solved"] == 100
    assert -0.7 < result["mean_return"] == -result["mean_steps"] < -0.3
    assert "'f2' is not an object" in edited(line.replace("f0", "f2")).err


def test_a_stated_goal_is_tested_for_a_world_that_has_no_solved(edited):
    old = WORLD[WORLD.index("        return self.facts(), ()") : WORLD.index("    def facts")]
    new = "        return self.facts(), [('shows', self.wanted)]\n\n    solved = None\n\n"
    assert edited("evaluate dice.pl dice.py --json", old, new).json["solved"] == 100


def test_any_seed_suits_numpy(edited):
    result = edited(
        "evaluate dice.pl dice.py --seed -1", "Random(seed)", "Random(__import__('numpy').random.seed(seed))"
    )
    assert result.code == 0


def test_no_policy_is_saved_over_a_worlds_file(edited, folder):
    (folder / "instances").mkdir()
    (folder / "instances" / "one.rddl").write_text("")
    assert folder / "instances" / "one.rddl" in files_named(["domain.rddl", str(folder / "instances")])
    assert "one of the inputs" in edited("train dice.py:Dice -o dice.py").err


def test_a_black_box_has_no_plans(edited):
    result = edited("solve dice.pl dice.py")
    assert (result.code, "relrl evaluate" in result.err) == (2, True)


def test_a_world_may_import_its_neighbours(edited, folder):
    (folder / "dice_prices.py").write_text("HIGH = 7")
    result = edited("evaluate dice.pl dice.py --json", "-self.price", "-__import__('dice_prices').HIGH")
    assert result.json["mean_return"] == -7


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("import random", "import random)", "dice.py:1:14: SyntaxError: unmatched ')'."),
        ("import random", "raise SystemExit(3)", "dice.py:1: SystemExit: 3"),
        (
            "import random",
            "raise ModuleNotFoundError(name='minigrid')",
            "dice.py:1: minigrid is not installed. Install",
        ),
        ("wanted(face)", "wanted(face", "dice.py:7: "),
        ("action[1]", "__import__('numpy').random.default_rng(-1)", "dice.py:29: ValueError: expected non-negative"),
        ("action[1]", "action[2]", "dice.py:29: IndexError: tuple index out of range"),
        (
            "self.shown == self.wanted",
            "self.shwon",
            "dice.py:20: AttributeError: 'Dice' object has no attribute 'shwon'",
        ),
        ("sample(self.faces, 2)", "sample(self.faces, 9)", "dice.py:15: ValueError: Sample larger than population"),
        ('("shows", self.shown)', '("shows", 1, 2)', "dice.py:12: in the fact shows(1, 2): 'shows' takes 1 argument,"),
        ('("turn", face)', '("trun", face)', "dice.py:25: in the action trun(f"),
        ("self.facts(), ()", "self.facts()", "dice.py:12: what reset returns must be a pair (facts, goal), not [("),
        ("self.facts(), ()", "self.facts(), {}", "dice.py:12: what reset returns must be a pair (facts, goal)"),
        ("self.solved, False", "self.solved, False, {}", "dice.py:28: step must return (facts, reward, terminated,"),
        ("-self.price", "float('nan')", "dice.py:28: step must return a finite number as the reward, not nan."),
        ("    @property\n", "", "dice.py:18: 'solved' must be an attribute or a property."),
        ("def legal_actions", "def actions", "dice.py:12: the Dice is not a world: it has no method 'legal_actions'."),
        ("signature =", "words =", "dice.py:12: the world needs a signature."),
        ("make = Dice", "def make():\n    Dice()", "dice.py:33: 'make' gives None."),
        ("make = Dice", "maek = Dice", "dice.py: the file defines no 'make'. Did you mean 'maek'?"),
        (
            "make = Dice",
            "make = lambda size: Dice(size)",
            "dice.py:33: 'make' needs a value for 'size'. Give it with --size",
        ),
        ("random.Random(seed)", "random.Random()", "dice.py:12: two runs from the same seed differ"),
        ("if seed is not None", "if True", "dice.py:12: two runs from the same seed differ at the start of episode"),
        ("-self.price", "random.random()", "dice.py:28: two runs from the same seed differ after step 1"),
        ("self.solved, False", "False, False", "dice.py:28: it is solved after step"),
        ("self.shown == self.wanted", "True", "dice.py:12: every episode is solved before it begins."),
        (
            "self.shown == self.wanted",
            "self.shown == self.wanted or None",
            "dice.py:28: 'solved' is None at first, but",
        ),
        ("if face != self.shown", "if False", "dice.py:25: no action is legal at the start of any episode."),
        ("self.facts(), ()", "self.facts(), ['shows(f0)']", "dice.py:28: "),
        ("wanted(face)", "wanted(side)", "dice.py:12: 'f"),
        ("wanted(face)", "wanted(number)", "dice.py:12: in the fact wanted(f"),
    ],
)
def test_a_fault_is_reported_at_its_line(edited, alone, old, new, message):
    result = edited("check dice.py", old, new)
    assert (result.code, result.out) == (2, "")
    assert result.err.startswith(message)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("wanted(face)", "wanted(face), lucky", "These predicates were never true: lucky."),
        ("turn(face)", "turn(face), roll", "These actions were never legal: roll."),
        (', *(("face", face) for face in self.faces)', "", "a policy cannot tell what 'f"),
        ('("shows", self.shown), ', "", "but the legal actions are not"),
        ("self.shown == self.wanted", "False", "random steps never reached the goal"),
        ("self.shown == self.wanted", "None", "No episode ended by itself."),
    ],
)
def test_a_likely_mistake_gets_a_warning(edited, alone, old, new, message):
    result = edited("check dice.py", old, new)
    assert result.code == 0
    assert message in result.out


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("dice.py --world-set prise=2", "'prise' is not a setting of 'make'. Did you mean 'price'?"),
        ("dice.py --world-set price=dear", "bad value 'dear' for the setting 'price'"),
        ("dice.py:fixed --size 3", "'fixed' is one fixed world, so it has no setting 'size'."),
        ("dice.py --size 2-2000", "at most 100"),
        ("dice:Dice", "as in dice.py:Dice."),
        ("dice.py --max-steps 0", "the step limit must be at least 1"),
        ("dice.py problems", "makes its own problems"),
        ("dies.py:make", "dies.py: cannot read the file"),
    ],
)
def test_bad_words_are_refused(edited, words, message):
    result = edited(f"evaluate random {words}")
    assert result.code == 2
    assert message in result.err


@pytest.mark.parametrize("learner", ["tiles", "p-rrl", "tabular"])
def test_what_was_learned_before_a_world_fails_is_kept_beside_the_old_policy(edited, folder, learner):
    failing = "self.steps = getattr(self, 'steps', 0) + 1; self.shown = action[self.steps // 901 + 1]"
    result = edited(f"train dice.py --learner {learner} -o dice.pl --steps 2000", "self.shown = action[1]", failing)
    assert (result.code, (folder / "dice.pl").read_text()) == (2, POLICY)
    assert result.err.startswith("dice.py:29: IndexError")
    assert result.err.endswith("learned in 900 steps until then is saved in dice.unfinished.pl.\n")
    assert edited("evaluate dice.unfinished.pl dice.py --json").json["mean_steps"] == 1


@pytest.mark.parametrize("learner", ["rules", "tiles", "tabular"])
def test_rewards_too_large_to_add_up_are_refused_at_their_line(edited, learner):
    result = edited(f"train dice.py --learner {learner} -o new.pl --json --world-set price=1e307")
    assert (result.code, result.out) == (2, "")
    assert result.err.startswith("dice.py:28: step must return a finite number as the reward, not -1e+307. The limit")
