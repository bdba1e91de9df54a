import pickle
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from sklearn import base, metrics, model_selection
from small_datasets import SHAPES, scenes

from relrl import InputError, Term, TreeClassifier, TreeRegressor

EXAMPLES, LABELS = scenes(300, 0)


@pytest.mark.parametrize("scoring", [None, "roc_auc", "f1"])
def test_cross_validation(scoring):
    scores = model_selection.cross_val_score(TreeClassifier(SHAPES), EXAMPLES, LABELS, cv=3, scoring=scoring)
    assert scores.min() > 0.95


@pytest.mark.parametrize("kind", [TreeClassifier, TreeRegressor])
def test_grid_search(kind):
    search = model_selection.GridSearchCV(kind(SHAPES, max_lookahead=0), {"max_depth": np.array([2, 8])}, cv=3)
    assert search.fit(EXAMPLES, np.array(LABELS, int)).best_params_ == {"max_depth": 8}
    assert base.is_classifier(search) == (kind is TreeClassifier) != base.is_regressor(search)


def test_the_score_of_a_regressor_is_r2():
    model = TreeRegressor(SHAPES, max_depth=2).fit(EXAMPLES, np.array(LABELS, float))
    assert model.score(EXAMPLES, np.array(LABELS, float)) == pytest.approx(
        metrics.r2_score(LABELS, model.predict(EXAMPLES))
    )


def test_a_fitted_model_can_be_sent_to_another_process():
    model = TreeClassifier(SHAPES).fit(EXAMPLES, LABELS)
    assert pickle.loads(pickle.dumps(model)).predict(EXAMPLES).tolist() == LABELS


def test_facts_may_be_tuples_or_texts():
    texts = [[str(Term(*fact)) for fact in facts] for facts in EXAMPLES]
    forms = EXAMPLES, texts, np.array(["".join(f"{fact}. " for fact in facts) for facts in texts])
    assert len({TreeClassifier(SHAPES).fit(form, LABELS).tree_ for form in forms}) == 1


def test_scikit_learn_is_not_imported():
    code = "import sys, relrl; relrl.TreeClassifier('rmode(p).').fit(['p.', ''] * 2, [1, 0] * 2); print(*sys.modules)"
    assert "sklearn" not in subprocess.check_output([sys.executable, "-c", code], text=True).split()


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: TreeClassifier(SHAPES).predict(EXAMPLES), "Call fit first"),
        (lambda: TreeClassifier(SHAPES).fit(EXAMPLES, LABELS[1:]), "300 examples, but 299 values"),
        (lambda: TreeClassifier(SHAPES).fit([], []), "no examples"),
        (lambda: TreeClassifier().fit(EXAMPLES, LABELS), "no modes"),
        (lambda: TreeClassifier(SHAPES).set_params(maxdepth=2), "Did you mean 'max_depth'"),
        (lambda: TreeClassifier(SHAPES, minimal_cases=0).fit(EXAMPLES, LABELS), "minimal_cases"),
        (
            lambda: TreeClassifier("minimal_cases(3).").fit(EXAMPLES, LABELS),
            "<language>:1:1: .* not part of a language",
        ),
        (lambda: TreeClassifier(SHAPES).fit([["red(X)"]], [1]), "<example 0>:1:5: a fact cannot hold the variable"),
        (lambda: TreeClassifier(SHAPES).fit([[1.5]], [1]), "<example 0>: expected a fact"),
        (lambda: TreeClassifier(SHAPES).fit([[("red", [1])]], [1]), "<example 0>: expected a fact"),
        (lambda: TreeRegressor(SHAPES).fit(["", ""], [1, np.nan]), "example 1 has the value NaN"),
        (lambda: TreeRegressor(SHAPES).fit(["", ""], ["a", "b"]), "not a number"),
    ],
)
def test_misuse(call, message):
    with pytest.raises(InputError, match=message):
        call()


def test_the_guides_example_prints_what_the_guide_shows(capsys):
    guide = (Path(__file__).parents[2] / "docs" / "trees.md").read_text()
    [(example, output)] = re.findall(r"```python\n(.*?)```\s*```text\n(.*?)```", guide, re.DOTALL)
    exec(example, {})
    assert capsys.readouterr().out == output


def test_examples_may_come_as_a_column_of_texts_or_as_lists():
    texts = np.array([[" ".join(f"{Term(*fact)}." for fact in facts)] for facts in EXAMPLES])
    lists = [[list(fact) for fact in facts] for facts in EXAMPLES]
    trees = [TreeClassifier(SHAPES).fit(examples, LABELS).tree_ for examples in (EXAMPLES, texts, lists)]
    assert trees[0] == trees[1] == trees[2]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda model: model.score(EXAMPLES, LABELS[:1]), "300 examples, but 1 values"),
        (lambda model: model.predict("pq"), "expected a sequence of examples"),
        (lambda model: model.predict([None]), "<example 0>: expected a text of facts"),
        (lambda model: model.fit(["", ""], [1, None]), "the example 1 has no value"),
        (lambda model: model.set_params(language=[SHAPES]).fit([""], [1]), "'language' must be one text"),
        (lambda model: model.set_params(max_depth=[1, 2]).fit([""], [1]), "max_depth"),
    ],
)
@pytest.mark.parametrize("kind", [TreeClassifier, TreeRegressor])
def test_arguments_of_the_wrong_shape_are_refused(kind, call, message):
    model = kind(SHAPES).fit(EXAMPLES, np.array(LABELS, int))
    with pytest.raises(InputError, match=message):
        call(model)
