import itertools
import random

import pytest
from agreement import DisagreementError, Plado, walk_together
from reference import Reference
from rich_worlds import PDDL_WORLDS, ROADS, Listed, domain_of, effect, problem_of, schema, write_pddl

from relrl.logic.terms import Term, Var
from relrl.worlds.blocks import blocks
from relrl.worlds.model import Problem, one_of
from relrl.worlds.pddl import pddl
from relrl.worlds.simulator import Simulator
from relrl.worlds.world import IllegalActionError


def simulate(domain, facts, goal, **options):
    return Simulator(Listed(domain, problem_of(facts, goal)), **options)


def named(name, facts):
    return {fact.args for fact in facts if fact.name == name}


@pytest.mark.parametrize("name", PDDL_WORLDS)
@pytest.mark.parametrize("kind", [Plado, Reference])
def test_random_walks_agree_with_other_simulators(name, kind, tmp_path):
    model, peer = pddl(*write_pddl(tmp_path, name)), kind(*write_pddl(tmp_path, name, plain=kind is Plado))
    taken, goals, _ = walk_together(model, peer, steps=600, seed=0)
    assert len({action[0] for action in taken}) == 3
    assert 0 < goals < len(taken)


@pytest.mark.parametrize(
    "change", [("(total-cost) 2", "(total-cost) 3"), ("(or (lit)", "(or"), ("(served ?p) (not", "(not")]
)
def test_such_a_walk_notices_a_difference(change, tmp_path):
    domain, problem = write_pddl(tmp_path, "lift")
    model = pddl(domain, problem)
    domain.write_text(domain.read_text().replace(*change))
    with pytest.raises(DisagreementError):
        walk_together(model, Reference(domain, problem), steps=600, seed=0)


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


def wander(world, seed, steps):
    rng, seen = random.Random(seed), [world.reset(seed)]
    for _ in range(steps):
        seen += [legal := world.legal_actions(), world.step(rng.choice(legal))]
    return seen


@pytest.mark.parametrize("name", [*PDDL_WORLDS, "blocks"])
def test_earlier_episodes_make_no_difference_even_to_the_order_of_actions(name, tmp_path):
    model = blocks("arrange", (3, 30)) if name == "blocks" else pddl(*write_pddl(tmp_path, name))
    used = Simulator(model)
    for seed in range(4):
        assert wander(used, seed, 150) == wander(Simulator(model), seed, 150)


def test_legal_actions_stay_right_when_their_memory_overflows():
    world, rng = Simulator(blocks("arrange", 12), max_steps=10**6), random.Random(0)
    facts = world.reset().facts
    for _ in range(3000):
        clear = [block for (block,) in named("clear", facts)]
        pairs = {*itertools.permutations(clear, 2), *((block, "table") for block in clear)} - named("on", facts)
        legal = world.legal_actions()
        assert sorted(legal) == sorted(("move", *pair) for pair in pairs)
        facts = world.step(rng.choice(legal)).facts


def test_steps_that_outgrow_every_buffer_are_taken_once():
    names = [f"n{number}" for number in range(60)]
    spread = [
        effect(adds="pair(X, Y)", when="object(X), object(Y)", cost=1),
        *one_of(Term("u"), (0.5, [effect(cost=1)])),
    ]
    domain = domain_of(
        {"pair": 2}, schema("spread.", *spread), schema("cut(X, Y) :- pair(X, Y).", effect(deletes="pair(X, Y)"))
    )
    world = Simulator(Listed(domain, Problem("big", dict.fromkeys(names, "object"), (), (Term("pair", "n0", "n0"),))))
    first = world.legal_actions(), world.step(("spread",)), world.legal_actions()
    assert (len(named("pair", first[1].facts)), len(first[2])) == (3600, 3601)
    assert first[1].reward in (-3600, -3601)
    world.reset(0)
    assert (world.legal_actions(), world.step(("spread",)), world.legal_actions()) == first
