"""Any world as a black box that keeps the protocol to the letter, whoever wrote it."""

import math
from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache, partial
from numbers import Real
from typing import Any, TypeVar

from relrl.errors import InputError
from relrl.logic.signature import OBJECT, Signature
from relrl.logic.terms import Rule, Term
from relrl.worlds.blame import blamed, place_of
from relrl.worlds.facts import hashable, read_action
from relrl.worlds.goals import goal_facts
from relrl.worlds.model import Domain, Model, Problem, step_limit
from relrl.worlds.observations import REMEMBERED, Observations
from relrl.worlds.simulator import Simulator
from relrl.worlds.world import IllegalActionError, Start, Step, World

_T = TypeVar("_T")
_METHODS = ("reset", "legal_actions", "step")


def black_box(world: Model | World, max_steps: int | None = None) -> World:
    """A world to step through. Its facts are terms, with their types; illegal actions raise; every episode ends."""
    if isinstance(world, Model):
        return Simulator(world, max_steps=max_steps)
    if isinstance(world, Guarded | Simulator) and max_steps is None:
        return world
    return Guarded(world, max_steps)


def domain_of(world: Model | World) -> Domain:
    """What is known of how a world behaves. Of a black box, that is its signature alone."""
    return world.domain if isinstance(world, Model) else Domain(black_box(world).signature, ())


class Guarded:
    """Holds a user's world to the protocol, and reports what it does wrong at its own file and line.

    That world may write facts and actions in any form, return plain tuples, and leave out `discount` and `solved`.
    """

    def __init__(self, world: Any, max_steps: int | None = None) -> None:
        if isinstance(world, Guarded):
            world = world.world
        _require_parts(world)
        self.world: Any = world
        self.signature: Signature = world.signature
        self.discount = _read_discount(world)
        self.features: str | None = getattr(world, "features", None)
        self.backgrounds: Mapping[str, tuple[Rule, ...]] = getattr(world, "backgrounds", {})
        self._max_steps = getattr(world, "max_steps", None) if max_steps is None else max_steps
        self._observations = Observations(self.signature)
        self._read_action = lru_cache(REMEMBERED)(partial(read_action, signature=self.signature))
        self._legal: dict[Term, Any] | None = None
        """The legal actions, once asked for, each with the form that the world gave it in."""
        self._seed: int | None = 0
        self.reset()
        self._seed = 0

    @property
    def solved(self) -> bool | None:
        return self._call(self._read_solved, getattr(getattr(type(self.world), "solved", None), "fget", None))

    def reset(self, seed: int | None = None) -> Start:
        seed, self._seed, self._legal = self._seed if seed is None else seed, None, None
        self._call(partial(self._reset, seed), self.world.reset)
        goal = self._observations.goal
        self._facts = frozenset(self._observations.facts).difference(goal_facts(self.signature, goal))
        objects = {fact[1]: OBJECT for fact in self._facts if fact[0] == self.signature.type_predicate(OBJECT)}
        self._steps_left = step_limit(Problem(self.signature.name, objects, (), goal), self._max_steps)
        return Start(self._facts, goal)

    def legal_actions(self) -> Sequence[Term]:
        return list(self._legal_now())

    def step(self, action: Term) -> Step:
        legal = self._legal_now()
        if action not in legal:
            raise IllegalActionError(f"{action} is not a legal action in this state.")
        self._legal = None
        return self._call(partial(self._step, legal[action]), self.world.step)

    def _legal_now(self) -> dict[Term, Any]:
        if self._legal is None:
            self._legal = self._call(self._list_actions, self.world.legal_actions)
        return self._legal

    def _call(self, function: Callable[[], _T], culprit: object) -> _T:
        try:
            return function()
        except Exception as error:
            raise blamed(error, culprit) from error

    def _read_solved(self) -> bool | None:
        # `getattr` with a default would hide an AttributeError inside a property.
        solved = self.world.solved if hasattr(type(self.world), "solved") else getattr(self.world, "solved", None)
        if callable(solved):
            raise InputError("'solved' must be an attribute or a property. Put @property above it.", place_of(solved))
        return None if solved is None else bool(solved)

    def _reset(self, seed: int | None) -> None:
        match start := self.world.reset(seed=seed):
            case tuple((facts, goal)):
                self._observations.begin(facts, goal or ())
            case _:
                raise InputError(f"reset must return (facts, goal), not {_brief(start)}. The goal may be ().")

    def _list_actions(self) -> dict[Term, Any]:
        given = hashable(self.world.legal_actions(), "action")
        # The order of a set of strings differs between processes.
        actions = sorted(given, key=repr) if isinstance(given, set | frozenset) else given
        return dict(zip(map(self._read_action, actions), actions, strict=True))

    def _step(self, action: Any) -> Step:
        match step := self.world.step(action):
            case (facts, reward, terminated, truncated):
                if not (type(reward) in (int, float) or isinstance(reward, Real)) or not math.isfinite(reward):
                    raise InputError(f"step must return a finite number as the reward, not {_brief(reward)}.")
            case _:
                raise InputError(f"step must return (facts, reward, terminated, truncated), not {_brief(step)}.")
        gained, lost = self._observations.observe(facts)
        if gained or lost:
            self._facts = frozenset(gained | lost).symmetric_difference(self._facts)
        self._steps_left -= 1
        truncated = not terminated and (truncated or self._steps_left <= 0)
        return Step(self._facts, float(reward), bool(terminated), bool(truncated))


def _require_parts(world: object) -> None:
    where = next(filter(None, (place_of(getattr(world, name, None)) for name in _METHODS)), None)
    if missing := [name for name in _METHODS if not callable(getattr(world, name, None))]:
        cause = f"{_brief(world)} is not a world: it has no method '{missing[0]}'."
        raise InputError(f"{cause} A world has a signature, and the methods {', '.join(_METHODS)}.", where)
    if not isinstance(getattr(world, "signature", None), Signature):
        example = "signature = relrl.declare('name', predicates='on(block, block)', actions='move(block)')"
        raise InputError(f"the world needs a signature. Give its class one: {example}", where)


def _read_discount(world: Any) -> float:
    discount = getattr(world, "discount", 1.0)
    if not isinstance(discount, Real) or not 0 <= float(discount) <= 1:
        raise InputError(f"the world's discount must be a number from 0 to 1, not {discount!r}.", place_of(world.reset))
    return float(discount)


def _brief(value: object) -> str:
    text = repr(value)
    return text if len(text) <= 60 else f"{text[:57]}..."
