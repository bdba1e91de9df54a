:- relrl_format(1).
:- section(q_tree).
goal_on(A, B),
action_move(C, D)
C = A, not on(D, _) ?
+--yes: [1.0]  % The best.
+--no:  D = table ?
        +--yes: [0.81]
        +--no:  [-2e-1]

:- section(subgoal).
makeOn(A, B) :- on(A, B).

:- section(preconditions).
move(A, B) :- clear(A), (B = table ; clear(B)), A \= B, not on(A, B).

:- section(signature).
domain(blocks). type(block, [object]). constant(table, object).
predicate(on, [block, object]). predicate(clear, [block]). action(move, [block, object]).

:- end.
