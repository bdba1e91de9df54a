"""A signature as the facts that declare it in a saved file."""

from collections.abc import Iterable

from relrl.errors import InputError, Location, did_you_mean
from relrl.logic.signature import NUMBER, OBJECT, Signature
from relrl.logic.syntax import LIST
from relrl.logic.terms import Rule, Term

_FORMS = {
    "domain": "domain(name)",
    "type": "type(name, [supertype, ...])",
    "default": "default(type, subtype)",
    "constant": "constant(name, type)",
    "predicate": "predicate(name, [type, ...])",
    "action": "action(name, [type, ...])",
}


def declare(signature: Signature) -> tuple[Rule, ...]:
    """One fact for each name of the signature, in its order."""
    facts = [
        Term("domain", signature.name),
        *(Term("type", name, Term(LIST, *parents)) for name, parents in signature.types.items()),
        *(Term("default", type_, subtype) for type_, subtype in signature.defaults.items()),
        *(Term("constant", name, type_) for name, type_ in signature.constants.items()),
        *(Term("predicate", name, Term(LIST, *types)) for name, types in signature.predicates.items()),
        *(Term("action", name, Term(LIST, *types)) for name, types in signature.actions.items()),
    ]
    return tuple(map(Rule, facts))


def read_signature(facts: Iterable[Rule], file: str) -> Signature:
    """The signature that the facts declare. A type may be used above its declaration."""
    declarations = [(*_declaration(fact), fact.where) for fact in facts]
    known_types = {OBJECT, NUMBER, *(name for kind, name, _, _ in declarations if kind == "type")}
    declared: dict[str, dict[str, tuple[str, ...]]] = {kind: {} for kind in _FORMS}
    for kind, name, types, where in declarations:
        if name in declared[kind]:
            raise InputError(f"the {kind} '{name}' is declared twice.", where)
        if kind == "domain" and declared[kind]:
            raise InputError(f"'{name}' is a second domain; a signature has one.", where)
        for type_ in (name, *types) if kind == "default" else types:
            if type_ not in known_types:
                raise InputError(f"'{type_}' is not a declared type.{did_you_mean(type_, known_types)}", where)
        declared[kind][name] = types
    if not declared["domain"]:
        raise InputError("the file needs a ':- section(signature).' that holds 'domain(name).'", Location(file))
    [domain] = declared["domain"]
    constants, defaults = (
        {name: type_ for name, (type_,) in declared[kind].items()} for kind in ("constant", "default")
    )
    return Signature(domain, declared["predicate"], declared["action"], declared["type"], constants, defaults)


def _declaration(fact: Rule) -> tuple[str, str, tuple[str, ...]]:
    """The kind of thing declared, its name, and the types that it mentions."""
    if fact.body:
        raise InputError("the signature holds only facts. Move this rule to another section.", fact.where)
    match fact.head:
        case ("domain", str(name)):
            return "domain", name, ()
        case ("constant" | "default" as kind, str(name), str(type_)):
            return kind, name, (type_,)
        case ("type" | "predicate" | "action" as kind, str(name), Term() as types) if _is_list_of_names(types):
            return kind, name, types[1:]
    if fact.head.name in _FORMS:
        raise InputError(f"expected {_FORMS[fact.head.name]}, but found {fact.head}.", fact.where)
    advice = did_you_mean(fact.head.name, _FORMS) or f" Expected one of: {'; '.join(_FORMS.values())}."
    raise InputError(f"'{fact.head.name}' is not a declaration.{advice}", fact.where)


def _is_list_of_names(term: Term) -> bool:
    return term.name == LIST and all(isinstance(item, str) for item in term.args)
