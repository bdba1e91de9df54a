:- relrl_format(1).
:- section(table).
values([move(a, b), 1], [move(b, a), 0.81]) :- clear(a), clear(b), on(a, table), on(b, table).
values([move(O1, table), 0.9]) :- on(O1, O2), clear(O1), O1 \= O2.

:- section(preconditions).
move(A, B) :- clear(A), (B = table ; clear(B)), A \= B, not on(A, B).

:- section(signature).
domain(blocks). type(block, [object]). constant(table, object).
predicate(on, [block, object]). predicate(clear, [block]). action(move, [block, object]).

:- end.
