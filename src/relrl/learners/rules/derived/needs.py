"""Background predicates for goals that take several stages, found by regressing the goal through the schemas.

`needed_p` holds the p-facts that an open goal rests on, at any stage. `next_p` holds the p-facts that are all that is
missing for an action which achieves an open goal or a needed fact.
"""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from relrl.logic.signature import OBJECT, fresh_name
from relrl.logic.terms import Argument, Body, Compare, Not, Predicate, Rule, Term, Var, substitute, variables
from relrl.worlds.model import Domain, Schema

_STAGES = 4


class Want(NamedTuple):
    """The predicate `name` holds the facts of `predicate` that are to be made true, or else false."""

    predicate: Predicate
    name: str
    positive: bool = True


class Reach(NamedTuple):
    """The predicate `name` holds the values that moves can give one argument of `predicate`."""

    name: str
    predicate: Predicate
    position: int


def need_rules(
    domain: Domain, wants: Sequence[Want], reaches: Sequence[Reach], name_for: Callable[[str, str], str]
) -> Iterator[Rule]:
    """The definitions. `name_for("next", p)` is `next_p`. Nothing is needed for an action that is out of reach."""
    wanted, stage = {want.predicate for want in wants if want.positive}, wants
    for _ in range(_STAGES):
        later: dict[Predicate, str] = {}
        for key, name, positive in stage:
            for schema, changed, conditions in _achievers(domain, key, positive=positive):
                want = Term(name, *changed.args)
                atoms = [atom for atom in conditions if isinstance(atom, Term) and atom.key in domain.signature.keys]
                comparisons = [test for test in conditions if isinstance(test, Compare)]
                lasting = [atom for atom in atoms if not _can_be_added(domain, atom.key) or atom == changed]
                in_reach = [Term(r.name, a.args[r.position]) for a in atoms for r in reaches if r.predicate == a.key]
                for atom in (atom for atom in atoms if atom not in lasting):
                    others: Body = want, *(other for other in atoms if other != atom), *comparisons, Not((atom,))
                    yield _typed(domain, schema, changed, Term(name_for("next", atom.name), *atom.args), others)
                    if atom.key not in wanted and any(_achievers(domain, atom.key)):
                        later[atom.key] = name_for("needed", atom.name)
                        related = _connected([*lasting, *in_reach], {*variables(want, atom)})
                        body: Body = want, *related, _none_will_do(atom, related, want)
                        yield _typed(domain, schema, changed, Term(later[atom.key], *atom.args), body)
        wanted |= later.keys()
        stage = [Want(key, name) for key, name in later.items()]


def _achievers(domain: Domain, predicate: Predicate, *, positive: bool = True) -> Iterator[tuple[Schema, Term, Body]]:
    """The effects that add a predicate, or delete it. Moves, which do both, are left to `closer`."""
    for schema in domain.schemas:
        for effect in schema.effects:
            conditions = (*schema.precondition, *effect.condition)
            undone = [atom for atom in effect.deletes if atom in conditions] if positive else effect.adds
            if not any(atom.key == predicate for atom in undone):
                changed = effect.adds if positive else effect.deletes
                yield from ((schema, atom, conditions) for atom in changed if atom.key == predicate)


def _can_be_added(domain: Domain, predicate: Predicate) -> bool:
    return any(atom.key == predicate for schema in domain.schemas for effect in schema.effects for atom in effect.adds)


def _none_will_do(atom: Term, lasting: list[Term], want: Term) -> Not:
    """No instance of the atom that would serve the same want holds yet."""
    taken = {variable.name for variable in variables(atom, want, *lasting)}
    free = {old: Var(fresh_name(f"Other{old.name}", taken)) for old in variables(atom) if old not in want.args}
    related = [other for other in lasting if free.keys() & variables(other)]
    return Not(substitute((atom, *related), free))


def _connected(atoms: list[Term], known: set[Var]) -> list[Term]:
    """The atoms that bear on some variables, directly or through each other."""
    while new := {variable for atom in atoms if known.intersection(atom) for variable in variables(atom)} - known:
        known = known | new
    return [atom for atom in atoms if known.intersection(atom)]


def _typed(domain: Domain, schema: Schema, added: Term, head: Term, body: Body) -> Rule:
    """The rule, with the types that only a precondition now left out had implied. Its first literal is the want."""
    signature = domain.signature
    declared = dict(zip(schema.action.args, signature.actions[schema.action.name], strict=True))
    implied: dict[Argument, set[str]] = {}
    for atom in (literal for literal in (added, *body[1:]) if isinstance(literal, Term)):
        types = signature.predicates.get(atom.name) or [OBJECT] * len(atom.args)
        for argument, type_ in zip(atom.args, types, strict=True):
            implied.setdefault(argument, set()).update(signature.supertypes(type_))
    tested = variables(head, *(literal for literal in body if not isinstance(literal, Not)))
    missing = [
        Term(signature.type_predicate(type_), variable)
        for variable in tested
        if (type_ := declared.get(variable, OBJECT)) not in implied.get(variable, ())
    ]
    return Rule(head, tuple(dict.fromkeys([body[0], *missing, *body[1:]])))
