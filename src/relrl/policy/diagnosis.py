"""Why a policy did not reach the goal, and whether anything could have."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property

from relrl.kernels import Indices
from relrl.logic.engine import STEPS_PER_SECOND, Database, TooMuchWorkError
from relrl.logic.printer import format_body
from relrl.logic.signature import OBJECT, Signature
from relrl.logic.terms import Body, Literal, Not, Rule, Term, substitute, variables
from relrl.policy import acting
from relrl.policy.choosing import Frame, compile_rules, stack_of
from relrl.policy.player import Episode, Player
from relrl.worlds.dynamics import Dynamics
from relrl.worlds.goals import ground_atom, missed_predicates
from relrl.worlds.model import Problem
from relrl.worlds.names import companions
from relrl.worlds.relaxation import Relaxation
from relrl.worlds.space import explore

_SHOWN = 6

_STATES = 20_000  # a fraction of a second


class Diagnosis:
    """Explains the failed episodes of a player."""

    def __init__(self, player: Player) -> None:
        self._played = player.dynamics
        self._domain = player.dynamics.domain

    def explain(self, problem: Problem, episode: Episode, max_steps: int) -> str:
        """How the episode ended, and what was left to do."""
        explanation = self._ending(episode, max_steps)
        episode.state.allow(STEPS_PER_SECOND / 4)
        with suppress(TooMuchWorkError):
            explanation += unachieved(self._domain.signature, problem.goal, episode.state)
        return explanation

    def may_act(self, state: Database) -> bool:
        """Whether any action is legal."""
        return bool(state.run(acting.choose, self._legal, acting.FIRST_MATCH))

    def has_no_plan(self, problem: Problem, seconds: float) -> bool:
        """Whether the problem is proved, within the time, to have no plan."""
        share = min(1.0, seconds)
        if share > 0 and self._relaxation.rules_out(problem):
            return True
        if share * _STATES < len(problem.facts):
            return False
        space = explore(self._bare, problem, max(1, int(share * _STATES)))
        return space is not None and not space.solvable

    def _ending(self, episode: Episode, max_steps: int) -> str:
        steps, state = len(episode.actions), episode.state
        if episode.status == "loop":
            earlier = f"the state after step {episode.loop_start}" if episode.loop_start else "the start"
            return (
                f"Step {steps} returns to {earlier}, by {some_of(state.terms(episode.actions[episode.loop_start :]))}."
            )
        when = after(steps)
        if episode.status == "timeout":
            return f"The {'step' if steps == max_steps else 'time'} limit was reached {when}."
        if self.may_act(state):
            return no_rule_fires(stack_of(state, abandoned=True), steps)
        return f"No action is legal {when}."

    @cached_property
    def _legal(self) -> Indices:
        rules = [schema.rule for schema in self._domain.schemas]
        return compile_rules(self._played.program, rules)

    @cached_property
    def _relaxation(self) -> Relaxation:
        return Relaxation(self._domain, self._played.encoder)

    @cached_property
    def _bare(self) -> Dynamics:
        """The domain without the policy's background, which a search would have to keep up to date."""
        return Dynamics(self._domain, encoder=self._played.encoder)


def after(steps: int) -> str:
    return f"after step {steps:,}" if steps else "at the start"


def no_rule_fires(stack: Sequence[Frame], steps: int) -> str:
    """A sentence on a policy that is stuck, perhaps in a subroutine."""
    return f"No rule fires {after(steps)}{f', in the call {stack[-1].call}' if stack else ''}."


def unachieved(signature: Signature, goal: Body, state: Database) -> str:
    """A sentence, with a leading space, on what a state lacks of a goal that does not hold; empty for no goal."""
    names = companions(signature)
    missed = {(names[fact.key][1], *fact.args) for fact in state.facts(*missed_predicates(signature, goal))}
    literals = [literal for literal in goal if ground_atom(signature, literal) in missed]
    literals = literals or _unmet(signature, [each for each in goal if not ground_atom(signature, each)], state)
    return f" Unachieved: {some_of([format_body((literal,)) for literal in literals])}." if literals else ""


def _unmet(signature: Signature, literals: list[Literal], state: Database) -> list[Literal]:
    """One failing instance of each literal that says "for all"; or, if those all hold, the other literals."""
    outer = variables(*(literal for literal in literals if not isinstance(literal, Not)))
    universal = [each for each in literals if isinstance(each, Not) and set(variables(each)).isdisjoint(outer)]
    instances = [instance for each in universal for instance in _counterexample(signature, each, state)]
    return instances or [literal for literal in literals if literal not in universal]


def _counterexample(signature: Signature, literal: Not, state: Database) -> Iterator[Literal]:
    """The negation for values that make it false, if there are any, without the tests of their types."""
    own = variables(*(each for each in literal.body if isinstance(each, Term)))
    for witness in state.solutions(state.program.compile([Rule(Term("witness", *own), literal.body)]), most=1):
        body: Body = substitute(literal.body, dict(zip(own, witness.args, strict=True)))
        types = set(map(signature.type_predicate, (OBJECT, *signature.types)))
        match tuple(each for each in body if not (isinstance(each, Term) and each.name in types)) or body:
            case (Not((wanted,)),):
                yield wanted
            case rest:
                yield Not(rest)


def some_of(items: Sequence[object]) -> str:
    """The first few items, and how many more there are."""
    shown = ", ".join(map(str, items[:_SHOWN]))
    return f"{shown} and {len(items) - _SHOWN:,} more" if len(items) > _SHOWN else shown
