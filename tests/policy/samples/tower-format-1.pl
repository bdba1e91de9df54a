:- relrl_format(1).

:- section(p_tree).
% A legal action that reaches an optimal leaf is taken, or else one that reaches the highest number.
action_makeOn(A, B), goal_on(A, B) ?
+--yes: unsettled(B) ?
|       +--yes: B = table ?
|       |       +--yes: [0.5]
|       |       +--no:  [nonoptimal]
|       +--no:  [optimal]
+--no:  [nonoptimal]

:- section(background).
% goal_on(X1, X2): the goal asks for on(X1, X2).
% unachieved_on(X1, X2): the goal asks for on(X1, X2), which does not hold now.
unsettled(X) :- unachieved_on(X, _).
unsettled(X) :- goal_on(X, Y), unsettled(Y).

:- section(preconditions).
move(A, B) :- clear(A), (B = table ; clear(B)), A \= B, not on(A, B).

:- section(signature).
domain(blocks).
type(block, [object]).
constant(table, object).
predicate(on, [block, object]).
predicate(clear, [block]).
action(move, [block, object]).

:- subroutine(makeOn).

% The first rule with a legal match fires.
move(A, B) :- goal_on(A, B).
move(X, table) :- goal_on(A, B), (above(X, A) ; above(X, B)).

:- section(subgoal).
makeOn(A, B) :- on(A, B).

:- section(background).
% goal_on(X1, X2): the goal asks for on(X1, X2).
above(X, Y) :- on(X, Y), block(Y).
above(X, Z) :- on(X, Y), above(Y, Z).

:- subroutine(putDown).

:- section(q_tree).
% The legal action that reaches the highest leaf is taken.
goal_on(A, table)
action_move(A, table) ?
+--yes: [1.0]
+--no:  [0.81]

:- section(subgoal).
putDown(A) :- on(A, table).

:- section(background).
% goal_on(X1, X2): the goal asks for on(X1, X2).

:- subroutine(swap).

:- section(table).
% The first state whose facts hold is taken, and in it an action with the highest value.
values([move(a, table), 0.9], [makeOn(b, a), 1]) :- on(a, b), clear(a).

:- section(subgoal).
swap :- on(b, a).

:- end.
