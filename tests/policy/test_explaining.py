import re
import statistics

import pytest
from oracle import Oracle
from paper_trees import BOTTOM_UP, FIGURE_9, FIGURE_12, MAKE_CLEAR, MAKE_ON, NESTED, blocks_policy, p_tree
from python_worlds import LEFT, RIGHT, Corridor, Meter, policy_for
from small_worlds import FERRY, ROADS, ferry_policy, ferry_problem, roads_policy, roads_problem, write_world
from uncertain_worlds import gorges

import relrl
from relrl.logic.reader import parse_query
from relrl.logic.terms import Rule, Term
from relrl.worlds.goals import companion_rules


def outline(reasons):
    return [[reason.text, *outline(reason.because)] if reason.because else reason.text for reason in reasons]


def lacks(misses):
    return [(miss.by, miss.lacked, miss.in_precondition) for miss in misses]


def ferry(tmp_path, cars=1):
    return relrl.pddl(*write_world(tmp_path, FERRY, {"p.pddl": ferry_problem(cars)}))


def learned(learner, world, **length):
    return relrl.train(world, learner=learner, **length).policy, world


KINDS = {
    "rules": lambda: (blocks_policy("move(X, table) :- on(X, Y), block(Y)."), relrl.blocks("unstack", 9)),
    "subroutines": lambda: (blocks_policy(BOTTOM_UP, NESTED + MAKE_CLEAR), relrl.blocks("tower", 9)),
    "p-tree": lambda: (p_tree(FIGURE_12), relrl.blocks("tower", 3)),
    "q-tree": lambda: learned("q-rrl", relrl.blocks("unstack", 4), episodes=30),
    "table": lambda: learned("tabular", relrl.blocks("tower", 3), episodes=100),
    "tiles": lambda: learned("tiles", relrl.blocks("plain", 4), steps=5000),
}


@pytest.mark.parametrize("kind", KINDS)
def test_it_is_the_episode_that_solve_plays_and_each_step_has_its_choice(kind):
    policy, world = KINDS[kind]()
    [outcome], explanation = relrl.solve(policy, world, first=1, seed=3), relrl.explain(policy, world, seed=3)
    assert explanation.status == "solved"
    assert tuple(explanation.actions) == outcome.actions
    assert tuple(turn.choices[-1].action for turn in explanation) == outcome.actions
    assert f"solved in {outcome.steps} step" in str(explanation)


@pytest.mark.parametrize("kind", ["chance", "random policy", "black box", "ties"])
def test_its_episodes_are_those_that_evaluate_scores(kind, tmp_path):
    policy, world = {
        "chance": lambda: (None, gorges(tmp_path, [3, 4], holds=0.8)),
        "random policy": lambda: (None, relrl.blocks("stack", 4)),
        "black box": lambda: (policy_for(Corridor, "walk(_)."), Corridor(7)),
        "ties": lambda: (blocks_policy("move(_, _)."), relrl.blocks("stack", 4)),
    }[kind]()
    options = {"seed": 5, "random_ties": True, "max_steps": 300}
    evaluation = relrl.evaluate(policy, world, episodes=8, **options)
    explained = [relrl.explain(policy, world, episode=number, **options) for number in range(1, 9)]
    solved = [explanation.steps for explanation in explained if explanation.status == "solved"]
    assert len({explanation.steps for explanation in explained}) > 2
    assert (len(solved), statistics.fmean(solved)) == (evaluation.solved, evaluation.mean_steps)
    first_failure = next((explanation.episode for explanation in explained if explanation.reason), None)
    if first_failure:
        assert relrl.explain(policy, world, failure=True, **options).episode == first_failure


def test_a_step_has_its_rule_bindings_facts_and_changes(tmp_path):
    turn = relrl.explain(ferry_policy(), ferry(tmp_path)).step(1)
    [choice] = turn.choices
    assert (choice.by, choice.bindings, turn.reward) == ("rule 2", {"Car": "car-1"}, -1)
    assert outline([*choice.reasons, choice.legality]) == [
        ["unachieved_at('car-1', east)", "goal_at('car-1', east)", "not at('car-1', east)"],
        ["board('car-1', west) is legal", "at('car-1', west)", "'at-ferry'(west)", "empty"],
    ]
    assert lacks(choice.passed_over) == [("rule 1", "on(Car)", True)]
    assert ({*turn.gained}, {*turn.lost}) == ({("on", "car-1")}, {("at", "car-1", "west"), ("empty",)})


def test_closer_gives_both_distances_the_route_and_its_target(tmp_path):
    problem = roads_problem(("a", "b", 1), ("b", "c", 5), ("c", "home", 1))
    explanation = relrl.explain(roads_policy(), relrl.pddl(*write_world(tmp_path, ROADS, {"p.pddl": problem})))
    closer = explanation.step(1).choices[0].reasons[0]
    assert outline([closer]) == [["closer(road, goal_in, a, b)", "road(b, c)", "road(c, home)", "goal_in(home)"]]
    assert closer.note == "steps to a target: 3 from a, 2 from b"
    assert [turn.reward for turn in explanation] == [-1, -5, -1]


def test_steps_may_be_asked_for_in_any_order_and_each_reason_holds_in_its_state():
    policy, world = blocks_policy(BOTTOM_UP, MAKE_ON), relrl.blocks("arrange", 7)
    explanation, simulator, checked = relrl.explain(policy, world), relrl.Simulator(world), 0
    facts, goal = simulator.reset(seed=0)
    states = [facts, *(simulator.step(action).facts for action in explanation.actions)]
    for number in [*range(explanation.steps, 0, -2), *range(1, explanation.steps, 3)]:
        turn = explanation.step(number)
        for choice in turn.choices:
            part, wanted = (policy.subroutines[0], turn.stack) if choice.subroutine else (policy, goal)
            facts = [*states[number - 1], *(Term("goal_on", *atom.args) for atom in wanted)]
            oracle = Oracle([*companion_rules(policy.signature), *part.background], facts)
            pending = [*choice.reasons, *choice.legality.because]
            for reason in pending:
                assert oracle.answers([Rule(Term("yes"), parse_query(reason.text))]), (number, reason.text)
                pending += reason.because
            checked += len(pending)
    assert checked > 50


def test_calls_are_explained_when_they_begin_and_reported_when_they_end():
    explanation = relrl.explain(blocks_policy(BOTTOM_UP, NESTED + MAKE_CLEAR), relrl.blocks("tower", 9))
    first, second = explanation.step(1), explanation.step(2)
    assert [(str(choice.action), choice.subroutine, choice.by) for choice in first.choices] == [
        ("makeOn(i, table)", None, "rule 1"),
        ("makeClear(i)", "makeOn", "rule 1"),
        ("move(h, table)", "makeClear", "rule 1"),
    ]
    assert [str(call) for call in first.stack] == ["makeOn(i, table)", "makeClear(i)"]
    assert [(str(ended.call), ended.achieved) for ended in second.returns] == [("makeClear(i)", True)]
    assert [choice.by for choice in second.choices] == ["rule 3"]
    assert (explanation.fired[None, 0], explanation.fired["makeOn", 2]) == (9, 9)
    assert explanation.fired["makeClear", 0] == explanation.steps - 9


def test_a_tree_answers_each_test_on_the_way_to_its_leaf():
    world = relrl.with_goal(relrl.blocks("on", 2), "on(a, b)")
    turn = relrl.explain(p_tree(FIGURE_9), world, seed=1).outline[-1]
    [choice] = relrl.explain(p_tree(FIGURE_9), world, seed=1).step(turn.number).choices
    assert (str(choice.action), choice.by, choice.text, choice.lines) == (
        "move(a, b)",
        "leaf 6",
        "[optimal]",
        (0, 10, 11),
    )
    assert choice.bindings == {"A": "a", "B": "b"}
    assert [(reason.text, reason.note) for reason in choice.reasons[:3]] == [
        ("goal_on(A, B) ?", "yes"),
        ("action_move(D, table) ?", "no"),
        ("action_move(A, B) ?", "yes"),
    ]


def test_the_weights_of_the_tiles_add_up_to_q():
    tiles = """:- section(tiles).
    tile(1). tile(2) :- down. tile(-4) :- not down. tile(0.5) :- down, height >= 1. tile(0.25) :- down, height < 1.
    boolean(down, move(_, table)).
    integer(height, move(A, _), N, 0, 4) :- block(A), aggregate_all(count, (on(A, B), block(B)), N)."""
    [choice] = relrl.explain(blocks_policy(tiles), relrl.blocks("unstack", 3)).step(1).choices
    assert (choice.by, choice.text) == ("3 tiles", "Q = 3.5")
    assert [(reason.text, reason.note) for reason in choice.reasons[:3]] == [
        ("any action", "+1"),
        ("down", "+2"),
        ("height >= 1", "+0.5"),
    ]


def test_a_loop_is_named_and_marked(tmp_path):
    explanation = relrl.explain(ferry_policy("board(_, _).\ndebark(_, _)."), ferry(tmp_path))
    assert (explanation.status, explanation.loop, explanation.stuck) == ("loop", range(1, 3), None)
    assert str(explanation).count("(in the loop)") == 2


def test_a_loop_within_a_subroutine_is_shown_from_its_first_round():
    dithering = """:- subroutine(makeOn).
    move(A, table) :- goal_on(A, _).
    move(A, _) :- goal_on(A, _).
    :- section(subgoal).
    makeOn(A, B) :- on(A, B), on(B, B)."""
    explanation = relrl.explain(blocks_policy("makeOn(A, B) :- clear(A).", dithering), relrl.blocks("tower", 2))
    assert (explanation.status, explanation.loop) == ("loop", range(1, 3))
    assert explanation.steps >= 40
    assert "Steps 1 to 2 repeat to the end" in str(explanation)


def test_the_words_go_three_reasons_deep_unless_a_step_is_asked_for():
    rules = (
        "move(A, table) :- p(A).\n:- section(background).\np(X) :- q(X).\nq(X) :- r(X).\nr(X) :- block(X), on(X, _)."
    )
    explanation = relrl.explain(blocks_policy(rules), relrl.blocks("unstack", 2))
    assert re.search(r"- r\(.\) \.\.\.\n    - move", str(explanation))
    assert re.search(r"- r\(.\)\n +- block", explanation.text([1]))


def test_a_black_box_that_goes_round_until_its_limit_shows_the_first_round():
    policy = policy_for(Corridor, f"walk(c3) :- at(c4).\n{RIGHT}")
    explanation = relrl.explain(policy, Corridor(9, start=1), max_steps=500)
    assert (explanation.status, explanation.steps, explanation.loop) == ("timeout", 500, range(3, 5))
    assert "Steps 3 to 4 repeat to the end: walk(c4), walk(c3)." in str(explanation)
    assert "Step 5:" not in str(explanation)


def test_where_it_is_stuck_each_rule_says_what_it_lacked(tmp_path):
    rules = "board(Car, _) :- not at(Car, east).\nsail(_, To) :- not goal_at(Car, To), on(Car), at(_, To)."
    stuck = relrl.explain(ferry_policy(rules), ferry(tmp_path)).stuck
    assert lacks(stuck.misses) == [("rule 1", "at(Car, _)", True), ("rule 2", "at(_, To)", False)]
    assert outline(stuck.misses[1].reasons) == ["on('car-1')", "not at(_, _)"]


def test_a_subroutine_that_has_no_action_is_the_one_that_is_asked():
    idle = """:- subroutine(makeOn).
    move(A, B) :- goal_on(A, B), on(B, B).
    :- section(subgoal).
    makeOn(A, B) :- on(A, B)."""
    policy, world = blocks_policy(BOTTOM_UP, idle), relrl.blocks("tower", 9)
    explanation = relrl.explain(policy, world)
    assert "No rule fires at the start, in the call makeOn(i, table)." in explanation.reason
    assert [str(choice.action) for choice in explanation.stuck.choices] == ["makeOn(i, table)"]
    assert outline(explanation.stuck.misses[0].reasons) == ["goal_on(i, table)", "not on(table, table)"]


def test_a_stuck_tree_shows_where_the_legal_actions_end_up():
    stuck = relrl.explain(
        p_tree("\naction_move(A, B)\nblock(A) ?\n+--yes: [nonoptimal]\n+--no: [optimal]"), relrl.blocks("stack", 2)
    ).stuck
    assert {(miss.by, miss.text) for miss in stuck.misses} == {
        ("move(a, b)", "leaf 1: [nonoptimal]"),
        ("move(b, a)", "leaf 1: [nonoptimal]"),
    }


def test_in_a_black_box_it_ends_where_the_policy_is_stuck_and_not_where_chance_goes_on():
    explanation = relrl.explain(policy_for(Corridor, "walk(c2) :- at(c1).\nwalk(c5)."), Corridor(9, start=1))
    assert (explanation.status, explanation.actions) == ("stuck", [("walk", "c2")])
    assert lacks(explanation.stuck.misses) == [("rule 1", "at(c1)", False), ("rule 2", "legal(walk(c5))", True)]


def test_a_dead_end_and_a_world_without_a_goal():
    assert relrl.explain(policy_for(Corridor, LEFT), Corridor(5, start=2)).status == "dead end"
    paid = relrl.explain(policy_for(Meter, "dodge :- time(1).\npay."), Meter())
    assert (paid.status, paid.reason, paid.return_) == ("finished", None, -1 - 4 / 2 - 1 / 4)


def test_a_step_or_an_episode_that_is_none_is_refused():
    explanation = relrl.explain(None, relrl.blocks("stack", 2))
    with pytest.raises(relrl.InputError, match="there is no step 2: the episode has 1"):
        explanation.step(2)
    with pytest.raises(relrl.InputError, match="at least 1"):
        relrl.explain(None, relrl.blocks("stack", 2), episode=0)
