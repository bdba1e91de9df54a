"""Facts and actions as places in arrays of a fixed size."""

import itertools
import math
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NamedTuple

from relrl.errors import InputError, did_you_mean
from relrl.logic.signature import GOAL, GOAL_NOT, NUMBER, OBJECT, Signature
from relrl.logic.terms import Term
from relrl.worlds.blackbox.objects import object_types
from relrl.worlds.blackbox.walks import walk
from relrl.worlds.blackbox.wrapping import black_box
from relrl.worlds.goals import goal_facts
from relrl.worlds.model import Model
from relrl.worlds.world import World

MOST_ACTIONS = 100_000
MOST_ENTRIES = 1_000_000

_SURVEY_STEPS = 1000


class Survey(NamedTuple):
    """What a world's episodes were seen to need: the most objects of each exact type, and what goals mention."""

    objects: Counter[str]
    goal_predicates: set[str]
    action_numbers: set[Any]


def survey(world: Model | World) -> Survey:
    """From a model's problems, or from random walks through a black box."""
    objects = Counter[str]()
    found = Survey(objects, set(), set())
    signature = world.domain.signature if isinstance(world, Model) else world.signature
    counted = any(NUMBER in types for types in signature.actions.values())
    for problem in world.problems() if isinstance(world, Model) else ():
        objects |= Counter(problem.objects.values())
        found.goal_predicates.update(fact.name for fact in goal_facts(signature, problem.goal))
    if counted or not isinstance(world, Model):
        for _, moments in itertools.groupby(walk(black_box(world), 0, _SURVEY_STEPS), lambda moment: moment.episode):
            facts: set[Term] = set()
            for moment in moments:
                facts |= moment.facts
                for action in moment.legal:
                    typed = list(zip(action.args, signature.actions[action.name], strict=True))
                    found.action_numbers.update(value for value, type_ in typed if type_ == NUMBER)
                    facts.update(Term(signature.type_predicate(type_), arg) for arg, type_ in typed if type_ != NUMBER)
            objects |= Counter(object_types(signature, facts).values())
            found.goal_predicates.update(fact.name for fact in goal_facts(signature, moment.goal))
    return found


class Block(NamedTuple):
    """The entries of one predicate or action: a row-major array with an axis for each argument that is an object."""

    start: int
    types: tuple[str, ...]
    shape: tuple[int, ...]


class Encoding:
    """Each type has a fixed number of slots, and an episode's objects take them in order, the constants first.

    An observation has an entry for each way to fill a predicate with slots, which is 1 if that fact holds. Numbers in
    the fact follow in entries of their own. The predicates are the world's, `object`, and the goal's.
    """

    def __init__(self, signature: Signature, seen: Survey, room: Mapping[str, int]) -> None:
        self._signature, types = signature, (OBJECT, *signature.types)
        for type_, count in room.items():
            if type_ not in types:
                raise InputError(f"'{type_}' is not a type of domain '{signature.name}'.{did_you_mean(type_, types)}")
            if not isinstance(count, int) or not 0 <= count <= MOST_ENTRIES:
                raise InputError(f"the room for type '{type_}' is from 0 to {MOST_ENTRIES:,}, not {count!r}.")
        self._room = {type_: room.get(type_, seen.objects[type_]) for type_ in types}
        self._numbers = {value: place for place, value in enumerate(sorted(seen.action_numbers))}
        self._offsets = {type_: dict(self._ranges(type_)) for type_ in types}
        """For each type of argument, where the slots of each of its subtypes begin."""
        self.facts, self.size = self._lay_out(dict(self._observed(seen.goal_predicates)), actions=False)
        self.actions, self.action_count = self._lay_out(signature.actions, actions=True)
        for size, most, what in (self.action_count, MOST_ACTIONS, "actions"), (self.size, MOST_ENTRIES, "entries"):
            if size > most:
                cause = f"as a Gymnasium environment this world needs {size:,} {what}, and the limit is {most:,}."
                raise InputError(f"{cause} Use smaller problems.")
        self.begin(())

    def begin(self, facts: Iterable[Term]) -> None:
        """Give an episode's objects their slots."""
        self._slots: dict[Any, tuple[str, int]] = {}
        self._taken: Counter[str] = Counter()
        self.admit(facts)

    def admit(self, facts: Iterable[Term]) -> None:
        """Give slots to the objects that some type facts show to be new."""
        for name, type_ in {**self._signature.constants, **object_types(self._signature, facts)}.items():
            self._seat(name, type_)

    def entries(self, fact: Term) -> list[tuple[int, float]]:
        """The places in an observation that a fact sets, with their values."""
        if fact.name not in self.facts:
            if fact.name in {self._signature.type_predicate(type_) for type_ in self._signature.types}:
                return []  # A slot has one type.
            raise InputError(f"there is no place for {fact}, as no goal was seen to mention its predicate.")
        block = self.facts[fact.name]
        numbers = [value for value, type_ in zip(fact[1:], block.types, strict=True) if type_ == NUMBER]
        objects = [pair for pair in zip(fact[1:], block.types, strict=True) if pair[1] != NUMBER]
        return list(enumerate([1, *numbers], block.start + (1 + len(numbers)) * self._place(objects, block)))

    def number(self, action: Term) -> int:
        """The place of an action in the action space."""
        block = self.actions[action.name]
        return block.start + self._place(zip(action.args, block.types, strict=True), block)

    def numeric_entries(self) -> Iterator[slice]:
        """The entries that hold numbers, and not just 0 or 1."""
        for block in self.facts.values():
            width = 1 + block.types.count(NUMBER)
            end = block.start + width * math.prod(block.shape)
            yield from (slice(block.start + offset, end, width) for offset in range(1, width))

    def _observed(self, in_goals: set[str]) -> Iterator[tuple[str, tuple[str, ...]]]:
        signature = self._signature
        yield from signature.predicates.items()
        yield signature.type_predicate(OBJECT), (OBJECT,)
        for kind, (name, types) in itertools.product((GOAL, GOAL_NOT), signature.predicates.items()):
            if signature.companion(kind, name) in in_goals:
                yield signature.companion(kind, name), types

    def _ranges(self, wanted: str) -> Iterator[tuple[str, int]]:
        subtypes = [type_ for type_ in self._room if wanted in self._signature.supertypes(type_)]
        return zip(subtypes, itertools.accumulate((self._room[type_] for type_ in subtypes), initial=0), strict=False)

    def _lay_out(self, declared: Mapping[str, tuple[str, ...]], actions: bool) -> tuple[dict[str, Block], int]:
        lengths = {wanted: sum(map(self._room.__getitem__, subtypes)) for wanted, subtypes in self._offsets.items()}
        blocks, size = {}, 0
        for name, types in declared.items():
            shape = tuple(lengths.get(type_, len(self._numbers)) for type_ in types if actions or type_ != NUMBER)
            blocks[name] = Block(size, types, shape)
            size += math.prod(shape) * (1 + len(types) - len(shape))
        return blocks, size

    def _place(self, arguments: Iterable[tuple[Any, str]], block: Block) -> int:
        place = 0
        for (name, wanted), length in zip(arguments, block.shape, strict=True):
            place = place * length + self._index(name, wanted)
        return place

    def _index(self, name: Any, wanted: str) -> int:
        if wanted == NUMBER:
            if name not in self._numbers:
                raise InputError(f"no action was seen to take the number {name}, so it has no place among the actions.")
            return self._numbers[name]
        type_, slot = self._seat(name, wanted)
        if type_ not in self._offsets[wanted]:
            fact = Term(self._signature.type_predicate(wanted), name)
            raise InputError(f"'{name}' was a {type_}, and is now a {wanted}. Give the fact {fact} from the start.")
        return self._offsets[wanted][type_] + slot

    def _seat(self, name: Any, type_: str) -> tuple[str, int]:
        if name not in self._slots:
            if self._taken[type_] == self._room[type_]:
                cause = f"an episode has more than {self._room[type_]:,} objects of type '{type_}'."
                raise InputError(f"{cause} Make room with to_gymnasium(world, objects={{'{type_}': N}}).")
            self._slots[name] = type_, self._taken[type_]
            self._taken[type_] += 1
        return self._slots[name]
