"""A black box whose episodes end when a query holds."""

from collections.abc import Sequence
from functools import lru_cache

from relrl.errors import InputError, Location, did_you_mean
from relrl.logic.engine import Database, Program, Query
from relrl.logic.signature import OBJECT
from relrl.logic.terms import Body, Rule, Term
from relrl.worlds.goals import companion_rules, goal_facts, goal_test
from relrl.worlds.names import names_in
from relrl.worlds.world import BlackBox, Start, Step

_WHERE = Location("<goal>")


class Pursuit(BlackBox):
    """The query is the goal that the world states. Or it is another, and then each step costs 1."""

    _world: BlackBox
    _goal: Body | None

    def __init__(self, world: BlackBox, goal: Body | None = None) -> None:
        if goal is not None and isinstance(world, Pursuit) and world._goal is not None:
            world = world._world
        super().__init__(world.signature, world)
        self._world, self._goal = world, goal
        self._program = Program(companion_rules(world.signature))
        self._query = lru_cache(None)(self._compile)
        self.reset(0)
        self._seed: int | None = 0

    def place(self, method: str) -> Location | None:
        return self._world.place(method)

    def limited(self, max_steps: int) -> "Pursuit":
        return Pursuit(self._world.limited(max_steps), self._goal)

    @property
    def discount(self) -> float:
        return self._world.discount if self._goal is None else 1.0

    @property
    def solved(self) -> bool:
        return self._solved

    def reset(self, seed: int | None = None) -> Start:
        self._facts, goal = self._world.reset(self._seed if seed is None else seed)
        self._seed = None
        if self._goal is not None:
            self._require_objects(goal := self._goal)
        self._test = self._query(goal_test(self.signature, goal))
        keys = self._program.symbols.encode([*self._facts, *goal_facts(self.signature, goal)])
        self._state = Database(self._program, keys)
        self._solved = self._state.holds(self._test)
        return Start(self._facts, goal)

    def legal_actions(self) -> Sequence[Term]:
        return self._world.legal_actions()

    def step(self, action: Term) -> Step:
        before, (self._facts, reward, terminated, truncated) = self._facts, self._world.step(action)
        if self._facts is not before:
            self._state.update(self._facts - before, before - self._facts)
            self._solved = self._state.holds(self._test)
        terminated |= self._solved
        return Step(self._facts, reward if self._goal is None else -1.0, terminated, truncated and not terminated)

    def _compile(self, test: Body) -> Query:
        return self._program.compile([Rule(Term("goal"), test, _WHERE)])

    def _require_objects(self, goal: Body) -> None:
        for name in names_in(goal):
            if (self.signature.type_predicate(OBJECT), name) not in self._facts:
                known = {part for fact in self._facts for part in fact.args if isinstance(part, str)}
                raise InputError(f"'{name}' is not an object of the episode.{did_you_mean(name, known)}", _WHERE)
