"""A user's world, held to the protocol."""

from collections.abc import Callable, Sequence
from numbers import Real
from typing import Any, TypeVar

from relrl import limits
from relrl.errors import InputError, Location
from relrl.logic.signature import OBJECT, Signature
from relrl.logic.terms import Term
from relrl.settings import require_positive
from relrl.worlds.blackbox.blame import blamed, place_of
from relrl.worlds.blackbox.facts import as_set, brief, read_action, read_discount, read_start, read_term
from relrl.worlds.blackbox.memo import Memo
from relrl.worlds.blackbox.observations import Observations
from relrl.worlds.goals import goal_facts
from relrl.worlds.model import Problem, step_limit
from relrl.worlds.world import BlackBox, IllegalActionError, Start, Step

_T = TypeVar("_T")
_LISTS_REMEMBERED = 256
_METHODS = ("reset", "legal_actions", "step")


class Guarded(BlackBox):
    """Turns what a world returns into terms, and reports what it does wrong at its own file and line.

    It may write facts and actions in any form, return plain tuples, and leave out `discount` and `solved`. It may set
    `max_steps`, and name `culprits`: for each method, the user's function behind it.
    """

    def __init__(self, world: Any, max_steps: int | None = None) -> None:
        require_positive({"the step limit": max_steps})
        _require_parts(world)
        super().__init__(world.signature, world)
        self.world, self._max_steps = world, max_steps
        self._culprits = {name: getattr(world, name) for name in _METHODS} | getattr(world, "culprits", {})
        self._observations = Observations(self.signature)
        self._read_action = Memo(self._with_key)
        self._read_actions = Memo(self._in_order, _LISTS_REMEMBERED)
        self._legal: dict[Term, Any] | None = None
        """The legal actions, once asked for, each with the form that the world gave it in."""
        self.reset(0)
        self._seed: int | None = 0

    def limited(self, max_steps: int) -> "Guarded":
        return Guarded(self.world, max_steps)

    def place(self, method: str) -> Location | None:
        return place_of(self._culprits[method])

    @property
    def discount(self) -> float:
        return self._discount

    @property
    def solved(self) -> bool | None:
        return self._call("step", self._read_solved)

    def reset(self, seed: int | None = None) -> Start:
        seed, self._seed, self._legal = self._seed if seed is None else seed, None, None
        # NumPy and Gymnasium refuse a seed outside this range.
        return self._call("reset", self._reset, None if seed is None else seed % 2**32)

    def legal_actions(self) -> Sequence[Term]:
        return list(self._legal_now())

    def step(self, action: Term) -> Step:
        legal = self._legal_now()
        if action not in legal and (action := read_term(action, "action")) not in legal:
            raise IllegalActionError(f"{action} is not a legal action in this state.")
        self._legal = None
        return self._call("step", self._step, legal[action])

    def _legal_now(self) -> dict[Term, Any]:
        if self._legal is None:
            self._legal = self._call("legal_actions", self._list_actions)
        return self._legal

    def _call(self, method: str, function: Callable[..., _T], *args: Any) -> _T:
        try:
            return function(*args)
        except Exception as error:
            raise blamed(error, self._culprits[method]) from error

    def _read_solved(self) -> bool | None:
        # `getattr` with a default would hide an AttributeError inside a property.
        solved = self.world.solved if hasattr(type(self.world), "solved") else getattr(self.world, "solved", None)
        if callable(solved):
            raise InputError("'solved' must be an attribute or a property. Put @property above it.", place_of(solved))
        return None if solved is None else bool(solved)

    def _reset(self, seed: int | None) -> Start:
        self._observations.begin(*read_start(self.world.reset(seed=seed), "what reset returns"))
        self.goal, self._discount = self._observations.goal, read_discount(getattr(self.world, "discount", 1))
        self._facts = frozenset(self._observations.facts).difference(goal_facts(self.signature, self.goal))
        any_type = self.signature.type_predicate(OBJECT)
        objects = {fact[1]: OBJECT for fact in self._facts if fact[0] == any_type}
        problem = Problem(self.signature.name, objects, (), self.goal, horizon=getattr(self.world, "max_steps", None))
        self._steps_left = step_limit(problem, self._max_steps)
        return Start(self._facts, self.goal)

    def _list_actions(self) -> dict[Term, Any]:
        return self._read_actions[as_set(self.world.legal_actions(), "action")]

    def _in_order(self, given: frozenset[Any]) -> dict[Term, Any]:
        """Sorted, because a world may well list them by looping over a set, whose order differs between processes."""
        forms = sorted(given, key=lambda form: self._read_action[form][0])
        return {self._read_action[form][1]: form for form in forms}

    def _with_key(self, given: object) -> tuple[str, Term]:
        action = read_action(given, self.signature)
        return tuple.__repr__(action), action

    def _step(self, action: Any) -> Step:
        match step := self.world.step(action):
            case (facts, reward, terminated, truncated):
                if not (type(reward) in (int, float) or isinstance(reward, Real)) or not abs(reward) < limits.RETURN:
                    cause = f"step must return a finite number as the reward, not {brief(reward)}."
                    raise InputError(f"{cause} The limit on its size is {limits.RETURN:g}.")
            case _:
                raise InputError(f"step must return (facts, reward, terminated, truncated), not {brief(step)}.")
        gained, lost = self._observations.observe(facts)
        if gained or lost:
            self._facts = frozenset(gained | lost).symmetric_difference(self._facts)
        self._steps_left -= 1
        truncated = not terminated and (truncated or self._steps_left <= 0)
        return Step(self._facts, float(reward), bool(terminated), bool(truncated))


def _require_parts(world: object) -> None:
    where = next(filter(None, (place_of(getattr(world, name, None)) for name in _METHODS)), None)
    if missing := [name for name in _METHODS if not callable(getattr(world, name, None))]:
        cause = f"the {type(world).__name__} is not a world: it has no method '{missing[0]}'."
        raise InputError(f"{cause} A world has a signature, and the methods {', '.join(_METHODS)}.", where)
    if not isinstance(getattr(world, "signature", None), Signature):
        example = "signature = relrl.declare('name', predicates='on(block, block)', actions='move(block)')"
        raise InputError(f"the world needs a signature. Give its class one: {example}", where)
