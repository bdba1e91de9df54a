"""The rule, leaf or tiles behind an action; and where there is none, what each rule lacked."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from relrl.logic.normal import scope_of
from relrl.logic.printer import format_rule
from relrl.logic.terms import Argument, Rule, Term, substitute, variables
from relrl.policy.choosing import with_preconditions
from relrl.policy.explaining.reasons import Prover, Reason, unified
from relrl.policy.explaining.replay import Bindings, Question
from relrl.policy.policy import Tiers

_ACTIONS_SHOWN = 5


@dataclass(frozen=True)
class Miss:
    """A rule that did not fire, or an action that a tree turned down."""

    by: str
    """Such as "rule 2"."""
    text: str
    lacked: str
    """The first condition that no match of the earlier ones meets. The action's precondition comes last."""
    reasons: tuple[Reason, ...]
    in_precondition: bool = False
    """Whether what it lacked is the action's condition, and not the rule's own."""


@dataclass(frozen=True)
class Choice:
    """What chose an action, or a call to a subroutine."""

    action: Term
    subroutine: str | None
    """Whose choice it is. None for the policy's own."""
    by: str
    """Such as "rule 2", "leaf 7" or "4 tiles"."""
    text: str
    """The rule, the leaf's value, the state's values, or Q."""
    lines: tuple[int, ...]
    """The rule, the nodes down to the leaf, or the tiles, each counted from 0 in the order in which they print."""
    bindings: Mapping[str, Argument] = field(default_factory=dict)
    reasons: tuple[Reason, ...] = ()
    passed_over: tuple[Miss, ...] = ()
    """The rules above it."""
    legality: Reason | None = None
    """How the action's precondition holds, or that a call's subgoal does not."""


class Part(ABC):
    """A policy's own rules, tree, table or tiles, or a subroutine's, in the state that a replay is in."""

    def __init__(self, name: str | None, prover: Prover, legal: Sequence[Rule]) -> None:
        self._name, self._prover, self._matcher, self._legal = name, prover, prover.matcher, legal
        self._joined: dict[Rule, tuple[str, Rule]] = {}

    @abstractmethod
    def choice(self, action: Term, *, in_full: bool) -> Choice:
        """What chose a legal action. Its reasons take far longer to find than the rest, and come only `in_full`."""

    def misses(self) -> tuple[Miss, ...]:
        """Why nothing is chosen."""
        found = tuple(map(self._turned_down, self._legal_actions()))
        return found or tuple(self._misses([(rule.head.name, Rule(rule.head)) for rule in self._legal]))

    def _turned_down(self, action: Term) -> Miss:
        choice = self.choice(action, in_full=True)
        return Miss(str(action), f"{choice.by}: {choice.text}", "", choice.reasons)

    def _legal_actions(self) -> Iterator[Term]:
        for rule in self._legal:
            for found in self._matcher.solutions(rule.body, {}, variables(rule.head), _ACTIONS_SHOWN):
                yield substitute(rule.head, found)

    def _misses(self, rules: Sequence[tuple[str, Rule]]) -> Iterator[Miss]:
        for by, rule in rules:
            if rule not in self._joined:
                self._joined[rule] = format_rule(rule), with_preconditions([rule], self._legal)[0]
            text, joined = self._joined[rule]
            if miss := self._matcher.near_miss(joined.body, {}):
                lacked, is_own = self._prover.as_written(miss.missing), set(miss.missing) <= set(rule.body)
                yield Miss(by, text, lacked, self._prover.why_missed(miss), in_precondition=not is_own)


class Rules(Part):
    """The first rule that matches the action is the one that fired: an earlier one with any match would have."""

    _noun = "rule"

    def __init__(self, name: str | None, prover: Prover, legal: Sequence[Rule], tiers: Tiers) -> None:
        super().__init__(name, prover, legal)
        self._rules = [(line, rule) for line, tier in enumerate(tiers) for rule in tier]
        self._questions: dict[int, tuple[Question, str]] = {}

    def choice(self, action: Term, *, in_full: bool) -> Choice:
        for number, (line, rule) in enumerate(self._rules):
            if rule.head[0] != action[0] or (given := unified(rule.head, action)) is None:
                continue
            if number not in self._questions:
                others = [variable for variable in scope_of(rule.body) if variable not in given]
                self._questions[number] = self._matcher.question(rule.body, rule.head, others), self._text(line, rule)
            question, text = self._questions[number]
            for found in question.answers(action.args):
                bindings = {**given, **found}
                details = (self._prover.why_holds(rule.body, bindings), self._above(line)) if in_full else ()
                return Choice(action, self._name, f"{self._noun} {line + 1}", text, (line,), named(bindings), *details)
        raise AssertionError(f"no rule gives {action}.")

    def misses(self) -> tuple[Miss, ...]:
        return self._above(len(self._rules))

    def _text(self, line: int, rule: Rule) -> str:
        return format_rule(rule)

    def _above(self, line: int) -> tuple[Miss, ...]:
        return tuple(self._misses([(f"rule {earlier + 1}", rule) for earlier, rule in self._rules[:line]]))


class Table(Rules):
    """Its rules are its states, each with its best actions. That the others do not hold says nothing."""

    _noun = "state"

    def __init__(
        self, name: str | None, prover: Prover, legal: Sequence[Rule], tiers: Tiers, states: Sequence[Rule]
    ) -> None:
        super().__init__(name, prover, legal, tiers)
        self._states = states

    def misses(self) -> tuple[Miss, ...]:
        return (Miss("the table", "", "a legal action for this state", ()),)

    def _text(self, line: int, rule: Rule) -> str:
        return str(self._states[line].head)

    def _above(self, line: int) -> tuple[Miss, ...]:
        return ()


def named(bindings: Bindings) -> dict[str, Argument]:
    """The bindings of the variables that have a name."""
    return {variable.name: value for variable, value in bindings.items() if not variable.name.startswith("_")}
