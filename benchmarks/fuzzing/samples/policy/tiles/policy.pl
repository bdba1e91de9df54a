:- relrl_format(1).
:- section(tiles).
tile(-0.18).
tile(0.47) :- belongs.
tile(0.1) :- belongs, name = a.
tile(-0.88) :- not belongs.
tile(0.31) :- not belongs, towers < 4.
tile(-0.23) :- not belongs, towers >= 4.
tile(2) :- not belongs, towers < 4, share >= 0.5.
boolean(belongs, move(A, B)) :- goal_on(A, B).
enumerated(name, move(A, _), A, [a, b]).
integer(towers, _, N, 0, 8) :- aggregate_all(count, on(_, table), N).
real(share, move(_, B), R) :- aggregate_all(count, on(_, B), N), R is N / 3.
steps(20000).

:- section(preconditions).
move(A, B) :- clear(A), (B = table ; clear(B)), A \= B, not on(A, B).

:- section(signature).
domain(blocks). type(block, [object]). constant(table, object).
predicate(on, [block, object]). predicate(clear, [block]). action(move, [block, object]).

:- end.
