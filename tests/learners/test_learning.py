"""The rule learner, from small worlds to large ones."""

import os
import random
import re
import subprocess
import sys

import learning_worlds
import pytest
from small_worlds import FERRY, ROADS, ferry_problem, is_valid_plan, roads_problem, write_world

import relrl
from relrl.learners.rules.curriculum import Curriculum
from relrl.worlds.blocks import GOALS

SMALL = [1, 1, 2, 2, 2, 3, 3, 4, 4, 5]


@pytest.mark.parametrize("goal", GOALS)
def test_each_blocks_goal_transfers_from_five_blocks_to_forty(goal):
    policy = relrl.train(relrl.blocks(goal, (3, 5))).policy
    result = relrl.evaluate(policy, relrl.blocks(goal, 40), episodes=50, max_steps=80, random_ties=True, seed=1)
    assert result.solved == 50
    assert len(policy.rules) <= 4


@pytest.mark.parametrize("name", learning_worlds.WORLDS)
def test_plans_for_problems_ten_times_larger_are_valid(tmp_path, name):
    training = relrl.train(learning_worlds.world(tmp_path / "small", name, SMALL))
    domain, folder = learning_worlds.write(tmp_path / "large", name, [30, 50], seed=1)
    outcomes = relrl.solve(training.policy, relrl.pddl(domain, folder), plans=tmp_path / "plans", random_ties=True)
    assert training.unsolved == ()
    assert [outcome.status for outcome in outcomes] == ["solved", "solved"]
    assert is_valid_plan(domain, folder / "p0.pddl", outcomes[0].plan)
    assert len(training.policy.rules) <= 5


def test_a_fatal_action_comes_after_what_must_be_done_first(tmp_path):
    policy = relrl.train(learning_worlds.world(tmp_path, "river", SMALL)).policy
    assert str(policy) == "rescue(C, B).\ndrift(A, B)."


def test_it_learns_from_one_problem_that_is_too_large_to_explore(tmp_path):
    policy = relrl.train(learning_worlds.world(tmp_path / "one", "ferry", [12])).policy
    outcomes = relrl.solve(policy, learning_worlds.world(tmp_path / "large", "ferry", [40, 80], seed=1))
    assert [outcome.status for outcome in outcomes] == ["solved", "solved"]


def test_a_saved_policy_makes_the_same_plans(tmp_path):
    policy = relrl.train(learning_worlds.world(tmp_path / "small", "post", SMALL)).policy
    policy.save(tmp_path / "post.pl")
    large = learning_worlds.world(tmp_path / "large", "post", [20], seed=1)
    [fresh], [loaded] = (relrl.solve(each, large) for each in (policy, relrl.load(tmp_path / "post.pl")))
    assert fresh.status == "solved"
    assert loaded.actions == fresh.actions


def test_a_seed_gives_the_same_file_in_any_process(tmp_path):
    domain, folder = learning_worlds.write(tmp_path, "post", SMALL)
    for hash_seed in "12":
        command = [
            sys.executable,
            "-m",
            "relrl",
            "train",
            domain,
            folder,
            "-o",
            tmp_path / f"{hash_seed}.pl",
            "--seed",
            "7",
        ]
        subprocess.run(command, env={**os.environ, "PYTHONHASHSEED": hash_seed}, check=True, capture_output=True)
    assert (tmp_path / "1.pl").read_bytes() == (tmp_path / "2.pl").read_bytes()


def test_names_and_the_order_of_facts_make_no_difference(tmp_path):
    rng = random.Random(3)
    keep = {"define", "domain", "problem", "and", "not"}
    names = {}

    def scrambled(text):
        text = re.sub(r"(?<=:init ).*(?=\) \(:goal)", lambda init: " ".join(shuffled(init.group())), text)
        return re.sub(r"(?<![:?\w-])[a-z][\w-]*", lambda word: rename(word.group()), text)

    def shuffled(facts):
        return sorted(re.findall(r"\(.*?\)", facts), key=lambda fact: rng.random())

    def rename(word):
        return word if word in keep else names.setdefault(word, f"n{rng.getrandbits(40)}")

    plans = []
    for folder, change in ((tmp_path / "plain", str), (tmp_path / "scrambled", scrambled)):
        paths = [learning_worlds.write(folder / part, "post", sizes) for part, sizes in (("a", SMALL), ("b", [15]))]
        for path in folder.rglob("*.pddl"):
            path.write_text(change(path.read_text()))
        [outcome] = relrl.solve(relrl.train(relrl.pddl(*paths[0])).policy, relrl.pddl(*paths[1]))
        assert outcome.status == "solved"
        plans.append([tuple(action) for action in outcome.actions])
    assert plans[1] == [tuple(names[word] for word in action) for action in plans[0]]


def test_problems_without_a_plan_are_named_and_do_not_spoil_the_policy(tmp_path):
    problems = {
        "fine.pddl": ferry_problem(2),
        "other.pddl": ferry_problem(3, "(at car-1 east) (at car-2 north) (at car-3 east)"),
        "torn.pddl": ferry_problem(1, "(at car-1 east) (at car-1 north)"),
        "torn-and-large.pddl": ferry_problem(7, "(at car-1 east) (at car-1 north)"),
    }
    training = relrl.train(relrl.pddl(*write_world(tmp_path, FERRY, problems)))
    assert [problem.path.name for problem in training.unsolved] == ["torn-and-large.pddl", "torn.pddl"]
    assert training.unsolvable == training.unsolved
    assert training.ended == "finished"


def test_costs_and_constants_are_no_obstacle(tmp_path):
    problems = {"p.pddl": roads_problem(("a", "b", 1), ("a", "c", 1), ("b", "home", 5))}
    world = relrl.pddl(*write_world(tmp_path, ROADS, problems))
    [outcome] = relrl.solve(relrl.train(world).policy, world)
    assert (outcome.status, outcome.cost) == ("solved", 6)


@pytest.mark.parametrize(
    ("actions", "goal", "unsolved"),
    [("", "(p)", 0), ("", "(q)", 1), ("(:action a :effect (q))", "(q)", 0), ("(:action a :effect (q))", "(and)", 0)],
)
def test_domains_with_next_to_nothing_in_them(tmp_path, actions, goal, unsolved):
    domain = f"(define (domain d) (:predicates (p) (q)) {actions})"
    problem = f"(define (problem p) (:domain d) (:init (p)) (:goal {goal}))"
    assert len(relrl.train(relrl.pddl(*write_world(tmp_path, domain, {"p.pddl": problem}))).unsolved) == unsolved


def test_an_interrupt_keeps_the_best_policy_so_far():
    def interrupt(progress):
        if progress.done:
            raise KeyboardInterrupt

    training = relrl.train(relrl.blocks("unstack"), progress=interrupt)
    assert (training.ended, str(training.policy), training.unsolved) == ("interrupted", "move(A, table).", ())


def test_too_little_effort_ends_with_the_problems_named():
    training = relrl.train(relrl.blocks("arrange"), settings={"effort": 1e-4})
    assert (training.ended, training.policy.rules, len(training.unsolved)) == ("out of effort", (), training.problems)


def test_background_that_the_policy_needs_is_saved_with_it(tmp_path):
    (tmp_path / "background.pl").write_text(
        "bound_for(To) :- on(Car), goal_at(Car, To).\n"
        "bound_for(To) :- empty, at(Car, To), unachieved_at(Car, _).\n"
        "unused(X) :- on(X).\n"
    )
    world = learning_worlds.world(tmp_path, "ferry", SMALL)
    training = relrl.train(world, settings={"depth": 1}, background=tmp_path / "background.pl")
    assert training.unsolved == ()
    assert [rule.head.name for rule in training.policy.background] == ["bound_for", "bound_for"]


@pytest.mark.parametrize(
    ("rule", "cause"),
    [
        ("held(X) :- onn(X).", "'onn' is not a predicate of domain 'ferry' or of the background. Did you mean 'on'?"),
        ("on(X) :- car(X).", "'on' already has a meaning"),
        ("held(X) :- car(X), Y > 1.", "nothing binds the variable Y"),
    ],
)
def test_bad_background_is_refused_with_its_line(tmp_path, rule, cause):
    (tmp_path / "background.pl").write_text(f"% A comment.\n{rule}\n")
    with pytest.raises(relrl.InputError, match=f"background.pl:2:1: .*{re.escape(cause)}"):
        relrl.train(learning_worlds.world(tmp_path, "ferry", [1]), background=tmp_path / "background.pl")


def test_the_evidence_counts_what_was_proved_and_what_was_made_up():
    # With 4 blocks, 72 of the 73 states have a tower, and all starts share that one state space.
    evidence = relrl.train(relrl.blocks("unstack", 4)).evidence
    assert (evidence.proved_problems, evidence.proved_states, evidence.fragile) == (1, 72, 0)
    assert evidence.invented > evidence.invented_failed == 0


def test_heights_stay_finite_in_a_state_with_a_cycle():
    agent = relrl.train(relrl.blocks("stack")).policy.agent()
    state = ["on(a, c)", "on(c, a)", "on(c, table)", "on(b, table)", "on(d, table)", "on(e, d)", "clear(b)", "clear(e)"]
    agent.reset(state)
    assert agent.act(state) == ("move", "b", "e")


def test_an_agent_gives_objects_the_types_that_such_objects_had_in_training(tmp_path):
    domain = """(define (domain yard) (:types place thing - object robot box - thing)
        (:predicates (at ?t - thing ?p - place) (shut ?b - box))
        (:action open :parameters (?r - robot ?b - box ?p - place)
            :precondition (and (at ?r ?p) (at ?b ?p) (shut ?b)) :effect (not (shut ?b))))"""
    problem = """(define (problem p) (:domain yard) (:objects here - place r - robot b - box)
        (:init (at r here) (at b here) (shut b)) (:goal (not (shut b))))"""
    relrl.train(relrl.pddl(*write_world(tmp_path, domain, {"p.pddl": problem}))).policy.save(tmp_path / "yard.pl")
    policy, state = relrl.load(tmp_path / "yard.pl"), ["at(wally, shed)", "at(crate, shed)", "shut(crate)"]
    assert policy.signature.defaults == {"thing": "robot"}
    agent = policy.agent()
    agent.reset(state, goal=["not shut(crate)"])
    assert agent.act(state) == ("open", "wally", "crate", "shed")
    agent.reset(state, goal=["not shut(crate)"], objects={"wally": "box"})
    with pytest.raises(relrl.NoAction):
        agent.act(state)


def test_a_policy_that_solves_all_problems_is_kept_when_its_further_tests_are_cut_short(monkeypatch):
    def interrupt(curriculum):
        raise KeyboardInterrupt

    monkeypatch.setattr(Curriculum, "invent", interrupt)
    training = relrl.train(relrl.blocks("unstack"))
    assert (training.ended, str(training.policy), training.unsolved) == ("interrupted", "move(A, table).", ())


def test_a_rule_can_ask_for_the_last_option_that_an_object_has(tmp_path):
    """Guests sit in a ring, each with a claim on the cups to either side. Taking a cup leaves a neighbour just one."""
    domain = """(define (domain cups) (:types guest cup) (:predicates (claims ?g - guest ?c - cup) (served ?g - guest))
        (:action take :parameters (?g - guest ?c - cup) :precondition (and (claims ?g ?c) (not (served ?g)))
            :effect (and (served ?g) (forall (?h - guest) (not (claims ?h ?c))))))"""

    def world(folder, sizes):
        problems = {
            f"p{size}.pddl": f"""(define (problem p) (:domain cups)
                (:objects {" ".join(f"g{n} - guest c{n} - cup" for n in range(size))})
                (:init {" ".join(f"(claims g{n} c{n}) (claims g{n} c{(n + 1) % size})" for n in range(size))})
                (:goal (and {" ".join(f"(served g{n})" for n in range(size))})))"""
            for size in sizes
        }
        return relrl.pddl(*write_world(tmp_path / folder, domain, problems))

    policy = relrl.train(world("small", [3, 4, 5, 6, 7])).policy
    assert relrl.solve(policy, world("large", [60]), random_ties=True)[0].solved
    assert str(policy.rules[0]) == "take(G, C) :- not (claims(G, Cup), Cup \\= C)."


def test_problems_that_all_start_solved_are_no_evidence(tmp_path):
    problem = """(define (problem p) (:domain ferry) (:objects c - car l - location)
        (:init (at c l) (at-ferry l) (empty)) (:goal (at c l)))"""
    training = relrl.train(relrl.pddl(*write_world(tmp_path, FERRY, {"p.pddl": problem})))
    assert training.evidence == relrl.Evidence()
    assert "nothing to learn" in training.remarks[0]
