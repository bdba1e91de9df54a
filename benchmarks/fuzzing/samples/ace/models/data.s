load(models).
tilde_mode(regression).
euclid(worth(X), X).
ftest(1).
minimal_cases(1).
rmode(holds(+-X, -N)).
rmode(#(inf * inf * C: holds(_, C), (holds(+X, M), M > C))).
rmode(fragile(+X)).
