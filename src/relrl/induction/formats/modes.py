"""ACE's declarations of a language: `rmode`, `type`, `root` and `lookahead`."""

import itertools
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from relrl.errors import InputError, Location, did_you_mean
from relrl.induction.language import UNTYPED, Lookahead, Mark, Mode, Slot
from relrl.logic.parser import Node, Parser
from relrl.logic.reader import Reader
from relrl.logic.syntax import INFIX, LIST, PREFIX, SIGN_PRIORITY, Operator
from relrl.logic.terms import Body, Compare, Literal, Or, Predicate, Rule, Term, Value, Var, substitute, variables
from relrl.logic.tokens import Tokens

Type = str | Var
Types = Mapping[Predicate, Sequence[Sequence[Type]]]
"""The argument types of each predicate, which may have several declarations."""

_MARKS = {"+": Mark.OLD, "-": Mark.NEW, "\\": Mark.DISTINCT}


class SettingsParser(Parser):
    infix = INFIX | {":": Operator(990, 989, 990)}
    prefix = PREFIX | {"#": SIGN_PRIORITY, "\\": SIGN_PRIORITY}
    alone = ("#",)


class ModeReader:
    """Reads the modes of one declaration. Without `types`, any variable may stand anywhere."""

    def __init__(self, tokens: Tokens, where: Location, types: Types | None) -> None:
        self._tokens = tokens
        self._reader = Reader(tokens)
        self._where = where
        self._types = types
        self._slots: dict[Var, Slot] = {}
        self._fresh = itertools.count()

    def rmode(self, node: Node) -> list[Mode]:
        """A mode for each way to type the declaration."""
        match node:
            case Node("operator", ":", args=[Node("number", number=int(limit)), test]) if limit > 0:
                return [replace(mode, limit=limit) for mode in self._modes(test)]
            case Node("operator", ":"):
                raise self._tokens.error("expected a whole number above 0 before ':'.", node.offset)
        return self._modes(node)

    def lookahead(self, pattern: Node, then: Node) -> list[Lookahead]:
        literals = self._reader.body(pattern)
        atoms = tuple(literal for literal in literals if isinstance(literal, Term))
        if len(atoms) != len(literals) or any(isinstance(arg, Term) and variables(arg) for a in atoms for arg in a):
            raise InputError("the first part of a lookahead must be plain atoms, without marks.", self._where)
        self._slots = {name: Slot(Mark.OLD, UNTYPED) for name in variables(atoms)}
        return [Lookahead(atoms, mode) for mode in self._modes(then)]

    def root(self, node: Node, target: Term, keys: Sequence[Var]) -> Mode:
        """With keys, the root names them in an atom of the target, which is then left out."""
        body = self._reader.body(self._unmarked(node))
        if any(slot.mark is Mark.CONSTANT for slot in self._slots.values()):
            raise InputError("a root cannot have a '#'.", self._where)
        atom = next((literal for literal in body if isinstance(literal, Term) and literal.key == target.key), None)
        if keys and not atom:
            raise InputError(f"the root must name the key of an example in an atom of {target.name}.", self._where)
        names = {new: old for new, old in zip(atom.args, target.args, strict=True) if old in keys} if atom else {}
        rest = tuple(literal for literal in body if literal is not atom)
        apart = {name: names.get(name, Var(f"{name.name}'")) for name in variables(rest)}
        self._slots = {}
        return self._typed(substitute(rest, apart))[0]

    def _modes(self, node: Node) -> list[Mode]:
        match node:
            case Node("operator", "#", args=[Node("operator", ",", args=[Node(name=":", args=[head, first]), *rest])]):
                *others, node = rest
                self._generator(head, Node("operator", ",", first.offset, [first, *others]))
        return self._typed(self._reader.body(self._unmarked(node)))

    def _generator(self, head: Node, query: Node) -> None:
        """`C: Query`, or `Examples * Solutions * C: Query`."""
        caps: Sequence[Node] = ()
        match head:
            case Node("operator", "*", args=[Node("operator", "*", args=caps), head]):
                pass
        if head.kind != "variable":
            raise self._tokens.error("expected one variable before the ':' of a generator.", head.offset)
        name, body = Var(head.name), self._reader.body(query)
        source: tuple[Value, ...] | Rule = Rule(Term("constant", name), body, self._where)
        match body:
            case [("member", item, Term(name="[]") as items)] if item == name and not variables(items):
                source = items[1:]
                caps = [cap for cap in caps[1:] if cap.number < len(source)]
        if any(cap.name != "inf" for cap in caps):
            raise InputError("caps on a generator's examples and solutions are not supported. Write inf.", self._where)
        self._slots[name] = Slot(Mark.CONSTANT, UNTYPED, source)

    def _unmarked(self, node: Node) -> Node:
        """The node with plain variables in place of the marked arguments, which become slots."""
        if node.kind == "operator" and node.name == "#":
            return self._slot(node, Slot(Mark.CONSTANT, UNTYPED, self._listed(node)))
        mark, inner = Mark(0), node
        while inner.kind == "operator" and inner.name in _MARKS and len(inner.args) == 1:
            mark, inner = mark | _MARKS[inner.name], inner.args[0]
        if mark and inner.kind == "variable":
            return self._slot(inner, Slot(mark | Mark.OLD if mark is Mark.DISTINCT else mark, UNTYPED))
        if mark and inner.kind == "name" and not inner.args:
            cause = f"expected a variable after the mark, but found '{inner.name}'. Types go in type(...)."
            raise self._tokens.error(cause, inner.offset)
        return replace(node, args=[self._unmarked(arg) for arg in node.args])

    def _slot(self, node: Node, slot: Slot) -> Node:
        name = node.name if node.kind == "variable" and node.name != "_" else f"_/{next(self._fresh)}"
        self._slots.setdefault(Var(name), slot)
        return Node("variable", name, node.offset)

    def _listed(self, node: Node) -> tuple[Value, ...] | None:
        if not node.args:
            return None
        match self._reader.argument(node.args[0]):
            case Term() as items if items.name == LIST and items.args and not variables(items):
                return items[1:]
        raise self._tokens.error("expected '#' alone, or with a list of constants.", node.offset)

    def _typed(self, body: Body) -> list[Mode]:
        modes = []
        parts = list(_typed_parts(body))
        for signatures in itertools.product(*(self._signatures(part, place) for place, part in enumerate(parts))):
            types = _unify_types(parts, signatures)
            if types is not None:
                slots = {
                    name: replace(self._slots.get(name, Slot(Mark.NEW, UNTYPED)), type=types.get(name, UNTYPED))
                    for name in variables(body)
                }
                modes.append(Mode(body, slots, self._where))
        if not modes:
            raise InputError("a variable here would have two types.", self._where)
        return modes

    def _signatures(self, part: Term, place: int) -> list[tuple[Type, ...]]:
        """The declared types of an atom, with type variables of its own. A comparison needs no declaration."""
        if self._types is None:
            return [(UNTYPED,) * len(part.args)]
        is_comparison = part.name in INFIX and len(part.args) == 2
        declared = self._types.get(part.key) or ([(Var("T"), Var("T"))] if is_comparison else [])
        if not declared:
            name, arity = part.key
            hint = did_you_mean(f"{name}/{arity}", (f"{name}/{arity}" for name, arity in self._types))
            raise InputError(f"{name}/{arity} has no type(...) declaration.{hint}", self._where)
        return [tuple(Var(f"{t.name}/{place}") if isinstance(t, Var) else t for t in types) for types in declared]


def _typed_parts(body: Sequence[Literal]) -> Iterator[Term]:
    """The atoms of a body, and its comparisons as atoms."""
    for literal in body:
        match literal:
            case Term():
                yield literal
            case Compare(operator, left, right):
                yield Term(operator, left, right)
            case Or(branches):
                yield from _typed_parts(sum(branches, ()))
            case _:
                yield from _typed_parts(getattr(literal, "body", ()))


def _unify_types(parts: Sequence[Term], signatures: Sequence[Sequence[Type]]) -> dict[Var, Type] | None:
    """The type of each variable; None if one would have two."""
    types: dict[Var, Type] = {}
    solved: dict[Var, Type] = {}

    def resolve(type_: Type) -> Type:
        return resolve(solved[type_]) if isinstance(type_, Var) and type_ in solved else type_

    for part, signature in zip(parts, signatures, strict=True):
        for argument, declared in zip(part.args, signature, strict=True):
            for name in variables(argument):
                one, other = resolve(types.setdefault(name, declared)), resolve(declared)
                if one != other and isinstance(one, Var):
                    solved[one] = other
                elif one != other and isinstance(other, Var):
                    solved[other] = one
                elif one != other:
                    return None
    return {name: resolve(type_) for name, type_ in types.items()}
