"""On large problems, rules get indexes, which must change no matches, and keep the work of a step from growing."""

import random

import pytest
from paper_trees import blocks_policy
from rich_worlds import domain_of, effect, problem_of, schema

import relrl
from relrl.logic.reader import parse_rules
from relrl.policy import player
from relrl.policy.accuracy import _matches
from relrl.policy.indexing import LARGE, Indexer
from relrl.policy.player import Player

ARRANGE = """
move(A, B) :- unachieved_on(A, B), not misplaced(B).
move(A, table) :- misplaced(A).
:- section(background).
misplaced(X) :- unachieved_on(X, _).
misplaced(X) :- on(X, Y), misplaced(Y).
"""

BY_CALLS = ARRANGE.replace("move(A, B)", "makeOn(A, B)").replace("move(A, table) :- misplaced(A).", "")

MAKE_ON = """
:- subroutine(makeOn).
move(A, B) :- goal_on(A, B).
move(A, table) :- in_the_way(A).
:- section(subgoal).
makeOn(A, B) :- on(A, B).
:- section(background).
in_the_way(X) :- on(X, Y), block(Y), (goal_on(Y, _) ; goal_on(_, Y) ; in_the_way(Y)).
"""

SWITCHES = domain_of(
    {"p": 1, "q": 1, "r": 2, "fixed": 2},
    schema("set(A, B) :- object(A), object(B), not r(A, B).", effect(adds="r(A, B), p(A)", deletes="q(B)")),
    schema("reset(A, B) :- r(A, B).", effect(adds="q(A)", deletes="r(A, B), p(B)")),
)


def random_rule(rng):
    def atom(names):
        name = rng.choice(["p", "q", "r", "fixed", "unachieved_r"])
        return f"{name}({', '.join(rng.choices(names, k=1 if name in 'pq' else 2))})"

    forms = [
        lambda: atom("ABC"),
        lambda: atom("ABC_a"),
        lambda: f"not {atom('AB_')}",
        lambda: f"({atom('AB')} ; {atom('ABa')})",
        lambda: r"A \= B",
    ]
    body = ", ".join(rng.choice(forms)() for _ in range(rng.randint(1, 4)))
    return f"{rng.choice(['set', 'reset'])}(A, B) :- {body}."


@pytest.mark.parametrize("seed", range(20))
def test_indexes_change_no_rules_matches(seed):
    rng = random.Random(seed)
    policy = relrl.Policy(SWITCHES.signature, parse_rules(" ".join(random_rule(rng) for _ in range(6))))
    problem = problem_of("fixed(a, b), fixed(b, c), fixed(c, c), p(d)", "r(a, b), r(b, d), r(c, c), r(d, a)")
    played = Player(policy, SWITCHES)
    state = played.dynamics.start(problem)
    indexed = Indexer(played.dynamics, played.chooser).routines(state).rules
    assert indexed.tolist() != played.rules.tolist()
    facts = [(name, x) for name in "pq" for x in "abcd"] + [("r", x, y) for x in "abcd" for y in "abcd"]
    for _ in range(25):
        state.update(rng.sample(facts, 2), rng.sample(facts, 2))
        for place in range(6):
            plain, quick = (state.read_atoms(_matches, rules[place : place + 1]) for rules in (played.rules, indexed))
            assert set(plain) == set(quick)


def work_per_step(policy, world):
    [problem, *_] = world.problems()
    episode = Player(policy, world.domain).play(problem, 10**6)
    assert episode.status == "solved"
    return episode.state.work / len(episode.actions)


@pytest.mark.parametrize(("parts", "gain"), [((ARRANGE,), 4), ((BY_CALLS, MAKE_ON), 1.5)], ids=["flat", "with calls"])
def test_the_work_of_a_step_does_not_grow_with_the_blocks(monkeypatch, parts, gain):
    policy = blocks_policy(*parts)
    smaller, larger = (work_per_step(policy, relrl.blocks("arrange", size)) for size in (LARGE, 4 * LARGE))
    assert larger < 1.5 * smaller
    monkeypatch.setattr(player, "LARGE", 10 * LARGE)
    assert work_per_step(policy, relrl.blocks("arrange", LARGE)) > gain * smaller


def test_a_large_problem_does_not_change_the_plans_of_later_ones():
    world, played = relrl.blocks("arrange", 30), Player(blocks_policy(ARRANGE), relrl.blocks("on", 3).domain)
    before = played.play(world.problems()[0], 1000).plan
    played.play(relrl.blocks("arrange", LARGE).problems()[0], 1)
    assert played.play(world.problems()[0], 1000).plan == before


@pytest.mark.parametrize(
    ("counted", "counts", "is_kept"),
    [
        ("p(X), r(X, _)", (300, 298), True),
        ("p(_), q(_)", (600, 598), False),
        ("p(X), r(X, Y), r(_, Y)", (300 * 300, 298 * 299), False),
    ],
    ids=["a small join", "a product", "a large join"],
)
def test_a_count_of_a_small_join_follows_changes_without_counting_again(counted, counts, is_kept):
    rules = parse_rules("reset(A, B) :- stock(N), N > 0, spare(N).")
    background = parse_rules(f"stock(N) :- aggregate_all(count, ({counted}), N).  spare(N) :- stock(N), q(_).")
    played = Player(relrl.Policy(SWITCHES.signature, rules, background), SWITCHES)
    state = played.dynamics.start(problem_of("q(a), q(b)", "p(a)"))
    state.update([fact for n in range(300) for fact in (("p", n), ("r", n, "a"))])
    Indexer(played.dynamics, played.chooser).routines(state)
    assert state.facts(("spare", 1)) == [("spare", counts[0])]
    work = state.work
    state.update([], [("p", 0), ("r", 1, "a")])
    assert state.facts(("spare", 1)) == [("spare", counts[1])]
    assert (state.work - work < 200) == is_kept
