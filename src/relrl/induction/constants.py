"""The values that a mode's `#` stands for."""

from relrl.errors import InputError
from relrl.induction.language import Language, Mode
from relrl.induction.path import variable
from relrl.induction.store import Store
from relrl.logic.terms import Predicate, Rule, Term, Value, Var


def constants_of(store: Store, language: Language, mode: Mode, name: Var) -> tuple[Value, ...]:
    """Those that the mode lists, those that its generator gives, or else those that the data have in that place."""
    source = mode.slots[name].constants
    if isinstance(source, tuple):
        return source
    generators = [source] if source else _generators(store, language, mode, name)
    return tuple(sorted({value for rule in generators for value in store.values(rule)}, key=natural_order))


def natural_order(value: Value) -> tuple[float, str]:
    """A sort key: numbers by size, then the rest by spelling."""
    return (value, "") if isinstance(value, int | float) else (float("inf"), str(value))


def _generators(store: Store, language: Language, mode: Mode, name: Var) -> list[Rule]:
    """A comparison has no facts to draw on, so its constants are all the values of their type."""
    inlined = store.program.definitions.inlined
    atoms = [literal for literal in mode.body if isinstance(literal, Term) and literal.key not in inlined]
    places = [(atom.key, atom.args.index(name)) for atom in atoms if name in atom.args][:1] or [
        (atom.key, position)
        for other in language.all_modes
        for atom in other.body
        if isinstance(atom, Term) and atom.key not in inlined
        for position, argument in enumerate(atom.args)
        if isinstance(argument, Var) and other.slots[argument].type == mode.slots[name].type
    ]
    if not places:
        raise InputError("no facts give values for this '#'. List them, as in #[1, 2, 3].", mode.where)
    return [_column(predicate, position) for predicate, position in dict.fromkeys(places)]


def _column(predicate: Predicate, position: int) -> Rule:
    return Rule(Term("constant", variable(position)), (Term(predicate[0], *map(variable, range(predicate[1]))),))
