"""Rules, queries and facts from text in Prolog syntax. docs/policy-file.md describes the language."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import cast

from relrl.errors import InputError, Location
from relrl.files import PathLike, read_text
from relrl.logic.flat import FlatFacts
from relrl.logic.parser import Node, Parser
from relrl.logic.syntax import ARITHMETIC, COMPARISONS, NEGATIONS, RESERVED, UNSUPPORTED, WRAPPERS
from relrl.logic.terms import (
    AGGREGATES,
    Aggregate,
    Argument,
    Body,
    Closer,
    Compare,
    Distance,
    Literal,
    Not,
    Or,
    Rule,
    Term,
    Var,
)
from relrl.logic.tokens import Tokens


@dataclass(frozen=True, slots=True)
class Directive:
    """`:- term.` It is data for whoever reads the file, and is never run."""

    term: Term
    where: Location


def read_rules(path: PathLike) -> tuple[Rule, ...]:
    """The rules and facts of a file."""
    return parse_rules(read_text(path), str(path))


def parse_rules(text: str, file: str = "<text>") -> tuple[Rule, ...]:
    """The rules and facts of a text, each with its location."""
    rules = []
    for clause in parse_clauses(text, file):
        if isinstance(clause, Directive):
            raise InputError(f"expected a rule or a fact, but found the directive '{clause.term.name}'.", clause.where)
        rules.append(clause)
    return tuple(rules)


def parse_clauses(text: str, file: str = "<text>") -> Iterator[Rule | Directive]:
    """The rules and directives of a text. An error is raised only when its clause is reached."""
    return clauses_at(Tokens(text, file))


def clauses_at(tokens: Tokens) -> Iterator[Rule | Directive]:
    """The clauses from a cursor on. It may be moved between them."""
    return cast(Iterator[Rule | Directive], _clauses(tokens, FlatFacts(tokens)))


def parse_data(text: str, file: str, located: Iterable[str]) -> Iterator[Rule | Directive | list[Term]]:
    """As `parse_clauses`, but facts may come in lists, without locations, unless their predicates are `located`."""
    tokens = Tokens(text, file)
    return _clauses(tokens, FlatFacts(tokens, located))


def _clauses(tokens: Tokens, flat: FlatFacts) -> Iterator[Rule | Directive | list[Term]]:
    yield from flat
    for node in Parser(tokens).clauses():
        yield Reader(tokens).clause(node)
        yield from flat


def parse_query(text: str, file: str = "<query>") -> Body:
    """A rule's body on its own. The full stop is optional, and so are the quotes of a name such as `next-to`."""
    tokens = Tokens(text, file)
    return Reader(tokens).body(Parser(tokens, hyphens=True).only_term())


def parse_fact(text: str, file: str = "<fact>") -> Term:
    """An atom without variables. The full stop is optional, and so are the quotes of a hyphenated or reserved name."""
    tokens = Tokens(text, file)
    return Reader(tokens, ground=True).atom(Parser(tokens, hyphens=True).only_term())


class Reader:
    """Gives the syntax tree of one clause its meaning."""

    def __init__(self, tokens: Tokens, *, ground: bool = False) -> None:
        self._tokens = tokens
        self._ground = ground
        self._anonymous = 0

    def clause(self, node: Node) -> Rule | Directive:
        where = self._tokens.locate(node.offset)
        match node:
            case Node("operator", ":-", args=[term]):
                return Directive(self._term(term), where)
            case Node("operator", ":-", args=[head, body]):
                return Rule(self._head(head), self.body(body), where)
        return Rule(self._head(node), (), where)

    def body(self, node: Node) -> Body:
        match node:
            case Node("operator", ","):
                return tuple([literal for part in node.args for literal in self.body(part)])
            case Node("name", "true", args=[]):
                return ()
        return (self._literal(node),)

    def atom(self, node: Node) -> Term:
        term = self._term(node)
        if node.name in WRAPPERS:
            match node:
                case Node("name", args=[Node("name" | "quoted", args=[_, *_])]):
                    inner = term[1]
                    return Term(f"{node.name}_{inner.name}", *inner.args)
        return term

    def _head(self, node: Node) -> Term:
        if node.kind == "name" and (node.name, len(node.args)) in RESERVED:
            cause = f"{node.name}/{len(node.args)} is reserved. For a predicate of your own, write '{node.name}'"
            raise self._error(f"{cause} in quotes.", node)
        return self.atom(node)

    def _literal(self, node: Node) -> Literal:
        match node:
            case Node("operator", ";"):
                return Or(tuple([self.body(branch) for branch in node.args if not _is_false(branch)]))
            case Node("operator", name, args=[negated]) if name in NEGATIONS:
                return Not(self.body(negated))
            case Node("operator" | "name", name, args=[left, right]) if name in COMPARISONS:
                return Compare(name, self.argument(left), self.argument(right))
            case Node("name", "aggregate_all", args=[function, goal, result]):
                return Aggregate(*self._aggregation(function), self.body(goal), self.argument(result))
            case Node("name", "distance" | "closer" as name, args=[edge, target, first, second]):
                kind = Distance if name == "distance" else Closer
                return kind(self._term(edge), self._term(target), self.argument(first), self.argument(second))
            case Node("name", name, args=args) if advice := UNSUPPORTED.get((name, len(args))):
                cause = f"{name}/{len(args)} is not supported. {advice}"
                raise self._error(f"{cause} For a predicate of your own, write '{name}' in quotes.", node)
        return Or(()) if _is_false(node) else self.atom(node)

    def _aggregation(self, node: Node) -> tuple[str, Argument]:
        match node:
            case Node("name", "count", args=[]):
                return "count", 1
            case Node("name", function, args=[expression]) if function in AGGREGATES and function != "count":
                return function, self.argument(expression)
        raise self._error("expected count, sum(Expression), min(Expression) or max(Expression).", node)

    def _term(self, node: Node) -> Term:
        if node.kind not in ("name", "quoted"):
            raise self._error(f"expected a predicate, but found the {node.kind} '{node.name}'.", node)
        return Term(node.name, *map(self.argument, node.args))

    def argument(self, node: Node) -> Argument:
        if node.kind == "number":
            return node.number
        if node.kind == "variable":
            return self._variable(node)
        if node.kind == "operator" and node.name not in ARITHMETIC:
            raise self._error(f"the operator '{node.name}' cannot be used inside an argument.", node)
        if node.args or node.kind == "list":
            return Term(node.name, *map(self.argument, node.args))
        return node.name

    def _variable(self, node: Node) -> Var:
        if self._ground:
            raise self._error(f"a fact cannot hold the variable {node.name}. For a name, write '{node.name}'.", node)
        if node.name != "_":
            return Var(node.name)
        self._anonymous += 1
        return Var(f"_#{self._anonymous}")  # No written name holds a '#'.

    def _error(self, cause: str, node: Node) -> InputError:
        return self._tokens.error(cause, node.offset)


def _is_false(node: Node) -> bool:
    return node.kind == "name" and node.name in ("false", "fail") and not node.args
