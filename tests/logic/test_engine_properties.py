"""The engine against the naive oracle, on seeded random programs. RELRL_TEST_SEEDS sets how many."""

import os
from contextlib import suppress

import numpy as np
import pytest
from oracle import Oracle, UndefinedError
from random_programs import Case

from relrl.errors import InputError
from relrl.logic.engine import Database, Program, packs
from relrl.logic.engine import layout as at
from relrl.logic.terms import Rule, Term
from relrl.policy import acting

SEEDS = int(os.environ.get("RELRL_TEST_SEEDS", "40"))


class Trial:
    """A random case, compiled."""

    def __init__(self, seed, **options):
        self.case = Case(seed)
        self.program = Program(self.case.rules)
        self.asked = self.case.queries()
        self.queries = [self.program.compile(rules, **options) for rules in self.asked]

    def database(self, state):
        return Database(self.program, self.program.symbols.encode(state))

    def expected(self, state):
        """The answers to each query, or None if the state makes a rule divide by zero."""
        with suppress(UndefinedError):
            oracle = Oracle(self.case.rules, state)
            return [oracle.answers(rules) for rules in self.asked]

    def check(self, database, state):
        if (expected := self.expected(state)) is None:
            # Whatever comes of it, later states must be right again.
            with suppress(InputError):
                self.answers(database)
        else:
            assert self.answers(database) == expected, self.case.text

    def answers(self, database):
        return [set(database.solutions(query)) for query in self.queries]

    def step(self, database, state):
        added, deleted = self.case.change(state)
        database.update(added, deleted)
        return set(state).difference(deleted).union(added)


def seeds(block):
    """Each test has cases of its own."""
    return pytest.mark.parametrize("seed", range(block * 10**6, block * 10**6 + SEEDS))


def defined_cases(block, **options):
    """Trials, each with a state in which no rule divides by zero, and the answers there."""
    for seed in range(block * 10**6, block * 10**6 + SEEDS):
        trial = Trial(seed, **options)
        state = trial.case.state()
        if (expected := trial.expected(state)) is not None:
            yield trial, state, expected


def test_answers_are_the_oracles():
    sizes = []
    for trial, state, expected in defined_cases(0):
        database = trial.database(state)
        assert trial.answers(database) == expected, trial.case.text
        assert [database.holds(query) for query in trial.queries] == list(map(bool, expected))
        sizes += map(len, expected)
    assert sum(size > 1 for size in sizes) > SEEDS / 2, "the cases are too dull to show anything"


@seeds(1)
def test_answers_stay_right_through_updates(seed):
    trial = Trial(seed)
    database = trial.database(state := trial.case.state())
    for _ in range(8):
        trial.check(database, state)
        for _ in range(trial.case.random.choice([1, 1, 2])):
            state = trial.step(database, state)


def test_order_never_changes_answers():
    for trial, state, expected in defined_cases(2):
        program = Program(trial.case.shuffled(trial.case.rules))
        database = Database(program)
        database.update(reversed(state))
        queries = [program.compile(trial.case.shuffled(rules)) for rules in trial.asked]
        assert [set(database.solutions(query)) for query in queries] == expected, trial.case.text


def test_distinct_queries_give_each_answer_once():
    for trial, state, expected in defined_cases(3, distinct=True):
        database = trial.database(state)
        for query, answers in zip(trial.queries, expected, strict=True):
            assert len(database.solutions(query)) == database.count(query) == len(answers), trial.case.text
            assert len(database.solutions(query, most=2)) == min(2, len(answers))


def test_given_arguments_select_the_answers_that_start_with_them():
    for trial, state, expected in defined_cases(4):
        database = trial.database(state)
        for query, answers in zip(trial.queries, expected, strict=True):
            length = trial.case.random.randint(0, len(query.head))
            for start in {("a",) * length, (1,) * length, *(answer.args[:length] for answer in answers)}:
                [given] = database.atoms([Term("given", *start)], "givens")
                selected = {answer for answer in answers if answer.args[:length] == start}
                assert set(database.solutions(query, given=given)) == selected, trial.case.text


def test_packs_say_which_queries_hold_in_each_example():
    for trial, state, _ in defined_cases(5):
        examples = [[fact for fact in trial.case.facts(size) if fact not in state] for size in (0, 1, 3, 8, 8)]
        known = [(facts, answers) for facts in examples if (answers := trial.expected(state + facts)) is not None]
        known = trial.case.random.choices(known, k=20)
        database = trial.database(state)
        atoms = database.atoms([fact for facts, _ in known for fact in facts])
        start = np.cumsum([0, *(len(facts) for facts, _ in known)], dtype=np.int32)
        tests = [packs.Test(packs.Check(q.address, 0, 0, False, 0), n, ()) for n, q in enumerate(trial.queries)]
        plan, nothing = packs.plan_of([(trial.program.compile([Rule(Term("always"))]), tests)]), np.empty(0, np.int64)
        cells = np.full((20, len(tests)), packs.UNKNOWN, np.uint8)
        spans = np.column_stack([start[:-1], start[1:], *np.zeros((2, 20), np.int32)])
        examples = packs.Examples(nothing, atoms, spans, np.zeros(4, np.int32))
        database.run(packs.run_packs, plan, nothing, examples, np.arange(20, dtype=np.int32), cells)
        assert (cells == packs.TRUE).tolist() == [list(map(bool, answers)) for _, answers in known], trial.case.text


@seeds(6)
def test_queries_can_be_added_to_a_live_database(seed):
    trial = Trial(seed)
    waiting = trial.case.random.sample(trial.asked, len(trial.asked))
    trial.program, trial.asked, trial.queries = Program(trial.case.rules), [], []
    database = trial.database(state := trial.case.state())
    for rules in waiting:
        trial.asked.append(rules)
        trial.queries.append(trial.program.compile(rules))
        trial.check(database, state)
        state = trial.step(database, state)


@seeds(7)
def test_the_heap_can_fill_up_at_any_moment(seed):
    trial = Trial(seed, distinct=True)
    database = trial.database(state := trial.case.state())
    for _ in range(4):
        state = trial.step(database, state)
        nearly_full = database.heap[at.TABLE] - trial.case.random.randrange(150)
        database.heap[at.FREE] = max(database.heap[at.FREE], nearly_full)
        trial.check(database, state)


def test_a_copy_goes_its_own_way():
    for trial, state, _ in defined_cases(8):
        original = trial.database(state)
        databases, states = [original, original.copy()], [state, state]
        for turn in (0, 1, 0, 1):
            states[turn] = trial.step(databases[turn], states[turn])
            trial.check(databases[1 - turn], states[1 - turn])


def test_shuffling_reaches_every_answer_and_nothing_else():
    for trial, state, expected in defined_cases(9):
        database = trial.database(state)
        for query, answers in zip(trial.queries, expected, strict=True):
            rules, chosen = np.array([query.address], np.int32), set()
            for attempt in range(100_000):
                chosen.add(database.run(acting.choose, rules, acting.RANDOM_MATCH))
                if attempt >= 30 and len(chosen) >= len(answers):
                    break
            assert chosen == (set(database.atoms(answers, "answer").tolist()) or {0}), trial.case.text
