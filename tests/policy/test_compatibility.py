import pytest
from small_worlds import FERRY, ROADS, ferry_policy, ferry_problem, roads_policy, roads_problem, write_world

import relrl
from relrl import InputError


def world(folder, domain, problem):
    return relrl.pddl(*write_world(folder, domain, {"p.pddl": problem}))


@pytest.mark.parametrize("run", [relrl.solve, relrl.evaluate])
def test_a_policy_for_another_domain_is_refused(tmp_path, run):
    with pytest.raises(InputError) as raised:
        run(ferry_policy(), world(tmp_path, ROADS, roads_problem()))
    assert str(raised.value) == (
        "policy.pl:3:1: the policy is for domain 'ferry', and does not fit domain 'roads':"
        " 'debark' is not an action there."
    )


@pytest.mark.parametrize(
    ("rules", "old", "new", "reason"),
    [
        ("sail(_, _) :- empty.", "(empty)", "(emptied)", "'empty' is not a predicate or a type there. Did you mean"),
        ("sail(_, _) :- goal_empty.", "(empty)", "(free)", "'empty' is not a predicate or a type there."),
        ("sail(_, _) :- on(_).", "(on ", "(aboard ", "'on' is not a predicate or a type there."),
        ("sail(_, X) :- location(X).", "location", "port", "'location' is not a predicate or a type there."),
        ("sail(_, _).", "(?from ?to", "(?from ?via ?to", "'sail' takes 3 arguments, but is given 2."),
        ("sail(_, _) :- goal_on(_).", "(:predicates", "(:predicates (goal_on ?c)", "'goal_on' means something else"),
        ("sail(_, _) :- idle. :- section(background). idle :- empty.", "(empty)", "(free)", "'empty' is not a"),
        ("sail(_, _). :- section(background). idle :- on(_).", "(empty)", "(idle)", "it defines 'idle', which already"),
    ],
)
def test_a_name_that_the_policy_uses_must_keep_its_meaning(tmp_path, rules, old, new, reason):
    changed = world(tmp_path, FERRY.replace(old, new), ferry_problem().replace(old, new))
    with pytest.raises(InputError, match=f"does not fit this version of it: {reason}"):
        relrl.solve(ferry_policy(rules), changed)


def test_a_constant_that_the_policy_uses_must_exist(tmp_path):
    changed = world(tmp_path, ROADS.replace("home", "base"), roads_problem(("a", "base", 1)).replace("home", "base"))
    with pytest.raises(InputError, match="'home' is not a constant there"):
        relrl.solve(roads_policy("drive(_, home)."), changed)
    assert relrl.solve(roads_policy(), changed)[0].solved


def test_the_domains_name_and_unused_names_do_not_matter(tmp_path):
    def renamed(text):
        return text.replace("ferry", "barge").replace("location", "port")

    assert relrl.solve(ferry_policy(), world(tmp_path, renamed(FERRY), renamed(ferry_problem())))[0].solved
