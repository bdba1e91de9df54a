"""What a set of rules defines, and in which order it can be derived."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import NamedTuple

from relrl.errors import InputError
from relrl.logic.normal import Normalizer, UnsafeError
from relrl.logic.terms import Body, Predicate, Rule, Term, Var, group_by_head, uses, variables


class Clause(NamedTuple):
    """One safe conjunction of a rule."""

    rule: Rule
    body: Body


class Stratum(NamedTuple):
    """Predicates that depend on each other, and otherwise only on earlier strata."""

    clauses: dict[Predicate, list[Clause]]
    recursive: bool


class Definitions:
    """Rules, checked to be safe and stratified, and sorted into plain facts, inlined rules and strata."""

    def __init__(self, rules: Iterable[Rule]) -> None:
        self.facts: list[Term] = []
        self.inlined: dict[Predicate, list[Rule]] = {}
        self.strata: list[Stratum] = []
        self.normalizer = Normalizer(self.inlined)
        definitions = self._set_facts_apart(group_by_head(rules))
        for component in _components(definitions):
            self._add({predicate: definitions[predicate] for predicate in component})

    def clauses(self, rule: Rule, given: tuple[Var, ...] = ()) -> list[Clause]:
        """A rule as safe conjunctions, when it is called with `given` bound."""
        with blaming(rule):
            return [Clause(rule, body) for body in self.normalizer.conjunctions(rule.body, variables(rule.head), given)]

    def _set_facts_apart(self, definitions: dict[Predicate, list[Rule]]) -> dict[Predicate, list[Rule]]:
        derived = {}
        for (name, arity), rules in definitions.items():
            facts = [rule.head for rule in rules if not rule.body and not variables(rule.head)]
            others = [rule for rule in rules if rule.body or variables(rule.head)]
            if facts and others:
                stored = f"{name}#facts"
                facts = [Term(stored, *fact.args) for fact in facts]
                others.append(bridge((name, arity), stored))
            self.facts += facts
            if others:
                derived[name, arity] = others
        return derived

    def _add(self, component: dict[Predicate, list[Rule]]) -> None:
        recursive = False
        for rule in (rule for rules in component.values() for rule in rules):
            for predicate, monotone in uses(rule.body):
                recursive |= predicate in component
                if predicate in component and not monotone:
                    with blaming(rule):
                        raise InputError(
                            f"'{predicate[0]}' depends on itself through a negation, a count or a distance."
                        )
        try:
            clauses = {key: [part for rule in rules for part in self.clauses(rule)] for key, rules in component.items()}
            self.strata.append(Stratum(clauses, recursive))
        except InputError as error:
            if recursive or not isinstance(error.__cause__, UnsafeError):
                raise
            ((predicate, rules),) = component.items()
            for rule in rules:
                self.clauses(rule, given=variables(rule.head))
            self.inlined[predicate] = rules


def bridge(predicate: Predicate, stored: str) -> Rule:
    """A relation is either stored or derived. So a predicate with rules reads its facts from one of their own."""
    parameters = [Var(f"X{position}") for position in range(predicate[1])]
    return Rule(Term(predicate[0], *parameters), (Term(stored, *parameters),))


@contextmanager
def blaming(rule: Rule) -> Iterator[None]:
    """Say which rule an error is about."""
    try:
        yield
    except InputError as error:
        if error.where:
            raise
        raise InputError(f"in the rule for '{rule.head.name}': {error.cause}", rule.where) from error
    except RecursionError:
        raise InputError(f"the rule for '{rule.head.name}' is nested too deeply.", rule.where) from None


def _components(definitions: dict[Predicate, list[Rule]]) -> list[list[Predicate]]:
    """The strongly connected components of the dependency graph, each after those that it reads (Kosaraju)."""
    reads = {
        head: [predicate for rule in rules for predicate, _ in uses(rule.body) if predicate in definitions]
        for head, rules in definitions.items()
    }
    read_by: dict[Predicate, list[Predicate]] = {head: [] for head in reads}
    for head, predicates in reads.items():
        for predicate in predicates:
            read_by[predicate].append(head)
    seen: set[Predicate] = set()
    order = [predicate for head in reads for predicate in _postorder(head, read_by, seen)]
    seen.clear()
    return [component for head in reversed(order) if (component := _postorder(head, reads, seen))]


def _postorder(root: Predicate, edges: dict[Predicate, list[Predicate]], seen: set[Predicate]) -> list[Predicate]:
    order, stack = [], [(root, False)]
    while stack:
        node, finished = stack.pop()
        if finished:
            order.append(node)
        elif node not in seen:
            seen.add(node)
            stack += [(node, True), *((successor, False) for successor in edges[node])]
    return order
