"""A policy: rules, a tree or tiles, with all that is needed to act on them."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Protocol

from relrl.files import PathLike, write_text
from relrl.logic.signature import Signature
from relrl.logic.terms import Rule

if TYPE_CHECKING:
    from relrl.policy.agent import Agent

Tiers = tuple[tuple[Rule, ...], ...]
"""Rules whose heads are actions. The first tier with a legal match decides, and any of its matches may be picked."""


class Decision(Protocol):
    """What chooses actions in place of a list of rules. `str` gives it as a person wants to read it."""

    @property
    def summary(self) -> str:
        """Its kind and size, such as "a P-tree of 4 tests"."""

    @property
    def tests(self) -> tuple[Rule, ...]:
        """Its conditions as they are written, each with its place in a file. Only their bodies count."""

    def tiers(self, actions: Mapping[str, int], calls: Mapping[str, int]) -> Tiers:
        """The same choices as rules, given the arities of the world's actions and of the subroutines."""

    def sections(self) -> Mapping[str, list[str]]:
        """Its lines in a policy file."""


@dataclass(frozen=True, repr=False)
class Policy:
    """How to choose an action. `str(policy)` gives the part that a person wants to read."""

    signature: Signature
    rules: tuple[Rule, ...] = ()
    """Each head is an action, or a call to a subroutine. The first rule with a legal match fires."""
    background: tuple[Rule, ...] = ()
    """Definitions of the derived predicates that the rules use, other than the signature's companions."""
    preconditions: tuple[Rule, ...] = ()
    """One rule for each action, which says when it is legal."""
    axioms: tuple[Rule, ...] = ()
    """Definitions of the world's own derived predicates."""
    decision: Decision | None = None
    """A tree or tiles, in place of the rules."""
    subgoal: Rule | None = None
    """What it achieves, as in `makeOn(A, B) :- on(A, B)`. With that, it can be a subroutine."""
    subroutines: tuple[Policy, ...] = ()
    """All that it calls, directly or not. Each has a subgoal, may call any other, and lists none itself."""

    @cached_property
    def calls(self) -> dict[str, int]:
        """The arity of each subroutine."""
        return dict(routine.subgoal.head.key for routine in self.subroutines if routine.subgoal)

    @cached_property
    def tiers(self) -> Tiers:
        """Its choices as rules, whatever its kind."""
        return self.tiers_of(self)

    def tiers_of(self, part: Policy) -> Tiers:
        """The tiers of this policy or of one of its subroutines."""
        if part.decision:
            return part.decision.tiers({name: len(args) for name, args in self.signature.actions.items()}, self.calls)
        return tuple((rule,) for rule in part.rules)

    @property
    def summary(self) -> str:
        """Its kind and size, such as "3 rules"."""
        rules = len(self.rules)
        own = self.decision.summary if self.decision else f"{rules:,} rule{'s' * (rules != 1)}"
        called = ", ".join(
            f"{name} with {part.summary}" for name, part in zip(self.calls, self.subroutines, strict=True)
        )
        return f"{own} (and {called})" if called else own

    def agent(self, *, seed: int | None = None) -> Agent:
        """An agent for a control loop of your own. With a seed, it breaks ties at random."""
        from relrl.policy.agent import Agent

        return Agent(self, seed=seed)

    def save(self, path: PathLike) -> None:
        """Write the policy file. An existing file is replaced whole or not at all."""
        from relrl.policy.file import format_policy

        write_text(path, format_policy(self))

    def __repr__(self) -> str:
        return f"<Policy for {self.signature.name}: {self.summary}>"

    def _repr_html_(self) -> str:
        from relrl.report.pages import card

        return card(self)

    def __str__(self) -> str:
        if not self.rules and not self.decision:
            return "% The policy has no rules."
        text = str(self.decision) if self.decision else "\n".join(map(str, self.rules))
        if self.background:
            text += "\n\n% where\n" + "\n".join(map(str, self.background))
        return "\n\n".join([text, *(f"% subroutine {routine.subgoal}\n{routine}" for routine in self.subroutines)])
