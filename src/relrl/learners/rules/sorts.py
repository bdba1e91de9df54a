"""Which argument positions hold the same kind of object. Declared types may be missing, or too fine, to tell."""

from collections.abc import Hashable, Iterable

from relrl.logic.signature import GOAL, GOAL_NOT, UNACHIEVED, UNWANTED
from relrl.logic.terms import Predicate, Rule, Term
from relrl.worlds.model import Domain, Problem, Schema
from relrl.worlds.names import atoms_in


class Sorts:
    """Two positions have one sort if a variable of some rule or schema, or an object of some problem, is in both."""

    def __init__(self, domain: Domain, problems: Iterable[Problem]) -> None:
        signature = domain.signature
        self._parent: dict[Hashable, Hashable] = {}
        self._numbers: dict[Hashable, int] = {}
        self._types = {signature.type_predicate(type_) for type_ in ("object", *signature.types)}
        for name, arity in signature.keys:
            for kind in (GOAL, GOAL_NOT, UNACHIEVED, UNWANTED):
                self._join([Term(name, *range(arity)), Term(signature.companion(kind, name), *range(arity))])
        for schema in domain.schemas:
            changed = [atom for effect in schema.effects for atom in (*effect.adds, *effect.deletes, *effect.condition)]
            self._join(atoms_in((as_atom(schema.action), *schema.precondition, *changed)))
        for problem in problems:
            self._join([*problem.facts, *atoms_in(problem.goal)])
        self.add(domain.axioms)

    def add(self, rules: Iterable[Rule]) -> None:
        for rule in rules:
            self._join(atoms_in((rule.head, *rule.body)))

    def of(self, predicate: Predicate) -> tuple[int, ...]:
        """The sort of each argument. Sorts are numbered from 0 as they are asked for."""
        roots = [self._root((*predicate, position)) for position in range(predicate[1])]
        return tuple(self._numbers.setdefault(root, len(self._numbers)) for root in roots)

    def of_parameters(self, schema: Schema) -> tuple[int, ...]:
        return self.of(as_atom(schema.action).key)

    def _join(self, atoms: Iterable[Term]) -> None:
        first: dict[Hashable, Hashable] = {}
        filled = {(atom[0], len(atom) - 1, at - 1, atom[at]): None for atom in atoms for at in range(1, len(atom))}
        for name, arity, position, argument in filled:
            if name not in self._types:
                root = self._root((name, arity, position))
                self._parent[root] = self._root(first.setdefault(argument, root))

    def _root(self, node: Hashable) -> Hashable:
        while (parent := self._parent.get(node, node)) != node:
            node = parent
        return node


def as_atom(action: Term) -> Term:
    """An action, under a name that no predicate has."""
    return Term(f"{action.name}#action", *action.args)
