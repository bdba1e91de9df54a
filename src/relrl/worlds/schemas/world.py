"""A model from a signature, actions, and a way to begin an episode."""

import itertools
import random
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from typing import TypeAlias

from relrl import limits
from relrl.errors import InputError, Location, did_you_mean
from relrl.logic.reader import parse_rules
from relrl.logic.signature import Signature
from relrl.logic.terms import Rule
from relrl.worlds.blackbox.blame import blamed, caller
from relrl.worlds.blackbox.facts import Fact, Goal, read_discount, read_start
from relrl.worlds.blackbox.objects import object_types, require_numbers
from relrl.worlds.blackbox.observations import Observations
from relrl.worlds.dynamics import Dynamics
from relrl.worlds.model import NO_GOAL, Domain, Model, Problem, Schema, rounds
from relrl.worlds.names import names_in, require_defined, require_predicates, state_predicates, why_unknown
from relrl.worlds.schemas.actions import Action

Beginning: TypeAlias = tuple[Iterable[Fact], Goal | None]

_SAMPLE = 100
_SAMPLE_OBJECTS = 10_000  # A sample of large problems stops at about so many objects in all.


def model(
    signature: Signature,
    actions: Iterable[Action],
    start: Callable[[random.Random], Beginning] | Iterable[Beginning],
    *,
    rules: str = "",
    horizon: int | None = None,
    discount: float = 1.0,
) -> Model:
    """A world that runs on the compiled simulator, and that the default learner can explore.

    `start` is a list of `(facts, goal)` pairs, or a function that makes one with the generator that it is given. With
    an empty goal, only the rewards count. `rules` defines derived predicates.
    """
    where = caller()
    if horizon is not None and not (isinstance(horizon, int) and horizon > 0):
        raise InputError(f"the horizon must be a whole number above 0, not {horizon!r}.", where)
    axioms = tuple(replace(rule, where=where) for rule in parse_rules(rules, "<rules>"))
    domain = Domain(signature, tuple(_schemas(signature, list(actions), axioms, where)), axioms)
    Dynamics(domain)  # Refuses a variable that nothing binds.
    blank = Problem(signature.name, {}, (), NO_GOAL, horizon=horizon, discount=read_discount(discount))
    return _Drawn(domain, blank, start) if callable(start) else _Listed(domain, blank, start)


class _Written(Model):
    def __init__(self, domain: Domain, blank: Problem) -> None:
        self.domain, self._blank = domain, blank
        self._observations = Observations(domain.signature, domain.axioms)

    def _problem(self, number: int, start: object) -> Problem:
        signature, seen = self.domain.signature, self._observations
        seen.begin(*read_start(start, "a start"))
        facts = [fact for fact in seen.ordered(seen.facts) if fact.name in signature.predicates]
        require_numbers(signature, facts)
        objects = {**signature.constants, **object_types(signature, seen.facts)}
        if len(objects) > limits.OBJECTS:
            raise InputError(f"a start has more than the limit of {limits.OBJECTS:,} objects.")
        name = f"{signature.name}-{number}"
        return replace(self._blank, name=name, objects=objects, facts=tuple(facts), goal=seen.goal or NO_GOAL)


class _Listed(_Written):
    def __init__(self, domain: Domain, blank: Problem, starts: Iterable[Beginning]) -> None:
        super().__init__(domain, blank)
        self._problems = list(itertools.starmap(self._problem, enumerate(starts, 1)))
        if not self._problems:
            raise InputError("a model needs at least one start.")

    def problems(self, seed: int = 0) -> Sequence[Problem]:
        return self._problems


class _Drawn(_Written):
    def __init__(self, domain: Domain, blank: Problem, start: Callable[[random.Random], Beginning]) -> None:
        super().__init__(domain, blank)
        self._start = start

    def episodes(self, seed: int = 0) -> Iterator[Problem]:
        chance = random.Random(seed)
        for number in itertools.count(1):
            try:
                problem = self._problem(number, self._start(chance))
            except Exception as error:
                raise blamed(error, self._start) from error
            yield problem

    def problems(self, seed: int = 0) -> Sequence[Problem]:
        """The distinct problems among the first episodes. The larger they are, the fewer."""
        distinct: dict[object, Problem] = {}
        objects = 0
        for problem in itertools.islice(self.episodes(seed), _SAMPLE):
            distinct.setdefault((problem.facts, problem.goal, *problem.objects.items()), problem)
            if (objects := objects + len(problem.objects)) >= _SAMPLE_OBJECTS:
                break
        return list(distinct.values())

    @property
    def default_episodes(self) -> int:
        return rounds(_SAMPLE, self.domain.has_chance)


def _schemas(
    signature: Signature, actions: list[Action], axioms: tuple[Rule, ...], where: Location | None
) -> Iterator[Schema]:
    require_defined(signature, axioms, ())
    declared = [(name, len(types)) for name, types in signature.actions.items()]
    written: dict[str, Action] = {}
    for action in actions:
        if not isinstance(action, Action):
            raise InputError(f"make each action with relrl.action(...); {action!r} is not one.", where)
        if action.head.key not in declared:
            raise InputError(why_unknown(action.head.key, declared, "a declared action"), action.where)
        if written.setdefault(action.head.name, action) is not action:
            raise InputError(f"the action '{action.head.name}' is written twice. Join the two.", action.where)
    for name in signature.actions:
        if name not in written:
            raise InputError(f"the action '{name}' is declared, but not written.", where)
        yield _checked(written[name].schema(signature), signature, axioms)


def _checked(schema: Schema, signature: Signature, axioms: tuple[Rule, ...]) -> Schema:
    changed = [atom for effect in schema.effects for atom in (*effect.adds, *effect.deletes)]
    body = (*schema.precondition, *(literal for effect in schema.effects for literal in effect.condition), *changed)
    require_predicates(body, state_predicates(signature, axioms), signature.name, schema.where)
    for atom in changed:
        if atom.name not in signature.predicates or any(axiom.head.key == atom.key for axiom in axioms):
            raise InputError(f"an effect cannot change '{atom.name}', which is a type or is derived.", schema.where)
    for name in names_in(body):
        if name not in signature.constants:
            hint = did_you_mean(name, signature.constants) or " Declare it, or for a variable start with a capital."
            raise InputError(f"'{name}' is not a constant of domain '{signature.name}'.{hint}", schema.where)
    return schema
