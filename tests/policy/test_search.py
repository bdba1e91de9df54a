"""Searched plans against plado, and the search's verdicts against a literal interpreter that lists every state."""

import os
import random

import pytest
from paper_trees import MAKE_ON, blocks_policy
from random_pddl import Writer
from reference import Reference
from rich_worlds import PDDL_WORLDS, Listed, domain_of, effect, problem_of, schema, write_pddl
from small_worlds import (
    FERRY,
    ROADS,
    ferry_policy,
    ferry_problem,
    is_valid_plan,
    roads_policy,
    roads_problem,
    write_world,
)

import relrl
from relrl import InputError
from relrl.policy.search.grounding import Grounder
from relrl.policy.search.task import NOTHING, Task
from relrl.worlds.dynamics import Dynamics

SEEDS = range(int(os.environ.get("RELRL_TEST_SEEDS", 60)))

# Half of all arrangements cannot be reached, and no relaxation shows it.
SLIDING = """
(define (domain sliding)
  (:predicates (at ?tile ?cell) (gap ?cell) (next ?a ?b))
  (:action slide :parameters (?tile ?from ?to)
    :precondition (and (at ?tile ?from) (gap ?to) (next ?from ?to))
    :effect (and (at ?tile ?to) (gap ?from) (not (at ?tile ?from)) (not (gap ?to)))))
"""


def sliding_problem(width, tiles):
    """The tiles, row by row, are to be sorted. The last cell is the gap."""
    cells = range(len(tiles) + 1)
    pairs = [(a, b) for a in cells for b in cells if abs(a // width - b // width) + abs(a % width - b % width) == 1]
    return f"""(define (problem p) (:domain sliding)
      (:objects {" ".join(f"c{cell}" for cell in cells)} {" ".join(f"t{tile}" for tile in tiles)})
      (:init (gap c{len(tiles)}) {" ".join(f"(next c{a} c{b})" for a, b in pairs)}
             {" ".join(f"(at t{tile} c{cell})" for cell, tile in enumerate(tiles))})
      (:goal (and {" ".join(f"(at t{tile} c{tile})" for tile in tiles)})))"""


@pytest.fixture
def search_one(tmp_path):
    def search(policy, domain, problem, **options):
        paths = write_world(tmp_path, domain, {"p.pddl": problem})
        [outcome] = relrl.solve(policy, relrl.pddl(*paths), search=True, plans=tmp_path / "out", **options)
        assert not outcome.solved or is_valid_plan(paths[0], outcome.problem, outcome.plan)
        return outcome

    return search


def distances(reference):
    """The fewest steps to each state that can be reached."""
    found, frontier = {reference.start: 0}, [reference.start]
    for state in frontier:
        for action in reference.actions(state):
            [(successor, _, _)] = reference.outcomes(state, action)
            if successor not in found:
                found[successor] = found[state] + 1
                frontier.append(successor)
        if len(found) > 150:
            pytest.skip("too many states for the interpreter")
    return found


def cost_of(reference, actions):
    state, cost = reference.start, 0
    for action in actions:
        assert action in reference.actions(state)
        [(state, reward, _)] = reference.outcomes(state, action)
        cost -= reward
    assert reference.is_goal(state)
    return cost


@pytest.mark.parametrize("seed", SEEDS)
def test_it_finds_a_plan_just_when_there_is_one(seed, tmp_path):
    domain, problem = Writer(seed, chance=False).write(tmp_path)
    states = list(distances(Reference(domain, problem)))
    writer, start = Writer(seed), problem.read_text().partition("(:goal")[0]
    goals = [writer.condition(["k", "x", "y"], 3) for _ in range(3)]
    # Random conditions mostly hold at once or never, so the last state to be found is described too.
    literals = [f"({' '.join(fact)})" for fact in sorted(states[-1])]
    literals += [f"(not ({' '.join(fact)}))" for fact in sorted(states[0] - states[-1])]
    goals += [f"(and {' '.join(literals)} {more})" for more in ("", goals[0], f"(not {goals[0]})")]
    for goal in goals:
        problem.write_text(f"{start} (:goal {goal}))")
        reference = Reference(domain, problem)
        [outcome] = relrl.solve(None, relrl.pddl(domain, problem), search=True)
        assert (outcome.solved, not outcome.unsolvable) == (any(map(reference.is_goal, states)),) * 2
        assert not outcome.solved or outcome.cost == cost_of(reference, outcome.actions)


@pytest.mark.parametrize("name", PDDL_WORLDS)
def test_plans_are_valid_with_conditions_costs_and_derived_predicates(name, tmp_path):
    paths = write_pddl(tmp_path, name)
    [outcome] = relrl.solve(None, relrl.pddl(*paths), search=True)
    assert outcome.cost == cost_of(Reference(*paths), outcome.actions)


@pytest.mark.parametrize("seed", range(6))
def test_sliding_tiles_are_sorted_just_when_their_permutation_is_even(search_one, seed):
    tiles = random.Random(seed).sample(range(5), 5)
    even = sum(a > b for index, a in enumerate(tiles) for b in tiles[index:]) % 2 == 0
    outcome = search_one(None, SLIDING, sliding_problem(3, tiles))
    assert (outcome.status, outcome.unsolvable) == (("solved", False) if even else ("stuck", True))
    assert even or outcome.expanded >= 6 * 5 * 4 * 3


def test_it_sorts_fifteen_tiles(search_one):
    assert search_one(None, SLIDING, sliding_problem(4, [*range(14, 1, -1), 0, 1])).solved


def test_a_problem_that_the_policy_solves_is_not_searched(search_one):
    outcome = search_one(ferry_policy(), FERRY, ferry_problem(2))
    assert (outcome.steps, outcome.searched, outcome.expanded, outcome.reason) == (7, False, 0, None)


@pytest.mark.parametrize("rules", ["", "sail(_, _).", "board(_, _). sail(_, north). sail(_, east)."])
def test_a_failed_policy_is_rescued_and_the_plan_is_counted_apart(search_one, rules):
    outcome = search_one(ferry_policy(rules), FERRY, ferry_problem(3))
    assert (outcome.status, outcome.steps, outcome.searched) == ("solved", 11, True)
    assert outcome.reason.startswith("The policy failed. ")


def test_it_backs_out_of_the_policys_dead_end(search_one):
    detour = roads_problem(("a", "b", 2), ("b", "home", 3), ("a", "c", 1))
    outcome = search_one(roads_policy("drive(_, c)."), ROADS, detour)
    assert (outcome.actions, outcome.cost) == ((("drive", "a", "b"), ("drive", "b", "home")), 5)


@pytest.mark.parametrize("by_call", [False, True])
def test_the_policy_carries_a_search_that_has_no_other_clue(by_call):
    """A domain that counts has no relaxed plans. The policy lacks only the first step."""
    domain = domain_of(
        {"turns": 1, "mess": 1, "ready": 0},
        schema("wake :- not ready.", effect(adds="ready")),
        schema("turn :- ready.", effect(adds="turns(M)", deletes="turns(N)", when="turns(N), M is N + 1")),
        schema("fiddle :- ready.", effect(adds="mess(N)", when="turns(N)")),
    )
    world = Listed(domain, problem_of("turns(0)", "turns(N), N >= 1000"))
    policy = relrl.Policy(domain.signature, (schema("turn :- ready.").rule,))
    if by_call:
        finish = relrl.subroutine(policy, "finish :- turns(N), N >= 1000")
        policy = relrl.Policy(domain.signature, (schema("finish.").rule,), subroutines=(finish,))
    [guided], [unguided] = (relrl.solve(guide, world, search=True) for guide in (policy, None))
    assert guided.actions == unguided.actions == (("wake",), *[("turn",)] * 1000)
    assert guided.expanded < 500 < 1000 < unguided.expanded


def test_a_policy_with_subroutines_guides_it_too():
    policy, world = blocks_policy("makeOn(A, B) :- goal_on(A, B), A \\= c.", MAKE_ON), relrl.blocks("tower", 12)
    outcomes = relrl.solve(policy, world, search=True, first=3)
    assert [(outcome.solved, outcome.searched) for outcome in outcomes] == [(True, True)] * 3


@pytest.mark.parametrize(
    ("limit", "name", "sentence"),
    [
        ({"time_limit": 0.1}, "time", "The search reached its time limit of 0.1 s after "),
        ({"memory_limit": 3}, "memory", "The search reached its memory limit of 3 MB after "),
        ({"memory_limit": 1}, "memory", "The search reached its memory limit of 1 MB after "),
    ],
)
def test_it_says_which_limit_ended_it(search_one, limit, name, sentence):
    outcome = search_one(None, SLIDING, sliding_problem(4, [1, 0, *range(2, 15)]), **limit)
    assert (outcome.status, outcome.limit, outcome.unsolvable, outcome.searched) == ("timeout", name, False, True)
    assert outcome.reason.startswith(sentence)


def test_a_plan_over_the_step_limit_does_not_count(search_one):
    outcome = search_one(None, FERRY, ferry_problem(1), max_steps=2)
    assert (outcome.status, outcome.limit, outcome.unsolvable) == ("timeout", "steps", False)


@pytest.mark.parametrize("options", [{"memory_limit": 100}, {"memory_limit": 0, "search": True}])
def test_a_memory_limit_must_be_positive_and_for_a_search(options):
    with pytest.raises(InputError, match="memory limit"):
        relrl.solve(None, relrl.blocks("on", 3), **options)


def test_a_search_is_the_same_each_time(search_one):
    first, second = (search_one(None, SLIDING, sliding_problem(3, [7, 6, 5, 4, 3, 2, 1, 0])) for _ in range(2))
    assert (first.actions, first.expanded) == (second.actions, second.expanded)


@pytest.mark.parametrize(
    ("goal", "steps"),
    [
        ("at(d)", 3),
        ("at(b), at(e)", 2),
        ("not at(a)", 1),
        ("at(X), road(X, d)", 2),
        ("not (road(X, _), not seen(X))", 2),
        ("at(d) ; at(e)", 1),
        ("at(a)", 0),
        ("at(z)", -1),
        ("not seen(a)", -1),
    ],
)
def test_the_estimate_is_the_length_of_a_relaxed_plan(goal, steps):
    drive = schema("drive(A, B) :- at(A), road(A, B).", effect(adds="at(B), seen(B)", deletes="at(A)"))
    dynamics = Dynamics(domain_of({"at": 1, "road": 2, "seen": 1}, drive))
    problem = problem_of("at(a), seen(a), road(a, b), road(b, c), road(c, d), road(a, e)", goal)
    task = Task(dynamics, Grounder(dynamics), problem, float("inf"), 2**30)
    assert task.assess(NOTHING, task.focus) == steps


@pytest.mark.parametrize("goal", ["stack", "unstack", "tower", "arrange"])
def test_it_solves_the_built_in_worlds(goal):
    world = relrl.blocks(goal, 8)
    for outcome, problem in zip(relrl.solve(None, world, search=True, first=3), world.problems(), strict=False):
        assert world.optimum(problem) <= outcome.steps <= 16
