"""Typed lists: of types, of objects and of variables."""

from collections.abc import Container, Iterator, Mapping
from typing import NamedTuple

from relrl import limits
from relrl.errors import did_you_mean
from relrl.logic.signature import NUMBER, OBJECT, Signature
from relrl.worlds.pddl.syntax import FlawError, Node, word

# Word processors put these in, and they would pass for names.
_DASHES = "\N{HYPHEN}\N{EN DASH}\N{EM DASH}\N{MINUS SIGN}"


class Declared(NamedTuple):
    """A name, its place in its list, and its type: several if it was given with `either`."""

    name: str
    place: int
    types: tuple[str, ...]


def typed_list(node: Node, start: int, known: Mapping[str, object] | None) -> Iterator[Declared]:
    """The items of `a b - type c`, from some index on. Unless the `known` types are None, others are refused."""
    waiting: list[int] = []
    indices = iter(range(start, len(node)))
    for index in indices:
        name = word(node, index, "a name")
        if name[0] in _DASHES:
            raise FlawError(f"'{name[0]}' is a typographic dash. Write a plain '-' before a type.", node, index)
        if not name.startswith("-"):
            waiting.append(index)
            continue
        if name == "-":
            types = _types(node, next(indices, len(node)), known)
        else:
            types = (_known(name[1:], node, index, known),)
        yield from (Declared(node[place], place, types) for place in waiting)
        waiting.clear()
    yield from (Declared(node[place], place, (OBJECT,)) for place in waiting)


def read_types(sections: list[Node]) -> dict[str, tuple[str, ...]]:
    """The direct supertypes of each type. Naming a supertype declares it."""
    parents: dict[str, tuple[str, ...]] = {}
    for section in sections:
        for name, _, types in typed_list(section, 1, None):
            name = _known(name, section, 0, None)
            parents[name] = tuple(dict.fromkeys((*parents.get(name, ()), *types)))
    for parent in [parent for types in parents.values() for parent in types]:
        parents.setdefault(parent, (OBJECT,))
    parents.pop(OBJECT, None)
    return parents


def read_objects(sections: list[Node], signature: Signature) -> dict[str, str]:
    """The type of each object, after those of the signature's constants."""
    objects = dict(signature.constants)
    for section in sections:
        for name, place, (type_, *other_types) in typed_list(section, 1, signature.types):
            earlier = objects.get(name, OBJECT)
            if name[0] in "?:" or other_types:
                raise FlawError(f"'{name}' cannot be an object, which has a plain name and one type.", section, place)
            if earlier == OBJECT or earlier in signature.supertypes(type_):
                objects[name] = type_
            elif type_ not in signature.supertypes(earlier):
                raise FlawError(f"'{name}' is declared as both {earlier} and {type_}.", section, place)
            if len(objects) > limits.OBJECTS:
                raise FlawError(f"there are more than the limit of {limits.OBJECTS:,} objects.", section, place)
    return objects


def read_variables(node: Node, start: int, known: Mapping[str, object]) -> list[Declared]:
    variables = list(typed_list(node, start, known))
    for variable in variables:
        if not variable.name.startswith("?"):
            raise FlawError(f"expected a variable, such as '?{variable.name}'.", node, variable.place)
    return variables


def argument_types(node: Node, start: int, parents: dict[str, tuple[str, ...]]) -> tuple[str, ...]:
    """The type of each variable. An `either` becomes a supertype of its members, which is added to `parents`."""
    return tuple(_union(sorted(set(variable.types)), parents) for variable in read_variables(node, start, parents))


def refuse_second(name: str, earlier: Container[str], node: Node, index: int) -> None:
    if name in earlier:
        raise FlawError(f"'{name}' is declared twice.", node, index)


def _union(members: list[str], parents: dict[str, tuple[str, ...]]) -> str:
    if OBJECT in members:
        return OBJECT
    # No name in a file has a space, so this one cannot clash.
    union = " or ".join(members)
    if union not in parents:
        parents[union] = (OBJECT,)
        parents.update({member: (*parents[member], union) for member in members})
    return union


def _types(node: Node, index: int, known: Mapping[str, object] | None) -> tuple[str, ...]:
    match node[index : index + 1]:
        case [["either", _, *_] as either]:
            return tuple(_known(word(either, at, "a type"), either, at, known) for at in range(1, len(either)))
    return (_known(word(node, index, "a type after '-'"), node, index, known),)


def _known(name: str, node: Node, index: int, known: Mapping[str, object] | None) -> str:
    # A domain's own type of this name holds objects, not numbers.
    type_ = f"{NUMBER}-object" if name == NUMBER else name
    if known is not None and type_ != OBJECT and type_ not in known:
        raise FlawError(f"'{name}' is not a declared type.{did_you_mean(name, known)}", node, index)
    return type_
