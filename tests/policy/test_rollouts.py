import math
from collections import Counter
from dataclasses import replace

import pytest
from reference import Reference
from rich_worlds import PDDL_WORLDS, ROADS, Listed, domain_of, effect, problem_of, schema, write_pddl

import relrl
from relrl.errors import InputError
from relrl.logic.reader import parse_rules
from relrl.logic.terms import Term
from relrl.policy.policy import Policy
from relrl.policy.rollouts import rollouts
from relrl.worlds.model import one_of

FORK = "at(a), road(a, b), road(a, c), road(a, d), road(b, home), road(c, a)"


@pytest.mark.parametrize("name", PDDL_WORLDS)
def test_every_step_is_one_that_the_reference_takes(name, tmp_path):
    paths = write_pddl(tmp_path, name)
    played, reference = rollouts(None, relrl.pddl(*paths), episodes=100, max_steps=40), Reference(*paths)
    assert played.starts[-1] > 1024
    for episode in range(len(played)):
        state, states = reference.start, list(played.states(episode))
        rewards = played.rewards[played.starts[episode] : played.starts[episode + 1]]
        for action, facts, reward in zip(played.actions(episode), states[1:], rewards, strict=True):
            assert action in reference.actions(state)
            assert not reference.is_goal(state)
            [(state, expected, _)] = reference.outcomes(state, action)
            assert (facts ^ states[0], reward) == (state ^ reference.start, expected)
        assert played.solved[episode] == reference.is_goal(state)
        assert played.solved[episode] or played.lengths[episode] == 40 or not reference.actions(state)


def test_random_actions_are_uniform_and_a_dead_end_ends_the_episode():
    played = rollouts(None, Listed(ROADS, problem_of(FORK, "at(home)")), episodes=3000)
    assert Counter(played.actions(episode)[0][2] for episode in range(3000)) == pytest.approx(
        dict.fromkeys("bcd", 1000), abs=100
    )
    assert played.solved.mean() == pytest.approx(0.5, abs=0.04)


def test_a_policy_reaches_its_exact_expected_return():
    toss = one_of(Term("u"), (0.25, [effect(adds="won")]))
    domain = domain_of({"won": 0}, schema("toss.", effect(cost=1), *toss), schema("wait.", effect(cost=5)))
    world = Listed(domain, replace(problem_of("true", "won"), goal_reward=10, discount=0.5))
    played = rollouts(Policy(domain.signature, parse_rules("toss.")), world, episodes=10_000)
    # v = -1 + 0.25 * 10 + 0.75 * 0.5 * v
    assert played.returns.mean() == pytest.approx(2.4, abs=4 * played.returns.std() / math.sqrt(10_000))
    assert (played.solved.all(), played.lengths.mean()) == (True, pytest.approx(4, abs=0.15))


def test_each_problem_keeps_its_own_facts_and_goal():
    problems = [problem_of(f"at(a), road(a, {end})", f"at({goal})") for end, goal in ("bb", "cb", "ca")]
    played = rollouts(None, Listed(ROADS, *problems), episodes=5)
    assert played.problems == [problems[index] for index in (0, 0, 1, 1, 2)]
    assert played.solved.tolist() == [True, True, False, False, True]
    assert [played.actions(episode) for episode in (0, 2, -1)] == [[("drive", "a", "b")], [("drive", "a", "c")], []]


def test_a_seed_repeats_rollouts_that_outgrow_their_heap():
    first, again, other = (rollouts(None, relrl.blocks("tower", 60), episodes=2, seed=seed) for seed in (1, 1, 2))
    assert first.actions(1) == again.actions(1) != other.actions(1)
    assert first.lengths.tolist() == [7100, 7100]
    *_, last = first.states(1)
    assert len([fact for fact in last if fact.name == "on"]) == 60


def test_no_episodes_are_refused():
    with pytest.raises(InputError, match="at least 1"):
        rollouts(None, relrl.blocks("on"), episodes=0)
