:- relrl_format(1).

:- section(tree).
% A test shares its variables with the tests that it is in the yes-branch of. Leaves count their examples.
classification(parcel(A, Value), [careful, empty, plain]).
test(top) :- holds(A, B).
  test(yes) :- fragile(B).
    leaf(yes, careful, [3, 0, 0]).
    leaf(no, plain, [0, 0, 3]).
  leaf(no, empty, [0, 3, 0]).

:- section(background).
fragile(vase).
fragile(lamp).

:- end.
