"""Whole states, as a caller gives them, turned into changes with the types that they imply."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from relrl.errors import InputError, did_you_mean
from relrl.logic.signature import OBJECT, Signature
from relrl.logic.terms import Body, Literal, Rule, Term, Var
from relrl.worlds.blackbox.facts import Fact, Goal, as_set, read_goal, read_term
from relrl.worlds.blackbox.memo import Memo
from relrl.worlds.goals import goal_facts
from relrl.worlds.names import atoms_in, companions, state_predicates, why_unknown


class Observations:
    """Follows the states of one episode after another. The work for a state is that of what changed."""

    def __init__(self, signature: Signature, axioms: Sequence[Rule] = (), background: Sequence[Rule] = ()) -> None:
        self._signature = signature
        self._known = state_predicates(signature, axioms)
        self._derived = {axiom.head.key for axiom in axioms}
        self._not_observable = {*companions(signature), *(rule.head.key for rule in background)}
        self._types = {
            type_: [signature.type_predicate(ancestor) for ancestor in signature.supertypes(type_)]
            for type_ in (OBJECT, *signature.types)
        }
        self._argument_types = {**signature.predicates, **{names[0]: (type_,) for type_, names in self._types.items()}}
        self._implied = Memo(self._read)
        self._fixed_by = Memo(self._read_literal)
        self._objects: dict[str, str] = {}
        """Those declared, and those assumed to be of a default type."""
        self._declare(signature.constants)
        self._state: frozenset[Any] = frozenset()
        """The facts last given, in the form that they were given in."""
        self._fixed: list[Term] = []
        """What follows from the goal and from the objects, whatever the state."""
        self._support: dict[Term, int] = {}
        """How many reasons each fact has to be true."""
        self.goal: Body = ()

    def begin(self, facts: Iterable[Fact], goal: Goal = (), objects: Mapping[str, str] | None = None) -> None:
        """Move to the first state of an episode."""
        signature = self._signature
        self.goal = read_goal(goal, self._known, signature.name)
        declared = {**signature.constants, **(objects or {})}
        if list(declared.items()) != self._declared:
            self._declare(declared)
        self._objects = declared
        gained, lost = self._move(facts)
        before, self._fixed = self._fixed, [fact for literal in self.goal for fact in self._fixed_by[literal]]
        self._fixed += self._declared_facts
        self._count(gained + self._fixed, lost + before)
        if signature.defaults:
            self._assume_defaults()

    @property
    def facts(self) -> Iterable[Term]:
        """All that holds now: the facts given, the types, and the goal's `goal_p` facts."""
        return self._support.keys()

    def observe(self, facts: Iterable[Fact]) -> tuple[set[Term], set[Term]]:
        """Move to a state, and return the facts gained and those lost. Bad facts change nothing."""
        new, gone = self._count(*self._move(facts))
        if self._signature.defaults and any(fact[0] == self._types[OBJECT][0] for fact in new):
            new.update(self._assume_defaults())
        return new, gone

    def ordered(self, facts: Iterable[Term]) -> list[Term]:
        """Ties between matches follow the order of the facts, so it must not be that of a set."""
        return sorted(facts, key=self._ranks.__getitem__)

    def untyped(self) -> list[Any]:
        """The objects whose type nobody stated, and which may well have a narrower one than their facts imply."""
        signature = self._signature
        general = {ancestor for names in self._types.values() for ancestor in names[1:]}
        narrow = {names[0] for names in self._types.values()} - general
        typed = {fact[1] for fact in self._support if fact[0] in narrow}
        stated = {fact[1] for given in self._state for fact in self._implied[given][:1] if fact[0] in general}
        objects = {fact[1] for fact in self._support if fact[0] == signature.type_predicate(OBJECT)}
        return sorted(objects - typed - stated - self._objects.keys(), key=repr)

    def empty_types(self) -> list[str]:
        """The types without any object. An object that occurs in no fact is known only if it is declared."""
        in_use = {fact[0] for fact in self._support}
        return [type_ for type_ in self._signature.types if self._types[type_][0] not in in_use]

    def _declare(self, objects: Mapping[str, str]) -> None:
        for name, type_ in objects.items():
            if type_ not in self._types:
                raise InputError(_why_no_type(self._signature, name, type_))
        self._declared = list(objects.items())
        self._declared_facts = [Term(each, name) for name, type_ in objects.items() for each in self._types[type_]]
        self._places = {name: -index for index, name in enumerate(objects)}
        self._ranks = Memo(self._rank)

    def _rank(self, fact: Term) -> tuple[Any, ...]:
        """Declared objects are in the order that a world would give them. Other values follow, by their text."""
        names, places = self._signature.names, self._places
        ranks = ((places[value], "") if value in places else (1, repr(value)) for value in fact.args)
        return names.get(fact.name, len(names)), fact.name, *ranks

    def _move(self, facts: Iterable[Fact]) -> tuple[list[Term], list[Term]]:
        """Take a new state, and return the reasons that come and those that go."""
        before, state, implied = self._state, as_set(facts), self._implied
        added = () if state is before else state - before
        gained = [each for fact in added for each in implied[fact]]
        self._state = state
        if len(state) == len(before) + len(added):
            return gained, []
        return gained, [each for fact in before - state for each in implied[fact]]

    def _count(self, gained: list[Term], lost: list[Term]) -> tuple[set[Term], set[Term]]:
        support, new, gone = self._support, set(), set()
        for fact in gained:
            reasons = support[fact] = support.get(fact, 0) + 1
            if reasons == 1:
                new.add(fact)
        for fact in lost:
            reasons = support[fact] = support[fact] - 1
            if not reasons:
                gone.add(fact)
                del support[fact]
        return new, gone

    def _assume_defaults(self) -> set[Term]:
        """Declare the untyped objects to be what such objects were in training, and return their type facts."""
        defaults, facts = self._signature.defaults, []
        for name in self.untyped():
            known = [type_ for type_, predicates in self._types.items() if (predicates[0], name) in self._support]
            if default := defaults.get(max(known, key=lambda type_: len(self._types[type_]))):
                self._objects[name] = default
                facts += [Term(predicate, name) for predicate in self._types[default]]
        self._fixed += facts
        return self._count(facts, [])[0]

    def _read_literal(self, literal: Literal) -> list[Term]:
        """What a policy sees of one literal of the goal."""
        types = (fact for atom in atoms_in((literal,)) for fact in self._type_facts(atom))
        return [*goal_facts(self._signature, (literal,)), *types]

    def _read(self, given: object) -> tuple[Term, ...]:
        """A fact, and the types that it implies."""
        fact = read_term(given)
        if fact.key in self._not_observable:
            cause = f"the policy works out '{fact.name}' for itself, from the state and the goal. Leave it out."
            raise InputError(f"in the fact {fact}: {cause}")
        if fact.key not in self._known:
            cause = why_unknown(fact.key, self._known, f"a predicate of domain '{self._signature.name}'")
            raise InputError(f"in the fact {fact}: {cause}")
        # A world may well report its own derived facts. The axioms derive them again.
        return () if fact.key in self._derived else (fact, *self._type_facts(fact))

    def _type_facts(self, atom: Term) -> list[Term]:
        typed = zip(atom[1:], self._argument_types.get(atom[0], ()), strict=False)
        return [
            Term(name, arg) for arg, type_ in typed if not isinstance(arg, Var) for name in self._types.get(type_, ())
        ]


def _why_no_type(signature: Signature, name: str, type_: str) -> str:
    hint = did_you_mean(str(type_), signature.types)
    return f"the object '{name}' is given the type '{type_}', which domain '{signature.name}' does not have.{hint}"
