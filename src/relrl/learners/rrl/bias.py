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
from relrl.learners.rrl.modes import Thresholds, default_modes
from relrl.learners.rrl.vocabulary import Vocabulary
from relrl.logic.rewriting import generalised
from relrl.logic.terms import Body, Predicate, Term, Var, uses, variables
from relrl.policy.tree import as_fact
from relrl.worlds.goals import goal_facts
from relrl.worlds.names import names_in, require_predicates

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
    root: Mode
    """What holds in every state, whatever the action."""

    @property
    def reads(self) -> Collection[Predicate]:
        """All the predicates that tests may ever have."""

    def admit(self, goal: Body) -> bool:
        """Take note of an episode's goal, and return whether that changed the language."""

    def language(self, thresholds: Thresholds) -> Language:
        """The modes, without a root."""


class DefaultBias:
    """A grove for each action. The root binds the goal's objects, if they are few and all goals have one form."""

    def __init__(self, vocabulary: Vocabulary, most_objects: int) -> None:
        self._vocabulary, self._most_objects = vocabulary, most_objects
        self.groves = [
            Grove((name,), {Var(f"Argument{place}"): sort for place, sort in enumerate(sorts)})
            for name, sorts in vocabulary.actions.items()
        ]
        self.settings: dict[str, Any] = {}
        self.root = NO_ROOT
        self._goals: set[str] | None = None

    @property
    def reads(self) -> Collection[Predicate]:
        return self._vocabulary.keys

    def admit(self, goal: Body) -> bool:
        facts = tuple(goal_facts(self._vocabulary.signature, goal))
        before, root = (self._goals, self.root), self._root_for(facts)
        if self._goals is None or root.body != self.root.body:
            self.root = root if self._goals is None else NO_ROOT
        self._goals = (self._goals or set()) | {fact.name for fact in facts}
        return (self._goals, self.root) != before

    def language(self, thresholds: Thresholds) -> Language:
        predicates = self._vocabulary.predicates(self._goals or (), goal_is_bound=bool(self.root.body))
        return Language(default_modes(self._vocabulary, predicates, thresholds))

    def _root_for(self, facts: tuple[Term, ...]) -> Mode:
        names = [name for name in dict.fromkeys(names_in(facts)) if name not in self._vocabulary.constants]
        if not 0 < len(names) <= self._most_objects:
            return NO_ROOT
        body: tuple[Term, ...] = generalised(facts, {name: Var(f"Goal{n}") for n, name in enumerate(names)})
        places = (pair for atom in body for pair in zip(atom.args, self._vocabulary.sorts_of(atom.key), strict=True))
        slots = {name: Slot(Mark.NEW, str(sort)) for name, sort in places if isinstance(name, Var)}
        return Mode(body, slots, NO_ROOT.where)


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
