"""The language bias of a run: a user's mode declarations, or the default ones."""

from collections.abc import Collection
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple, Protocol

from relrl.errors import InputError, Location
from relrl.files import read_text
from relrl.induction.dataset import CLASS, Target
from relrl.induction.formats.declarations import LANGUAGE, Declarations
from relrl.induction.language import Language, Mark, Mode, Slot
from relrl.learners.rrl.learners import MOST_IN_ROOT, QRrl
from relrl.learners.rrl.modes import Thresholds, default_modes
from relrl.learners.rrl.vocabulary import Vocabulary
from relrl.logic.terms import Argument, Body, Predicate, Term, Var, uses, variables
from relrl.policy.tree import as_fact
from relrl.worlds.goals import goal_facts
from relrl.worlds.names import require_predicates

NO_ROOT = Mode((), {}, Location("<default language>"))

_LOOKAHEAD = "max_lookahead", "exhaustive_lookahead"


class Grove(NamedTuple):
    """The part of a tree that is for some of the actions. If it is for one, its arguments may be bound at the top."""

    actions: tuple[str, ...]
    arguments: dict[Var, str] | None


class Bias(Protocol):
    groves: list[Grove]
    settings: dict[str, Any]
    """TILDE's settings for lookahead."""

    @property
    def root(self) -> Mode:
        """What holds in every state, whatever the action."""

    @property
    def reads(self) -> Collection[Predicate]:
        """All the predicates that tests may ever have."""

    def admit(self, goal: Body) -> bool:
        """Take note of an episode's goal, and return whether that changed the language."""

    def widen(self, *, at_last: bool) -> bool:
        """Allow more tests if that is possible, and return whether it was."""

    def language(self, thresholds: Thresholds) -> Language:
        """The modes, without a root."""


class DefaultBias:
    """A grove for each action. The root binds the goal's objects, if they are few and all goals have one form."""

    def __init__(self, vocabulary: Vocabulary, settings: QRrl) -> None:
        self._vocabulary, self._settings = vocabulary, settings
        self._new_variables, self._most_objects = settings.new_variables == "always", settings.root
        self.groves = [
            Grove((name,), {Var(f"Argument{place}"): sort for place, sort in enumerate(sorts)})
            for name, sorts in vocabulary.actions.items()
        ]
        self.settings: dict[str, Any] = {}
        self._goals: dict[tuple[Term, ...], None] = {}
        self._names: set[str] = set()
        self._form: tuple[Term, ...] | None = None

    @property
    def reads(self) -> Collection[Predicate]:
        return self._vocabulary.keys

    @property
    def root(self) -> Mode:
        body = self._form or ()
        if not 0 < len(variables(body)) <= self._most_objects:
            return NO_ROOT
        places = (pair for atom in body for pair in zip(atom.args, self._vocabulary.sorts_of(atom.key), strict=True))
        slots = {name: Slot(Mark.NEW, str(sort)) for name, sort in places if isinstance(name, Var)}
        return Mode(body, slots, NO_ROOT.where)

    def admit(self, goal: Body) -> bool:
        facts = tuple(goal_facts(self._vocabulary.signature, goal))
        if facts in self._goals:
            return False
        before, self._goals[facts] = (len(self._names), self.root.body), None
        self._names.update(fact.name for fact in facts)
        self._form = self._general_form(facts if self._form is None else self._form, facts)
        return (len(self._names), self.root.body) != before

    def widen(self, *, at_last: bool) -> bool:
        before, self._most_objects = self.root.body, MOST_IN_ROOT
        if (
            self.root.body == before
            and at_last
            and self._settings.new_variables == "at-last"
            and not self._new_variables
        ):
            self._new_variables = True
            return True
        return self.root.body != before

    def language(self, thresholds: Thresholds) -> Language:
        predicates = self._vocabulary.predicates(self._names, goal_is_bound=bool(self.root.body))
        return Language(
            default_modes(
                self._vocabulary,
                predicates,
                thresholds,
                lookahead=self._settings.lookahead,
                new_variables=self._new_variables,
            )
        )

    def _general_form(self, form: tuple[Term, ...], facts: tuple[Term, ...]) -> tuple[Term, ...]:
        """The least general generalisation of two goals (Plotkin 1970), literal by literal. It names only constants."""
        if [atom.key for atom in form] != [fact.key for fact in facts]:
            return ()
        names: dict[tuple[Argument, Argument], Var] = {}

        def general(pair: tuple[Argument, Argument]) -> Argument:
            is_constant = pair[0] == pair[1] and pair[0] in self._vocabulary.constants
            return pair[0] if is_constant else names.setdefault(pair, Var(f"Goal{len(names)}"))

        pairs = zip(form, facts, strict=True)
        return tuple(Term(atom.name, *map(general, zip(atom.args, fact.args, strict=True))) for atom, fact in pairs)


class DeclaredBias:
    """ACE's declarations, from a file. Tests see an action as a fact such as `action_move(A, B)`."""

    def __init__(self, vocabulary: Vocabulary, path: Path) -> None:
        declarations = Declarations(read_text(path), str(path), only=[*LANGUAGE, *_LOOKAHEAD])
        self.declared, self.settings = declarations.language(Target(CLASS)), declarations.settings
        self.remarks = declarations.remarks
        actions = {as_fact((name, *sorts)).key: name for name, sorts in vocabulary.actions.items()}
        self._reads = {*vocabulary.keys, *actions}
        for mode in self.declared.all_modes:
            besides = ", of the background or of an action"
            require_predicates(mode.body, self._reads, vocabulary.signature.name, mode.where, besides)
        self.root, arguments = _split(self.declared.root or NO_ROOT, actions)
        self.groves = [Grove(tuple(actions.values()), arguments)]

    @property
    def reads(self) -> Collection[Predicate]:
        return self._reads

    def admit(self, goal: Body) -> bool:
        return False

    def widen(self, *, at_last: bool) -> bool:
        return False

    def language(self, thresholds: Thresholds) -> Language:
        return replace(self.declared, root=None)


def _split(root: Mode, actions: Collection[Predicate]) -> tuple[Mode, dict[Var, str] | None]:
    """A root without its action, and that action's arguments if it has one."""
    rest = tuple(literal for literal in root.body if not any(key in actions for key, _ in uses((literal,))))
    match [literal for literal in root.body if literal not in rest]:
        case []:
            return root, None
        case [Term() as fact] if len(actions) == 1 and variables(rest, fact) == (*variables(rest), *fact.args):
            slots = {name: root.slots[name] for name in variables(rest)}
            return Mode(rest, slots, root.where), {name: str(root.slots[name].type) for name in variables(fact)}
    cause = "the root must hold for every action. So it can name one only if there is no other, with new variables."
    raise InputError(cause, root.where)
