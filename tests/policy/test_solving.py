import pytest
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

DETOUR = roads_problem(("a", "b", 2), ("b", "home", 3), ("a", "c", 1))


@pytest.fixture
def solve_one(tmp_path):
    def solve(policy, domain, problem, **options):
        [outcome] = relrl.solve(policy, relrl.pddl(*write_world(tmp_path, domain, {"p.pddl": problem})), **options)
        return outcome

    return solve


def files_in(folder):
    return sorted(path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file())


@pytest.mark.parametrize("random_ties", [False, True])
def test_plans_are_valid(tmp_path, random_ties):
    domain, folder = write_world(tmp_path, FERRY, {f"p{cars}.pddl": ferry_problem(cars) for cars in (1, 2, 9)})
    outcomes = relrl.solve(ferry_policy(), relrl.pddl(domain, folder), plans=tmp_path / "out", random_ties=random_ties)
    assert [(outcome.status, outcome.steps, outcome.cost) for outcome in outcomes] == [
        ("solved", steps, steps) for steps in (3, 7, 35)
    ]
    assert all(is_valid_plan(domain, outcome.problem, outcome.plan) for outcome in outcomes)
    assert not is_valid_plan(domain, outcomes[1].problem, outcomes[0].plan)


@pytest.mark.parametrize(
    ("goal", "lacking"),
    [
        ("(forall (?c - car) (at ?c east))", "at('car-1', east)"),
        ("(forall (?c - car) (not (at ?c west)))", "not at('car-1', west)"),
        ("(and (forall (?c - car) (at ?c west)) (exists (?d - car) (on ?d)))", "on(D), car(D)"),
    ],
)
def test_a_goal_for_all_objects_is_reported_by_one_that_fails_it(solve_one, goal, lacking):
    outcome = solve_one(ferry_policy(""), FERRY, ferry_problem(goal=goal))
    assert outcome.reason.endswith(f"No rule fires at the start. Unachieved: {lacking}.")


def test_the_cost_is_the_sum_of_the_action_costs(solve_one):
    outcome = solve_one(roads_policy(), ROADS, DETOUR)
    assert (outcome.actions, outcome.cost, outcome.plan) == ((("drive", "a", "b"), ("drive", "b", "home")), 5, None)


def test_a_goal_that_holds_at_the_start_gets_an_empty_plan(solve_one, tmp_path):
    outcome = solve_one(ferry_policy(), FERRY, ferry_problem(goal="(at car-1 west)"), plans=tmp_path / "out")
    assert (outcome.status, outcome.steps) == ("solved", 0)
    assert is_valid_plan(tmp_path / "domain.pddl", outcome.problem, outcome.plan)


@pytest.mark.parametrize(
    ("problems", "plans"),
    [
        (["deep/p1.pddl", "deep/p2.pddl"], ["p1.plan", "p2.plan"]),
        (["easy/p1.pddl", "hard/p1.pddl", "p1.pddl"], ["easy/p1.plan", "hard/p1.plan", "p1.plan"]),
        (["p.1", "p.2", "q.v1.pddl"], ["p.1.plan", "p.2.plan", "q.v1.plan"]),
    ],
)
def test_plans_mirror_the_problems_below_their_common_folder(tmp_path, problems, plans):
    domain, folder = write_world(tmp_path, FERRY, dict.fromkeys(problems, ferry_problem()))
    relrl.solve(ferry_policy(), relrl.pddl(domain, *(folder / name for name in problems)), plans=tmp_path / "out")
    assert files_in(tmp_path / "out") == plans


def test_a_plan_is_written_before_the_next_problem_is_read(tmp_path):
    paths = write_world(tmp_path, FERRY, {"p1.pddl": ferry_problem(), "p2.pddl": ferry_problem(goal="(att car-1)")})
    with pytest.raises(InputError, match=r"p2\.pddl"):
        relrl.solve(ferry_policy(), relrl.pddl(*paths), plans=tmp_path / "out")
    assert files_in(tmp_path / "out") == ["p1.plan"]


def test_an_old_plan_is_kept_and_reported(solve_one, tmp_path):
    plan = solve_one(ferry_policy(), FERRY, ferry_problem(), plans=tmp_path / "out").plan
    text = plan.read_text()
    outcome = solve_one(ferry_policy(""), FERRY, ferry_problem(), plans=tmp_path / "out")
    assert (outcome.plan, outcome.old_plan, plan.read_text()) == (None, plan, text)


def test_a_loop_is_reported_with_its_actions(solve_one):
    policy = ferry_policy("board(_, _). sail(_, north). sail(_, east).")
    outcome = solve_one(policy, FERRY, ferry_problem(2))
    assert (outcome.status, outcome.steps, outcome.unsolvable) == ("loop", 4, False)
    assert outcome.reason == (
        "Step 4 returns to the state after step 2, by sail(north, east), sail(east, north)."
        " Unachieved: at('car-1', east), at('car-2', east)."
    )


def test_a_loop_is_found_with_random_ties_too(solve_one):
    assert solve_one(ferry_policy("sail(_, _)."), FERRY, ferry_problem(), random_ties=True).status == "loop"


def test_a_dead_end_is_told_from_a_gap_in_the_rules(solve_one):
    dead_end, gap = (solve_one(roads_policy(f"drive(_, {town})."), ROADS, DETOUR) for town in "cb")
    assert (dead_end.status, dead_end.reason) == ("stuck", "No action is legal after step 1. Unachieved: in(home).")
    assert (gap.status, gap.reason) == ("stuck", "No rule fires after step 1. Unachieved: in(home).")


def test_only_some_unachieved_goals_are_listed(solve_one):
    assert solve_one(ferry_policy(""), FERRY, ferry_problem(50)).reason.endswith("at('car-6', east) and 44 more.")


def test_a_forbidden_fact_is_listed_as_such(solve_one):
    outcome = solve_one(ferry_policy(""), FERRY, ferry_problem(goal="(empty) (not (at-ferry west))"))
    assert outcome.reason == "No rule fires at the start. Unachieved: not 'at-ferry'(west)."


@pytest.mark.parametrize(
    ("policy", "domain", "problem"),
    [
        (roads_policy(), ROADS, roads_problem(("a", "b", 1), ("c", "home", 1))),
        (ferry_policy(), FERRY, ferry_problem(goal="(at car-1 east) (at car-1 north)")),
        (ferry_policy(""), FERRY.replace("(at ?c ?l) (empty) (not", "(empty) (not"), ferry_problem(40)),
    ],
    ids=["no road", "only a search tells", "only the relaxation tells"],
)
def test_a_problem_without_a_plan_is_called_unsolvable(solve_one, policy, domain, problem):
    outcome = solve_one(policy, domain, problem)
    assert outcome.unsolvable
    assert outcome.reason.startswith("The problem is unsolvable: no plan exists.")


def test_the_step_limit_is_a_timeout(solve_one):
    outcome = solve_one(ferry_policy(), FERRY, ferry_problem(), max_steps=2)
    assert (outcome.status, outcome.steps, outcome.actions) == ("timeout", 2, ())
    assert outcome.reason.startswith("The step limit was reached after step 2.")
    assert solve_one(ferry_policy(), FERRY, ferry_problem(), max_steps=3).solved


def test_the_time_limit_is_a_timeout(solve_one):
    outcome = solve_one(ferry_policy(), FERRY, ferry_problem(100), time_limit=1e-9)
    assert outcome.status == "timeout"
    assert outcome.reason.startswith("The time limit was reached")


@pytest.mark.parametrize("limit", [{"time_limit": 0}, {"time_limit": float("nan")}, {"max_steps": 0}])
def test_a_limit_must_be_positive(solve_one, limit):
    with pytest.raises(InputError, match="limit must be"):
        solve_one(ferry_policy(), FERRY, ferry_problem(), **limit)


def test_a_file_is_refused_as_the_folder_for_plans(solve_one, tmp_path):
    with pytest.raises(InputError, match="plans need a folder"):
        solve_one(ferry_policy(), FERRY, ferry_problem(), plans=tmp_path / "domain.pddl")


def test_the_seed_decides_the_random_ties(solve_one):
    plans = [solve_one(ferry_policy(), FERRY, ferry_problem(9), random_ties=True, seed=seed) for seed in (1, 1, 2)]
    assert plans[0].actions == plans[1].actions != plans[2].actions


def test_no_policy_is_a_random_walk(solve_one, tmp_path):
    outcome = solve_one(None, FERRY, ferry_problem(2), plans=tmp_path / "out")
    assert outcome.steps > 7
    assert is_valid_plan(tmp_path / "domain.pddl", outcome.problem, outcome.plan)


def test_the_worlds_preconditions_count_not_the_policys(solve_one):
    stricter = FERRY.replace("(and (at-ferry ?from) (not", "(and (empty) (at-ferry ?from) (not")
    assert solve_one(ferry_policy(), stricter, ferry_problem()).reason.count("No rule fires after step 1.") == 1


def test_progress_is_told_of_each_outcome(tmp_path):
    world, seen = relrl.pddl(*write_world(tmp_path, FERRY, {"a.pddl": ferry_problem(), "b.pddl": ferry_problem()})), []
    first, second = relrl.solve(ferry_policy(), world, progress=lambda *news: seen.append(news))
    assert seen == [(1, 2, first), (2, 2, second)]


def test_it_can_keep_to_the_first_problems():
    world = relrl.blocks("unstack", 4)
    assert [outcome.problem for outcome in relrl.solve(None, world, first=2)] == [p.name for p in world.problems()[:2]]
    with pytest.raises(InputError, match="at least 1"):
        relrl.solve(None, world, first=0)
