"""Faults in a learning task that would otherwise show only as a poor tree."""

import difflib
import math
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from typing import Any

from relrl.errors import InputError, Location, did_you_mean
from relrl.induction.constants import natural_order
from relrl.induction.dataset import Dataset, Target
from relrl.induction.language import Language, Mark, Mode
from relrl.induction.store import Store
from relrl.logic.printer import format_body, format_term
from relrl.logic.terms import Body, Predicate, Rule, Value, Var, uses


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


def check_language(store: Store, generators: Iterable[Rule]) -> list[str]:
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
            remarks.append(str(error))
    return remarks


def check_root(store: Store, keys: Sequence[Var], root: Body) -> None:
    """Tests leave out the parts of the root that they do not touch, which is right only where it holds."""
    if root and not (holds := store.holds(keys, root, store.rows)).all():
        example = store.dataset.examples[int(holds.argmin())]
        cause = f"the root, {format_body(root)}, does not hold for the example {format_term(example.name)}."
        raise InputError(cause, example.where)


def _fault(value: Value | None, target: Target) -> str | None:
    if value is None:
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
