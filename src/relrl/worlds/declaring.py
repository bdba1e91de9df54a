"""A signature, declared in a few lines of Python."""

from collections.abc import Iterable, Mapping

from relrl.errors import InputError
from relrl.logic.reader import parse_query
from relrl.logic.signature import NUMBER, OBJECT, Signature
from relrl.logic.terms import Term


def declare(
    name: str,
    *,
    predicates: str | Iterable[str],
    actions: str | Iterable[str],
    constants: Mapping[str, str] | None = None,
    supertypes: Mapping[str, str] | None = None,
) -> Signature:
    """The vocabulary of a world. A type is declared by being used; `object` and `number` are built in.

    `constants` gives the types of the objects that every episode has, which are those that a policy may name.

    >>> declare("lamps", predicates="lit(lamp), dark", actions=["light(lamp)"]).predicates
    {'lit': ('lamp',), 'dark': ()}
    """
    facts, moves = _typed(predicates, "predicate"), _typed(actions, "action")
    if not moves:
        raise InputError("a world needs at least one action.")
    constants, supertypes = dict(constants or {}), dict(supertypes or {})
    lists = [*facts.values(), *moves.values(), constants.values(), supertypes.keys(), supertypes.values()]
    used = [type_ for types in lists for type_ in types]
    for word in (name, *constants, *used):
        if not isinstance(word, str):
            raise InputError(f"expected a name, but found {word!r}. Constants and supertypes map names to types.")
    types = {type_: (supertypes.get(type_, OBJECT),) for type_ in used if type_ not in (OBJECT, NUMBER)}
    return Signature(name, facts, moves, types, constants)


def _typed(declarations: str | Iterable[str], noun: str) -> dict[str, tuple[str, ...]]:
    declared: dict[str, tuple[str, ...]] = {}
    advice = f"Write each {noun} with the types of its arguments in lower case, as in 'on(block, block)'."
    for text in [declarations] if isinstance(declarations, str) else declarations:
        if not isinstance(text, str) or isinstance(declarations, Mapping):
            raise InputError(f"the {noun}s are a string or a list of strings. {advice}")
        for atom in parse_query(text, f"<{noun}s>"):
            if not isinstance(atom, Term) or not all(isinstance(type_, str) for type_ in atom.args):
                raise InputError(f"{text!r} does not declare {noun}s. {advice}")
            if atom.name in declared:
                raise InputError(f"the {noun} '{atom.name}' is declared twice. Each name has one arity.")
            declared[atom.name] = atom[1:]
    return declared
