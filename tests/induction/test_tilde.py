import random

import numpy as np
import pytest
from scipy import stats
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor
from small_datasets import SHAPES, scenes

from relrl import InputError, TreeClassifier, TreeRegressor
from relrl.induction.significance import c45_errors, f_test

# The episode in Aycinena's Figures 2 and 4.
GOAL = "goal(on(a, b)). goal(on(b, c)). goal(on(c, table)). "
EPISODE = [
    GOAL + "action(move(c, table)). clear(c). on(c, b). on(b, a). on(a, table).",
    GOAL + "action(move(b, c)). clear(b). clear(c). on(b, a). on(a, table). on(c, table).",
    GOAL + "action(move(a, b)). clear(a). clear(b). on(b, c). on(a, table). on(c, table).",
    GOAL + "action(move(a, table)). clear(a). on(a, b). on(b, c). on(c, table).",
]
BLOCKS = """root((goal_on(A, B), goal_on(B, C), goal_on(C, table), numberofblocks(D))).
rmode(clear(+X)). rmode(on(+X, +Y)). rmode(action_move(+X, +Y))."""
ROOT = "goal_on(A, B), goal_on(B, C), goal_on(C, table), numberofblocks(D)"
FLAGS = "rmode(f(#))."


def flags(*rows):
    return [[("f", flag) for flag in row] for row in rows]


def first_test(estimator):
    return str(estimator.tree_).splitlines()[0]


def test_figure_2_gives_figure_3():
    model = TreeRegressor(BLOCKS, "numberofblocks(3).", minimal_cases=1, ftest=1).fit(EPISODE, [0.81, 0.9, 1, 0])
    assert str(model.tree_).splitlines() == [
        ROOT,
        "on(A, B) ?",
        "+--yes: [0] 1",
        "+--no:  clear(A) ?",
        "        +--yes: [1] 1",
        "        +--no:  clear(B) ?",
        "                +--yes: [0.9] 1",
        "                +--no:  [0.81] 1",
    ]
    assert model.predict(EPISODE).tolist() == [0.81, 0.9, 1, 0]


def test_figure_4_gives_figure_5():
    model = TreeClassifier(BLOCKS, "numberofblocks(3).", minimal_cases=1).fit(EPISODE, ["optimal"] * 3 + ["nonoptimal"])
    assert str(model.tree_).splitlines() == [
        ROOT,
        "on(A, B) ?",
        "+--yes: [nonoptimal] 1 [nonoptimal:1, optimal:0]",
        "+--no:  [optimal] 3 [nonoptimal:0, optimal:3]",
    ]


@pytest.mark.parametrize("seed", range(3))
def test_a_relational_concept_is_learned(seed):
    model = TreeClassifier(SHAPES).fit(*scenes(300, seed))
    assert model.score(*scenes(1000, seed + 100)) == 1


def test_a_no_branch_means_that_no_binding_passes():
    """The first example has a round shape that is not red, and another that is."""
    examples = ["round(a). round(b). red(b).", "round(a). red(a).", "round(a). red(b).", "round(a).", "red(a).", ""]
    model = TreeClassifier("rmode(round(-X)). rmode(red(+X)).", minimal_cases=1).fit(examples, list("aabbcc"))
    assert [line.split(":", 1)[-1].strip()[:10] for line in str(model.tree_).splitlines()[:2]] == [
        "round(A) ?",
        "red(A) ?",
    ]
    assert model.predict([*examples, "round(z). round(y). red(z)."]).tolist() == list("aabbcca")


def test_the_variables_of_a_failed_test_are_not_in_its_no_branch():
    examples = ["round(a).", "round(a).", "red(a).", "red(a).", "", ""]
    model = TreeClassifier("rmode(round(-X)). rmode(red(+X)).").fit(examples, list("aabbcc"))
    assert model.tree_.tests == 1


@pytest.mark.parametrize("seed", range(5))
def test_on_propositions_the_trees_are_scikit_learns(seed):
    chance = np.random.default_rng(seed)
    table = chance.random((2000, 6)) < chance.uniform(0.3, 0.7, 6)
    numbers = table @ chance.normal(size=6) + chance.normal(size=2000)
    labels = np.digitize(numbers, np.quantile(numbers, [0.3, 0.7]))
    examples = flags(*(np.flatnonzero(row).tolist() for row in table))
    ours = TreeRegressor(FLAGS, max_depth=4, minimal_cases=30, ftest=1).fit(examples, numbers)
    theirs = DecisionTreeRegressor(max_depth=4, min_samples_leaf=30).fit(table, numbers)
    assert ours.predict(examples) == pytest.approx(theirs.predict(table))
    ours = TreeClassifier(FLAGS, max_depth=3, heuristic="gain", pruning="none").fit(examples, labels)
    theirs = DecisionTreeClassifier(max_depth=3, criterion="entropy").fit(table, labels)
    assert ours.predict(examples).tolist() == theirs.predict(table).tolist()


def test_gain_ratio_prefers_the_uneven_split():
    """Flag e splits 8 and 8 with a gain of 0.189; u splits off 2 with a gain of 0.138, and a ratio of 0.254."""
    examples, labels = flags(*["eu"] * 2, *["e"] * 4, *[""] * 2, *["e"] * 2, *[""] * 6), [1] * 8 + [0] * 8
    chosen = {
        heuristic: first_test(TreeClassifier(FLAGS, heuristic=heuristic, pruning="none").fit(examples, labels))
        for heuristic in ("gain", "gainratio")
    }
    assert chosen == {"gain": "f(e) ?", "gainratio": "f(u) ?"}


@pytest.mark.filterwarnings("ignore:The tree is one leaf")
@pytest.mark.parametrize(
    ("settings", "tests"),
    [({}, 1), ({"minimal_cases": 3}, 1), ({"minimal_cases": 4}, 0), ({"accuracy": 0.7}, 0), ({"max_depth": 0}, 0)],
)
def test_stopping(settings, tests):
    assert TreeClassifier(FLAGS, **settings).fit(flags(*"aaa", *[""] * 7), [1] * 3 + [0] * 7).tree_.tests == tests


@pytest.mark.filterwarnings("ignore:The tree is one leaf")
def test_a_split_is_kept_exactly_when_an_analysis_of_variance_finds_it_significant():
    yes, no = [1.0, 2.5, 3.0, 2.0], [3.0, 4.5, 2.5, 5.0, 4.0]
    level = stats.f_oneway(yes, no).pvalue
    trees = [TreeRegressor(FLAGS, ftest=level * k).fit(flags(*"aaaabbbbb"), yes + no).tree_ for k in (0.999, 1.001)]
    assert [tree.tests for tree in trees] == [0, 1]


@pytest.mark.parametrize("degrees", [1, 2, 3, 4, 7, 10, 999, 10_000])
def test_the_f_test_is_scipys(degrees):
    for share in (1e-5, 0.01, 0.3, 0.99):
        assert f_test(share, degrees) == pytest.approx(stats.f.sf(degrees * share / (1 - share), 1, degrees), abs=1e-11)


def test_pessimistic_errors_are_those_that_ace_prints():
    assert sum(c45_errors(count, 0, 0.25) for count in (6, 6, 3)) == pytest.approx(3.58571211334849, rel=1e-12)
    leaves = [(7, 1), (20, 0), (4, 0), (6, 2), (60, 11), (12, 5), (36, 7), (6, 0), (79, 24)]
    assert sum(c45_errors(*leaf, 0.25) for leaf in leaves) == pytest.approx(66.6546112633088, rel=1e-9)


@pytest.mark.parametrize("settings", [{"confidence_level": 0.05}, {"pruning": "vsb", "random_validation_set": 0.4}])
def test_pruning_cuts_off_what_fits_noise(settings):
    chance = random.Random(0)
    rows = [[flag for flag in "abcdefgh" if chance.random() < 0.5] for _ in range(600)]
    labels = [("a" in row) != (chance.random() < 0.12) for row in rows]
    assert TreeClassifier(FLAGS, pruning="none").fit(flags(*rows), labels).tree_.tests > 15
    pruned = TreeClassifier(FLAGS, **settings).fit(flags(*rows), labels)
    assert first_test(pruned) == "f(a) ?"
    assert pruned.tree_.tests <= 6


def test_a_validation_set_is_for_vsb():
    with pytest.raises(InputError, match="go together"):
        TreeClassifier(FLAGS, pruning="vsb").fit(flags(*"ab"), [0, 1])


@pytest.mark.parametrize("scale", [1e-12, 1, 1e12])
def test_regression_is_blind_to_scale_and_offset(scale):
    values = (np.array([0, 0, 1, 1, 5, 5]) + 1e6) * scale
    assert TreeRegressor(FLAGS).fit(flags(*"aabbcc"), values).predict(flags(*"abc")).tolist() == values[::2].tolist()


def test_a_tree_may_be_deeper_than_the_call_stack():
    labels = [1] * 1100 + [0] * 1200
    examples = flags(*([number] for number in range(1100)), *[""] * 1200)
    tree = TreeClassifier(FLAGS, minimal_cases=1, pruning="none").fit(examples, labels).tree_
    assert tree.tests == 1100
    assert len(str(tree).splitlines()) == 2201


def test_a_fact_may_be_shared_and_in_an_example_and_derived():
    model = TreeClassifier("rmode((f(-X), ok(X))).", "ok(a). f(z). ok(X) :- f(X), good(X).", minimal_cases=1)
    examples = ["ok(a). f(z).", "f(a).", "f(b). ok(b).", "f(b).", "f(c). good(c).", "f(z). ok(z).", "ok(z)."]
    labels = [0, 1, 1, 0, 1, 1, 1]
    assert model.fit(examples, labels).predict(examples).tolist() == labels


def test_moving_between_examples_may_pass_through_a_division_by_zero():
    examples, labels = ["p(0). r(0).", "p(1).", "r(0). p(0).", "p(1)."], [0, 1, 0, 1]
    model = TreeClassifier("rmode(high).", "high :- p(X), not r(X), 1 / X > 0.").fit(examples, labels)
    assert model.predict(examples).tolist() == labels
