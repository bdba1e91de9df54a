"""A growing set of definitions."""

import itertools
from collections import Counter
from collections.abc import Hashable, Iterable, Sequence

from relrl.logic.signature import fresh_name
from relrl.logic.terms import Predicate, Rule, Var, group_by_head, occurrences, substitute
from relrl.worlds.model import Domain


class Background:
    """The user's rules and the invented ones, whose predicates get names that nothing else has."""

    def __init__(self, domain: Domain, given: Sequence[Rule]) -> None:
        self.domain, self.rules = domain, list(given)
        self.taken = {*domain.signature.names, *(rule.head.name for rule in (*given, *domain.axioms))}
        self._names: dict[Hashable, str] = {}

    def name(self, kind: str, of: str, variant: Hashable = None) -> str:
        """`kind_of`, numbered if that is taken. The same arguments give the same name."""
        if (kind, of, variant) not in self._names:
            self._names[kind, of, variant] = name = fresh_name(f"{kind}_{of}", self.taken)
            self.taken.add(name)
        return self._names[kind, of, variant]

    def add(self, rules: Iterable[Rule]) -> list[Predicate]:
        """Take up the rules that are new, and return the predicates that they define."""
        definitions = group_by_head(rule for rule in dict.fromkeys(map(_tidy, rules)) if rule not in self.rules)
        self.rules += itertools.chain(*definitions.values())
        return list(definitions)


def _tidy(rule: Rule) -> Rule:
    """With an underscore before each variable that occurs once."""
    counts = Counter(occurrences((rule.head, rule.body)))
    unused = {each: Var(f"_{each.name}") for each, count in counts.items() if count == 1 and each.name[0] != "_"}
    return Rule(rule.head, substitute(rule.body, unused))
