"""The refinement operator, first half: every form that a test can take, whatever the query above it."""

import itertools
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

from relrl import limits
from relrl.errors import InputError
from relrl.induction.language import Language, Mark, Mode, Slot
from relrl.induction.path import variable
from relrl.logic.normal import scope_of
from relrl.logic.terms import Argument, Body, Term, Value, Var, substitute, variables

Bindings = dict[Var, Argument]

_UNKNOWN_TYPE = ""


@dataclass(frozen=True, eq=False)
class Template:
    """A test whose inputs and constants are yet to be chosen."""

    mode: Mode
    body: Body = ()
    inputs: Mapping[Var, str] = field(default_factory=dict)
    """The variables that stand for those of the query above, with their types."""
    outputs: Mapping[Var, str] = field(default_factory=dict)
    """The new variables that later tests may use."""
    constants: Mapping[Var, tuple[Value, ...]] = field(default_factory=dict)
    distinct: tuple[tuple[int, int], ...] = ()
    """The positions of inputs that must differ."""


class Expander:
    """Multiplies out a language's modes and lookaheads."""

    def __init__(self, language: Language, constants: Callable[[Mode, Var], tuple[Value, ...]]) -> None:
        self._language = language
        self._constants = constants
        declared = (slot.type for mode in language.all_modes for slot in mode.slots.values())
        self._types = [type_ for type_ in dict.fromkeys([*language.keys.values(), *declared]) if isinstance(type_, str)]

    def templates(self, max_lookahead: int, exhaustive_lookahead: int) -> list[Template]:
        """All templates, the shorter first. None has more than one variable for constants."""
        found: dict[object, Template] = {}
        for mode in self._language.modes:
            for start in self._extensions(Template(mode), mode, {}):
                for template in self._look_ahead(start, Template(mode), max_lookahead, exhaustive_lookahead):
                    for one in _with_one_choice(template):
                        found.setdefault(_identity(one), one)
                        if len(found) > limits.TEST_FORMS:
                            cause = f"the modes and lookaheads give more than {limits.TEST_FORMS:,} forms of test."
                            raise InputError(cause, mode.where)
        return sorted(found.values(), key=lambda template: len(template.body))

    def _look_ahead(self, template: Template, before: Template, declared: int, exhaustive: int) -> Iterator[Template]:
        """A template and its extensions. Each extension builds on the latest one, which turned `before` into it."""
        yield template
        latest = template.body[len(before.body) :]
        if declared:
            for lookahead in self._language.lookaheads:
                for narrowed, bindings in _matches(lookahead.pattern, latest, template, {}):
                    for longer in self._extensions(narrowed, lookahead.then, bindings):
                        yield from self._look_ahead(longer, narrowed, declared - 1, exhaustive)
        bridges = any(isinstance(literal, Term) and literal.key in self._language.bridgers for literal in latest)
        if exhaustive or (bridges and declared):
            new = template.outputs.keys() - before.outputs.keys()
            remaining = (declared, exhaustive - 1) if exhaustive else (declared - 1, 0)
            for mode in self._language.modes if new else ():
                for longer in self._extensions(template, mode, {}):
                    if new.intersection(variables(longer.body[len(template.body) :])):
                        yield from self._look_ahead(longer, template, *remaining)

    def _extensions(self, template: Template, mode: Mode, given: Bindings) -> Iterator[Template]:
        """Each way to put a mode after a template, with some of the mode's variables given."""
        known = dict[Argument, str | Var]([*template.inputs.items(), *template.outputs.items()])
        for slots in self._typings(mode):
            if all(known.get(given[name], slot.type) == slot.type for name, slot in slots.items() if name in given):
                free = {name: slot for name, slot in slots.items() if name not in given}
                for choices in itertools.product(*(_choices(slot, template) for slot in free.values())):
                    yield from self._extension(template, mode, free, dict(zip(free, choices, strict=True)), given)

    def _typings(self, mode: Mode) -> Iterator[dict[Var, Slot]]:
        """A mode's slots, with each choice of types for its type variables."""
        open_types = variables(*(slot.type for slot in mode.slots.values() if Mark.OLD in slot.mark))
        for types in itertools.product(self._types, repeat=len(open_types)):
            chosen = dict(zip(open_types, types, strict=True))
            yield {
                name: replace(slot, type=chosen.get(slot.type, _UNKNOWN_TYPE)) if isinstance(slot.type, Var) else slot
                for name, slot in mode.slots.items()
            }

    def _extension(
        self,
        template: Template,
        mode: Mode,
        slots: Mapping[Var, Slot],
        choices: Mapping[Var, Mark | Var],
        given: Bindings,
    ) -> Iterator[Template]:
        """The template that some choices give, if they are allowed."""
        names = given | {
            name: choice if isinstance(choice, Var) else Var(f"{name.name}/{len(template.body)}")
            for name, choice in choices.items()
        }

        def filled(mark: Mark) -> dict[Var, Var]:
            return {name: substitute(name, names) for name, choice in choices.items() if choice is mark}

        body = substitute(mode.body, names)
        inputs = {**template.inputs, **{new: str(slots[name].type) for name, new in filled(Mark.OLD).items()}}
        outputs = {new: str(slots[name].type) for name, new in filled(Mark.NEW).items() if new in scope_of(body)}
        constants = {new: self._constants(mode, name) for name, new in filled(Mark.CONSTANT).items()}
        apart = [
            substitute((name, other), names)
            for name, slot in slots.items()
            for other in mode.slots
            if Mark.DISTINCT in slot.mark and other != name
        ]
        order = list(inputs)
        positions = [(order.index(one), order.index(other)) for one, other in apart if {one, other} <= set(order)]
        if all(constants.values()) and all(one != other for one, other in apart):
            yield Template(
                template.mode,
                (*template.body, *body),
                inputs,
                {**template.outputs, **outputs},
                {**template.constants, **constants},
                (*template.distinct, *positions),
            )


def _identity(template: Template) -> object:
    """What the templates of overlapping modes, such as p(+X) and p(+-X), have in common."""
    names = variables(template.body)
    roles = [(template.inputs.get(name), template.outputs.get(name), template.constants.get(name)) for name in names]
    body = substitute(template.body, {name: variable(number) for number, name in enumerate(names)})
    return body, *roles, template.distinct, template.mode.limit and template.mode


def _choices(slot: Slot, template: Template) -> list[Mark | Var]:
    """How a slot can be filled: as an input, by one of the template's own variables, anew, or by constants."""
    own = [name for name, type_ in template.outputs.items() if type_ == slot.type]
    choices: list[Mark | Var] = [Mark.OLD, *own] if Mark.OLD in slot.mark else []
    return choices + [mark for mark in (Mark.NEW, Mark.CONSTANT) if mark in slot.mark]


def _matches(
    pattern: Sequence[Term], literals: Body, template: Template, bindings: Bindings
) -> Iterator[tuple[Template, Bindings]]:
    """Each way that a pattern's atoms are among some literals. A constant in it narrows the template's constants."""
    if not pattern:
        yield template, bindings
        return
    for literal in literals:
        if isinstance(literal, Term) and literal.key == pattern[0].key:
            extended, constants = dict(bindings), dict(template.constants)
            for wanted, found in zip(pattern[0].args, literal.args, strict=True):
                if isinstance(wanted, Var):
                    if extended.setdefault(wanted, found) != found:
                        break
                elif isinstance(found, Var) and wanted in constants.get(found, ()):
                    constants[found] = (wanted,)
                elif wanted != found:
                    break
            else:
                yield from _matches(pattern[1:], literals, replace(template, constants=constants), extended)


def _with_one_choice(template: Template) -> Iterator[Template]:
    """Templates that keep the widest choice of constants, and have the others made."""
    if len(template.constants) <= 1:
        yield template
        return
    kept, *others = sorted(template.constants, key=lambda name: -len(template.constants[name]))
    for values in itertools.product(*(template.constants[name] for name in others)):
        body = substitute(template.body, dict(zip(others, values, strict=True)))
        yield replace(template, body=body, constants={kept: template.constants[kept]})
