boolean(belongs, move(A, B)) :- goal_on(A, B).
enumerated(name, move(A, _), A, [a, b]).
integer(towers, _, N, 0, 8) :- aggregate_all(count, on(_, table), N).
real(share, move(_, B), R) :- aggregate_all(count, on(_, B), N), R is N / 3.
boolean(to_table, move(_, table)).
real(depth, move(A, _), N, 0, 2.5) :- aggregate_all(count, placed(A), N).
template(X) :- on(X, Y).

placed(table).
placed(A) :- on(A, B), goal_on(A, B), placed(B).
