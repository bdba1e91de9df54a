from pathlib import Path

import numpy as np
import pytest
from small_datasets import ABOVE, KEY_TREE, SHAPES, scenes, write, write_ace

import relrl
from relrl import InputError, TreeClassifier, TreeRegressor
from relrl.induction.file import format_tree, parse_tree

SAMPLE = Path(__file__).parent / "samples" / "parcels-format-1.pl"


def test_a_file_of_format_1_still_loads_and_predicts(tmp_path):
    tree = relrl.load_tree(SAMPLE)
    kb = write(tmp_path, {"new.kb": "parcel(a, _). parcel(b, _). holds(a, lamp). holds(b, hat)."}) / "new.kb"
    assert (str(tree), tree.predict(relrl.read_dataset(kb, tree))) == (KEY_TREE, ["careful", "plain"])


def test_a_learned_tree_is_saved_as_the_sample(tmp_path):
    assert format_tree(relrl.induce(write_ace(tmp_path)).tree) == SAMPLE.read_text()


@pytest.mark.parametrize("seed", range(4))
def test_a_saved_tree_loads_as_itself(seed):
    chance, (examples, _) = np.random.default_rng(seed), scenes(80, seed)
    language, background = f"{SHAPES} rmode(not above(+X, -Y)). root(ok(Z)).", f"ok(1). {ABOVE.replace('on', 'inside')}"
    labels = chance.choice(["It's", "a b", "not"], 80)
    for model in (
        TreeClassifier(language, background, pruning="none").fit(examples, labels),
        TreeClassifier(language, background, pruning="none").fit(examples, labels == "not"),
        TreeRegressor(language, background, ftest=1).fit(examples, chance.normal(size=80) * 1e-7),
    ):
        assert model.tree_.tests > 2
        assert parse_tree(format_tree(model.tree_)) == model.tree_


def test_new_background_facts_count_and_the_trees_rules_stand(tmp_path):
    tree = relrl.induce(write_ace(tmp_path, bg="fragile(X) :- glass(X). glass(vase). glass(lamp).")).tree
    kb = "parcel(a, _). parcel(b, _). holds(a, jar). holds(b, hat)."
    data = relrl.read_dataset(write_ace(tmp_path, kb=kb, bg="glass(jar). fragile(X) :- holds(_, X)."), tree)
    assert tree.predict(data) == ["careful", "plain"]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("format(1)", "format(2)", "Upgrade relrl"),
        (":- end.", "", "truncated"),
        ("section(tree)", "section(signature)", "not a tree file"),
        ("classification", "classify", ":5:1: expected classification"),
        ("  leaf(no, empty, [0, 3, 0]).", "", ":9:5: the tree ends here, and lacks a 'no' branch"),
        ("[0, 3, 0]).", "[0, 3, 0]). leaf(no, a, []).", ":10:.* the tree is complete"),
        ("leaf(yes", "leaf(no", r":8:5: expected 'test\(yes\)"),
        ("yes, careful", "yes, carefull", ":8:5: .* not one of the classes"),
        ("[3, 0, 0]", "[3]", ":8:5: the leaf needs 3 counts"),
        ("fragile(B).", "fragile(B), C > 1.", ":7:3: .*nothing binds the variable C"),
    ],
)
def test_a_damaged_file_is_refused(old, new, message):
    with pytest.raises(InputError, match=message):
        parse_tree(SAMPLE.read_text().replace(old, new))


def test_data_for_another_target_is_refused(tmp_path):
    other = write_ace(tmp_path, "predict(crate(+id, -class)).", "crate(a, b).")
    with pytest.raises(InputError, match=r"predicts parcel\(A, Value\), and these are examples of crate"):
        relrl.load_tree(SAMPLE).predict(relrl.read_dataset(other))
