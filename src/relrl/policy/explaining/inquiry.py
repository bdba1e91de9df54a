"""The questions about a recording's steps, each put to the part of the policy that was running."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from relrl.logic.terms import Predicate, Rule, Term
from relrl.policy.choosing import call_rules, marked, own_names
from relrl.policy.explaining.choices import Choice, Miss, Part, Rules, Table
from relrl.policy.explaining.decisions import Tiles, Tree
from relrl.policy.explaining.matching import Matcher
from relrl.policy.explaining.reasons import Prover, Reason, unified
from relrl.policy.explaining.recording import Call, Recording
from relrl.policy.explaining.replay import Replay
from relrl.policy.policy import Policy
from relrl.policy.table import ActionTable
from relrl.policy.tiles import TileCoding
from relrl.policy.tree import ActionTree
from relrl.worlds.blackbox.legality import legal_fact
from relrl.worlds.goals import companion_rules
from relrl.worlds.names import state_predicates


class Inquiry:
    def __init__(self, recording: Recording, policy: Policy) -> None:
        self._recording, self._policy, self._replay = recording, policy, Replay(recording)
        self._legal = {rule.head.key: rule for rule in (*recording.preconditions, *call_rules(policy))}
        self._shown = dict(_hidden_facts(recording.preconditions, policy))
        signature = recording.signature
        self._dull = {*self._shown, *state_predicates(signature, ())} - {*signature.keys}
        """Types, and that a black box lists the action."""
        self._prover = self._prover_of(policy, {})
        self._parts: dict[str | None, Part] = {None: self._part(None, policy, self._prover)}
        self._subgoals: dict[str, Rule] = {}
        for routine in policy.subroutines:
            assert routine.subgoal
            name, prover = routine.subgoal.head.name, self._prover_of(routine, own_names(routine.subgoal, routine))
            self._parts[name], self._subgoals[name] = self._part(name, routine, prover), routine.subgoal

    def choices(self, steps: int, stack: Sequence[Call], action: Term | None, *, in_full: bool) -> tuple[Choice, ...]:
        """The choices made after so many steps: of the calls on the stack that begin there, and then of the action."""
        chosen = [(depth, call.term) for depth, call in enumerate(stack) if call.began == steps]
        choices = []
        for depth, term in chosen + ([(len(stack), action)] if action else []):
            choice = self._running(steps, stack[:depth]).choice(term, in_full=in_full)
            choices.append(replace(choice, legality=self._why_legal(term)) if in_full else choice)
        return tuple(choices)

    def misses(self, steps: int, stack: Sequence[Call]) -> tuple[Miss, ...]:
        return self._running(steps, stack).misses()

    def achieved(self, steps: int, call: Term) -> bool:
        """Whether a call's subgoal holds after so many steps."""
        self._replay.seek(steps)
        subgoal = self._subgoals[call.name]
        return bool(self._prover.matcher.solutions(subgoal.body, unified(subgoal.head, call) or {}))

    def _running(self, steps: int, stack: Sequence[Call]) -> Part:
        self._replay.seek(steps, stack)
        return self._parts[stack[-1].term.name if stack else None]

    def _why_legal(self, action: Term) -> Reason:
        if action.name in self._subgoals:
            subgoal = self._subgoals[action.name]
            because = self._prover.why_fails(subgoal.body, unified(subgoal.head, action) or {})
            return Reason(f"{action} is not achieved yet", "", because)
        rule = self._legal[action.key]
        match = next(self._prover.matcher.matches(rule.body, unified(rule.head, action) or {}))
        telling = tuple(
            literal for literal in match.body if not isinstance(literal, Term) or literal.key not in self._dull
        )
        return Reason(f"{action} is legal", "", self._prover.why(match._replace(body=telling)))

    def _prover_of(self, part: Policy, names: dict[Predicate, str]) -> Prover:
        rules = *self._recording.axioms, *companion_rules(self._recording.signature), *part.background
        return Prover(Matcher(self._replay, names), rules, self._shown)

    def _part(self, name: str | None, part: Policy, prover: Prover) -> Part:
        policy, legal = self._policy, list(self._legal.values())
        actions = {action: len(types) for action, types in policy.signature.actions.items()}
        match part.decision:
            case ActionTree() as tree:
                return Tree(name, prover, legal, tree, tree.starts(actions, policy.calls))
            case TileCoding() as coding:
                return Tiles(name, prover, legal, coding, actions | policy.calls)
            case ActionTable() as table:
                return Table(name, prover, legal, policy.tiers_of(part), table.tests)
        return Rules(name, prover, legal, policy.tiers_of(part))


def _hidden_facts(preconditions: Sequence[Rule], policy: Policy) -> Iterator[tuple[Predicate, tuple[str, str]]]:
    """The engine's own facts, each with the two names that show it as `legal(walk(c1))` or `running(makeOn(a, b))`."""
    for rule in preconditions:
        yield legal_fact(rule.head).key, ("legal", rule.head.name)
    for rule in call_rules(policy):
        yield marked(rule.head, "running").key, ("running", rule.head.name)
