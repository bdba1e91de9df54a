"""Faults in a learning task that would otherwise show only as a poor tree."""

import difflib
import math
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain
from typing import Any

from relrl.errors import InputError, Location, did_you_mean
from relrl.induction.constants import natural_order
from relrl.induction.dataset import CLASS, Dataset, Target
from relrl.induction.language import UNTYPED, Language, Mark, Mode
from relrl.induction.store import Store
from relrl.logic.printer import format_body, format_term
from relrl.logic.terms import Body, Predicate, Rule, Term, Value, Var, needed_rules, uses


def targets_of(dataset: Dataset) -> tuple[Target, list[Value]]:
    """The target with its classes filled in, and each example's value, which must suit it."""
    target = dataset.target
    values: list[Any] = [example.target for example in dataset.examples]
    if not values:
        raise InputError(f"there are no examples of {target.atom}.", dataset.where)
    for value in dict.fromkeys(values):
        if fault := _fault(value, target):
            example = dataset.examples[values.index(value)]
            raise InputError(f"the example {format_term(example.name)} {fault}", example.where)
    if not target.regression and not target.classes:
        target = replace(target, classes=tuple(sorted(set(values), key=natural_order)))
    return target, values


def check_language(store: Store, generators: Iterable[Rule]) -> list[InputError]:
    """Refuse a language with a test that could never hold or never be tried. Return what is only doubtful."""
    language = store.dataset.language
    if not language.modes:
        raise InputError("there are no modes, so a tree has no tests to choose from.", store.dataset.where)
    _check_types(language)
    parts: list[Mode | Rule] = [*language.all_modes, *generators, *store.rules]
    used = {predicate: part.where for part in reversed(parts) for predicate, _ in uses(part.body)}
    remarks = []
    for predicate, where in reversed(used.items()):
        if predicate not in store.predicates and predicate not in language.optional:
            error = _undefined(predicate, store.predicates, where)
            unused = [name for name, _ in store.predicates - used.keys()]
            if predicate not in language.typed or difflib.get_close_matches(predicate[0], unused):
                raise error
            remarks.append(error)
    _check_keys(store.dataset)
    return [*remarks, *_unreachable_modes(language)]


def idle_declarations(store: Store) -> list[str]:
    """Remarks on what may be typing mistakes, but is also common in a language that serves several data sets."""
    return [*_idle_lookaheads(store.dataset.language), *_absent_names(store)]


def check_target_is_hidden(dataset: Dataset, revealing: Collection[Predicate]) -> None:
    """Refuse tests that read what is predicted, directly or through rules. They would be right only in training."""
    modes = dataset.language.all_modes
    parts: list[Mode | Rule] = [*modes, *needed_rules((mode.body for mode in modes), dataset.background)]
    for part in parts:
        for predicate, _ in uses(part.body):
            if predicate in revealing:
                raise InputError(f"a test cannot use '{predicate[0]}', which is what is predicted.", part.where)


def keys_occur(dataset: Dataset) -> bool:
    """Whether the facts can tell any example from another."""
    keys = {value for example in dataset.examples for value in example.key}
    facts = chain(dataset.facts, (rule.head for rule in dataset.background))
    return not keys or any(e.facts for e in dataset.examples) or any(keys.intersection(fact[1:]) for fact in facts)


def check_root(store: Store, keys: Sequence[Var], root: Body) -> None:
    """Tests leave out the parts of the root that they do not touch, which is right only where it holds."""
    if root and not (holds := store.holds(keys, root, store.rows)).all():
        example = store.dataset.examples[int(holds.argmin())]
        cause = f"the root, {format_body(root)}, does not hold for the example {format_term(example.name)}."
        raise InputError(cause, example.where or store.dataset.where)


def _fault(value: Value | None, target: Target) -> str | None:
    if value is None:
        if target.atom == CLASS:
            return f"has no value: it holds none of {', '.join(map(format_term, target.classes))}."
        return f"has no value for {target.atom}."
    if target.regression and not (isinstance(value, int | float) and math.isfinite(value)):
        return f"has the target {value}, which is not a number."
    if target.classes and value not in target.classes:
        return f"has the undeclared class '{value}'.{did_you_mean(str(value), map(str, target.classes))}"
    return None


def _undefined(predicate: Predicate, known: Collection[Predicate], where: Location | None) -> InputError:
    name, arity = predicate
    if others := sorted(f"{name}/{count}" for other, count in known if other == name):
        hint = f" Did you mean {' or '.join(others)}?"
    else:
        hint = did_you_mean(name, {other for other, _ in known})
    cause = f"{name}/{arity} has no facts and no rules.{hint}"
    return InputError(
        f"{cause} If that is meant, put ':- dynamic {format_term(name)}/{arity}.' in the background.", where
    )


def _check_types(language: Language) -> None:
    """Each type that a mode needs must be one that some variable can have."""
    slots = [slot for mode in language.all_modes for slot in mode.slots.values()]
    made = {*language.keys.values(), *(slot.type for slot in slots if Mark.NEW in slot.mark)}
    for mode in language.modes:
        for slot in mode.slots.values():
            if Mark.OLD in slot.mark and isinstance(slot.type, str) and slot.type not in made:
                hint = did_you_mean(slot.type, map(str, made))
                cause = f"this mode needs a variable of type '{slot.type}', and no mode gives one with '-'.{hint}"
                raise InputError(cause, mode.where)


def _check_keys(dataset: Dataset) -> None:
    """Where examples share all facts, a test that takes no key gives the same answer for each."""
    language = dataset.language
    if not language.keys or (language.root and language.root.body) or any(e.facts for e in dataset.examples):
        return
    taken = {slot.type for mode in language.all_modes for slot in mode.slots.values() if Mark.OLD in slot.mark}
    if not any(isinstance(type_, Var) or type_ in language.keys.values() for type_ in taken):
        type_ = next(iter(language.keys.values()))
        typed = "" if type_ == UNTYPED else f", which has the type '{type_}'"
        cause = f"no mode has a '+' for the key of {dataset.target.atom}{typed}."
        raise InputError(cause + did_you_mean(type_, map(str, taken)), dataset.where)


def _unreachable_modes(language: Language) -> Iterator[InputError]:
    """Those that need a type which only they, or others like them, give."""

    def missing(mode: Mode) -> list[str]:
        needed = (slot.type for slot in mode.slots.values() if Mark.OLD in slot.mark and Mark.NEW not in slot.mark)
        return [type_ for type_ in needed if isinstance(type_, str) and type_ not in made]

    made: set[str | Var] = set(language.keys.values())
    waiting = list(language.all_modes)
    while ready := [mode for mode in waiting if mode is language.root or not missing(mode)]:
        made.update(slot.type for mode in ready for slot in mode.slots.values() if Mark.NEW in slot.mark)
        waiting = [mode for mode in waiting if mode not in ready]
    # A declaration with several typings is in use if any of them is.
    used = {mode.where for mode in language.modes if mode not in waiting}
    for where, mode in {mode.where: mode for mode in language.modes if mode.where not in used}.items():
        needed = "variable" if (type_ := missing(mode)[0]) == UNTYPED else f"'{type_}'"
        yield InputError(f"this mode is never tried, as no earlier test can give it a {needed}.", where)


def _idle_lookaheads(language: Language) -> Iterable[str]:
    tested = {predicate for mode in language.all_modes for predicate, _ in uses(mode.body)}
    return dict.fromkeys(
        f"{lookahead.then.where}: this lookahead is never tried, as no mode tests {atom.name}/{len(atom.args)}."
        + did_you_mean(atom.name, {name for name, _ in tested} - {atom.name})
        for lookahead in language.lookaheads
        for atom in lookahead.pattern
        if atom.key not in tested
    )


def _absent_names(store: Store) -> Iterable[str]:
    """Names that modes look for in the facts, and that no fact has."""
    absent: dict[Value, Location] = {}
    for mode in store.dataset.language.modes:
        for atom in mode.body:
            for argument in atom.args if isinstance(atom, Term) and atom.key not in store.program.derived else ():
                listed = mode.slots[argument].constants if isinstance(argument, Var) else (argument,)
                for name in listed if isinstance(listed, tuple) else ():
                    if isinstance(name, str) and name not in store.program.symbols:
                        absent.setdefault(name, mode.where)
    return [f"{where}: no fact has the name {format_term(name)}." for name, where in absent.items()]
