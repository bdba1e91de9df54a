"""A slow, literal interpreter of PDDL and PPDDL that shares no code with relrl. It trusts its input.

A state is a frozen set of tuples. A formula is a nested tuple, as in the file.
"""

import functools
import itertools
import math
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from fractions import Fraction
from pathlib import Path
from typing import Any, NamedTuple

Atom = tuple[str, ...]
Binding = dict[str, str]
Variables = dict[str, tuple[str, ...]]
Tables = dict[Any, set[Atom]]
"""Facts by predicate, and by predicate, position and value."""

_CONNECTIVES = ("and", "or", "not", "imply", "exists", "forall", "=")


class Change(NamedTuple):
    probability: float = 1
    adds: frozenset[Atom] = frozenset()
    deletes: frozenset[Atom] = frozenset()
    reward: float = 0


class Reference:
    def __init__(self, domain: Path, problem: Path) -> None:
        sections = defaultdict(list)
        for section in (*_parse(domain)[2:], *_parse(problem)[2:]):
            sections[section[0]].append(section[1:])
        self._members = _members(sections[":types"], [*sections[":constants"], *sections[":objects"]])
        self._actions = {name: dict(zip(rest[::2], rest[1::2], strict=True)) for name, *rest in sections[":action"]}
        self._strata = _stratified(sections[":derived"])
        init = [fact for section in sections[":init"] for fact in section]
        self._values = {fact[1]: float(fact[2]) for fact in init if fact[0] == "="}
        self.start = frozenset(fact for fact in init if fact[0] not in ("=", "not"))
        [(self._goal,)] = sections[":goal"]
        self._goal_reward = sum(float(amount) for (amount,) in sections[":goal-reward"])
        words = set(_words(tuple(parts.get(":effect", ()) for parts in self._actions.values())))
        self._step_cost = words.isdisjoint(["increase", "decrease"]) and ":rewards" not in _words(
            sections[":requirements"]
        )
        self._tables = functools.lru_cache(8)(self._derive)

    def actions(self, state: frozenset[Atom]) -> set[Atom]:
        found = set()
        for name, parts in self._actions.items():
            parameters = _typed(parts.get(":parameters", ()))
            for binding in self._satisfying(parameters, parts.get(":precondition", ()), {}, self._tables(state)):
                if self._is_priced(parts.get(":effect", ()), binding):
                    found.add((name, *map(binding.__getitem__, parameters)))
        return found

    def is_goal(self, state: frozenset[Atom]) -> bool:
        return self._holds(self._goal, {}, self._tables(state))

    def outcomes(self, state: frozenset[Atom], action: Atom) -> list[tuple[frozenset[Atom], float, float]]:
        """Each successor, with its reward and probability."""
        parts, found = self._actions[action[0]], []
        binding = dict(zip(_typed(parts.get(":parameters", ())), action[1:], strict=True))
        for change in self._changes(parts.get(":effect", ()), binding, self._tables(state)):
            successor = state - change.deletes | change.adds
            bonus = self._goal_reward if self._goal_reward and self.is_goal(successor) else 0
            found.append((successor, change.reward - self._step_cost + bonus, change.probability))
        return [outcome for outcome in found if outcome[2] > 1e-12]

    def facts(self, state: frozenset[Atom]) -> frozenset[Atom]:
        return state

    def _derive(self, state: frozenset[Atom]) -> Tables:
        """A state's facts, with the derived ones."""
        tables: Tables = defaultdict(set)
        _enter(state, tables)
        for rules in self._strata:
            while new := {fact for rule in rules for fact in self._heads(rule, tables) if fact not in tables[fact[0]]}:
                _enter(new, tables)
        return tables

    def _heads(self, rule: Any, tables: Tables) -> Iterator[Atom]:
        (name, *declared), body = rule
        variables = _typed(declared)
        return ((name, *map(found.__getitem__, variables)) for found in self._satisfying(variables, body, {}, tables))

    def _holds(self, formula: Any, binding: Binding, tables: Tables) -> bool:
        match formula:
            case () | ("and", *_):
                return all(self._holds(part, binding, tables) for part in formula[1:])
            case ("or", *parts):
                return any(self._holds(part, binding, tables) for part in parts)
            case ("not", part):
                return not self._holds(part, binding, tables)
            case ("imply", premise, conclusion):
                return not self._holds(premise, binding, tables) or self._holds(conclusion, binding, tables)
            case ("exists", declared, body):
                return any(True for _ in self._satisfying(_typed(declared), body, binding, tables))
            case ("forall", declared, ("imply", premise, conclusion)):
                return not self._holds(("exists", declared, ("and", premise, ("not", conclusion))), binding, tables)
            case ("forall", declared, body):
                return not self._holds(("exists", declared, ("not", body)), binding, tables)
            case ("=", left, right):
                return bool(binding.get(left, left) == binding.get(right, right))
        atom = _ground(formula, binding)
        return atom in tables[atom[0]]

    def _satisfying(self, variables: Variables, formula: Any, outer: Binding, tables: Tables) -> Iterator[Binding]:
        """Each binding of some variables under which a formula holds. Its atoms only propose candidates."""
        allowed = {name: set().union(*(self._members[type_] for type_ in types)) for name, types in variables.items()}
        outer = {name: value for name, value in outer.items() if name not in variables}
        for partial in _matches(list(_required_atoms(formula)), outer, allowed, tables):
            free = [name for name in variables if name not in partial]
            for values in itertools.product(*(sorted(allowed[name]) for name in free)):
                if self._holds(formula, binding := partial | dict(zip(free, values, strict=True)), tables):
                    yield binding

    def _changes(self, effect: Any, binding: Binding, tables: Tables) -> list[Change]:
        match effect:
            case () | ("and", *_):
                return _together(self._changes(part, binding, tables) for part in effect[1:])
            case ("forall", declared, body):
                condition = body[1] if body[:1] == ("when",) else ()
                bindings = self._satisfying(_typed(declared), condition, binding, tables)
                return _together(self._changes(body, each, tables) for each in bindings)
            case ("when", condition, body):
                return self._changes(body if self._holds(condition, binding, tables) else (), binding, tables)
            case ("probabilistic", *pairs):
                chances = [float(Fraction(text)) for text in pairs[::2]]
                return [
                    change._replace(probability=chance * change.probability)
                    for chance, body in zip([*chances, 1 - math.fsum(chances)], [*pairs[1::2], ()], strict=True)
                    for change in self._changes(body, binding, tables)
                ]
            case ("increase" | "decrease" as verb, quantity, amount):
                value = float(amount) if isinstance(amount, str) else self._values.get(_ground(amount, binding), 0)
                return [Change(reward=value if (verb == "increase") == ("reward" in quantity) else -value)]
            case ("not", atom):
                return [Change(deletes=frozenset([_ground(atom, binding)]))]
        return [Change(adds=frozenset([_ground(effect, binding)]))]

    def _is_priced(self, effect: Any, binding: Binding) -> bool:
        match effect:
            case ("and", *parts):
                return all(self._is_priced(part, binding) for part in parts)
            case ("increase" | "decrease", _, tuple() as function):
                return _ground(function, binding) in self._values
        return True


def _parse(path: Path) -> Any:
    text = re.sub(";.*", "", path.read_text("utf-8-sig", "replace").lower())
    stack: list[list[Any]] = [[]]
    for token in text.replace("(", " ( ").replace(")", " ) ").replace("?", " ?").split():
        if token == "(":
            stack.append([])
        else:
            item = tuple(stack.pop()) if token == ")" else token
            stack[-1].append(item)
    return stack[0][0]


def _words(item: Any) -> list[str]:
    return [item] if isinstance(item, str) else [word for part in item for word in _words(part)]


def _typed(items: Iterable[Any]) -> Variables:
    found: Variables = {}
    waiting, items = [], iter(items)
    for item in items:
        if item == "-":
            type_ = next(items)
            found |= {
                name: found.get(name, ()) + ((type_,) if isinstance(type_, str) else type_[1:]) for name in waiting
            }
            waiting = []
        else:
            waiting.append(item)
    return found | {name: found.get(name, ("object",)) for name in waiting}


def _members(types: list[Any], objects: list[Any]) -> dict[str, set[str]]:
    parents = _typed(item for section in types for item in section)
    members = defaultdict(set)
    for name, stated in (pair for section in objects for pair in _typed(section).items()):
        ancestors = [*stated, "object"]
        for type_ in ancestors:
            members[type_].add(name)
            ancestors += [parent for parent in parents.get(type_, ()) if parent not in ancestors]
    return members


def _stratified(rules: list[Any]) -> list[list[Any]]:
    level = {head[0]: 0 for head, _ in rules}
    for _, (head, body) in itertools.product(range(len(level)), rules):
        needed = [level[name] + negated for name, negated in _read(body, False) if name in level]
        level[head[0]] = max([level[head[0]], *needed])
    return [[rule for rule in rules if level[rule[0][0]] == stratum] for stratum in sorted(set(level.values()))]


def _read(formula: Any, negated: bool) -> Iterator[tuple[str, bool]]:
    if formula and formula[0] not in _CONNECTIVES:
        yield formula[0], negated
    elif formula and formula[0] != "=":
        for place in range(2 if formula[0] in ("exists", "forall") else 1, len(formula)):
            yield from _read(formula[place], negated ^ ((formula[0], place) in (("not", 1), ("imply", 1))))


def _required_atoms(formula: Any) -> Iterator[Atom]:
    if formula[:1] == ("and",):
        yield from (atom for part in formula[1:] for atom in _required_atoms(part))
    elif formula and formula[0] not in _CONNECTIVES:
        yield formula


def _matches(atoms: list[Atom], binding: Binding, allowed: dict[str, set[str]], tables: Tables) -> Iterator[Binding]:
    if not atoms:
        yield binding
        return
    candidates = [_candidates(atom, binding, allowed, tables) for atom in atoms]
    fewest = min(range(len(atoms)), key=lambda index: len(candidates[index]))
    for fact in candidates[fewest]:
        if (new := _match(atoms[fewest], fact, binding, allowed)) is not None:
            yield from _matches(atoms[:fewest] + atoms[fewest + 1 :], binding | new, allowed, tables)


def _enter(facts: Iterable[Atom], tables: Tables) -> None:
    for fact in facts:
        for key in (fact[0], *((fact[0], *pair) for pair in enumerate(fact[1:]))):
            tables[key].add(fact)


def _candidates(atom: Atom, binding: Binding, allowed: dict[str, set[str]], tables: Tables) -> set[Atom]:
    known = [
        (place, binding.get(name, name))
        for place, name in enumerate(atom[1:])
        if name in binding or name not in allowed
    ]
    return min((tables[atom[0], *pair] for pair in known), key=len, default=tables[atom[0]])


def _match(atom: Atom, fact: Atom, binding: Binding, allowed: dict[str, set[str]]) -> Binding | None:
    new: Binding = {}
    for name, value in zip(atom[1:], fact[1:], strict=True):
        if name in allowed and name not in binding:
            if value not in allowed[name] or new.setdefault(name, value) != value:
                return None
        elif binding.get(name, name) != value:
            return None
    return new


def _ground(atom: Any, binding: Binding) -> Atom:
    return (atom,) if isinstance(atom, str) else (atom[0], *(binding.get(name, name) for name in atom[1:]))


def _together(parts: Iterable[list[Change]]) -> list[Change]:
    """The changes of independent effects."""
    joint = [Change()]
    for part in parts:
        joint = [
            Change(a.probability * b.probability, a.adds | b.adds, a.deletes | b.deletes, a.reward + b.reward)
            for a, b in itertools.product(joint, part)
        ]
    return joint
