:- relrl_format(1).

move(A, B) :- goal_on(A, B), not (on(B, C), unachieved_on(B, C)).
move(A, table) :- tall(A), aggregate_all(max(N), height(_, N), M), M > 1 + 0.
move(A, To) :- closer(on, clear, A, To).

:- section(background).
height(X, N) :- block(X), aggregate_all(count, on(X, _), N).
tall(X) :- height(X, N), (N >= 2 ; clear(X)).

:- section(axioms).
loose(X) :- clear(X), not on(X, table).

:- section(preconditions).
move(A, B) :- clear(A), (B = table ; clear(B)), A \= B, not on(A, B).

:- section(signature).
domain(blocks). type(block, [object]). constant(table, object).
predicate(on, [block, object]). predicate(clear, [block]). action(move, [block, object]).

:- end.
