% A comment.
above(X, Y) :- on(X, Y), block(Y).
above(X, Z) :- above(X, Y), on(Y, Z).
eq(X, X).
weight(a, 2). weight('b c', -0.5e1). spot(pos(1, 2), [a, b]).
height(X, N) :- block(X), aggregate_all(count, above(X, _), N).
load(S) :- aggregate_all(sum(W * 2), (weight(X, W), clear(X)), S), S =\= 3.
rank(X, 0) :- on(X, table).
rank(X, M) :- rank(Y, N), on(X, Y), M is min(N + 1, 9) mod 5.
free(X) :- block(X), \+ (on(Y, X), not eq(X, Y)), (clear(X) ; goal(on(X, _)) ; fail).
near(X, D) :- block(X), distance(on, clear, X, D), D >= 0. /* Another. */
step(X, Y) :- on(X, Y), closer(on, free, X, Y), X \= Y.
on(a, b). on(b, table). block(a). block(b). clear(a).
