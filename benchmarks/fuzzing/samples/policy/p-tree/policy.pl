:- relrl_format(1).
:- section(p_tree).
goal_on(A, B)
action_makeOn(A, B) ?
+--yes: clear(B), on(A, C) ?
|       +--yes: [optimal]
|       +--no:  [0.5]
+--no:  [nonoptimal]

:- section(preconditions).
move(A, B) :- clear(A), (B = table ; clear(B)), A \= B, not on(A, B).

:- section(signature).
domain(blocks). type(block, [object]). constant(table, object).
predicate(on, [block, object]). predicate(clear, [block]). action(move, [block, object]).

:- subroutine(makeOn).
move(A, B) :- goal_on(A, B).
move(X, table) :- goal_on(A, B), (above(X, A) ; above(X, B)).

:- section(subgoal).
makeOn(A, B) :- on(A, B).

:- section(background).
above(X, Y) :- on(X, Y), block(Y).
above(X, Z) :- on(X, Y), above(Y, Z).

:- end.
