"""A policy compiled into queries, and the stack of the subroutines that it is running (Aycinena, section 5).

A call is legal while its subgoal is false, unless it is on the stack already. It runs until the subgoal holds, until
it has no action, or until its step limit. While it runs, its rules see its subgoal in place of the episode's goal.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from relrl.kernels import Indices
from relrl.logic.engine import Database, Program, Query
from relrl.logic.rewriting import renamed
from relrl.logic.signature import GOAL, GOAL_NOT, OBJECT, Signature
from relrl.logic.terms import Argument, Compare, Not, Predicate, Rule, Term, Var, substitute, variables
from relrl.policy import acting
from relrl.policy.policy import Policy, Tiers
from relrl.worlds.dynamics import ACTION
from relrl.worlds.goals import companion_rules
from relrl.worlds.names import companions
from relrl.worlds.subgoal_rules import instances

_NO_ATOMS = np.empty(0, np.int32)


class _Routine(NamedTuple):
    rules: Indices
    achieved: Query
    makes_calls: bool


class Frame(NamedTuple):
    """A call that is running. Two stored facts say so: that it is on the stack, and, while it is, that it is on top."""

    call: Term
    routine: _Routine
    facts: Indices
    began: int
    limit: int


def definitions(policy: Policy) -> list[Rule]:
    """The background of a policy and of its subroutines, each of which has its own names for what concerns a goal."""
    rules = list(policy.background)
    for subgoal, routine in _subroutines(policy):
        names = own_names(subgoal, routine)
        for rule in (*_goal_rules(policy.signature, subgoal), *companion_rules(policy.signature), *routine.background):
            head, *body = renamed((rule.head, *rule.body), names)
            assert isinstance(head, Term)
            rules.append(Rule(head, tuple(body), rule.where))
    return rules


def call_rules(policy: Policy) -> list[Rule]:
    """For each subroutine, the rule whose solutions are its legal calls."""
    legal = (instances(subgoal, policy.signature) for subgoal, _ in _subroutines(policy))
    return [Rule(rule.head, (*rule.body, Not((marked(rule.head, "running"),))), rule.where) for rule in legal]


class Chooser:
    """Chooses actions in the databases of a program that has the policy's `definitions`."""

    def __init__(self, program: Program, policy: Policy, preconditions: Sequence[Rule]) -> None:
        legal = [*preconditions, *call_rules(policy)]
        self.rules = compile_tiers(program, policy.tiers, legal)
        self._routines = {}
        for subgoal, routine in _subroutines(policy):
            tiers = _renamed(policy.tiers_of(routine), own_names(subgoal, routine))
            achieved = program.compile([Rule(Term("achieved"), (marked(subgoal.head, "active"), *subgoal.body))])
            makes_calls = any(rule.head.name in policy.calls for tier in tiers for rule in tier)
            self._routines[subgoal.head.name] = _Routine(compile_tiers(program, tiers, legal), achieved, makes_calls)
        if self._routines:
            self._objects = program.relation((policy.signature.type_predicate(OBJECT), 1))
        self.calls = self._routines.keys()
        self.failures: Counter[str] = Counter()
        """How many calls to each subroutine ended short of their subgoal."""
        self.abandoned: list[Frame] = []
        """The stack as it was when the rules on top of it last had no action."""
        self._marks: WeakKeyDictionary[Database, dict[Term, Indices]] = WeakKeyDictionary()

    def choose(self, state: Database, stack: list[Frame], step: int, ties: int, *, top: bool = True) -> int:
        """The primitive action for an episode's step, or 0. Without `top`, only the calls on the stack may choose."""
        while stack or top:
            if stack and state.holds(stack[-1].routine.achieved):
                self.pop(state, stack)
            elif stack and step >= stack[-1].limit:
                self._fail(state, stack)
            elif action := state.run(acting.choose, stack[-1].routine.rules if stack else self.rules, ties):
                call = state.terms(np.array([action], np.int32))[0] if self._may_call(stack) else None
                if not call or call.name not in self._routines:
                    return action
                self.push(state, stack, call, step)
            elif not self._give_up(state, stack, step):
                break
        return 0

    def push(self, state: Database, stack: list[Frame], call: Term, step: int) -> None:
        """Begin a call."""
        known = self._marks.setdefault(state, {})
        if call not in known:
            known[call] = state.atoms([marked(call, "running"), marked(call, "active")])
        state.change(stack[-1].facts[1:] if stack else _NO_ATOMS, known[call])
        limit = stack[-1].limit if stack else step + call_limit(state.count_facts(self._objects))
        stack.append(Frame(call, self._routines[call.name], known[call], step, limit))

    def pop(self, state: Database, stack: list[Frame]) -> None:
        """End the latest call."""
        state.change(stack.pop().facts, stack[-1].facts[1:] if stack else _NO_ATOMS)

    def _may_call(self, stack: list[Frame]) -> bool:
        return stack[-1].routine.makes_calls if stack else bool(self._routines)

    def _fail(self, state: Database, stack: list[Frame]) -> None:
        self.failures[stack[-1].call.name] += 1
        self.pop(state, stack)

    def _give_up(self, state: Database, stack: list[Frame], step: int) -> bool:
        """End the calls up to one that has acted, if any has: the others' callers would only choose them again."""
        self.abandoned = stack.copy()
        while stack:
            began = stack[-1].began
            self._fail(state, stack)
            if began < step:
                return True
        return False


def call_limit(objects: int) -> int:
    """The most steps that a call may take, those of its own calls included."""
    return 20 + 10 * objects


def with_preconditions(rules: Iterable[Rule], preconditions: Iterable[Rule]) -> list[Rule]:
    """Each rule as one query for its legal matches, so that the legal actions are never listed."""
    legal = {rule.head.key: rule for rule in preconditions}
    return [_join(rule, legal[rule.head.key]) if rule.head.key in legal else rule for rule in rules]


def compile_rules(program: Program, rules: list[Rule], *, distinct: bool = False) -> Indices:
    """The addresses of the rules' queries, whose solutions are actions."""
    return np.array([program.compile([rule], distinct=distinct, space=ACTION).address for rule in rules], np.int32)


def compile_tiers(program: Program, tiers: Tiers, preconditions: Sequence[Rule]) -> Indices:
    """As `compile_rules`, for their legal matches. An address is negated if its rule is in the tier of the last."""
    rules = with_preconditions((rule for tier in tiers for rule in tier), preconditions)
    signs = [-1 if place else 1 for tier in tiers for place in range(len(tier))]
    return compile_rules(program, rules) * np.array(signs, np.int32)


def _subroutines(policy: Policy) -> Iterator[tuple[Rule, Policy]]:
    return ((routine.subgoal, routine) for routine in policy.subroutines if routine.subgoal)


def marked(call: Term, mark: str) -> Term:
    """The fact that a call is "running", or that it is "active": on top of the stack."""
    return Term(f"{call.name}#{mark}", *call.args)


def own_names(subgoal: Rule, routine: Policy) -> dict[Predicate, str]:
    """The names that a subroutine's background and its view of the goal have in the `definitions`."""
    own = [*companions(routine.signature), *(rule.head.key for rule in routine.background)]
    return {key: f"{key[0]}#{subgoal.head.name}" for key in own}


def _renamed(tiers: Tiers, names: dict[Predicate, str]) -> Tiers:
    return tuple(tuple(Rule(rule.head, renamed(rule.body, names), rule.where) for rule in tier) for tier in tiers)


def _goal_rules(signature: Signature, subgoal: Rule) -> Iterator[Rule]:
    """The subgoal's literals that a call makes ground, as `goal_p` and `goal_not_p` facts."""
    for literal in subgoal.body:
        atom = literal.body[0] if isinstance(literal, Not) and len(literal.body) == 1 else literal
        if isinstance(atom, Term) and atom[0] in signature.predicates and {*variables(atom)} <= {*subgoal.head.args}:
            head = Term(signature.companion(GOAL if atom is literal else GOAL_NOT, atom.name), *atom.args)
            yield Rule(head, (marked(subgoal.head, "active"),), subgoal.where)


def _join(rule: Rule, precondition: Rule) -> Rule:
    # No written name has a prime. A '#' would mark the variable as one that aggregates do not count.
    renaming: dict[Var, Argument] = {
        var: Var(f"{var.name}'") for var in variables(precondition.head, precondition.body)
    }
    equalities, seen = [], set()
    for parameter, argument in zip(precondition.head.args, rule.head.args, strict=True):
        if isinstance(parameter, Var) and parameter not in seen:
            renaming[parameter] = argument
            seen.add(parameter)
        else:
            equalities.append(Compare("=", argument, substitute(parameter, renaming)))
    return Rule(rule.head, (*rule.body, *equalities, *substitute(precondition.body, renaming)), rule.where)
