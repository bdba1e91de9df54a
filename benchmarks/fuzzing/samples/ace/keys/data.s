predict(parcel(+id, -handling)).
typed_language(yes).
type(holds(id, item)).
type(fragile(item)).
rmode(holds(+P, +-X)).
rmode(fragile(+X)).
rmode(2: holds(+P, #[vase, book])).
lookahead(holds(P, X), fragile(X)).
root(parcel(P, _)).
heuristic(gain).
minimal_cases(1).
tilde_maxdepth(4).
pruning(vsb).
random_validation_set(0.2).
use_packs(ilp).
