"""P-trees and Q-trees as policies (Dzeroski, De Raedt and Driessens 2001).

A tree classifies a state together with an action, which its tests see as the one fact `action_move(a, b)`. It acts
through one rule for each leaf, so that the legal actions are never listed.
"""

from collections import defaultdict
from collections.abc import Container, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from relrl.errors import Location
from relrl.induction.path import Path
from relrl.induction.tree import Leaf, Node, Test, draw
from relrl.logic.normal import scope_of
from relrl.logic.terms import (
    Argument,
    Body,
    Compare,
    Literal,
    Not,
    Or,
    Predicate,
    Rule,
    Term,
    Var,
    substitute,
    uses,
    variables,
)
from relrl.policy.policy import Tiers

P_TREE, Q_TREE = "p_tree", "q_tree"
OPTIMAL, NONOPTIMAL = "optimal", "nonoptimal"

_PREFIX = "action_"
_FALSE = Or(())
_GUIDES = {
    P_TREE: "% A legal action that reaches an optimal leaf is taken, or else one that reaches the highest number.",
    Q_TREE: "% The legal action that reaches the highest leaf is taken.",
}


def as_fact(action: tuple[Any, ...]) -> Term:
    """An action as a tree's tests see it."""
    return Term(_PREFIX + action[0], *action[1:])


@dataclass(frozen=True)
class ActionTree:
    """It chooses among the actions and subroutines that it tests, or among the world's actions if it tests none."""

    kind: str
    root: Body
    nodes: tuple[Node, ...]
    """Each test is followed by its yes-branch, and then by its no-branch."""
    places: tuple[Location, ...] = field(default=(), compare=False)
    """Where the root and each node are, if they were read from a file."""

    @property
    def summary(self) -> str:
        count = len(self.nodes) // 2
        return f"a {self.kind[0].upper()}-tree of {count:,} test{'s' * (count != 1)}"

    @property
    def tests(self) -> tuple[Rule, ...]:
        return tuple(Rule(Term("test"), node.body, where) for node, where in self._located() if isinstance(node, Test))

    def tiers(self, actions: Mapping[str, int], calls: Mapping[str, int]) -> Tiers:
        ranked: dict[Any, list[Rule]] = defaultdict(list)
        for start in self.starts(actions, calls):
            for leaf, rule in self._leaves(start):
                if leaf.value != NONOPTIMAL:
                    ranked[1 if leaf.value == OPTIMAL else leaf.value].append(rule)
        return tuple(tuple(ranked[value]) for value in sorted(ranked, reverse=True))

    def starts(self, actions: Mapping[str, int], calls: Mapping[str, int]) -> Iterator["Descent"]:
        """Each kind of action that it chooses among, above the root."""
        facts = {(_PREFIX + name, arity): (name, arity) for name, arity in {**calls, **actions}.items()}
        tested = {key for test in self.tests for key, _ in uses(test.body)}
        for name, arity in [action for key, action in facts.items() if key in tested] or actions.items():
            head = Term(name, *(Var(f"{name}#{position}") for position in range(arity)))
            yield Descent(head, facts, Path.start(variables(head)), {}, ())

    def sections(self) -> Mapping[str, list[str]]:
        return {self.kind: [_GUIDES[self.kind], str(self)]}

    def __str__(self) -> str:
        return "\n".join(draw(self.root, self.nodes, lambda leaf: f"[{leaf.value}]"))

    def _located(self) -> Iterator[tuple[Node, Location | None]]:
        nodes = Test(self.root), *self.nodes
        return zip(nodes, self.places or [None] * len(nodes), strict=True)

    def _leaves(self, start: "Descent") -> Iterator[tuple[Leaf, Rule]]:
        """The rule of each leaf that an action can reach."""
        pending: list[Descent | None] = [start]
        for number, (node, where) in enumerate(self._located()):
            query = pending.pop()
            if isinstance(node, Test):
                pending += query.branches(node.body, number) if query else (None, None)
            elif query:
                yield node, Rule(start.head, (*query.path.body, *query.failed), where)


@dataclass(frozen=True)
class Descent:
    """What holds of an action at a node: the tests that it passed, and the negation of each that it failed."""

    head: Term
    facts: Container[Predicate]
    """The predicates of all actions."""
    path: Path
    names: Mapping[Var, Argument]
    """What the path calls each of the tree's variables that it binds."""
    failed: Body

    def branches(self, test: Body, number: int) -> tuple["Descent | None", ...]:
        """The queries of a test's no-branch and yes-branch; None where the action cannot go."""
        names = dict(self.names)
        # A variable that is first met in a negation is local to it, even if a later test has one of that name.
        own: dict[Var, Argument]
        own = {name: Var(f"{name.name}#{number}") for name in variables(test) if name not in names}
        for literal in test:
            if isinstance(literal, Term) and literal.key == as_fact(self.head).key:
                own |= {old: new for old, new in zip(literal.args, self.head.args, strict=True) if old in own}
        names |= {name: own[name] for name in _exported(test) if name in own}
        body = _for_action(substitute(test, {**own, **names}), self.head, self.facts)
        if _FALSE in body:
            return self, None
        path = self.path.extended(body)
        passed = Descent(self.head, self.facts, path, names, self.failed)
        if not body:
            return None, passed
        # The test failed for every solution of the query above it, and not only for the one that a rule finds.
        linked = self.path.constraints(path.linked_to_last(len(body)))
        local = [name for name in variables(linked, body) if name not in self.head.args]
        negation = Not(substitute((*linked, *body), {name: Var(f"{name.name}#not{number}") for name in local}))
        return Descent(self.head, self.facts, self.path, self.names, (*self.failed, negation)), passed


def _exported(test: Body) -> tuple[Var, ...]:
    """The variables that a test binds for its yes-branch."""
    branches = [branch for literal in test if isinstance(literal, Or) for branch in literal.branches]
    return (*scope_of(test), *(name for branch in branches for name in _exported(branch)))


def _for_action(body: Body, action: Term, facts: Container[Predicate]) -> Body:
    """A body in which it is settled which action is taken. `facts` are the predicates of all actions."""
    literals: list[Literal] = []
    for literal in body:
        if isinstance(literal, Term) and literal.key in facts:
            if literal.key != as_fact(action).key:
                return (_FALSE,)
            literals += [
                Compare("=", *pair) for pair in zip(action.args, literal.args, strict=True) if len({*pair}) > 1
            ]
        elif isinstance(literal, Not):
            literals.append(Not(_for_action(literal.body, action, facts)))
        elif isinstance(literal, Or):
            branches = [_for_action(branch, action, facts) for branch in literal.branches]
            literals.append(Or(tuple(branch for branch in branches if _FALSE not in branch)))
        else:
            literals.append(literal)
    return tuple(literals)
