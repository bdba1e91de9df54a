"""A tree as a program for SWI-Prolog: a clause for each leaf, in order, each ending in a cut."""

from collections.abc import Collection, Iterable, Iterator

from relrl.errors import InputError
from relrl.induction.dataset import PREDICTED
from relrl.induction.path import variable
from relrl.induction.tree import Leaf, Tree
from relrl.logic.normal import scope_of
from relrl.logic.printer import format_body, format_term
from relrl.logic.signature import fresh_name
from relrl.logic.strata import Definitions
from relrl.logic.terms import (
    ARITHMETIC_OPERATORS,
    Aggregate,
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


def format_program(tree: Tree) -> str:
    """Derived predicates are tabled, so that any recursion ends, and incrementally, so that facts may change."""
    definitions, keys = Definitions(tree.background), tree.target.keys
    derived = {key: clauses for stratum in definitions.strata for key, clauses in stratum.clauses.items()}
    rules = [Rule(rule.head, body) for clauses in derived.values() for rule, body in clauses]
    leaves = [
        (node, body)
        for node, _, query in tree.walk()
        if isinstance(node, Leaf)
        for _, body in definitions.clauses(Rule(Term("leaf", *keys), query), keys)
    ]
    bodies = [*(rule.body for rule in rules), *(body for _, body in leaves)]
    read = sorted({key for body in bodies for key, _ in uses(body)}.union(derived))
    head = Term(fresh_name("predict", {name for name, _ in read}), *keys, PREDICTED)
    paragraphs = [
        [f"% {head}: the prediction for {tree.target.atom}. Load this file, and then the facts."],
        [":- encoding(utf8).", ":- style_check(-singleton).", *(_declare(key, key in derived) for key in read)],
        [_clause(head, body, keys, f"!, {PREDICTED.name} = {format_term(leaf.value)}") for leaf, body in leaves],
        [*(f"{fact}." for fact in definitions.facts), *(_clause(rule.head, rule.body, ()) for rule in rules)],
    ]
    return "\n\n".join("\n".join(lines) for lines in paragraphs if lines) + "\n"


def _declare(predicate: Predicate, is_derived: bool) -> str:
    name = f"({format_term(predicate[0])})/{predicate[1]}"  # In brackets, a name such as `table` is no operator.
    kind = f"table {name} as (incremental, dynamic)" if is_derived else f"dynamic {name} as incremental"
    return f":- multifile {name}.  :- {kind}."


def _clause(head: Term, body: Body, given: Collection[Var], *ending: str) -> str:
    old = [name for name in variables(head, body) if not (ending and name == PREDICTED)]
    head, body, given = substitute((head, body, tuple(given)), {name: variable(n) for n, name in enumerate(old)})
    return f"{format_body((head,))} :- {', '.join([*_goals(body, given), *ending]) or 'true'}."


def _goals(body: Body, given: Iterable[Var]) -> Iterator[str]:
    """The engine takes literals in any order. Prolog needs each after those that bind or guard its variables."""
    waiting, bound, scope = list(body), set(given), set(scope_of(body))
    while waiting:
        ready = [literal for literal in waiting if _is_ready(literal, bound, scope)]
        literal = min(ready, key=lambda ready: isinstance(ready, Compare) and ready.operator in ARITHMETIC_OPERATORS)
        waiting.remove(literal)
        yield _goal(literal, bound)
        bound.update(scope_of((literal,)))


def _is_ready(literal: Literal, bound: set[Var], scope: set[Var]) -> bool:
    match literal:
        case Compare("=" | "==", left, right):
            return bound.issuperset(variables(left)) or bound.issuperset(variables(right))
        case Compare("is", _, right):
            return bound.issuperset(variables(right))
        case Compare() | Not():
            return bound >= scope.intersection(variables(literal))
        case Aggregate(_, expression, body, _):
            return bound >= scope.intersection(variables(expression, body))
    return True


def _goal(literal: Literal, bound: set[Var]) -> str:
    match literal:
        case Term():
            return format_body((literal,))
        case Compare("==", left, right):
            return format_body((Compare("=", left, right),))
        case Compare("is", left, right) if bound.issuperset(variables(left)):
            return format_body((Compare("=:=", left, right),))
        case Compare():
            return format_body((literal,))
        case Not((Or(branches),)):
            return f"\\+ {_alternatives(branches, bound)}"
        case Aggregate(function, expression, (Or(branches),), result):
            aggregation = function if function == "count" else f"{function}({format_term(expression)})"
            own = ", ".join(name.name for name in variables(*map(scope_of, branches)))
            solutions = f"distinct([{own}], {_alternatives(branches, bound)})"
            return f"aggregate_all({aggregation}, {solutions}, {format_term(result)})"
    raise InputError("the tree uses 'distance' or 'closer', which Prolog does not have.")


def _alternatives(branches: Iterable[Body], bound: set[Var]) -> str:
    return f"({' ; '.join(', '.join(_goals(branch, bound)) or 'true' for branch in branches) or 'fail'})"
