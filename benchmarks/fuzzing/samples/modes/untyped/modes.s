root((goal_on(A, B), action_move(C, D))).
rmode(on(+-X, +-\Y)).
rmode(2: (clear(+X), not on(X, table))).
rmode(+X = #[table, a]).
lookahead(on(X, Y), clear(Y)).
max_lookahead(1).
