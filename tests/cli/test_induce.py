import pytest
from small_datasets import KEY_SETTINGS, KEY_TREE, LABELS, MODELS, MODELS_SETTINGS, write, write_ace, write_boostsrl

import relrl


@pytest.fixture(autouse=True)
def data(folder):
    write_ace(folder)


def test_a_tree_is_printed_saved_shown_and_exported(command, folder):
    induced = command("induce data.s -o tree.pl")
    assert (induced.code, induced.err) == (0, "")
    assert induced.out.startswith(f"{KEY_TREE}\n\nLearned 2 tests from 9 examples in ")
    assert induced.out.endswith("Accuracy 100.0% on 9 training examples.\nSaved the tree to tree.pl.\n")
    assert command("show tree.pl").out == command("show tree.pl --prolog program.pl").out == f"{KEY_TREE}\n"
    assert (folder / "program.pl").read_text() == relrl.load_tree("tree.pl").to_prolog()


def test_json(command):
    result = command("induce data.s --folds 3 --set max_depth=1 --json").json
    expected = {"examples": 9, "tests": 1, "accuracy": 6 / 9, "scored": 9, "scored_on": "folds"}
    assert {key: result[key] for key in expected} == expected
    assert result["fit_seconds"] > 0


def test_regression_is_scored_on_the_test_folder(command, folder):
    for split, values in {"train": (1, 1, 5, 5), "test": (4, -2, 8, 2)}.items():
        pos = "".join(f"regressionExample(v({name}), {value}).\n" for name, value in zip("abcd", values, strict=True))
        write_boostsrl(folder / "data", "v(+id).\nlow(+id).", "low(a). low(b).", pos, split=split)
    assert command("induce data -o tree.pl --json").json["rmse"] == 3
    assert command("predict tree.pl data")[1:] == ("a\t1.0\nb\t1.0\nc\t5.0\nd\t5.0\n", "RMSE 3 on 4 examples.\n")


def test_models_without_labels_are_predicted(command, folder):
    write_ace(folder, MODELS_SETTINGS, MODELS)
    write(folder, {"new.kb": "begin(model(box(1))). holds(lamp). end(model(box(1)))."})
    command("induce data.s -o tree.pl")
    assert command("predict tree.pl data.s --json").json["accuracy"] == 1
    assert command("predict tree.pl new.kb --json").json == {
        "examples": 1,
        "predictions": [{"example": "box(1)", "predicted": "careful", "actual": None}],
    }


def test_remarks_go_to_standard_error(command, folder):
    write_ace(folder, KEY_SETTINGS + "minimal_cases(5).")
    result = command("induce data.s --json")
    assert result.err.startswith("The tree is one leaf, as no test is good enough.")
    assert result.json["remarks"] == result.err.splitlines()


def test_data_that_lack_what_the_tree_tests_are_remarked_on(command, folder):
    command("induce data.s -o tree.pl")
    write(folder, {"new.kb": LABELS})
    assert "holds/2 has no facts" in command("predict tree.pl new.kb").err


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("induce gone.s", "gone.s: there is no such file or folder."),
        ("induce ferry.pl", "ferry.pl: expected an ACE settings file"),
        ("induce roads", "roads: expected a folder 'train'"),
        ("induce data.s --set maxdepth=3", "Did you mean 'max_depth'?"),
        ("induce data.s --set pruning=c4.5", "pruning is one of c45, vsb, none"),
        ("induce data.s --folds ''", "expected a number of folds"),
        ("induce data.s --folds 1", "from 2 to the number of examples, 9"),
        ("induce data.s --folds many", "many: expected a number of folds"),
        ("induce data.s -o data.kb", "data.kb: this file is one of the inputs."),
        ("predict ferry.pl data.s", "ferry.pl: this is not a tree file"),
        ("show ferry.pl --prolog out.pl", "ferry.pl: this is not a tree file"),
    ],
)
def test_bad_input(command, line, message):
    result = command(line)
    assert (result.code, result.out, result.err.count("\n")) == (2, "", 1)
    assert message in result.err


def test_a_tree_is_no_policy(command):
    command("induce data.s -o tree.pl")
    result = command("solve tree.pl domain.pddl p1.pddl --plans plans")
    assert result.code == 2
    assert result.err.startswith("tree.pl: this is a decision tree, not a policy.")


def test_a_files_depth_limit_can_be_lifted(command, folder):
    write_ace(folder, KEY_SETTINGS + "tilde_maxdepth(1).")
    assert [command(f"induce data.s --json {more}").json["tests"] for more in ("", "--set max_depth=none")] == [1, 2]
