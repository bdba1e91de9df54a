"""Conditions unfolded, through the rules that define them, down to the world's own facts."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace

from relrl.logic.normal import scope_of
from relrl.logic.printer import format_body, format_term
from relrl.logic.terms import (
    Aggregate,
    Argument,
    Body,
    Closer,
    Compare,
    Distance,
    Literal,
    Not,
    Or,
    Predicate,
    Rule,
    Term,
    Var,
    group_by_head,
    occurrences,
    substitute,
    variables,
)
from relrl.policy.explaining.matching import Match, Matcher, NearMiss
from relrl.policy.explaining.replay import Bindings
from relrl.worlds.blackbox.memo import Memo

# Enough to see the pattern. A tower of a thousand blocks has a thousand links in its proof.
_LINKS, _EXAMPLES, _DEPTH = 6, 3, 5
# How far to look for a shortest proof of a recursive fact, and for the target at the end of a route.
_FACTS_SEARCHED, _MATCHES_TRIED, _ROUTE = 24, 8, 40

_OPPOSITES = {"=": "\\=", "==": "\\==", "<": ">=", ">": "=<", "=:=": "=\\="}
_OPPOSITES |= {opposite: operator for operator, opposite in _OPPOSITES.items()} | {"is": "=\\="}
_NODE, _STEPS = Var("Node#"), Var("Steps#")


@dataclass(frozen=True)
class Reason:
    """Something that is true in a state, and what makes it so."""

    text: str
    note: str = ""
    because: tuple["Reason", ...] = ()


class Prover:
    """Gives reasons in the words of one part of a policy. `shown` has better terms for the engine's own facts."""

    def __init__(self, matcher: Matcher, rules: Iterable[Rule], shown: Mapping[Predicate, tuple[str, str]]) -> None:
        self.matcher, self._shown = matcher, shown
        rules = list(rules)
        self._facts = {rule.head for rule in rules if not rule.body and not variables(rule.head)}
        self._rules = group_by_head(rule for rule in rules if rule.body or variables(rule.head))
        self._texts = Memo(self._format)

    def why(self, match: Match, within: tuple[Predicate, ...] = ()) -> tuple[Reason, ...]:
        """A reason for each literal of a match. `within` are the predicates that are being unfolded."""
        return _distinct(reason for literal in match.body for reason in self._true(literal, match.bindings, within))

    def why_holds(self, body: Body, given: Bindings, within: tuple[Predicate, ...] = ()) -> tuple[Reason, ...]:
        match = next(self.matcher.matches(body, given), None)
        return self.why(match, within) if match else ()

    def why_fails(self, body: Body, given: Bindings, within: tuple[Predicate, ...] = ()) -> tuple[Reason, ...]:
        miss = self.matcher.near_miss(body, given)
        return self.why_missed(miss, within) if miss else ()

    def why_missed(self, miss: NearMiss, within: tuple[Predicate, ...] = ()) -> tuple[Reason, ...]:
        """What holds, and then the opposite of what is missing."""
        if miss.others and within:  # An example would be a detour.
            return (Reason(self.text((Not((*miss.prefix, *miss.missing)),), miss.given)),)
        held = self.why(miss.held, within)
        if miss.others and held:
            held = replace(held[0], note="for example"), *held[1:]
        if len(miss.missing) > 1:
            return *held, Reason(self.text((Not(miss.missing),), miss.held.bindings))
        return _distinct((*held, *self._false(miss.missing[0], miss.held.bindings, within)))

    def text(self, body: Body, bindings: Bindings) -> str:
        """A body with values for its variables, and `_` for one that is left and occurs only once."""
        return self._texts[substitute(body, bindings)]

    def _format(self, body: Body) -> str:
        lone = (variable for variable, count in Counter(occurrences(body)).items() if count == 1)
        return self.as_written(substitute(body, {variable: Var(f"_{variable.name}") for variable in lone}))

    def as_written(self, body: Body) -> str:
        # Names that rewriting made lose their marks. The printer drops primes, and numbers any names that then clash.
        names = {
            variable: Var(variable.name.partition("#")[0] + "'" * number)
            for number, variable in enumerate(variables(body), 1)
            if "#" in variable.name
        }
        return format_body(substitute(tuple(map(self._as_shown, body)), names))

    def _as_shown(self, literal: Literal) -> Literal:
        match literal:
            case Term() if literal.key in self._shown:
                wrapper, name = self._shown[literal.key]
                return Term(wrapper, Term(name, *literal.args))
            case Not(body):
                return Not(tuple(map(self._as_shown, body)))
        return literal

    def _true(self, literal: Literal, bindings: Bindings, within: tuple[Predicate, ...]) -> Iterator[Reason]:
        text = self.text((literal,), bindings)
        match literal:
            case Term() if self._unfolds(literal, within):
                yield Reason(text, "", self._derivation(substitute(literal, bindings), (*within, literal.key)))
            case Compare("=" | "==", _, _):
                pass  # The values say it all.
            case Not((Term() as atom,)):
                yield from self._false(atom, bindings, within)
            case Not(body):
                yield Reason(text, "", self.why_fails(body, bindings, within))
            case Aggregate():
                yield self._counted(text, literal, bindings, within)
            case Distance() | Closer():
                yield self._routed(text, substitute(literal, bindings), within)
            case _:
                yield Reason(text)

    def _false(self, literal: Literal, bindings: Bindings, within: tuple[Predicate, ...]) -> Iterator[Reason]:
        """What is true instead."""
        match literal:
            case Term():
                atom = substitute(literal, bindings)
                rules = self._rules[atom.key] if self._unfolds(atom, within) else ()
                misses = (self.why_fails(rule.body, given, (*within, atom.key)) for rule, given in _calls(rules, atom))
                yield Reason(self.text((Not((atom,)),), {}), "", _distinct(part for miss in misses for part in miss))
            case Compare(operator, left, right):
                yield Reason(self.text((Compare(_OPPOSITES[operator], left, right),), bindings))
            case Not(body):
                yield from self.why_holds(body, bindings, within)
            case Or(branches):
                yield from (reason for branch in branches for reason in self.why_fails(branch, bindings, within))
            case Closer():
                text = self.text((Not((literal,)),), bindings)
                yield Reason(text, self._distances(substitute(literal, bindings)))
            case Aggregate() | Distance():
                free = (
                    replace(literal, result=_STEPS)
                    if isinstance(literal, Aggregate)
                    else replace(literal, steps=_STEPS)
                )
                yield from self.why_holds((free,), bindings, within) or [
                    Reason(self.text((Not((literal,)),), bindings))
                ]

    def _unfolds(self, atom: Term, within: tuple[Predicate, ...]) -> bool:
        return atom.key in self._rules and atom not in self._facts and atom.key not in within and len(within) < _DEPTH

    def _derivation(self, fact: Term, within: tuple[Predicate, ...]) -> tuple[Reason, ...]:
        """The premises of a derived fact. Those of its own predicate are unfolded beside each other, not nested."""
        chosen, chain, reasons = self._shortest_proof(fact), [fact], list[Reason]()
        for link in chain:
            if link not in chosen or len(reasons) > _LINKS:
                reasons.append(Reason(self.text((link,), {}), "" if link in self._facts else "and so on"))
                continue
            others = tuple(literal for literal in chosen[link].body if not _is_like(literal, fact))
            reasons.append(Reason(self.text((link,), {}), "", self.why(Match(others, chosen[link].bindings), within)))
            chain += [premise for premise in _recursive_premises(chosen[link], fact) if premise not in chain]
        return *reasons[0].because, *reasons[1:]

    def _shortest_proof(self, fact: Term) -> dict[Term, Match]:
        """A match for a fact and for each that it rests on. The first to be found could rest on the fact itself."""
        queue, known, proved = [fact], set[Term](), dict[Term, Match]()
        options: list[tuple[Term, Match, list[Term]]] = []
        for searched, goal in enumerate(queue, 1):
            if goal in self._facts:
                known.add(goal)
            for match in () if goal in known else self._instances(goal):
                options.append((goal, match, premises := _recursive_premises(match, fact)))
                if not premises:
                    break
                queue += [premise for premise in dict.fromkeys(premises) if premise not in queue]
            if searched == _FACTS_SEARCHED:
                known.update(queue[searched:])  # They are true, whatever their proofs.
            while new := [option for option in options if option[0] not in known and known.issuperset(option[2])]:
                for head, match, _ in new:
                    proved.setdefault(head, match)
                    known.add(head)
            if fact in known or searched == _FACTS_SEARCHED:
                break
        return proved

    def _instances(self, fact: Term) -> Iterator[Match]:
        for rule, given in _calls(self._rules[fact.key], fact):
            recursive = any(_is_like(literal, fact) or isinstance(literal, Or) for literal in rule.body)
            yield from self.matcher.matches(rule.body, given, _MATCHES_TRIED if recursive else 1)

    def _counted(self, text: str, aggregate: Aggregate, bindings: Bindings, within: tuple[Predicate, ...]) -> Reason:
        body = aggregate.body
        if aggregate.function in ("min", "max"):
            body = *body, Compare("=:=", aggregate.expression, aggregate.result)
        matches = [*self.matcher.matches(body, bindings, _EXAMPLES + 1)] if scope_of(body) else []
        because = _distinct(reason for match in matches[:_EXAMPLES] for reason in self.why(match, within))
        return Reason(text, "among others" if len(matches) > _EXAMPLES else "", because)

    def _routed(self, text: str, literal: Distance | Closer, within: tuple[Predicate, ...]) -> Reason:
        """The edges from a node to the nearest target, and why that is one."""
        node = literal.destination if isinstance(literal, Closer) else literal.node
        edges, left = list[Term](), self._distance(literal, node) or 0
        general, given = _generalized(literal)
        step = Term(*general.edge, Var("From#"), _NODE), replace(general, node=_NODE)
        while left and len(edges) < _ROUTE:
            left -= 1
            [found] = self.matcher.solutions(step, {**given, Var("From#"): node, _STEPS: left}, [_NODE])
            edges.append(Term(*literal.edge, node, found[_NODE]))
            node = found[_NODE]
        because = [*self.why(Match(tuple(edges[:_EXAMPLES]), {}), within)]
        if more := len(edges[_EXAMPLES:]) + left:
            because[-1] = replace(because[-1], note=f"and {more:,} more")
        because += () if left else self.why(Match((Term(*literal.target, node),), {}), within)
        return Reason(text, self._distances(literal) if isinstance(literal, Closer) else "", tuple(because))

    def _distances(self, closer: Closer) -> str:
        ends = closer.origin, closer.destination
        steps = [self._distance(closer, node) for node in ends]
        found = (f"{'none' if n is None else n} from {format_term(node)}" for node, n in zip(ends, steps, strict=True))
        return f"steps to a target: {', '.join(found)}"

    def _distance(self, literal: Distance | Closer, node: Argument) -> int | None:
        general, given = _generalized(literal)
        found = self.matcher.solutions((general,), {**given, _NODE: node}, [_STEPS])
        return int(str(found[0][_STEPS])) if found else None


def _calls(rules: Iterable[Rule], atom: Term) -> Iterator[tuple[Rule, Bindings]]:
    """The rules whose heads fit the values in an atom, each with the bindings that this gives."""
    for rule in rules:
        if (given := unified(rule.head, atom)) is not None:
            yield rule, given


def unified(head: Term, atom: Term) -> Bindings | None:
    """The values that an atom gives to a head's variables, or None if the two clash."""
    given: dict[Var, Argument] = {}
    for parameter, value in zip(head.args, atom.args, strict=True):
        if not isinstance(value, Var) and value != (
            given.setdefault(parameter, value) if isinstance(parameter, Var) else parameter
        ):
            return None
    return given


def _generalized(literal: Distance | Closer) -> tuple[Distance, Bindings]:
    """A ground literal's search with variables for its context, so that one query serves all."""
    edge, target = (
        Term(closure.name, *(Var(f"{role}#{place}") for place in range(len(closure.args))))
        for role, closure in (("Edge", literal.edge), ("Target", literal.target))
    )
    given = dict(zip(variables(edge, target), (*literal.edge[1:], *literal.target[1:]), strict=True))
    return Distance(edge, target, _NODE, _STEPS), given


def _is_like(literal: Literal, fact: Term) -> bool:
    return isinstance(literal, Term) and literal.key == fact.key


def _recursive_premises(match: Match, fact: Term) -> list[Term]:
    return [substitute(literal, match.bindings) for literal in match.body if _is_like(literal, fact)]


def _distinct(reasons: Iterable[Reason]) -> tuple[Reason, ...]:
    found: dict[str, Reason] = {}
    for reason in reasons:
        found.setdefault(reason.text, reason)
    return tuple(found.values())
