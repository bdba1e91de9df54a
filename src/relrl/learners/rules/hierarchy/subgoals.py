"""The kinds of goal that problems have, as subgoals, and the policies that call subroutines for them."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from relrl.learners.rules.rendering import policy_for
from relrl.logic.signature import UNACHIEVED, UNWANTED, fresh_name
from relrl.logic.terms import Literal, Not, Predicate, Rule, Term, Var
from relrl.policy.policy import Policy
from relrl.worlds.goals import ground_atom
from relrl.worlds.model import Domain, Problem


class Subgoal(NamedTuple):
    """To make a fact of one predicate true, or false. `missed` names the facts for which the goal still asks that."""

    name: str
    predicate: Predicate
    positive: bool
    missed: str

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
        atom = goal.body[0] if isinstance(goal, Not) else goal
        fits = isinstance(atom, Term) and atom.key == self.predicate and (atom is goal) == self.positive
        return Term(self.name, *atom.args) if fits and isinstance(atom, Term) else None


def discover(domain: Domain, problems: Sequence[Problem]) -> list[Subgoal]:
    """One for each kind of literal in the goals. There are none if a goal is more than a list of literals."""
    signature, kinds = domain.signature, set()
    for goal in (goal for problem in problems for goal in problem.goal):
        if not (atom := ground_atom(signature, goal)):
            return []
        kinds.add((atom.key, atom is goal))
    taken, subgoals = {*signature.names, *signature.actions}, []
    for key in domain.fluents:
        for positive, verb, companion in ((True, "make", UNACHIEVED), (False, "undo", UNWANTED)):
            if (key, positive) in kinds:
                taken.add(name := fresh_name(f"{verb}_{key[0]}", taken))
                subgoals.append(Subgoal(name, key, positive, signature.companion(companion, key[0])))
    return subgoals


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
