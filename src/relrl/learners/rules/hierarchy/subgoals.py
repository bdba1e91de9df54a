"""The kinds of goal that problems have, as subgoals, and the policies that call subroutines for them."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from relrl.errors import InputError
from relrl.learners.rules.rendering import policy_for
from relrl.logic.signature import UNACHIEVED, UNWANTED, fresh_name
from relrl.logic.terms import Literal, Not, Predicate, Rule, Term, Var, atom_of
from relrl.policy.policy import Policy
from relrl.worlds.goals import ground_atom
from relrl.worlds.model import Domain, Problem


class Subgoal(NamedTuple):
    """To make a fact of one predicate true, or false. `missed` names the facts for which the goal still asks that."""

    name: str
    predicate: Predicate
    positive: bool
    missed: str

    @classmethod
    def of(cls, routine: Policy) -> "Subgoal":
        """The subgoal of a subroutine that `require_repairable` allows."""
        assert routine.subgoal
        [literal], signature = routine.subgoal.body, routine.signature
        atom = atom_of(literal)
        missed = signature.companion(UNACHIEVED if atom is literal else UNWANTED, atom.name)
        return cls(routine.subgoal.head.name, atom.key, atom is literal, missed)

    @property
    def rule(self) -> Rule:
        fact = Term(self.predicate[0], *self._parameters)
        return Rule(Term(self.name, *fact.args), (fact if self.positive else Not((fact,)),))

    @property
    def any_call(self) -> Rule:
        """The rule that calls it for any goal of its kind that is open."""
        return Rule(self.rule.head, (Term(self.missed, *self._parameters),))

    @property
    def _parameters(self) -> list[Var]:
        return [Var(chr(ord("A") + place) if place < 26 else f"A{place}") for place in range(self.predicate[1])]

    def call_for(self, goal: Literal) -> Term | None:
        """The call that achieves a ground goal, if that is of this kind."""
        atom = atom_of(goal)
        return Term(self.name, *atom.args) if (atom.key, atom is goal) == (self.predicate, self.positive) else None


def discover(domain: Domain, problems: Sequence[Problem], known: Iterable[Subgoal] = ()) -> list[Subgoal]:
    """One for each kind of literal in the goals. There are none if some goal could not be left to a call."""
    signature, kinds, derived = domain.signature, set(), {axiom.head.key for axiom in domain.axioms}
    for goal in (goal for problem in problems for goal in problem.goal):
        # The arguments of a call are distinct objects.
        if not (atom := ground_atom(signature, goal)) or atom.key in derived or len(set(atom.args)) < len(atom.args):
            return []
        kinds.add((atom.key, atom is goal))
    subgoals = list(known)
    kinds -= {(subgoal.predicate, subgoal.positive) for subgoal in subgoals}
    for key in domain.fluents:
        for positive, verb, companion in ((True, "make", UNACHIEVED), (False, "undo", UNWANTED)):
            if (key, positive) in kinds:
                taken = {*signature.names, *signature.actions, *(subgoal.name for subgoal in subgoals)}
                name = fresh_name(f"{verb}_{key[0]}", taken)
                subgoals.append(Subgoal(name, key, positive, signature.companion(companion, key[0])))
    return subgoals


def require_repairable(policy: Policy, *, can_call: bool) -> None:
    """Refuse a policy to start from, unless it has a form that this learner could have given it."""
    if any(part.decision for part in (policy, *policy.subroutines)):
        raise InputError("the learner 'rules' can start only from lists of rules, and not from a tree, table or tiles.")
    if policy.subroutines and not can_call:
        raise InputError("the learner 'rules' can repair subroutines only in a model with goals and without chance.")
    for routine in policy.subroutines:
        assert routine.subgoal
        head, where = routine.subgoal.head, routine.subgoal.where
        facts = [Term(name, *head.args) for name in policy.signature.predicates]
        if routine.subgoal.body not in [body for fact in facts for body in ((fact,), (Not((fact,)),))]:
            raise InputError("to be repaired, a subgoal must be one literal, with its parameters as arguments.", where)
    misplaced = [rule for rule in policy.rules if policy.subroutines and rule.head.name not in policy.calls]
    misplaced += [rule for routine in policy.subroutines for rule in routine.rules if rule.head.name in policy.calls]
    if misplaced:
        cause = "to be repaired, a policy with subroutines must have only calls in its own rules, and none in theirs."
        raise InputError(cause, misplaced[0].where)


def calls_for(subgoals: Iterable[Subgoal], problem: Problem) -> Iterator[tuple[Literal, Term]]:
    """Those of a problem's goals that there is a call for, each with it."""
    return ((goal, call) for subgoal in subgoals for goal in problem.goal if (call := subgoal.call_for(goal)))


def calling(domain: Domain, routines: dict[Subgoal, Policy], order: Policy | None = None) -> Policy:
    """The policy that calls subroutines for open goals: by the rules of `order`, or else as they come."""
    missed = {subgoal.name: subgoal.missed for subgoal in routines}
    rules = tuple(
        Rule(rule.head, tuple(dict.fromkeys([Term(missed[rule.head.name], *rule.head.args), *rule.body])), rule.where)
        for rule in (order.rules if order else (subgoal.any_call for subgoal in routines))
    )
    subroutines = tuple(replace(routine, subgoal=subgoal.rule) for subgoal, routine in routines.items())
    return replace(policy_for(domain, rules, order.background if order else ()), subroutines=subroutines)
