import os
import pickle
import random
import subprocess
import sys
from pathlib import Path

import pytest
import small_worlds
from small_worlds import FERRY, ferry_policy, ferry_problem, write_world

import relrl
from relrl import InputError, NoAction, Term
from relrl.policy.file import parse_policy

START = ["at-ferry(west)", "empty", "at(c1, west)"]
GOAL = ["at(c1, east)"]

FARM = """:- relrl_format(1).
{rules}
:- section(background).
lonely(X) :- in(X, _), not together(X).
:- section(axioms).
together(X) :- in(X, Pen), in(Y, Pen), X \\= Y.
:- section(signature).
domain(farm).
type(animal, [object]). type(goat, [animal]). type(hen, [animal]). type(pen, [object]). constant(yard, pen).
predicate(in, [animal, pen]). predicate(milked, [goat]). predicate(together, [animal]).
predicate(weight, [animal, number]).
action(visit, [object]).
:- end.
"""


def started(facts=START, goal=GOAL, objects=None, policy=None, seed=None):
    agent = (policy or ferry_policy()).agent(seed=seed)
    agent.reset(facts, goal, objects)
    return agent


def on_the_farm(rules, facts, goal=(), objects=None):
    return started(facts, goal, objects, parse_policy(FARM.format(rules=rules))).act(facts)


def no_action(agent, facts):
    with pytest.raises(NoAction) as raised:
        agent.act(facts)
    return raised.value


@pytest.mark.parametrize(
    "facts",
    [
        START,
        [("at-ferry", "west"), ("empty",), ("at", "c1", "west")],
        [["at-ferry", "west"], ["empty"], ["at", "c1", "west"]],
        {Term("at-ferry", "west"), Term("empty"), Term("at", "c1", "west")},
        ["'at-ferry'(west).", ("empty",), "empty", Term("at", "c1", "west")],
    ],
)
def test_facts_may_be_strings_tuples_lists_or_terms(facts):
    action = started(iter(facts)).act(iter(facts))
    assert action == ("board", "c1", "west")
    assert str(action) == "board(c1, west)"


@pytest.mark.parametrize(
    "goal",
    [GOAL, {("at", "c1", "east")}, [["at", "c1", "east"]], Term("at", "c1", "east"), "at(c1, east), not on(_)"],
)
def test_the_goal_may_be_facts_or_a_query(goal):
    agent = started(goal=goal)
    assert agent.act(["at-ferry(west)", "on(c1)"]) == ("sail", "west", "east")
    assert no_action(agent, ["at-ferry(east)", "empty", "at(c1, east)"]).reason == "goal holds"


@pytest.mark.parametrize("seed", [None, 1])
def test_it_solves_a_problem_from_the_simulators_facts(tmp_path, seed):
    simulator = relrl.Simulator(relrl.pddl(*write_world(tmp_path, FERRY, {"p.pddl": ferry_problem(5)})))
    facts, goal = simulator.reset()
    agent, steps = started(facts, goal, seed=seed), 0
    while not simulator.solved:
        facts, steps = simulator.step(agent.act(facts)).facts, steps + 1
    assert steps == 19
    assert str(no_action(agent, facts)) == "the goal already holds."


def test_it_follows_surprises_and_new_objects():
    agent = started()
    assert agent.act(START) == ("board", "c1", "west")
    assert agent.act(["at-ferry(west)", "empty", "at(c1, island)"]) == ("sail", "west", "island")
    assert agent.act(START) == ("board", "c1", "west")


def test_after_any_history_it_allows_what_a_fresh_agent_does():
    chance, agent = random.Random(0), started()
    for _ in range(200):
        ferry, car = (chance.choice(["west", "north", f"isle{chance.randrange(50)}"]) for _ in range(2))
        facts = [("at-ferry", ferry), *chance.choice([[("on", "c1")], [("empty",), ("at", "c1", car)]])]
        assert agent.act(facts) == started(facts).act(facts)


def test_an_object_is_forgotten_with_its_last_fact():
    agent = started([*START, "at(c2, island)"], policy=ferry_policy("sail(_, To) :- not goal_at(_, To)."))
    assert agent.act([*START, "at(c2, island)"]) == ("sail", "west", "island")
    assert no_action(agent, START).reason == "no rule fires"


def test_a_reset_forgets_the_last_goal():
    agent = started()
    agent.reset(START, ["at(c1, north)"])
    assert agent.act(["at-ferry(west)", "on(c1)"]) == ("sail", "west", "north")


@pytest.mark.parametrize(
    ("facts", "goal", "objects"),
    [
        ([], (), {"gus": "goat"}),
        (["goat(gus)"], (), None),
        (["milked(gus)"], (), None),
        ([], ["milked(gus)"], None),
        ([], "not (not milked(gus), pen(_))", None),
    ],
)
def test_types_are_stated_or_implied_and_bring_their_supertypes(facts, goal, objects):
    assert on_the_farm("visit(X) :- goat(X), animal(X), object(X).", facts, goal, objects) == ("visit", "gus")


def test_constants_have_their_types():
    assert on_the_farm("visit(X) :- pen(X).", []) == ("visit", "yard")


def test_a_number_is_not_an_object():
    facts = [("weight", "gus", 40.5), "weight(hattie, 2)"]
    rule = "visit(X) :- weight(X, W), W > 30, aggregate_all(count, object(Y), 3)."
    assert on_the_farm(rule, facts) == ("visit", "gus")


def test_the_worlds_derived_facts_are_derived_again():
    facts = ["in(gus, yard)", "in(gil, yard)", "in(hattie, coop)", "together(hattie)"]
    assert on_the_farm("visit(X) :- lonely(X).", facts) == ("visit", "hattie")


@pytest.mark.parametrize("fact", ["lonely(gus)", "goal_milked(gus)", "unachieved_milked(gus)"])
def test_facts_that_the_policy_works_out_are_refused(fact):
    with pytest.raises(InputError, match="for itself, from the state and the goal"):
        on_the_farm("visit(X) :- lonely(X).", [fact])


def test_no_action_names_the_objects_whose_type_is_unknown():
    with pytest.raises(NoAction) as raised:
        on_the_farm("visit(X) :- hen(X).", ["in(hattie, yard)", "in(gus, yard)"], ["milked(gus)"])
    assert str(raised.value) == (
        "no rule fires. Unachieved: milked(gus). The exact type of hattie is unknown: give it in reset(objects=...)."
    )


def test_no_action_names_the_types_without_objects():
    error = no_action(started(["at-ferry(west)"], "at-ferry(X), X \\= west"), ["at-ferry(west)"])
    assert error.reason == "no legal action"
    assert str(error).endswith("No object of type car is known: give any in reset(objects=...).")


def test_no_action_says_when_the_goal_was_left_out():
    error = no_action(started([*START, "location(east)"], ()), START)
    assert str(pickle.loads(pickle.dumps(error))) == "no rule fires. No goal was given to reset()."


@pytest.mark.parametrize(
    ("fact", "message"),
    [
        ("att(c1, west)", "in the fact att(c1, west): 'att' is not a predicate of domain 'ferry'. Did you mean 'at'?"),
        (("at", "c1"), "in the fact at(c1): 'at' takes 2 arguments, but is given 1."),
        ("at(Car, west)", "in the fact 'at(Car, west)': a fact cannot hold the variable Car."),
        ("at(c1, west", "in the fact 'at(c1, west': expected ',' or ')'"),
        (("at", "c1", None), "('at', 'c1', None) is not a fact."),
        (("at", "c1", float("nan")), "('at', 'c1', nan) is not a fact."),
        (["at", "c1", ["west"]], "['at', 'c1', ['west']] is not a fact."),
        ((), "() is not a fact."),
        (7, "7 is not a fact."),
    ],
)
def test_a_bad_fact_is_refused_and_changes_nothing(fact, message):
    agent = started()
    with pytest.raises(InputError) as raised:
        agent.act(["at-ferry(north)", fact])
    assert str(raised.value).startswith(message)
    assert agent.act(START) == ("board", "c1", "west")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"goal": "att(c1, east)"}, "Did you mean 'at'"),
        ({"goal": [("at", "c1")]}, "'at' takes 2 arguments"),
        ({"goal": [None]}, "None is not a fact"),
        ({"objects": {"c1": "carr"}}, "Did you mean 'car'"),
        ({"facts": "empty"}, "not one string"),
    ],
)
def test_a_bad_reset_is_refused(arguments, message):
    with pytest.raises(InputError, match=message):
        started(**arguments)


def test_acting_before_a_reset_is_an_error():
    with pytest.raises(RuntimeError, match="call reset"):
        ferry_policy().agent().act(START)


def test_a_seed_breaks_ties_at_random_and_repeatably():
    facts = ["at-ferry(west)", "empty", *(f"at({car}, west)" for car in "abc")]

    def choices(seed):
        agent = started(facts, [f"at({car}, east)" for car in "abc"], seed=seed)
        return [agent.act(facts).args[0] for _ in range(40)]

    assert choices(1) == choices(1) != choices(2)
    assert set(choices(1)) == set("abc")
    assert len(set(choices(None))) == 1


def run_python(script, hash_seed="0"):
    environment = {**os.environ, "PYTHONHASHSEED": hash_seed}
    folder = Path(small_worlds.__file__).parent
    return subprocess.check_output([sys.executable, "-c", script], cwd=folder, env=environment, text=True)


def test_ties_do_not_depend_on_the_order_of_sets():
    script = """if True:
        from small_worlds import ferry_policy
        agent = ferry_policy().agent()
        cars = [f"c{number}" for number in range(30)]
        agent.reset({"empty"}, {("at", car, "east") for car in cars})
        for place in ("west", "north", "south"):
            print(agent.act({"empty", ("at-ferry", place), *(("at", car, place) for car in cars)}))
    """
    assert run_python(script, "1") == run_python(script, "2")


def test_acting_loads_no_kernel():
    script = f"""if True:
        from relrl.kernels.compiler import Entry
        from small_worlds import ferry_policy
        agent = ferry_policy().agent()
        agent.reset({START}, {GOAL})
        before = Entry.wall_seconds
        agent.act([*{START}, *(("at", f"car{{number}}", "north") for number in range(20_000))])
        print(Entry.wall_seconds == before)
    """
    assert run_python(script) == "True\n"


def test_a_count_in_a_precondition_counts_every_binding():
    rules = "visit(_). :- section(preconditions). visit(Pen) :- pen(Pen), aggregate_all(count, in(X, Pen), 2)."
    assert on_the_farm(rules, ["in(gus, coop)", "in(gil, coop)"]) == ("visit", "coop")
