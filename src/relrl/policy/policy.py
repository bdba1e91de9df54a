"""A policy: an ordered list of rules, with all that is needed to act on it."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

from relrl.files import PathLike, write_text
from relrl.logic.signature import Signature
from relrl.logic.terms import Rule

if TYPE_CHECKING:
    from relrl.policy.agent import Agent


@dataclass(frozen=True)
class Policy:
    """The first rule with a legal match fires. `str(policy)` gives the part that a person wants to read."""

    signature: Signature
    rules: tuple[Rule, ...]
    """Each head is an action."""
    background: tuple[Rule, ...] = ()
    """Definitions of the derived predicates that the rules use, other than the signature's companions."""
    preconditions: tuple[Rule, ...] = ()
    """One rule for each action, which says when it is legal."""
    axioms: tuple[Rule, ...] = ()
    """Definitions of the world's own derived predicates."""

    def agent(self, *, seed: int | None = None) -> Agent:
        """An agent for a control loop of your own. With a seed, it breaks ties at random."""
        from relrl.policy.agent import Agent

        return Agent(self, seed=seed)

    def save(self, path: PathLike) -> None:
        """Write the policy file. An existing file is replaced whole or not at all."""
        from relrl.policy.file import format_policy

        write_text(path, format_policy(self))

    def __str__(self) -> str:
        if not self.rules:
            return "% The policy has no rules."
        paragraphs = ["\n".join(map(str, rules)) for rules in (self.rules, self.background) if rules]
        return "\n\n% where\n".join(paragraphs)
