"""The refinement operator, second half: the tests that may extend a given query."""

import functools
import itertools
from bisect import bisect_right
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from relrl.induction.constants import constants_of
from relrl.induction.language import Language, Mode
from relrl.induction.path import Path, variable
from relrl.induction.store import Store
from relrl.induction.templates import Expander, Template
from relrl.logic.engine.packs import Check, compile_check
from relrl.logic.terms import Argument, Body, Rule, Term, Value, Var, substitute, variables


class Form(NamedTuple):
    """A template, compiled. Its constants are in the order of its columns."""

    template: Template
    constants: tuple[Value, ...]
    check: Check
    ranks: tuple[int, ...]
    """For each of its columns: the shorter test is lower, and then the constant that the language gives first."""


class Family(NamedTuple):
    """A form and the numbers of its inputs: one test, or one for each constant. Tests are known by their columns."""

    start: int
    stop: int
    form: Form
    inputs: tuple[int, ...]

    @property
    def ranks(self) -> list[int]:
        return [self.start + rank for rank in self.form.ranks]


@dataclass(frozen=True)
class Refinements:
    """A query, and the tests that may extend it. A longer query has the same tests in the same columns, and more."""

    path: Path
    typed: Mapping[str, tuple[int, ...]]
    """The variables that tests may use, by type."""
    families: tuple[Family, ...]
    modes: tuple[Mode, ...]
    """The mode of each test in the query."""

    def test(self, column: int) -> tuple[Body, Mode, dict[Var, str]]:
        """A column's test, its mode, and the types of its new variables."""
        family = self._family(column)
        template, known = family.form.template, self.path.variables
        names: dict[Var, Argument] = {name: known[n] for name, n in zip(template.inputs, family.inputs, strict=True)}
        names.update(zip(template.constants, family.form.constants[column - family.start :], strict=False))
        others = [name for name in variables(template.body) if name not in names]
        new = {name: variable(number) for number, name in enumerate(others, len(known))}
        types = {new[name]: type_ for name, type_ in template.outputs.items()}
        return substitute(template.body, {**names, **new}), template.mode, types

    @property
    def spent(self) -> set[Mode]:
        """The modes that the query has used as often as it may."""
        return {mode for mode in self.modes if self.modes.count(mode) == mode.limit}

    def _family(self, column: int) -> Family:
        return self.families[bisect_right(self.families, column, key=lambda family: family.start) - 1]


class Refiner:
    def __init__(self, store: Store, language: Language, max_lookahead: int, exhaustive_lookahead: int) -> None:
        self.store = store
        store.require(mode.body for mode in language.all_modes)
        expander = Expander(language, functools.cache(functools.partial(constants_of, store, language)))
        self._templates = expander.templates(max_lookahead, exhaustive_lookahead)
        self._taken = {type_ for template in self._templates for type_ in template.inputs.values()}
        self._key_count = len(language.keys)
        self._form = functools.cache(self._compile)
        self.root = self._root(language)
        """The refinements of the root query."""

    def binds(self, family: Family) -> bool:
        """Whether passing a test can change which tests may follow, or their answers."""
        template = family.form.template
        exports = not self._taken.isdisjoint(template.outputs.values())
        return exports or bool(template.mode.limit) or max(family.inputs, default=-1) >= self._key_count

    def refine(self, above: Refinements, column: int) -> Refinements:
        """The refinements of a query with one of its tests added."""
        test, mode, types = above.test(column)
        path = above.path.extended(test)
        typed = _with_types(above.typed, path, types)
        families = self._families(typed, len(above.path.variables), above.families[-1].stop) if types else ()
        return Refinements(path, typed, (*above.families, *families), (*above.modes, mode))

    def _root(self, language: Language) -> Refinements:
        body, slots = (language.root.body, language.root.slots) if language.root else ((), {})
        names = {name: variable(number) for number, name in enumerate(variables(*language.keys, body))}
        types = {**language.keys, **{name: str(slot.type) for name, slot in slots.items() if name not in language.keys}}
        path = Path.start([names[key] for key in language.keys]).extended(substitute(body, names))
        typed = _with_types({}, path, {names[name]: type_ for name, type_ in types.items()})
        return Refinements(path, typed, tuple(self._families(typed, -1, 0)), ())

    def _families(self, typed: Mapping[str, tuple[int, ...]], newest: int, column: int) -> Iterator[Family]:
        """Those that use a variable from the number `newest` on, which are all of them if it is -1."""
        choices: dict[object, list[tuple[int, ...]]] = {}
        for template in self._templates:
            types, distinct = shape = tuple(template.inputs.values()), template.distinct
            if shape not in choices:
                choices[shape] = [
                    inputs
                    for inputs in itertools.product(*[typed.get(type_, ()) for type_ in types])
                    if max(inputs, default=-1) >= newest and all(inputs[i] != inputs[j] for i, j in distinct)
                ]
            for inputs in choices[shape]:
                form = self._form(template)
                start, column = column, column + (len(form.constants) or 1)
                yield Family(start, column, form, inputs)

    def _compile(self, template: Template) -> Form:
        rule = Rule(Term("test", *template.inputs, *template.constants), template.body, template.mode.where)
        given = list(itertools.chain(*template.constants.values()))
        constants, place = self.store.add_constants(given)
        order = {constant: number for number, constant in enumerate(dict.fromkeys(given))}
        ranks = tuple((len(template.body) << 32) + number for number in [*map(order.__getitem__, constants)] or [0])
        return Form(template, constants, compile_check(self.store.program, rule, place), ranks)


def _with_types(typed: Mapping[str, tuple[int, ...]], path: Path, new: Mapping[Var, str]) -> dict[str, tuple[int, ...]]:
    extended = dict(typed)
    for name, type_ in new.items():
        extended[type_] = (*extended.get(type_, ()), path.variables.index(name))
    return extended
