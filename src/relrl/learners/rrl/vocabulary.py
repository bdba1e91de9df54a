"""The predicates that a tree may test, with the sort of each argument.

TILDE's types do not nest, so types that can share an object are one sort. A rule's sorts come from its body.
"""

from collections.abc import Collection, Iterable, Mapping, Sequence

from relrl.logic.signature import GOAL, GOAL_NOT, NUMBER, OBJECT, UNACHIEVED, UNWANTED, Signature
from relrl.logic.strata import Definitions
from relrl.logic.terms import (
    IDENTITY_OPERATORS,
    Aggregate,
    Argument,
    Body,
    Closer,
    Compare,
    Distance,
    Not,
    Or,
    Predicate,
    Rule,
    Term,
    Var,
    graph_predicates,
    variables,
)

Sorts = tuple[str | None, ...]
"""None stands for any sort."""


class Vocabulary:
    def __init__(self, signature: Signature, actions: Mapping[str, Sequence[str]], rules: Sequence[Rule]) -> None:
        """`rules` are the world's axioms and the background."""
        self.signature = signature
        used = [type_ for types in (*signature.predicates.values(), *actions.values()) for type_ in types]
        self._sort = _sorts(signature, {*used, *signature.constants.values()})
        self.actions = {name: self._of(types) for name, types in actions.items()}
        self.constants = {name: self._sort[type_] for name, type_ in signature.constants.items()}
        self._own = {(name, len(types)): self._of(types) for name, types in signature.predicates.items()}
        self._types = {(signature.type_predicate(type_), 1): self._of([type_]) for type_ in (OBJECT, *signature.types)}
        self._known: dict[Predicate, Sorts] = {**self._own, **self._types}
        for kind in (GOAL, UNACHIEVED, GOAL_NOT, UNWANTED):
            self._known |= {(signature.companion(kind, name), n): sorts for (name, n), sorts in self._own.items()}
        self.defined = self._infer([rule for rule in rules if rule.head.key not in self._known])
        self.inlined = Definitions(rules).inlined
        """The predicates that need their arguments bound."""

    @property
    def keys(self) -> Collection[Predicate]:
        return self._known.keys()

    def sorts_of(self, predicate: Predicate) -> Sorts:
        return self._known[predicate]

    def predicates(self, goals: Collection[str], *, goal_is_bound: bool) -> dict[Predicate, tuple[str, ...]]:
        """Those that list their facts. `goals` names the `goal_p` and `goal_not_p` predicates that occur."""
        signature, chosen = self.signature, list(self._own)
        for name, arity in self._own:
            for asked, missed in ((GOAL, UNACHIEVED), (GOAL_NOT, UNWANTED)):
                if signature.companion(asked, name) in goals:
                    kinds = (missed,) if goal_is_bound else (asked, missed)
                    chosen += [(signature.companion(kind, name), arity) for kind in kinds]
        chosen += [(signature.type_predicate(type_), 1) for type_ in signature.types if self._sort[type_] != type_]
        chosen += [key for key in self.defined if key not in self.inlined]
        return {key: tuple(sort or self._sort[OBJECT] for sort in self._known[key]) for key in chosen}

    def _of(self, types: Iterable[str]) -> tuple[str, ...]:
        return tuple(self._sort[type_] for type_ in types)

    def _infer(self, rules: Sequence[Rule]) -> list[Predicate]:
        heads = list(dict.fromkeys(rule.head.key for rule in rules))
        self._known |= {key: (None,) * key[1] for key in heads}
        for _ in range(len(heads) + 1):
            for rule in rules:
                found: dict[Argument, str] = dict(self.constants.items())
                for _ in range(2):  # An equality may come before the literal that gives its sort.
                    self._gather(rule.body, found)
                sorts = (NUMBER if isinstance(arg, int | float) else found.get(arg) for arg in rule.head.args)
                before = self._known[rule.head.key]
                self._known[rule.head.key] = tuple(old or new for old, new in zip(before, sorts, strict=True))
        return heads

    def _gather(self, body: Body, found: dict[Argument, str]) -> None:
        """Note the sorts that a body gives its variables."""
        for literal in body:
            places: Iterable[tuple[Argument, str | None]] = ()
            match literal:
                case Term():
                    places = zip(literal.args, self._known.get(literal.key, ()), strict=False)
                case Compare(operator, left, right) if operator in IDENTITY_OPERATORS:
                    places = (left, found.get(right)), (right, found.get(left))
                case Compare():
                    places = ((name, NUMBER) for name in variables(literal))
                case Not() | Aggregate():
                    self._gather(literal.body, found)
                    places = [(literal.result, NUMBER)] if isinstance(literal, Aggregate) else ()
                case Or(branches):
                    self._gather(sum(branches, ()), found)
                case Distance(_, _, first, second) | Closer(_, _, first, second):
                    node = self._known.get(graph_predicates(literal)[1], (None,))[-1]
                    places = (first, node), (second, NUMBER if isinstance(literal, Distance) else node)
            for name, sort in places:
                if isinstance(name, Var) and sort:
                    found.setdefault(name, sort)


def _sorts(signature: Signature, used: Collection[str]) -> dict[str, str]:
    """Each type's sort: its most general ancestor that is in use, with the sorts of a common subtype joined."""
    sort = {type_: type_ for type_ in (OBJECT, *signature.types)}
    for type_ in sort:
        for ancestor in (ancestor for ancestor in signature.supertypes(type_) if ancestor in used):
            old, new = sort[type_], sort[ancestor]
            sort.update({name: new for name in sort if sort[name] == old})
    return sort | {NUMBER: NUMBER}
