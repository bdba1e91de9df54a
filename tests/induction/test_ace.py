import pytest
from small_datasets import CONTENTS, FRAGILE, KEY_SETTINGS, KEY_TREE, LABELS, MODELS, MODELS_SETTINGS, write, write_ace

import relrl
from relrl import InputError


def test_keys(tmp_path):
    induction = relrl.induce(write_ace(tmp_path))
    assert (str(induction.tree), induction.examples, induction.score.accuracy) == (KEY_TREE, 9, 1)


@pytest.mark.parametrize("load", ["load(models).", "load(examples).", ""])
def test_models(tmp_path, load):
    tree = relrl.induce(write_ace(tmp_path, MODELS_SETTINGS.replace("load(models).", load), MODELS)).tree
    assert str(tree).splitlines() == [
        "holds(A) ?",
        "+--yes: fragile(A) ?",
        "|       +--yes: [careful] 3 [careful:3, plain:0, empty:0]",
        "|       +--no:  [plain] 3 [careful:0, plain:3, empty:0]",
        "+--no:  [empty] 3 [careful:0, plain:0, empty:3]",
    ]


@pytest.mark.parametrize(
    "save",
    [
        lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
        lambda text: b"% caf\xe9\n/* two\nlines */" + text.rstrip().encode(),
        lambda text: text.replace(", ", " ,\n\t").replace(".\n", ".  % why\n\n"),
        lambda text: text + text,
    ],
)
def test_files_as_people_save_them(tmp_path, save):
    path = write_ace(tmp_path, save(KEY_SETTINGS), save(LABELS + CONTENTS), save(FRAGILE))
    assert str(relrl.induce(path).tree) == KEY_TREE


def test_labels_may_be_derived(tmp_path):
    rules = "parcel(P, careful) :- price(P, N), N > 5.\nparcel(P, plain) :- price(P, N), N =< 5.\n"
    data = relrl.read_dataset(write_ace(tmp_path, kb="price(10, 9). price(9, 2.5).", bg=rules))
    assert [(example.name, example.target) for example in data.examples] == [(9, "plain"), (10, "careful")]
    models = "begin(model(a)). holds(vase). end(model(a)). begin(model(b)). end(model(b))."
    rules = FRAGILE + "careful :- holds(X), fragile(X).\nplain :- not careful."
    data = relrl.read_dataset(write_ace(tmp_path, MODELS_SETTINGS, models, rules))
    assert [example.target for example in data.examples] == ["careful", "plain"]


def test_regression_on_models(tmp_path):
    settings = "load(models). tilde_mode(regression). euclid(cost(X), X). heuristic(eucl). rmode(holds(-X))."
    kb = MODELS.replace("careful", "cost(-2.5)").replace("plain", "cost(-2.5)").replace("empty", "cost(40)")
    assert str(relrl.induce(write_ace(tmp_path, settings, kb)).tree) == "holds(A) ?\n+--yes: [-2.5] 6\n+--no:  [40] 3"


def test_several_keys_and_a_root(tmp_path):
    settings = "predict(near(+a, -class, +a)). root((near(X, _, Y), at(Y, B))). rmode(at(+X, +Y))."
    kb = "at(a, x). at(b, x). at(c, y). near(a, yes, b). near(b, yes, a). near(a, no, c). near(c, no, b)."
    tree = relrl.induce(write_ace(tmp_path, settings, kb)).tree
    assert str(tree).splitlines()[:2] == ["near(A, Value, B), at(B, C)", "at(A, C) ?"]


def test_settings_are_read_and_can_be_overridden(tmp_path):
    extra = "heuristic(gain). minimal_cases(4). tilde_maxdepth(inf). ftest(1.0). pruning(none). talking(0). execute(t)."
    data = relrl.read_dataset(write_ace(tmp_path, KEY_SETTINGS + extra))
    assert data.settings == {"heuristic": "gain", "minimal_cases": 4, "ftest": 1, "pruning": "none"}
    assert [relrl.induce(data, settings=given).tree.tests for given in ({}, {"minimal_cases": "3"})] == [0, 2]


@pytest.mark.parametrize(
    ("line", "remark"),
    [
        ("m_estimate(m(2)).", "data.s:7:1: m_estimate is not applied"),
        ("type(zzz(item)). rmode(zzz(+X)).", "data.s:7:18: zzz/1 has no facts and no rules"),
    ],
)
def test_what_is_doubtful_is_said(tmp_path, line, remark):
    [found] = relrl.induce(write_ace(tmp_path, KEY_SETTINGS + line)).remarks
    assert remark in found


def test_a_dynamic_predicate_may_have_no_facts(tmp_path):
    bg = ":- dynamic glass/1, china/1.\n:- discontiguous fragile/1.\nfragile(X) :- glass(X) ; china(X).\n" + FRAGILE
    assert str(relrl.induce(write_ace(tmp_path, bg=bg)).tree) == KEY_TREE


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("to_be_discretized(w(X), 3, [X]).", "'to_be_discretized' is not supported"),
        ("constraint(holds(P, X), not_occurs(fragile(X))).", "'constraint' is not supported"),
        ("warmode(holds(+id, -item)).", "'warmode' is not supported"),
        ("auto_lookahead(holds(P, X), [X]).", "'auto_lookahead' is not supported"),
        ("minimal_case(3).", "Did you mean 'minimal_cases'"),
        ("minimal_cases(0).", "minimal_cases"),
        ("sampling_strategy(fixed(1000)).", r"only as sampling_strategy\(none\)"),
        ("heuristic(laplace).", "'laplace'"),
        ("heuristic(eucl).", r"needs tilde_mode\(regression\)"),
        ("tilde_mode(cluster).", r"tilde_mode\(cluster\) is not supported"),
        ("typed_language(no).", "declared differently on line 2"),
        ("leave_out :- testnr(1).", "only declarations"),
        ("rmode(#(5*5*C: holds(_, C), holds(+P, C))).", "caps .* not supported"),
        ("rmode(holds(+id, -item)).", "expected a variable after the mark"),
        ("rmode(holds(+X, X)).", "two types"),
        ("rmode(-X < 3).", "nothing binds the variable X"),
        ("type(parcel(id, handling)). rmode(parcel(+P, #)).", "cannot use 'parcel'"),
        ("root(holds(P, X)).", "must name the key"),
    ],
)
def test_what_could_change_the_tree_is_refused_by_line(tmp_path, line, cause):
    with pytest.raises(InputError, match=rf"data\.s:7:\d+: .*{cause}"):
        relrl.induce(write_ace(tmp_path, KEY_SETTINGS + line))


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"bg": "fragile(X) :- holds(_, X), !."}, "data.bg:1:28: the cut"),
        ({"bg": "fragile(X) :- findall(Y, holds(Y, X), _)."}, "data.bg:1:15: findall/3 is not supported"),
        ({"bg": "fragile(X) :- member(X, [vase])."}, "data.bg:1:1: member/2 has no facts and no rules"),
        ({"bg": ":- use_module(library(lists))."}, "data.bg:1:1: the directive 'use_module' is not supported"),
        ({"kb": LABELS}, "data.s:5:1: holds/2 has no facts and no rules"),
        ({"kb": CONTENTS}, "data.kb: there are no examples of parcel"),
        ({"kb": MODELS}, r"data.kb:1:1: .* need load\(models\)"),
        ({"kb": LABELS + "parcel(p0, _)."}, "data.kb:10:1: the example p0 has no value"),
        ({"kb": LABELS + CONTENTS + "holds(p2, Vase)."}, "data.kb:19:1: .*variable"),
        ({"settings": KEY_SETTINGS + "classes([plain, empty])."}, "data.kb:1:1: .* undeclared class 'careful'"),
        ({"settings": KEY_SETTINGS + "tilde_mode(regression)."}, "data.kb:1:1: .* not a number"),
        ({"settings": KEY_SETTINGS + "root((parcel(P, _), holds(P, X)))."}, "data.kb:2:1: the root.* example p2"),
        ({"settings": "rmode(holds(+P, -X))."}, "data.s: nothing says what to predict"),
    ],
)
def test_faults_in_the_data(tmp_path, files, message):
    with pytest.raises(InputError, match=message):
        relrl.induce(write_ace(tmp_path, **files))


@pytest.mark.parametrize(
    ("kb", "message"),
    [
        (MODELS.removesuffix("end(model(p9)).\n"), "the model p9 has no end"),
        (MODELS.replace("end(model(p1)).\n", ""), r":5:1: expected end\(model\(p1\)\) before begin"),
        (MODELS.replace("careful.", "carefull.", 1), ":1:1: the example p1 has no value"),
        (MODELS.replace("careful.", "careful. plain.", 1), r":1:1: the example p1 has both class\(careful\) and"),
        (MODELS.replace("holds(vase).", "holds(X) :- fragile(X).", 1), ":3:1: a model holds only facts"),
    ],
)
def test_faults_in_models(tmp_path, kb, message):
    with pytest.raises(InputError, match=message):
        relrl.induce(write_ace(tmp_path, MODELS_SETTINGS, kb))


def test_each_fold_is_predicted_by_a_tree_that_has_not_seen_it(tmp_path):
    write(tmp_path, {"folds/a.txt": "p2: -\np6: -\n'p9'.\n.\n", "folds/b.txt": "p1: +\r\n"})
    score = relrl.induce(write_ace(tmp_path), folds=tmp_path / "folds").score
    assert (score.examples, score.accuracy) == (4, 1 / 4)


def test_random_folds_have_their_share_of_each_class(tmp_path):
    assert {relrl.induce(write_ace(tmp_path), folds=3, seed=seed).score.accuracy for seed in range(5)} == {1}


@pytest.mark.parametrize(("second", "cause"), [("p0", "no example 'p0'"), ("p1", "'p1' is also at .*a.txt:1")])
def test_faults_in_folds(tmp_path, second, cause):
    write(tmp_path, {"folds/a.txt": "p1", "folds/b.txt": second})
    with pytest.raises(InputError, match=f"b.txt:1: .*{cause}"):
        relrl.induce(write_ace(tmp_path), folds=tmp_path / "folds")


@pytest.mark.parametrize(
    ("mode", "first"), [("#[c, b, a]", "c"), ("#[b, e, d, c, a]", "b"), ("#", "a"), ("#[-1, -2]", "-1")]
)
def test_constants_that_tie_are_chosen_whatever_the_order_of_the_facts(tmp_path, mode, first):
    tags = ["-2", "-1", *"abcde"] if "-" in mode else "abcde"
    facts = ["p(e1, yes).", "p(e2, yes).", "p(e3, no).", "p(e4, no)."]
    facts += [f"tag({key}, {tag})." for key in ("e1", "e2") for tag in tags]
    for order in (facts, facts[::-1]):
        path = write_ace(tmp_path, f"predict(p(+id, -class)). rmode(tag(+K, {mode})).", "\n".join(order))
        assert str(relrl.induce(path).tree).splitlines()[1] == f"tag(A, {first}) ?"


@pytest.mark.parametrize(
    ("settings", "kb", "rule", "message"),
    [
        (KEY_SETTINGS + "type(bad(id)). rmode(bad(+P)).", LABELS + CONTENTS, "bad(P) :- parcel(P, plain).", "parcel"),
        (MODELS_SETTINGS + "rmode(bad).", MODELS, "bad :- not careful.", "careful"),
        (MODELS_SETTINGS + "rmode(careful).", MODELS, "", "careful"),
    ],
)
def test_no_test_may_read_the_label(tmp_path, settings, kb, rule, message):
    with pytest.raises(InputError, match=f"a test cannot use '{message}', which is what is predicted"):
        relrl.induce(write_ace(tmp_path, settings, kb, FRAGILE + rule))


@pytest.mark.parametrize(
    ("line", "remark"),
    [
        ("rmode(holds(+P, vaze)).", "no fact has the name vaze."),
        ("rmode(holds(+P, #[lamp, vaze])).", "no fact has the name vaze."),
        ("lookahead(hold(P, X), fragile(X)).", "no mode tests hold/2. Did you mean 'holds'?"),
        ("type(holds(box, box)). rmode(holds(+P, -X)).", None),
    ],
)
def test_a_declaration_that_can_have_no_effect_is_named(tmp_path, line, remark):
    remarks = relrl.induce(write_ace(tmp_path, KEY_SETTINGS + line)).remarks
    assert [text.endswith(remark) and "data.s:7" in text for text in remarks] == ([True] if remark else [])


def test_modes_that_ignore_the_key_are_refused(tmp_path):
    with pytest.raises(InputError, match=r"no mode has a '\+' for the key of parcel"):
        relrl.induce(write_ace(tmp_path, "predict(parcel(+id, -handling)). rmode(holds(P, X))."))


def test_fractions_as_classes_are_remarked_on(tmp_path):
    induction = relrl.induce(write_ace(tmp_path, kb=LABELS.replace("careful", "0.5") + CONTENTS))
    assert induction.remarks[0].endswith(
        "0.5 is taken for a class. To predict numbers, declare tilde_mode(regression)."
    )


def test_new_data_may_reuse_the_keys_that_the_saved_background_describes(tmp_path):
    tree = relrl.induce(write_ace(tmp_path / "old", kb=LABELS, bg=FRAGILE + CONTENTS)).tree
    new = write_ace(tmp_path / "new", kb="parcel(p1, _). parcel(p2, _). parcel(p3, _).", bg="holds(p2, vase).")
    assert tree.predict(relrl.read_dataset(new, tree)) == ["empty", "careful", "empty"]
