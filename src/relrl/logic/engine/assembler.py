"""Safe conjunctions to the code records that the machine runs."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from relrl.errors import InputError
from relrl.logic.engine import layout as at
from relrl.logic.engine.arithmetic import OPERATORS
from relrl.logic.engine.symbols import Symbols
from relrl.logic.normal import is_hidden, scope_of
from relrl.logic.strata import Clause, blaming
from relrl.logic.terms import (
    AGGREGATES,
    Aggregate,
    Argument,
    Body,
    Compare,
    Distance,
    Literal,
    Not,
    Or,
    Predicate,
    Rule,
    Term,
    Var,
    graph_predicates,
    variables,
)

Registers = dict[Var, int]

_SYNONYMS = {"^": "**"}
_MIRRORED = {">": "<", ">=": "=<"}


class Use(NamedTuple):
    """An atom somewhere in a query's body, and the registers that a fact which matches it would bind."""

    predicate: Predicate
    body: int
    registers: list[int]
    """0 for a variable that is local to a negation or an aggregate."""
    helps: bool
    """Whether a true fact here can give the body a solution; if not, it can only take one away."""
    narrows: bool
    """Whether those registers leave less to do than running the whole body."""


@dataclass
class Query:
    """A query's address, the registers of its head, and what it reads."""

    address: int
    head: list[int]
    uses: list[Use] = field(default_factory=list)
    numeric_rule: Rule | None = None
    """A rule that can make numbers which are in no fact."""


class _Place(NamedTuple):
    """Where a literal is being put."""

    query: Query
    rule: Rule
    body: int
    registers: Registers
    top_body: int
    top_registers: Registers
    helps: tuple[bool, ...]


class Assembler:
    """A growing list of code words."""

    def __init__(self, symbols: Symbols) -> None:
        self.symbols = symbols
        self.words = [0] * at.CODE_HEADER
        self.linked_size = at.CODE_HEADER
        """The words after this many are queries that no earlier word points to."""
        self.sources: dict[int, Rule] = {}
        """The rule that each record which can fail with an error came from."""
        self._relations: dict[Predicate, int] = {}
        self._constants: dict[int, int] = {}
        self._literals = 0

    def emit(self, *words: int) -> int:
        """Append a record and return its address."""
        self.words += words
        return len(self.words) - len(words)

    def record(self, size: int, fields: dict[int, int]) -> int:
        """Append a record whose other fields are zero."""
        address = self.emit(*[0] * size)
        for offset, word in fields.items():
            self.words[address + offset] = word
        return address

    def prepend(self, head: int, record: int) -> None:
        """Put a record at the front of the list that starts at the address `head`."""
        self.words[record + at.SIBLING], self.words[head] = self.words[head], record
        self.linked_size = len(self.words)

    def relation(self, predicate: Predicate) -> int:
        if predicate not in self._relations:
            self._relations[predicate] = self.record(at.RULES + 1, {at.RELATION_TAG: self.symbols.tag(*predicate)})
            self.prepend(at.RELATIONS, self._relations[predicate])
        return self._relations[predicate]

    def pattern(self, tag: int, registers: Sequence[int]) -> int:
        return self.emit(tag, *[at.UNBOUND] * len(registers), *registers)

    def register(self, argument: Argument, registers: Registers) -> int:
        """The register of a constant or of a variable, made on first use."""
        if isinstance(argument, Var):
            if argument not in registers:
                registers[argument] = self._new_register()
            return registers[argument]
        if variables(argument):
            raise InputError(f"{argument} has a variable inside a term. Terms as arguments must be ground.")
        word = self.symbols[argument]
        if word not in self._constants:
            self._constants[word] = self.emit(word, 0)
        return self._constants[word]

    def query(self, predicate: Predicate, clauses: Sequence[Clause], space: Hashable, distinct: bool) -> Query:
        """The union of clauses with heads of one predicate. With `distinct`, no head is given twice."""
        head = [self._new_register() for _ in range(predicate[1])]
        repeats = distinct and (
            len(clauses) > 1 or any(set(scope_of(body)) - set(variables(rule.head)) for rule, body in clauses)
        )
        fields = {at.COUNTED: self._private_pattern(head), at.DISTINCT: repeats}
        query = Query(self._literal(at.QUERY, head, fields, self.symbols.tag(*predicate, space)), head)
        for rule, conjunction in clauses or [Clause(Rule(Term(predicate[0])), _FALSE)]:
            registers: Registers = {}
            body = self._body(query.address)
            place = _Place(query, rule, body, registers, body, registers, (True,))
            with blaming(rule):
                for argument, register in zip(rule.head.args, head, strict=False):
                    if isinstance(argument, Var) and argument not in registers:
                        registers[argument] = register
                    else:
                        self._add(place, at.EQUAL, [register, self.register(argument, registers)])
                self._conjunction(place, conjunction)
        return query

    def _new_register(self) -> int:
        return self.emit(at.UNBOUND, 0)

    def _private_pattern(self, registers: Sequence[int]) -> int:
        return self.pattern(self.symbols.tag("", len(registers), len(self.words)), registers)

    def _literal(self, kind: int, registers: Sequence[int], fields: dict[int, int], tag: int | None = None) -> int:
        self._literals += 1
        literal = self.record(at.PATTERN, {at.KIND: kind, at.BIT: 1 << self._literals % 63, **fields})
        self.pattern(len(registers) if tag is None else tag, registers)
        return literal

    def _add(self, place: _Place, kind: int, registers: Sequence[int], operand: int = 0, tag: int | None = None) -> int:
        """Put a literal at the end of a body. Until the body is complete, its TOP is its last literal."""
        literal = self._literal(kind, registers, {at.PARENT: place.body, at.OPERAND: operand}, tag)
        last = self.words[place.body + at.TOP]
        self.words[last + at.SIBLING if last else place.body + at.LITERALS] = self.words[place.body + at.TOP] = literal
        return literal

    def _body(self, owner: int) -> int:
        """Put an empty body at the end of the owner's ring."""
        body = self.record(at.DOUBT + 1, {at.OWNER: owner})
        first = last = self.words[owner + at.BODIES] = self.words[owner + at.BODIES] or body
        for _ in range(self.words[owner + at.BODY_COUNT] - 1):
            last = self.words[last + at.SIBLING]
        self.words[last + at.SIBLING], self.words[body + at.SIBLING] = body, first
        self.words[owner + at.BODY_COUNT] += 1
        return body

    def _conjunction(self, place: _Place, conjunction: Body) -> None:
        for variable in scope_of(conjunction):
            self.register(variable, place.registers)
        for literal in conjunction:
            self._compile(place, literal)
        self.words[place.body + at.TOP] = 0

    def _compile(self, place: _Place, literal: Literal) -> None:
        match literal:
            case Term():
                self._atom(place, at.ATOM, literal)
            case Not((Or(((Term() as atom,),)),)) if place.registers.keys() >= set(variables(atom)):
                self._atom(_negated(place), at.ABSENT, atom)
            case Not((Or(branches),)):
                self._nest(_negated(place), self._add(place, at.NOT, _outer(place, literal)), branches, {})
            case Compare():
                self._compare(place, literal)
            case Aggregate("count", _, (Or(((Term() as atom,),)),), result) if _is_open(atom, place.registers):
                place.query.uses.append(Use(atom.key, place.top_body, [], True, False))
                self._add(place, at.SIZE, [self.register(result, place.registers)], self.relation(atom.key))
            case Aggregate(_, _, (Or(branches),), _):
                self._aggregate(place, literal, branches)
            case Distance():
                self._distance(place, literal)

    def _atom(self, place: _Place, kind: int, atom: Term) -> None:
        self._note_use(place, atom.key, atom.args)
        registers: list[int] = []
        for argument in atom.args:
            register = self.register(argument, place.registers)
            if kind == at.ATOM and isinstance(argument, Var) and register in registers:
                # The machine binds each position of an atom on its own.
                copy = self._new_register()
                self._add(place, at.EQUAL, [register, copy])
                register = copy
            registers.append(register)
        self._add(place, kind, registers, self.relation(atom.key), self.symbols.tag(*atom.key))

    def _note_use(self, place: _Place, predicate: Predicate, args: Sequence[Argument]) -> None:
        top = place.top_registers
        registers = [top.get(arg, 0) if isinstance(arg, Var) else self.register(arg, top) for arg in args]
        narrows = place.body == place.top_body or any(isinstance(arg, Var) and arg in top for arg in args)
        place.query.uses += [Use(predicate, place.top_body, registers, helps, narrows) for helps in place.helps]

    def _nest(self, place: _Place, owner: int, branches: Sequence[Body], shared: Registers) -> None:
        for conjunction in branches or [_FALSE]:
            own = {variable: shared[variable] for variable in scope_of(conjunction) if variable in shared}
            self._conjunction(place._replace(body=self._body(owner), registers=place.registers | own), conjunction)

    def _compare(self, place: _Place, comparison: Compare) -> None:
        operator, left, right = comparison.operator, comparison.left, comparison.right
        if operator in ("=", "==", "\\=", "\\=="):
            registers = [self.register(side, place.registers) for side in (left, right)]
            self._add(place, at.DIFFERENT if operator.startswith("\\") else at.EQUAL, registers)
        elif operator == "is":
            operation = right if isinstance(right, Term) else Term("+", right)
            self._operation(place, operation, self.register(left, place.registers))
            place.query.numeric_rule = place.rule
        else:
            test = Term(_MIRRORED[operator], right, left) if operator in _MIRRORED else Term(operator, left, right)
            self._operation(place, test, self.register(1, place.registers))

    def _operation(self, place: _Place, operation: Term, result: int) -> int:
        operator = _SYNONYMS.get(operation.name, operation.name), len(operation.args)
        if operator not in OPERATORS:
            raise InputError(f"{operator[0]}/{operator[1]} is not an arithmetic function.")
        operands = [
            self._operation(place, operand, self._new_register())
            if isinstance(operand, Term)
            else self.register(operand, place.registers)
            for operand in operation.args
        ]
        literal = self._add(place, at.COMPUTE, [operands[0], operands[-1], result], OPERATORS.index(operator))
        self.sources[literal] = place.rule
        return result

    def _aggregate(self, place: _Place, aggregate: Aggregate, branches: Sequence[Body]) -> None:
        registers = [*_outer(place, (aggregate.expression, branches)), self.register(aggregate.result, place.registers)]
        literal = self._add(place, at.AGGREGATE, registers, AGGREGATES.index(aggregate.function))
        own = [variable for variable in variables(*map(scope_of, branches)) if variable not in place.registers]
        counted = {variable: self._new_register() for variable in own if not is_hidden(variable)}
        summand = Var(f"Summand#{literal}")
        shared = counted | {summand: self._new_register()}
        self.words[literal + at.COUNTED] = self._private_pattern(list(counted.values()))
        self.words[literal + at.DISTINCT] = len(branches) > 1 or len(own) > len(counted)
        self.words[literal + at.SUMMAND], self.sources[literal] = shared[summand], place.rule
        if aggregate.function == "sum":
            place.query.numeric_rule = place.rule
        value = Compare("is" if isinstance(aggregate.expression, Term) else "=", summand, aggregate.expression)
        self._nest(place._replace(helps=(True, False)), literal, [(*branch, value) for branch in branches], shared)

    def _distance(self, place: _Place, distance: Distance) -> None:
        edges, targets = graph_predicates(distance)
        place.query.uses += [Use(predicate, place.top_body, [], True, False) for predicate in (edges, targets)]
        context = [self.register(arg, place.registers) for arg in (*distance.edge.args, *distance.target.args)]
        node, steps = (self.register(arg, place.registers) for arg in (distance.node, distance.steps))
        edge_relation, target_tag = self.relation(edges), self.words[self.relation(targets) + at.RELATION_TAG]
        search = self.emit(edge_relation, self.emit(target_tag, *[0] * targets[1]))
        self.pattern(self.symbols.tag("", len(context), (edges, targets)), context)
        self._add(place, at.DISTANCE, [node, *context, steps], search)


_FALSE: Body = (Compare("\\=", 0, 0),)


def _is_open(atom: Term, bound: Registers) -> bool:
    """Whether each fact of an atom's relation is one binding for an aggregate to count."""
    return len([each for each in variables(atom) if each not in bound and not is_hidden(each)]) == len(atom.args)


def _negated(place: _Place) -> _Place:
    return place._replace(helps=tuple(not helps for helps in place.helps))


def _outer(place: _Place, nested: object) -> list[int]:
    return [place.registers[variable] for variable in variables(nested) if variable in place.registers]
