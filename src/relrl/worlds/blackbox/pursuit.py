"""A black box whose episodes end when a query holds."""

from collections.abc import Sequence, Set

from relrl.errors import InputError, Location, did_you_mean
from relrl.logic.engine import Program, Query
from relrl.logic.signature import OBJECT
from relrl.logic.terms import Body, Rule, Term
from relrl.worlds.blackbox.memo import REMEMBERED, Memo
from relrl.worlds.blackbox.mirror import Mirror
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
        self._queries = Memo(self._compile)
        self._mirror, self._wanted = Mirror(self._program), frozenset[Term]()
        self._facts: Set[Term] = frozenset()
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
        facts, goal = self._world.reset(self._seed if seed is None else seed)
        self._seed = None
        if self._goal is not None:
            self._require_objects(goal := self._goal, facts)
        if len(self._mirror.addresses) > REMEMBERED:
            self._mirror.load(self._facts | self._wanted)
        self._test, wanted = self._queries[goal_test(self.signature, goal)], frozenset(goal_facts(self.signature, goal))
        self._mirror.change(wanted - self._wanted, self._wanted - wanted)
        self._wanted = wanted
        self._enter(facts)
        return Start(facts, goal)

    def legal_actions(self) -> Sequence[Term]:
        return self._world.legal_actions()

    def step(self, action: Term) -> Step:
        facts, reward, terminated, truncated = self._world.step(action)
        if facts is not self._facts:
            self._enter(facts)
        terminated |= self._solved
        return Step(facts, reward if self._goal is None else -1.0, terminated, truncated and not terminated)

    def _enter(self, facts: Set[Term]) -> None:
        self._mirror.change(facts - self._facts, self._facts - facts)
        self._facts, self._solved = facts, self._mirror.state.holds(self._test)

    def _compile(self, test: Body) -> Query:
        return self._program.compile([Rule(Term("goal"), test, _WHERE)])

    def _require_objects(self, goal: Body, facts: Set[Term]) -> None:
        for name in names_in(goal):
            if (self.signature.type_predicate(OBJECT), name) not in facts:
                known = {part for fact in facts for part in fact.args if isinstance(part, str)}
                raise InputError(f"'{name}' is not an object of the episode.{did_you_mean(name, known)}", _WHERE)
