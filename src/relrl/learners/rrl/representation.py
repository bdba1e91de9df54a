"""What a run keeps its Q-function and its P-function in."""

from collections.abc import Sequence
from typing import Protocol

from relrl.errors import InputError
from relrl.induction.settings import Settings
from relrl.learners.learner import Task
from relrl.learners.rrl.bias import DeclaredBias, DefaultBias
from relrl.learners.rrl.chains import chain_rules
from relrl.learners.rrl.examples import Examples
from relrl.learners.rrl.functions import Function, Lookup, TreeFunction
from relrl.learners.rrl.learners import QRrl
from relrl.learners.rrl.memory import Memory
from relrl.learners.rrl.vocabulary import Vocabulary
from relrl.logic.signature import Signature
from relrl.logic.terms import Body, Rule, Term
from relrl.policy.subroutines import subgoal_of
from relrl.policy.tree import P_TREE, Q_TREE, as_fact
from relrl.worlds.goals import any_arguments
from relrl.worlds.subgoal_rules import parameter_types
from relrl.worlds.world import Start


class Representation(Protocol):
    @property
    def q(self) -> Function: ...

    @property
    def p(self) -> Function: ...

    @property
    def background(self) -> tuple[Rule, ...]: ...

    @property
    def remarks(self) -> list[str]: ...

    def add_state(self, facts: frozenset[Term], goal: Body, actions: Sequence[Term]) -> None:
        """Take note of the memory's next state. Its facts include the goal's."""


class Tables:
    background: tuple[Rule, ...] = ()

    def __init__(self, memory: Memory, signature: Signature) -> None:
        self._states: list[frozenset[Term]] = []
        self.q, self.p = Lookup(memory, self._states, 0, signature), Lookup(memory, self._states, 1, signature)

    @property
    def remarks(self) -> list[str]:
        return []

    def add_state(self, facts: frozenset[Term], goal: Body, actions: Sequence[Term]) -> None:
        self._states.append(facts)


class Trees:
    def __init__(self, task: Task, settings: QRrl, start: Start, has_goal: bool) -> None:
        signature, subgoals = task.signature, map(subgoal_of, task.subroutines)
        actions = {subgoal.head.name: parameter_types(subgoal, signature) for subgoal in subgoals}
        actions |= signature.actions if settings.primitives or not actions else {}
        for name in actions:
            if (fact := as_fact((name,)).name) in signature.names:
                raise InputError(f"a tree sees the action '{name}' as '{fact}', which is a predicate too. Rename one.")
        self.background = task.background or tuple(chain_rules(signature, start))
        vocabulary = Vocabulary(signature, actions, (*task.axioms, *self.background))
        bias = DeclaredBias(vocabulary, task.language) if task.language else DefaultBias(vocabulary, settings)
        self._examples = Examples(task, self.background, vocabulary, bias)
        self.add_state = self._examples.add_state
        own = {key: getattr(settings, key) for key in Settings.__struct_fields__ if hasattr(settings, key)}
        # A tree chooses among the actions that it tests, and a declared language need not make it test them all.
        named = actions if len(actions) > 1 or task.subroutines else {}
        offered = tuple(as_fact((name, *any_arguments(len(named[name]), f"_{n}"))) for n, name in enumerate(named))
        self.q, self.p = (
            TreeFunction(kind, self._examples, Settings(**own), offered, has_goal) for kind in (Q_TREE, P_TREE)
        )

    @property
    def remarks(self) -> list[str]:
        inexact = "No test of the language separates some actions whose values differ. More --background may help."
        return [*self._examples.remarks, *[inexact] * (self.p.is_inexact or self.q.is_inexact)]
