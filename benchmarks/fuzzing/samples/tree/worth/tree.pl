:- relrl_format(1).
:- section(tree).
regression(parcel(A, Value)) :- not lost(A).
test(top) :- holds(A, B), not fragile(B).
  leaf(yes, -0.5, [3]).
  test(no) :- size(A, N), (N > 1 ; N =:= 0).
    leaf(yes, 2, [1]).
    leaf(no, 1e3, [2]).
:- section(background).
fragile(vase).
size(P, N) :- holds(P, _), aggregate_all(count, holds(P, _), N).
:- end.
