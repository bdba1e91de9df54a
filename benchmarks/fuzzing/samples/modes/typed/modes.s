typed_language(yes).
type(on(block, block)). type(clear(block)). type(action_move(block, block)). type(T = T).
rmode(action_move(+-X, +-Y)).
rmode(on(+X, #)).
rmode(#(C: clear(C), on(C, -Y))).
rmode(+X = +Y).
exhaustive_lookahead(0).
