import pytest
from rich_worlds import PDDL_WORLDS, ROADS, Listed, domain_of, effect, problem_of, schema, write_pddl
from walks import Plado, walk_together

from relrl.logic.terms import Var
from relrl.worlds.blocks import blocks
from relrl.worlds.pddl import pddl
from relrl.worlds.simulator import Simulator
from relrl.worlds.world import IllegalActionError


def simulate(domain, facts, goal, **options):
    return Simulator(Listed(domain, problem_of(facts, goal)), **options)


def named(name, facts):
    return {fact.args for fact in facts if fact.name == name}


@pytest.mark.parametrize("name", PDDL_WORLDS)
def test_random_walks_agree_with_plado(name, tmp_path):
    model, peer = pddl(*write_pddl(tmp_path, name)), Plado(*write_pddl(tmp_path, name, plain=True))
    taken, goals = walk_together(model, peer, steps=600, seed=0)
    assert len({action[0] for action in taken}) == 3
    assert 0 < goals < len(taken)


def test_deletes_come_before_adds():
    assert named("at", simulate(ROADS, "at(a), road(a, a)", "at(b)").step(("drive", "a", "a")).facts) == {("a",)}


@pytest.mark.parametrize("order", [1, -1])
def test_an_add_wins_over_another_effects_delete(order):
    effects = [effect(adds="lit(X)", when="wired(X)"), effect(deletes="lit(X)", when="lit(X)")]
    domain = domain_of({"lit": 1, "wired": 1}, schema("flick.", *effects[::order]))
    step = simulate(domain, "lit(a), lit(b), wired(b), wired(c)", "false").step(("flick",))
    assert named("lit", step.facts) == {("b",), ("c",)}


def test_conditions_are_judged_in_the_state_before_the_action():
    domain = domain_of({"at": 1, "next": 2}, schema("shift.", effect("at(Y)", "at(X)", when="at(X), next(X, Y)")))
    step = simulate(domain, "at(a), at(b), next(a, b), next(b, c), next(c, d)", "at(d)").step(("shift",))
    assert named("at", step.facts) == {("b",), ("c",)}


@pytest.mark.parametrize("action", [("drive", "b", "c"), ("drive", "a", "nowhere"), ("drive", "a"), ("fly", "a", "b")])
def test_an_illegal_action_raises_and_changes_nothing(action):
    world = simulate(ROADS, "at(a), road(a, b), road(b, c)", "at(c)", max_steps=2)
    with pytest.raises(IllegalActionError, match=f"{action[0]}.* is not a legal action"):
        world.step(action)
    assert world.legal_actions() == [("drive", "a", "b")]
    step = world.step(("drive", "a", "b"))
    assert (named("at", step.facts), step.truncated) == ({("b",)}, False)


def test_problems_with_the_same_objects_keep_their_own_static_facts():
    problems = [problem_of(f"at(a), road(b, c), road(a, {end})", "at(c)") for end in "bc"]
    world = Simulator(Listed(ROADS, *problems))
    for end in "bcbc":
        world.reset()
        assert world.legal_actions() == [("drive", "a", end)]
        assert world.step(("drive", "a", end)).terminated == (end == "c")


def test_an_action_with_many_witnesses_is_listed_once():
    domain = domain_of({"road": 2}, schema("leave(A) :- road(A, _)."))
    assert simulate(domain, "road(a, b), road(a, c)", "false").legal_actions() == [("leave", "a")]


def test_a_cost_is_due_for_each_binding_of_its_condition():
    domain = domain_of({"bill": 2}, schema("pay.", effect(when="bill(_, N)", cost=Var("N")), effect(cost=0.5)))
    assert simulate(domain, "bill(a, 2), bill(b, 2), bill(c, 3)", "false").step(("pay",)).reward == -7.5


def test_a_negative_cost_is_a_reward():
    domain = domain_of({"rich": 0}, schema("win.", effect(adds="rich", cost=-1)))
    step = simulate(domain, "true", "rich").step(("win",))
    assert (step.reward, step.terminated) == (1, True)


def test_a_negative_goal_holds_once_its_fact_is_gone():
    world = simulate(ROADS, "at(a), road(a, b)", "not at(a)")
    assert not world.solved
    assert world.step(("drive", "a", "b")).terminated


@pytest.mark.parametrize(("goal", "ending"), [("at(b)", (True, False)), ("at(c)", (False, True))])
def test_the_step_limit_truncates_only_an_unsolved_episode(goal, ending):
    step = simulate(ROADS, "at(a), road(a, b)", goal, max_steps=1).step(("drive", "a", "b"))
    assert (step.terminated, step.truncated) == ending


def test_facts_may_mix_names_numbers_and_terms():
    world = simulate(ROADS, "at(a), road(a, 1), road(a, cell(1, 2)), road(a, b)", "at(cell(1, 2))")
    assert {action.args[1] for action in world.legal_actions()} == {1, ("cell", 1, 2), "b"}
    assert world.step(("drive", "a", ("cell", 1, 2))).terminated


def test_a_seed_repeats_the_episodes():
    world = Simulator(blocks("arrange", 6))
    first, again, other = ([world.reset(seed), world.reset()] for seed in (1, 1, 2))
    assert first == again != other
    assert first[0] != first[1]
