"""Faults that users reported in other relational learners. The exported program's is in test_prolog.py."""

import itertools
import os
import subprocess
import sys

import pytest
from small_datasets import ABOVE, KEY_SETTINGS, MODES, tower, write_ace, write_boostsrl

import relrl
from relrl import InputError, TreeClassifier


def test_regression_targets_need_not_be_between_0_and_1(tmp_path):
    """srlearn/srlearn#106"""
    pos = "".join(f"regressionExample(price({name}), {10 if name in 'ab' else 20}).\n" for name in "abcd")
    data = relrl.read_dataset(write_boostsrl(tmp_path, "price(+h).\nsmall(+h).", "small(a).\nsmall(b).", pos))
    assert relrl.induce(data).tree.predict(data) == [10, 10, 20, 20]


def test_tests_that_tie_give_the_same_tree_in_any_process(tmp_path):
    """starling-lab/BoostSRL#19"""
    facts = "".join(f"tag({name}, {tag}).\n" for name in "ab" for tag in ("w", "x", "y", "z"))
    write_boostsrl(tmp_path, "t(+id).\ntag(+id, #tag).", facts, "t(a). t(b).", "t(c). t(d).")
    command = [sys.executable, "-c", f"import relrl; print(relrl.induce({str(tmp_path)!r}).tree)"]
    trees = {subprocess.check_output(command, env=os.environ | {"PYTHONHASHSEED": seed}, text=True) for seed in "12"}
    assert trees == {f"{relrl.induce(tmp_path).tree}\n"}
    assert "tag(A, w) ?" in trees.pop()


def test_leaf_counts_add_up():
    """starling-lab/BoostSRL#23"""
    tree = TreeClassifier("rmode(p).").fit(["p.", "p.", "p.", "", ""], ["pos"] * 3 + ["neg"] * 2).tree_
    assert str(tree) == "p ?\n+--yes: [pos] 3 [neg:0, pos:3]\n+--no:  [neg] 2 [neg:2, pos:0]"


def test_a_recursive_test_works_on_a_taller_tower():
    """starling-lab/BoostSRL#25"""
    orders = list(itertools.permutations("abc"))
    model = TreeClassifier("rmode(on(a, b)). rmode(above(a, b)).", ABOVE)
    model.fit([tower(*order) for order in orders], [order.index("a") < order.index("b") for order in orders])
    assert model.predict([tower("a", *range(40), "b"), tower("b", *range(40), "a")]).tolist() == [True, False]


@pytest.mark.parametrize(
    ("modes", "message"),
    [
        (MODES.replace("holds", "hodls"), r"background.txt:2: hodls/2 has no facts and no rules. Did you mean 'holds'"),
        (MODES.replace("+id, -item", "-item"), r"background.txt:2: holds/1 .* Did you mean holds/2"),
        (MODES.replace("(+item", "(+itme"), r"background.txt:3: .* type 'itme', .* Did you mean 'item'"),
        (MODES.replace("-item", "item"), r"background.txt:2: expected a mode"),
        (MODES.replace("parcel", "packet"), r"train_pos.txt:1:1: the background has no mode for the target, parcel/2"),
        (MODES.splitlines()[0], r"there are no modes"),
    ],
)
def test_a_mistyped_or_missing_mode_is_named(tmp_path, modes, message):
    """logic-and-learning-lab/Popper#47"""
    with pytest.raises(InputError, match=message):
        relrl.induce(write_boostsrl(tmp_path, modes))


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        (KEY_SETTINGS.replace("rmode(holds", "rmode(hodls"), r"data.s:5:1: hodls/2 has no type.* mean 'holds/2'"),
        (KEY_SETTINGS.replace("holds", "hodls"), r"data.s:5:1: hodls/2 has no facts and no rules"),
        (KEY_SETTINGS.replace("+-X", "+X"), r"data.s:5:1: .* type 'item', and no mode gives one"),
    ],
)
def test_a_mistyped_rmode_is_named(tmp_path, settings, message):
    with pytest.raises(InputError, match=message):
        relrl.induce(write_ace(tmp_path, settings))


def test_a_symmetric_rule_terminates():
    """logic-and-learning-lab/Popper#44"""
    examples = ["near(a, b).", "near(b, a).", "near(a, c).", "near(c, b)."]
    model = TreeClassifier("rmode(near(a, b)).", "near(X, Y) :- near(Y, X).").fit(examples, [1, 1, 0, 0])
    assert model.predict(examples).tolist() == [1, 1, 0, 0]


@pytest.mark.parametrize("body", [", ".join(order) for order in itertools.permutations(["p(X)", "p(Y)", "X \\= Y"])])
def test_the_order_of_a_body_does_not_matter(body):
    """logic-and-learning-lab/Popper#95"""
    examples = ["p(a). p(b).", "p(b). p(c).", "p(a).", "p(c)."]
    model = TreeClassifier("rmode(two).", f"two :- {body}.").fit(examples, [1, 1, 0, 0])
    assert model.predict(examples).tolist() == [1, 1, 0, 0]


def test_arithmetic_on_a_name_blames_the_rule():
    """logic-and-learning-lab/Popper#43"""
    with pytest.raises(InputError, match="<background>:2:1: in the rule for 'big': arithmetic on 'huge'"):
        TreeClassifier("rmode(big).", "\nbig :- size(N), N > 3.").fit(["size(1).", "size(huge)."], [0, 1])


def test_the_same_facts_under_two_labels_are_reported():
    """logic-and-learning-lab/Popper#88"""
    with pytest.warns(UserWarning, match=r"No test separates .* such as 0 \(yes\) and 1 \(no\)"):
        TreeClassifier("rmode(p(-X)).").fit(["p(a).", "p(a)."], ["yes", "no"])


def test_an_empty_training_folder_is_refused(tmp_path):
    """DillonZChen/goose#13"""
    with pytest.raises(InputError, match="train: there are no examples"):
        relrl.induce(write_boostsrl(tmp_path, pos=""))
