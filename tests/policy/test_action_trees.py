import random
import re
from pathlib import Path

import pytest
from paper_trees import FIGURE_9, FIGURE_12, FIGURE_13, MAKE_ON, blocks_policy, p_tree, policy_text

import relrl
from relrl.induction.tree import Leaf, Test
from relrl.logic.terms import Compare, Not, Term, Var
from relrl.policy.accuracy import choices
from relrl.policy.file import format_policy, parse_policy
from relrl.policy.player import Player
from relrl.policy.tree import Q_TREE, ActionTree
from relrl.worlds.space import explore

Test.__test__ = False
SAMPLES = Path(__file__).parent / "samples"


def picks(policy, world):
    """The space of a world's first problem, and in each state its facts, legal actions and picked actions."""
    player, problem = Player(policy, world.domain), next(world.episodes())
    space = explore(player.dynamics, problem, 1000, past_goals=True)
    picked, terms = list(choices(space, player.rules)), space.database.terms
    for state in range(len(space)):
        facts = terms(space.states.atoms[space.states.start[state] : space.states.start[state + 1]])
        edges = space.edges.source == state
        nearer = space.distances[space.edges.target[edges]] < space.distances[state]
        yield facts, dict(zip(terms(space.edges.action[edges]), nearer.tolist(), strict=True)), picked[state]


def test_figure_12_is_right_on_all_pairs_but_the_goal_states_own_move():
    policy, world = p_tree(FIGURE_12), relrl.blocks("tower", 3)
    result = relrl.evaluate(policy, world, random_ties=True)
    assert (result.accuracy, result.solved, result.optimal) == (29 / 30, 100, 100)
    wrong = [
        (sorted(facts), a) for facts, legal, picked in picks(policy, world) for a in legal if legal[a] != (a in picked)
    ]
    assert wrong == [
        ([("clear", "a"), ("on", "a", "b"), ("on", "b", "c"), ("on", "c", "table")], ("move", "a", "table"))
    ]


@pytest.mark.parametrize(("size", "misses", "pairs"), [(3, 1, 25), (4, 22, 207)])
def test_figure_9_misses_what_it_is_known_to(size, misses, pairs):
    states = [state for state in picks(p_tree(FIGURE_9), relrl.blocks("on", size)) if ("on", "a", "b") not in state[0]]
    wrong = [legal[action] != (action in picked) for _, legal, picked in states for action in legal]
    assert (sum(wrong), len(wrong)) == (misses, pairs)


def test_figure_13_builds_the_tower_but_for_where_it_calls_every_action_nonoptimal():
    world = relrl.blocks("tower", 3)
    outcomes = zip(world.problems(), relrl.solve(p_tree(FIGURE_13, MAKE_ON), world), strict=True)
    stuck = {
        frozenset(str(fact) for fact in problem.facts if fact[0] == "on") for problem, o in outcomes if not o.solved
    }
    # Worked out by hand: it gives up wherever c is on a, and on the tower b, a, c.
    towers = "on(c, a) on(a, table) on(b, c)", "on(c, a) on(a, table) on(b, table)", "on(b, a) on(a, c) on(c, table)"
    assert stuck == {frozenset(re.findall(r"on\(.*?\)", text)) for text in towers}


def test_a_failed_test_failed_for_every_binding_of_the_tests_above_it():
    # Some block that rests on a block is covered, and one is not. Read naively, the no-branch would hold for that one.
    tree = "\non(X, Y), block(Y) ?\n+--yes: clear(X) ?\n+--yes: [nonoptimal]\n+--no: [optimal]\n+--no: [nonoptimal]"
    assert not any(picked for _, _, picked in picks(p_tree(tree), relrl.blocks("tower", 3)))


def test_a_variable_of_a_failed_test_is_a_new_one_in_its_no_branch():
    tree = """
        action_move(X, table) ?
        +--yes: [nonoptimal]
        +--no: on(X, Y), block(Y) ?
               +--yes: [optimal]
               +--no: [nonoptimal]"""
    for facts, legal, picked in picks(p_tree(tree), relrl.blocks("tower", 3)):
        is_stacked = any(fact[0] == "on" and fact[2] != "table" for fact in facts)
        assert picked == {action for action in legal if action[2] != "table" and is_stacked}


def solutions(body, facts, bindings):
    """The oracle: Prolog's search, over a list of facts."""
    if not body:
        yield bindings
    elif isinstance(body[0], Not):
        if not any(True for _ in solutions(body[0].body, facts, bindings)):
            yield from solutions(body[1:], facts, bindings)
    else:
        for fact in (fact for fact in facts if fact[0] == body[0][0]):
            new = dict(bindings)
            pairs = zip(body[0].args, fact[1:], strict=True)
            if all((new.setdefault(arg, value) if isinstance(arg, Var) else arg) == value for arg, value in pairs):
                yield from solutions(body[1:], facts, new)


def random_nodes(chance, depth):
    if not depth or chance.random() < 0.15:
        return [Leaf(float(chance.randrange(4)), ())]
    test = []
    for _ in range(chance.randint(1, 2)):
        name, arity = chance.choice([("on", 2), ("clear", 1), ("action_move", 2)])
        test.append(Term(name, *(chance.choice([*map(Var, "ABCD"), "table"]) for _ in range(arity))))
    negated = [Not((Term(chance.choice(["on", "action_move"]), Var("_L"), chance.choice(test[0].args)),))]
    return [
        Test((*test, *negated * (chance.random() < 0.2))),
        *random_nodes(chance, depth - 1),
        *random_nodes(chance, depth - 1),
    ]


def value_of(nodes, facts):
    query, place = (), 0
    while isinstance(nodes[place], Test):
        if any(True for _ in solutions((*query, *nodes[place].body), facts, {})):
            query, place = (*query, *nodes[place].body), place + 1
        else:
            unvisited, place = 1, place + 1
            while unvisited:
                unvisited, place = unvisited + (1 if isinstance(nodes[place], Test) else -1), place + 1
    return nodes[place].value


@pytest.mark.parametrize("seed", range(25))
def test_a_saved_q_tree_picks_the_actions_that_prolog_would_value_highest(seed):
    world, nodes = relrl.blocks("tower", 3), tuple(random_nodes(random.Random(seed), 4))
    policy = relrl.Policy(world.domain.signature, decision=ActionTree(Q_TREE, (), nodes))
    for facts, legal, picked in picks(parse_policy(format_policy(policy)), world):
        values = {action: value_of(nodes, [*facts, ("action_move", *action.args)]) for action in legal}
        assert picked == {action for action in legal if values[action] == max(values.values())}


def test_a_share_is_taken_only_where_no_action_is_optimal():
    tree = "\naction_move(A, B)\nB = table ?\n+--yes: [optimal]\n+--no: [0.25]"
    for _, legal, picked in picks(p_tree(tree), relrl.blocks("tower", 3)):
        assert picked == ({action for action in legal if action[2] == "table"} or set(legal))


def test_random_ties_reach_every_optimal_leaf():
    tree = "\naction_move(A, B)\nA = a ?\n+--yes: [optimal]\n+--no: [optimal]"
    agent, facts = p_tree(tree).agent(seed=0), ["on(a, table)", "on(b, table)", "clear(a)", "clear(b)"]
    agent.reset(facts)
    assert {agent.act(facts) for _ in range(40)} == {("move", "a", "b"), ("move", "b", "a")}


def test_a_file_of_format_1_with_trees_a_table_and_subroutines_loads_whole():
    text = (SAMPLES / "tower-format-1.pl").read_text(encoding="utf-8")
    policy = parse_policy(text)
    assert format_policy(policy) == text
    assert policy.decision.nodes[2] == Test((Compare("=", Var("B"), "table"),))
    assert [str(part.subgoal.head) for part in policy.subroutines] == ["makeOn(A, B)", "putDown(A)", "swap"]
    assert [part.summary for part in policy.subroutines] == ["2 rules", "a Q-tree of 1 test", "a table of 1 state"]
    assert relrl.evaluate(policy, relrl.blocks("tower", 6)).solved == 100


@pytest.mark.parametrize(
    ("drawing", "message"),
    [
        ("", "the tree has no test"),
        ("clear(A) ?\n+--yes: [optimal]", "f:4:9: the tree ends here, and lacks a '+--no:' branch."),
        ("clear(A) ?\n+--no: [optimal]", "f:4:8: expected '+--yes:'."),
        ("[optimal]\n+--no: [optimal]", "f:4:8: the tree is complete above this line."),
        ("clear(A)\n+--yes: [optimal]", "f:3:1: a test ends with '?'"),
        ("[optimul]", "f:3:1: a leaf of a P-tree is [optimal], [nonoptimal] or a share from 0 to 1. Did you mean"),
        ("clear(A) ?\n+--yes: on(A, ?\n+--yes: [optimal]", "f:4:14: expected"),
        ("clear(A) ?\n+--yes: on(A, B)\n+--no: [optimal]", "f:4:9: expected a test, which ends with '?'"),
        (
            "clear(A) ?\n+--yes: claer(B) ?\n+--yes: [nonoptimal]\n+--no: [nonoptimal]\n+--no: [optimal]",
            "f:4:9: 'claer'",
        ),
        ("action_mvoe(A, B) ?\n+--yes: [optimal]\n+--no: [nonoptimal]", "Did you mean 'action_move'?"),
        ("action_move(A) ?\n+--yes: [optimal]\n+--no: [nonoptimal]", "'action_move' takes 2 arguments"),
        ("[optimal]\n:- section(q_tree).\n[1]", "more than one of them"),
    ],
)
def test_a_mistyped_tree_is_refused_at_its_line(drawing, message):
    with pytest.raises(relrl.InputError) as raised:
        p_tree(f"\n{drawing}")
    assert message in str(raised.value)


def test_comments_and_blank_lines_may_stand_in_a_tree():
    spaced = FIGURE_12.replace("?\n", "?  % why\n\n|\n")
    assert p_tree(spaced) == p_tree(FIGURE_12)


def test_a_file_cut_inside_a_tree_is_truncated():
    text = policy_text(f":- section(p_tree).{FIGURE_12}")
    with pytest.raises(relrl.InputError, match="truncated"):
        parse_policy(text[: text.index("+--no: [optimal]")])


def test_a_table_with_an_unknown_action_is_refused():
    with pytest.raises(relrl.InputError, match=r"f:3:1: 'mvoe' is not an action"):
        relrl.evaluate(blocks_policy(":- section(table).\nvalues([mvoe(a, b), 1]) :- clear(a)."), relrl.blocks("on", 3))
