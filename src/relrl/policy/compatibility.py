"""Whether a policy can run in a domain. What counts is the names that it uses, not what the domain is called."""

from collections.abc import Mapping
from typing import NoReturn

from relrl.errors import InputError
from relrl.logic.terms import Rule, needed_rules, uses
from relrl.policy.policy import Policy
from relrl.worlds.model import Domain
from relrl.worlds.names import companions, names_in, state_predicates, why_unknown


def require_compatible(policy: Policy, domain: Domain) -> None:
    """Refuse a policy that uses a name which the domain lacks, or gives another meaning."""
    for part in (policy, *policy.subroutines):
        tiers = policy.tiers if part is policy else policy.tiers_of(part)
        _Comparison(part, domain).run([rule for tier in tiers for rule in tier], policy.calls)


class _Comparison:
    def __init__(self, policy: Policy, domain: Domain) -> None:
        self._policy, self._signature = policy, domain.signature
        self._own_companions, self._companions = companions(policy.signature), companions(domain.signature)
        self._predicates = state_predicates(domain.signature, domain.axioms)
        self._background = {rule.head.key for rule in policy.background}

    def run(self, rules: list[Rule], calls: Mapping[str, int]) -> None:
        policy = self._policy
        actions = {(name, len(types)) for name, types in self._signature.actions.items()}
        for rule in rules:
            if rule.head.key not in actions | calls.items():
                self._refuse(rule, why_unknown(rule.head.key, actions, "an action there"))
        for rule in policy.background:
            if rule.head.key in self._predicates or rule.head.key in self._companions:
                self._refuse(rule, f"it defines '{rule.head.name}', which already has a meaning there. Rename it.")
        rules += [policy.subgoal] if policy.subgoal and policy.subgoal.head.name in calls else []
        for rule in (*rules, *needed_rules((rule.body for rule in rules), policy.background)):
            self._check_predicates(rule)
            self._check_constants(rule)

    def _check_predicates(self, rule: Rule) -> None:
        for key, _ in uses(rule.body):
            if key in self._background:
                continue
            companion = self._own_companions.get(key)
            base = (companion[1], key[1]) if companion else key
            if base not in self._predicates:
                self._refuse(rule, why_unknown(base, self._predicates, "a predicate or a type there"))
            if companion != self._companions.get(key):
                self._refuse(rule, f"'{key[0]}' means something else there.")

    def _check_constants(self, rule: Rule) -> None:
        for name in names_in((rule.head, *rule.body)):
            if name in self._policy.signature.constants and name not in self._signature.constants:
                self._refuse(rule, f"'{name}' is not a constant there.")

    def _refuse(self, rule: Rule, reason: str) -> NoReturn:
        own, other = self._policy.signature.name, self._signature.name
        misfit = f"domain '{other}'" if own != other else "this version of it"
        raise InputError(f"the policy is for domain '{own}', and does not fit {misfit}: {reason}", rule.where)
