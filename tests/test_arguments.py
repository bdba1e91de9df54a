import pickle
import re

import numpy as np
import pytest

import relrl

WORLD = relrl.blocks("unstack", 3)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: relrl.train("domain.pddl"), "train: 'world' must be a Model or a World, not 'domain.pddl'."),
        (lambda: relrl.train(WORLD, steps="9"), "train: 'steps' must be a whole number or None, not '9'."),
        (lambda: relrl.train(WORLD, seed=0.5), "train: 'seed' must be a whole number, not 0.5."),
        (lambda: relrl.train(WORLD, settings="depth=2"), "'settings' must be a dict or None"),
        (lambda: relrl.train(WORLD, subroutines=["on.pl"]), "must be a list in which each item is a Policy, not ['on"),
        (lambda: relrl.train(WORLD, epochs=3), "unexpected keyword argument 'epochs'"),
        (lambda: relrl.evaluate(WORLD, None), "evaluate: 'policy' must be a Policy or None, not a "),
        (lambda: relrl.solve(relrl.Training(None), WORLD), "'policy' must be a Policy or None, not a Training."),
        (lambda: relrl.pddl("domain.pddl", ["a", "b"]), "pddl: each of 'problems' must be a string or a path"),
        (
            lambda: relrl.blocks("on", (3, 4, 5)),
            "must be a whole number or a tuple (a whole number, a whole number)",
        ),
        (lambda: relrl.load(None), "load: 'path' must be a string or a path, not None."),
        (lambda: relrl.Simulator("blocks:on"), "'model' must be a Model, not 'blocks:on'."),
    ],
)
def test_an_argument_of_the_wrong_type_is_named(call, message):
    with pytest.raises(relrl.InputError, match=re.escape(message)) as caught:
        call()
    assert isinstance(caught.value, TypeError)


def test_a_whole_number_may_come_from_numpy_or_be_a_float():
    plain = relrl.evaluate(None, WORLD, episodes=10, seed=3)
    assert relrl.evaluate(None, WORLD, episodes=1e1, seed=np.int64(3)) == plain


@pytest.mark.parametrize("option", ["episodes", "steps", "max_steps"])
def test_a_count_that_a_kernel_cannot_hold_is_refused(option):
    with pytest.raises(relrl.InputError, match=r"at most 1e\+18"):
        relrl.train(WORLD, learner="tiles", **{option: 2**64})


def test_functions_and_errors_can_go_to_another_process():
    assert pickle.loads(pickle.dumps(relrl.train)) is relrl.train
    assert pickle.loads(pickle.dumps(relrl.TrainingError("It broke.", None, "learned"))).training == "learned"
