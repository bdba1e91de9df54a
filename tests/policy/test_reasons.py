"""Reasons against the naive oracle, on seeded random programs. RELRL_TEST_SEEDS sets how many."""

import os

import pytest
from oracle import Oracle, UndefinedError
from random_programs import Case

import relrl
from relrl.logic.reader import parse_query, parse_rules
from relrl.logic.terms import Rule, Term
from relrl.policy.explaining.matching import Matcher
from relrl.policy.explaining.reasons import Prover
from relrl.policy.explaining.recording import Recording
from relrl.policy.explaining.replay import Replay


def prover_of(rules, facts):
    recording = Recording("", None, relrl.Signature("", {}, {}), rules, (), facts, (), (), "solved", None, 0)
    return Prover(Matcher(Replay(recording), {}), rules, {})


def flattened(reasons):
    return [each for reason in reasons for each in (reason, *flattened(reason.because))]


@pytest.mark.parametrize("seed", range(int(os.environ.get("RELRL_TEST_SEEDS", "40"))))
def test_all_that_is_given_as_a_reason_is_true(seed):
    case = Case(seed)
    asked, facts = [rule for rules in case.queries() for rule in rules], case.state()
    try:
        oracle = Oracle(case.rules, facts)
        truths = [bool(oracle.answers([rule])) for rule in asked]
    except UndefinedError:
        return
    prover = prover_of(case.rules, facts)
    for rule, holds in zip(asked, truths, strict=True):
        assert (prover.matcher.near_miss(rule.body, {}) is None) == holds, rule
        reasons = (prover.why_holds if holds else prover.why_fails)(rule.body, {})
        for reason in flattened(reasons):
            assert oracle.answers([Rule(Term("yes"), parse_query(reason.text))]), (rule, reason)


def test_a_recursive_fact_rests_on_its_shortest_proof_and_never_on_itself():
    rules = parse_rules("lit(X) :- wire(X, Y), lit(Y).  lit(X) :- source(X).")
    ring = [(one, other) for place in range(9) for one, other in [(place, (place + 1) % 9), ((place + 1) % 9, place)]]
    facts = [Term("source", 6), *(Term("wire", *pair) for pair in ring)]
    [reason] = prover_of(rules, facts).why_holds(parse_query("lit(0)"), {})
    assert [each.text for each in flattened(reason.because)] == [
        *("wire(0, 8)", "lit(8)", "wire(8, 7)", "lit(7)", "wire(7, 6)", "lit(6)", "source(6)")
    ]


def test_a_long_chain_is_cut_short_and_says_so():
    rules = parse_rules("lit(X) :- wire(X, Y), lit(Y).  lit(X) :- source(X).")
    facts = [Term("source", 5000), *(Term("wire", place, place + 1) for place in range(5000))]
    [reason] = prover_of(rules, facts).why_holds(parse_query("lit(0)"), {})
    assert (len(reason.because), reason.because[-1].text, reason.because[-1].note) == (8, "lit(7)", "and so on")
