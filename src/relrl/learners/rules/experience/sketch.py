"""What experience tells of a black box's schemas: the static links that its actions move things along."""

import itertools
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from typing import NamedTuple

from relrl.learners.rules.experience.memory import Memory
from relrl.learners.rules.language import Binding
from relrl.logic.signature import Signature
from relrl.logic.terms import Argument, Predicate, Term, Var, substitute
from relrl.worlds.model import Domain, Effect, Schema

_FROM, _TO = Var("from#move"), Var("to#move")
_TRANSITIONS = 300
_MOST_CHANGES = 12
_SUPPORT = 0.3  # of an action's transitions that change anything; in the others it may have slipped


@dataclass(frozen=True)
class Sketch(Domain):
    """A domain to make a vocabulary from. It is not one to simulate."""

    changing: tuple[Predicate, ...] = ()

    @cached_property
    def fluents(self) -> tuple[Predicate, ...]:
        return tuple(key for key in self.signature.keys if key in self.changing)


class _Move(NamedTuple):
    """A fact that an action replaces, with another value at one place, and the static fact that links the two."""

    before: Term
    link: Term
    origin: Var
    destination: Var


class Sketcher:
    """An action such as `drive(north)` does not name the places that it moves between, so it gains parameters."""

    def __init__(self, signature: Signature, memory: Memory) -> None:
        self._signature, self._memory = signature, memory
        self._fluents, self._links = memory.mask(memory.fluents), cache(self._find_links)
        self._heads = {
            name: Term(name, *(Var(f"{type_}#parameter{place}") for place, type_ in enumerate(types)))
            for name, types in signature.actions.items()
        }
        seen: dict[str, list[tuple[int, Term, int]]] = defaultdict(list)
        for number, state in enumerate(memory.states):
            for action, tries in state.tries.items():
                seen[action.name] += ((number, action, to) for to in _usual(tries.outcomes) if 0 <= to != number)
        spread = {name: own[:: 1 + len(own) // _TRANSITIONS] for name, own in seen.items()}
        self._moves = {name: move for name, own in spread.items() if (move := self._best_move(own))}
        self.domain = Sketch(signature, tuple(map(self._schema, self._heads)), (), tuple(memory.fluents))
        self.bindings = {name: self._binding(name, move) for name, move in self._moves.items() if _unnamed(move)}

    def extended(self, state: int, action: Term) -> Term:
        """An action with values for the parameters that it has gained. Where it leads nowhere, they are in no fact."""
        if action.name not in self.bindings:
            return action
        move = self._moves[action.name]
        values = next(self._solutions(move, state, action), {})
        return Term(*action, *(values.get(variable, variable.name) for variable in _unnamed(move)))

    def _schema(self, name: str) -> Schema:
        if (move := self._moves.get(name)) is None:
            return Schema(self._heads[name], (), ())
        after = substitute(move.before, {move.origin: move.destination})
        head = Term(*self._heads[name], *_unnamed(move))
        return Schema(head, (move.before, move.link), (Effect(adds=(after,), deletes=(move.before,)),))

    def _binding(self, name: str, move: _Move) -> Binding:
        body = (move.before,) * (move.origin == _FROM) + (move.link,) * (move.destination == _TO)
        return Binding(len(self._heads[name].args), body)

    def _best_move(self, transitions: Sequence[tuple[int, Term, int]]) -> _Move | None:
        """The commonest, of those whose ends the state and the action settle."""
        counts = Counter(move for each in transitions for move in dict.fromkeys(self._moves_in(*each)))
        for move in sorted(counts, key=lambda move: (-counts[move], len(_unnamed(move)), move.link.index(move.origin))):
            solutions = (list(self._solutions(move, state, action)) for state, action, _ in transitions)
            if counts[move] >= _SUPPORT * len(transitions) and all(len(found) <= 1 for found in solutions):
                return move
        return None

    def _moves_in(self, state: int, action: Term, outcome: int) -> Iterator[_Move]:
        memory = self._memory
        old, new = memory.states[state].key[1], memory.states[outcome].key[1]
        lost, gained = (memory.facts(bits)[:_MOST_CHANGES] for bits in (old & ~new, new & ~old))
        names: dict[Argument, Var] = dict(zip(action.args, self._heads[action.name][1:], strict=True))
        for before, after in itertools.product(lost, gained):
            changes = [place for place, pair in enumerate(zip(before, after, strict=False)) if pair[0] != pair[1]]
            if before.key == after.key and len(changes) == 1:
                here, there = before[changes[0]], after[changes[0]]
                ends = {here: names.get(here, _FROM), there: names.get(there, _TO)}
                # Another argument may have the same value by accident, as one coordinate may equal another.
                moved = list(self._lifted(before, names))
                moved[changes[0]] = ends[here]
                for link in self._links(old & ~self._fluents)[here]:
                    if there in link.args:
                        yield _Move(Term(*moved), self._lifted(link, names | ends), ends[here], ends[there])

    def _lifted(self, fact: Term, names: dict[Argument, Var]) -> Term:
        constants = self._signature.constants
        unnamed = (arg if arg in constants else Var(f"#{fact.name}{place}") for place, arg in enumerate(fact.args))
        return Term(fact.name, *map(names.get, fact.args, unnamed))

    def _solutions(self, move: _Move, state: int, action: Term) -> Iterator[dict[Var, Argument]]:
        """The values that the binding of a move gives."""
        memory, bits = self._memory, self._memory.states[state].key[1]
        found: Iterable[dict[Var, Argument]] = [dict(zip(self._heads[action.name][1:], action.args, strict=True))]
        if move.origin == _FROM:
            facts = memory.facts(bits & memory.mask([move.before.key]))
            found = [each for values in found for each in _matches(move.before, facts, values)]
        for values in found:
            if move.destination == _TO:
                yield from _matches(move.link, self._links(bits & ~self._fluents)[values[move.origin]], values)
            else:
                yield values

    def _find_links(self, static: int) -> dict[Argument, list[Term]]:
        links = defaultdict(list)
        for fact in self._memory.facts(static):
            for argument in dict.fromkeys(fact.args) if len(fact.args) > 1 else ():
                links[argument].append(fact)
        return links


def _usual(outcomes: dict[int, int]) -> list[int]:
    """Each outcome, repeated if it is much more common than others."""
    most = max(outcomes.values())
    return [outcome for outcome, count in outcomes.items() for _ in range(round(3 * count / most))]


def _unnamed(move: _Move) -> list[Var]:
    return [variable for variable in (move.origin, move.destination) if variable in (_FROM, _TO)]


def _matches(pattern: Term, facts: Iterable[Term], known: dict[Var, Argument]) -> Iterator[dict[Var, Argument]]:
    for fact in facts:
        values = dict(known)
        pairs = zip(pattern, fact, strict=False)
        if all((values.setdefault(own, value) if isinstance(own, Var) else own) == value for own, value in pairs):
            yield values
