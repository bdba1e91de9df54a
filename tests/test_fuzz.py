"""A short run of benchmarks/fuzz.py, and the faults that long ones have found."""

import shutil

import fuzz
import pytest

import relrl

NESTED = "aggregate_all(count, " * 40 + "on(_, _)" + ", _)" * 40


@pytest.mark.parametrize("name", fuzz.READERS)
def test_changed_files_are_read_or_get_a_located_error(name, tmp_path):
    outcomes = {trial.outcome: trial.content for trial in fuzz.trials(name, tmp_path, 150)}
    assert outcomes.keys() == {fuzz.READ, fuzz.REFUSED}, outcomes


@pytest.mark.parametrize("name", fuzz.READERS)
def test_the_samples_are_valid(name):
    reader = fuzz.READERS[name]
    assert {fuzz.outcome(reader, sample) for sample in (fuzz.SAMPLES / reader.samples).iterdir()} == {fuzz.READ}


@pytest.mark.parametrize(
    ("error", "outcome"), [(relrl.InputError("Somewhere."), "not located"), (KeyError(1), "KeyError")]
)
def test_a_fault_is_told_from_a_refusal(error, outcome, tmp_path):
    def use(folder):
        raise error

    assert fuzz.outcome(fuzz.Reader("", "", use), tmp_path).startswith(outcome)


@pytest.fixture
def changed(tmp_path):
    def use(name, file, old, new):
        reader, (sample, _, file) = fuzz.READERS[name], file.partition("/")
        path = shutil.copytree(fuzz.SAMPLES / reader.samples / sample, tmp_path / sample) / file
        assert old in path.read_text()
        path.write_text(path.read_text().replace(old, new, 1))
        reader.use(tmp_path / sample)

    return use


def test_aggregates_within_aggregates_take_no_exponential_time(changed):
    changed("prolog", "blocks/rules.pl", "eq(X, X).", f"eq(X, X). deep :- {NESTED}.")


@pytest.mark.parametrize(
    ("name", "file", "old", "new", "message"),
    [
        ("ace-data", "models/data.kb", "worth(0.0)", "worth(1.5NaN)", "data.kb:2:7: 1.5NaN is not a finite number."),
        ("ace-settings", "keys/data.s", "cases(1)", f"cases({2**63})", "data.s:11:1: .* beyond the limit of 1e"),
        ("ace-settings", "keys/data.s", "rmode(fragile", "rmode(is", "data.s:6:1: is/1 has no type"),
        ("ace-settings", "models/data.s", "worth(X), X", "worth(f(X), X), X", "data.s:3:1: expected an atom and"),
        ("problem", "lift/problem.pddl", "first) 1", "first) 1e308", "problem.pddl:4:.* limit on a cost or a reward"),
        ("ace-data", "keys/data.kb", "p2, empty", "p2, f(X)", "data.kb:2:1: the value of .* has a variable"),
        ("policy", "p-tree/policy.pl", "on, [block, object]", "on, [block, number]", "policy.pl:22:1: .* is a number"),
        ("ace-settings", "keys/data.s", "cases(1)", r"cases('\xd800\')", "data.s:11:1: bad setting"),
        ("policy", "p-tree/policy.pl", "B) :- on(A, B).", "B) :- on(on(A, B), B).", "policy.pl:22:1: .* inside a term"),
        ("modes", "untyped/modes.s", "goal_on(A, B)", "A < B", "modes.s: .* nothing binds"),
    ],
)
def test_what_fuzzing_found_is_refused_at_its_place(changed, name, file, old, new, message):
    with pytest.raises(relrl.InputError, match=message):
        changed(name, file, old, new)
