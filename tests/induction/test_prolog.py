"""The exported program, run alone by SWI-Prolog, predicts as the tree does (starling-lab/BoostSRL#44)."""

import random
import shutil
import subprocess

import pytest
from small_datasets import ABOVE, CONTENTS, PARCELS, tower, write, write_ace

import relrl
from relrl import Term, TreeRegressor

pytestmark = pytest.mark.skipif(not shutil.which("swipl"), reason="SWI-Prolog is not installed")

BACKGROUND = f"""{ABOVE}
eq(X, X).
differ(X, Y) :- X \\== Y.
near(X, Y) :- near(Y, X).
near(X, Y) :- on(X, Y).
clear(X) :- not on(_, X), on(X, _).
height(X, H) :- aggregate_all(count, (above(X, Y) ; on(X, Y)), H), on(X, _).
heavy(X) :- V > 2, V is W * 1.5, weight(X, W).
even(X) :- 0 is W mod 2, weight(X, W).
heavy('B').
"""
LANGUAGE = """typed_language(yes). type(eq(T, T)). type(differ(b, b)). type(n < n). type(above(b, b)). type(near(b, b)).
type(clear(b)). type(height(b, n)). type(heavy(b)). type(even(b)). type(on(b, b)). root(on(X, table)).
rmode(above(+-X, +-Y)). rmode(near(+X, +-Y)). rmode(clear(+-X)). rmode(height(+X, #)). rmode(heavy(+-X)).
rmode(even(+X)). rmode((+H < 3, height(+X, H))). rmode(eq(+X, #[a, 'B'])). rmode(differ(+X, +Y)).
rmode(not (on(+X, -Y), heavy(Y))). lookahead(above(X, _), height(X, H))."""


def prolog(folder, program, goal):
    write(folder, {"tree.pl": program, "run.pl": f":- consult(tree).\n{goal}"})
    done = subprocess.run(
        ["swipl", "-q", "-g", "main", "-t", "halt", "run.pl"],
        cwd=folder,
        capture_output=True,
        text=True,
        timeout=60,
        check=True,
    )
    assert not done.stderr
    return done.stdout.split()


def test_keyed_facts_are_consulted(tmp_path):
    program = relrl.induce(write_ace(tmp_path)).tree.to_prolog()
    goal = f"main :- forall((member(P, [{', '.join(PARCELS)}]), predict(P, Value)), writeln(Value)).\n{CONTENTS}"
    assert prolog(tmp_path, program, goal) == [label for label, _ in PARCELS.values()]


@pytest.mark.parametrize("seed", range(4))
def test_a_bushy_tree_with_every_kind_of_rule(tmp_path, seed):
    chance, examples = random.Random(seed), []
    for _ in range(300):
        blocks, cut = chance.sample(["a", "B", "c", "d", "e"], 5), chance.randint(1, 4)
        weights = [("weight", block, chance.randint(0, 3)) for block in blocks]
        examples.append([*tower(*blocks[:cut]), *tower(*blocks[cut:]), *weights, ("heavy", chance.choice(blocks))])
    model = TreeRegressor(LANGUAGE, BACKGROUND, ftest=1, max_depth=7)
    model.fit(examples[:200], [chance.random() for _ in range(200)])
    assert model.tree_.tests > 15
    goal = "".join(f"example({[Term(*fact) for fact in facts]}).\n" for facts in examples)
    goal += "main :- forall(example(E), (maplist(assertz, E), predict(V), writeln(V), maplist(retract, E)))."
    assert list(map(float, prolog(tmp_path, model.tree_.to_prolog(), goal))) == model.predict(examples).tolist()
