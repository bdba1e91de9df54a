"""Trees from Aycinena's figures, typed into policy files. Their margins are as ragged as in her text."""

from relrl.policy.file import parse_policy

WORLD = r"""
:- section(preconditions).
move(A, B) :- clear(A), (B = table ; clear(B)), A \= B, not on(A, B).

:- section(signature).
domain(blocks). type(block, [object]). constant(table, object).
predicate(on, [block, object]). predicate(clear, [block]). action(move, [block, object]).
"""

FIGURE_9 = """
goal_on(A,B)
action_move(D,table) ?
+--yes: clear(A) ?
| +--yes: clear(B) ?
| | +--yes: [nonoptimal]
| | +--no: on(A,B) ?
| | +--yes: on(B,table) ?
| | | +--yes: [nonoptimal]
| | | +--no: [optimal]
| | +--no: [optimal]
| +--no: [optimal]
+--no: action_move(A,B) ?
+--yes: [optimal]
+--no: [nonoptimal]
"""

FIGURE_12 = """
goal_on(A,table),goal_on(B,A),goal_on(C,B)
action_move(D,table) ?
+--yes: eq(D,B) ?
| +--yes: clear(C) ?
| | +--yes: [nonoptimal]
| | +--no: clear(A) ?
| | +--yes: [nonoptimal]
| | +--no: [optimal]
| +--no: [optimal]
+--no: action_move(B,A) ?
+--yes: on(A,C) ?
| +--yes: [nonoptimal]
| +--no: [optimal]
+--no: on(B,A) ?
+--yes: action_move(C,B) ?
| +--yes: [optimal]
| +--no: [nonoptimal]
+--no: [nonoptimal]

:- section(background).
eq(X, X).
"""

FIGURE_13 = """
goal_on(A,table),goal_on(B,A),goal_on(C,B)
action_makeOn(A,D) ?
+--yes: [nonoptimal]
+--no: clear(B) ?
+--yes: on(A,C) ?
| +--yes: [nonoptimal]
| +--no: action_makeOn(B,A) ?
| +--yes: clear(A) ?
| | +--yes: [optimal]
| | +--no: [nonoptimal]
| +--no: action_makeOn(C,table) ?
| +--yes: clear(C) ?
| | +--yes: [optimal]
| | +--no: [nonoptimal]
| +--no: on(B,A) ?
| +--yes: action_makeOn(C,B)?
| | +--yes:[optimal]
| | +--no: [nonoptimal]
| +--no: [nonoptimal]
+--no: action_makeOn(B,A) ?
+--yes: on(C,table) ?
| +--yes: [nonoptimal]
| +--no: [optimal]
+--no: on(C,table) ?
+--yes: action_makeOn(C,A) ?
| +--yes: [nonoptimal]
| +--no: [optimal]
+--no: on(A,table) ?
+--yes: action_makeOn(C,R) ?
| +--yes: on(B,R) ?
| | +--yes: [optimal]
| | +--no: [nonoptimal]
| +--no: [nonoptimal]
+--no: [nonoptimal]
"""

# Written by hand: it puts down what is in the way, and then makes the move.
MAKE_ON = """
:- subroutine(makeOn).
move(A, B) :- goal_on(A, B).
move(X, table) :- goal_on(A, B), (above(X, A) ; above(X, B)).

:- section(subgoal).
makeOn(A, B) :- on(A, B).

:- section(background).
above(X, Y) :- on(X, Y), block(Y).
above(X, Z) :- on(X, Y), above(Y, Z).
"""

BOTTOM_UP = """
makeOn(A, B) :- goal_on(A, B), not unsettled(B).
:- section(background).
unsettled(X) :- unachieved_on(X, _).
unsettled(X) :- goal_on(X, Y), unsettled(Y).
"""

MAKE_CLEAR = """
:- subroutine(makeClear).
move(B, table) :- goal_clear(A), on(B, A).
makeClear(B) :- goal_clear(A), on(B, A).
:- section(subgoal).
makeClear(A) :- clear(A).
"""

NESTED = """
:- subroutine(makeOn).
makeClear(A) :- goal_on(A, _).
makeClear(B) :- goal_on(_, B).
move(A, B) :- goal_on(A, B).
:- section(subgoal).
makeOn(A, B) :- on(A, B).
"""


def policy_text(main, subroutines=""):
    return f":- relrl_format(1).\n{main}\n{WORLD}\n{subroutines}\n:- end.\n"


def blocks_policy(main, subroutines=""):
    return parse_policy(policy_text(main, subroutines), "f")


def p_tree(drawing, subroutines=""):
    return blocks_policy(f":- section(p_tree).{drawing}", subroutines)
