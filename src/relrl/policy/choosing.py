"""A policy and its subroutines (Aycinena, section 5), compiled into queries.

A call is legal while its subgoal is false, unless it is on the stack already. It runs until the subgoal holds, until
it has no action, or until its step limit. While it runs, its rules see its subgoal in place of the episode's goal.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from relrl.kernels import Indices
from relrl.logic.engine import Database, Program
from relrl.logic.rewriting import renamed
from relrl.logic.signature import GOAL, GOAL_NOT, OBJECT, Signature
from relrl.logic.terms import Argument, Compare, Not, Predicate, Rule, Term, Var, substitute, unnegated, variables
from relrl.policy import acting, calling
from relrl.policy.calling import Routines
from relrl.policy.policy import Policy, Tiers
from relrl.worlds.dynamics import ACTION
from relrl.worlds.goals import companion_rules
from relrl.worlds.names import companions
from relrl.worlds.subgoal_rules import instances


class Frame(NamedTuple):
    """A call that is running, and how many steps the episode had taken when it was made."""

    call: Term
    began: int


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
        self._program, legal = program, [*preconditions, *call_rules(policy)]
        self._parts = np.zeros((1 + len(policy.calls), calling.PART_SIZE), np.int32)
        tiers = [policy.tiers]
        for part, (subgoal, routine) in zip(self._parts[1:], _subroutines(policy), strict=True):
            tiers.append(_renamed(policy.tiers_of(routine), own_names(subgoal, routine)))
            part[calling.ACHIEVED :] = self._describe(subgoal)
        self._objects = program.relation((policy.signature.type_predicate(OBJECT), 1)) if policy.calls else 0
        self._failures = np.zeros(len(tiers), np.int64)
        self.calls = {name: part for part, name in enumerate(policy.calls, 1)}
        """The part that each subroutine is."""
        self.tiers = tuple(tuple(tuple(with_preconditions(tier, legal)) for tier in part) for part in tiers)
        """For each part, the rules whose solutions are its legal matches."""
        self.routines = self.compile(self.tiers)

    def compile(self, tiers: Sequence[Tiers]) -> Routines:
        """The policy with these `tiers`. An address is negated if its rule is in the tier of the last."""
        rules = compile_rules(self._program, [rule for part in tiers for tier in part for rule in tier])
        rules[[place > 0 for part in tiers for tier in part for place in range(len(tier))]] *= -1
        parts, ends = self._parts.copy(), np.cumsum([sum(map(len, part)) for part in tiers])
        parts[1:, calling.FIRST_RULE], parts[:, calling.END_OF_RULES] = ends[:-1], ends
        return Routines(rules, parts, self._objects, self._failures)

    def rules(self, part: int = 0) -> Indices:
        """The compiled rules of the policy itself, or of one of its subroutines."""
        first, end, *_ = self.routines.parts[part]
        return self.routines.rules[first:end]

    @property
    def failures(self) -> Counter[str]:
        """How many calls to each subroutine ended short of their subgoal."""
        return +Counter({name: int(self._failures[part]) for name, part in self.calls.items()})

    def choose(self, state: Database, step: int, ties: int, *, top: bool = True) -> int:
        """The primitive action for an episode's step, or 0. Without `top`, only the calls on the stack may choose."""
        return state.run(acting.decide, self.routines, step, ties, top)

    def push(self, state: Database, call: Term, step: int = 0) -> int:
        """Begin a call, and return the step at which it must end."""
        return state.run(calling.push, self.routines, int(state.atoms([call], ACTION)[0]), step)

    def pop(self, state: Database) -> None:
        """End the latest call."""
        state.run(calling.pop, self.routines)

    def _describe(self, subgoal: Rule) -> list[int]:
        program, call = self._program, subgoal.head
        running, active = marked(call, "running"), marked(call, "active")
        achieved = program.compile([Rule(Term("achieved"), (active, *subgoal.body), subgoal.where)])
        tags = program.symbols.tag(*call.key, ACTION), *(program.symbols.tag(*fact.key) for fact in (running, active))
        return [achieved.address, *(program.emit(tag, *[0] * len(call.args)) for tag in tags)]


def stack_of(state: Database, *, abandoned: bool = False) -> list[Frame]:
    """The calls that are running, the latest last; or those that were when the rules on top last had no action."""
    calls = state.read_atoms(calling.calls_from, calling.ABANDONED if abandoned else calling.TOP)[::-1].copy()
    return list(map(Frame, state.terms(calls), state.heap[calls + calling.BEGAN].tolist()))


def without_calls(rules: Indices) -> Routines:
    """Compiled rules as a whole policy, which takes no notice of any stack."""
    parts = np.zeros((1, calling.PART_SIZE), np.int32)
    parts[0, calling.END_OF_RULES] = len(rules)
    return Routines(rules, parts, 0, np.zeros(1, np.int64))


def with_preconditions(rules: Iterable[Rule], preconditions: Iterable[Rule]) -> list[Rule]:
    """Each rule as one query for its legal matches, so that the legal actions are never listed."""
    legal = {rule.head.key: rule for rule in preconditions}
    return [_join(rule, legal[rule.head.key]) if rule.head.key in legal else rule for rule in rules]


def compile_rules(program: Program, rules: list[Rule], *, distinct: bool = False) -> Indices:
    """The addresses of the rules' queries, whose solutions are actions."""
    return np.array([program.compile([rule], distinct=distinct, space=ACTION).address for rule in rules], np.int32)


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
        atom = unnegated(literal)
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
