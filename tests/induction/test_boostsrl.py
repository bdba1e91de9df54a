import pytest
from small_datasets import CONTENTS, FRAGILE, KEY_TREE, LABELS, MODES, write, write_boostsrl

import relrl
from relrl import InputError

# Everyone has a friend, so only a test of the friend tells the examples apart.
FRIENDS = {
    "modes": "ill(+person).\nfriend(+person, -person).\nsmokes(+person).\n",
    "facts": "friend(a, x). friend(b, x). friend(c, y). friend(d, y). smokes(x).",
    "pos": "ill(a). ill(b).",
    "neg": "ill(c). ill(d).",
}


def test_a_constant_in_the_targets_mode_is_the_class(tmp_path):
    assert str(relrl.induce(write_boostsrl(tmp_path)).tree) == KEY_TREE


def test_the_test_folder_is_scored_with_its_own_facts(tmp_path):
    write_boostsrl(tmp_path)
    write_boostsrl(tmp_path, facts="holds(p1, vase).", pos="parcel(p1, plain). parcel(p3, plain).", split="test")
    induction = relrl.induce(tmp_path)
    assert (induction.scored_on, induction.score.accuracy) == ("test", 1 / 2)
    for folder in (tmp_path, tmp_path / "test"):
        assert induction.tree.predict(relrl.read_dataset(folder, induction.tree)) == ["plain", "empty"]


def test_the_background_may_be_beside_the_folder_or_imported(tmp_path, monkeypatch):
    write_boostsrl(tmp_path / "fold1")
    (tmp_path / "fold1/background.txt").rename(tmp_path / "background.txt")
    monkeypatch.chdir(tmp_path / "fold1")
    assert [str(relrl.induce(folder).tree) for folder in (tmp_path, tmp_path / "fold1", ".")] == [KEY_TREE] * 3
    write(tmp_path, {"fold1/train/train_bk.txt": 'import: "../../modes.txt".\nimport: "train_bk.txt".'})
    (tmp_path / "background.txt").rename(tmp_path / "modes.txt")
    assert str(relrl.induce(".").tree) == KEY_TREE


def test_a_background_with_everything(tmp_path):
    modes = f"""// Modes. And more.
    usePrologVariables: true.
    setParam: maxTreeDepth = 5.  setParam: numOfClauses=8.
    range: item={{vase, lamp,
                  sock}}.
    {MODES.replace("mode: ", "", 1)}
    fragile(X) :- glass(X) ; china(X).  % A rule.
    okIfUnknown: china/1.
    /* mode: nothing(+id). */ glass(lamp).
    """
    data = relrl.read_dataset(write_boostsrl(tmp_path, modes, CONTENTS + "glass(vase)."))
    assert (data.settings, str(relrl.induce(data).tree)) == ({"max_depth": 5}, KEY_TREE)
    assert data.remarks == [f"{tmp_path / 'background.txt'}:3: numOfClauses is not applied."]


def test_every_word_in_the_facts_is_a_name(tmp_path):
    facts = "Holds(P1, \"http://a.b/c's\", 3rd, _x, 1e3, -2.5E-1, 'It''s', aB).  // Note\r\n"
    data = relrl.read_dataset(write_boostsrl(tmp_path, facts=facts))
    assert data.facts == [("Holds", "P1", "http://a.b/c's", "3rd", "_x", 1000, -0.25, "It's", "aB")]


@pytest.mark.parametrize(("line", "tests"), [("", 0), ("setParam: nodeSize=2.", 1), ("bridger: friend/2.", 1)])
def test_node_size_and_bridgers_look_ahead(tmp_path, line, tests):
    induction = relrl.induce(write_boostsrl(tmp_path, **FRIENDS | {"modes": FRIENDS["modes"] + line}))
    assert (induction.tree.tests, "friend(A, B), smokes(B) ?" in str(induction.tree)) == (tests, bool(tests))


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"modes": MODES + "disc: weight([2],[3])."}, "background.txt:4: 'disc: .* is not supported"),
        ({"modes": MODES + "setParam: recursion=true."}, "background.txt:4: recursion=true is not supported"),
        ({"modes": MODES + "setParam: maxTreeDepth=deep."}, "background.txt:4: bad setting"),
        ({"modes": MODES + "mdoe: a(+b)."}, "background.txt:4: .* Did you mean 'mode'"),
        ({"modes": MODES + "useStdLogicVariables: true.\np(x) :- q(x)."}, "background.txt:5: rules and facts"),
        ({"modes": MODES + 'import: "gone.txt".'}, "gone.txt: cannot read"),
        ({"facts": FRAGILE + "holds(p1, vase)\nholds(p2, a)."}, "train_facts.txt:4:1: expected .* a full stop"),
        ({"facts": "a(b) :- c(b)."}, "train_facts.txt:1:1: expected a fact"),
        ({"pos": LABELS + "packet(p1, plain)."}, "train_pos.txt:10:1: expected an example of parcel"),
        ({"pos": LABELS + "regressionExample(parcel(a, b), 1)."}, "train_pos.txt:10:1: either all examples"),
        ({"pos": "regressionExample(parcel(a, b), high)."}, r"train_pos.txt:1:1: expected regressionExample\(atom"),
    ],
)
def test_faults(tmp_path, files, message):
    with pytest.raises(InputError, match=message):
        relrl.induce(write_boostsrl(tmp_path, **files))


@pytest.mark.parametrize(
    ("missing", "message"), [("background.txt", "no background.txt"), ("train/train_facts.txt", "_facts.txt")]
)
def test_a_missing_file_is_named(tmp_path, missing, message):
    (write_boostsrl(tmp_path) / missing).unlink()
    with pytest.raises(InputError, match=message):
        relrl.induce(tmp_path)


@pytest.mark.parametrize(
    ("modes", "message"),
    [
        (FRIENDS["modes"].replace("ill(+person", "ill(+persn"), "type 'persn'. Did you mean 'person'"),
        ("ill(+person).\nsmokes(+person).\nfriend(+pal, -pal).", "background.txt:3: this mode is never tried"),
        (FRIENDS["modes"] + "risk(+person).\nrisk(X) :- friend(X, Y), ill(Y).", "txt:5:1: a test cannot use 'ill'"),
    ],
)
def test_modes_that_could_give_only_a_useless_tree_are_refused(tmp_path, modes, message):
    with pytest.raises(InputError, match=message):
        relrl.induce(write_boostsrl(tmp_path, **FRIENDS | {"modes": modes}))


def test_examples_that_no_fact_mentions_are_remarked_on(tmp_path):
    induction = relrl.induce(write_boostsrl(tmp_path, **FRIENDS | {"pos": "ill(A). ill(B).", "neg": "ill(C)."}))
    assert induction.remarks == ("No fact mentions the key of any example, such as 'A'.",)


def test_the_test_folder_is_scored_with_its_own_background(tmp_path):
    write_boostsrl(tmp_path, "setParam: usePrologVariables=true.\n" + MODES)
    write_boostsrl(tmp_path, "setParam: usePrologVariables=true.\n" + MODES, facts=CONTENTS, split="test")
    induction = relrl.induce(tmp_path)
    assert induction.remarks == (f"{tmp_path / 'test'}: fragile/1 has no facts here, and the tree depends on it.",)
    write(tmp_path, {"test/test_bk.txt": FRAGILE})
    induction = relrl.induce(tmp_path)
    assert (induction.score.accuracy, induction.remarks) == (1, ())
