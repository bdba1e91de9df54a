"""The two ways to live in a world: a compiled loop for a model, and a Python loop for a black box."""

import itertools
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Set

import numpy as np

from relrl.errors import InputError
from relrl.learners.tiles import episodes
from relrl.learners.tiles import layout as of
from relrl.learners.tiles.memory import Memory
from relrl.learners.tiles.problems import batches
from relrl.learners.tiles.step import step
from relrl.logic.engine import Database, Program
from relrl.logic.engine.derive import refresh
from relrl.logic.signature import OBJECT, Signature
from relrl.logic.terms import Rule, Term
from relrl.worlds import listing
from relrl.worlds.course import Course
from relrl.worlds.dynamics import ACTION, Dynamics
from relrl.worlds.goals import goal_facts
from relrl.worlds.model import Model
from relrl.worlds.names import companions
from relrl.worlds.world import World

_GARBAGE = 2**15  # The words of a heap that are not worth freeing.
_IDLE_EPISODES = 10_000


class Driver(ABC):
    """Counts the agent's steps, the episodes that it has begun and solved, and all its rewards."""

    steps = episodes = solved = 0
    reward = 0.0
    has_goal = False

    def __init__(self, program: Program, signature: Signature, memory: Memory, seed: int) -> None:
        self._memory, self._state = memory, Database(program)
        self._state.seed(seed)
        types = [(signature.type_predicate(type_), 1) for type_ in (OBJECT, *signature.types)]
        self._stored = [key for key in (*signature.keys, *types, *companions(signature)) if key not in program.derived]
        self._compact_size = 0
        self._idle_since = 0, 0

    @abstractmethod
    def run(self, steps: int, most_episodes: int) -> None:
        """Go on until there have been so many steps in all, or the last of so many episodes has ended."""

    def free_memory(self) -> None:
        """Move to a new heap once most of this one is facts that were true only in the past."""
        if self._state.size > 4 * self._compact_size + _GARBAGE:
            self._compact()

    def _compact(self) -> None:
        self._state = self._state.compacted(self._stored, room=self._state.size // 4)
        self._state.run(refresh)
        self._compact_size = self._state.size

    def _require_progress(self) -> None:
        steps, episodes = self._idle_since
        if self.steps > steps:
            self._idle_since = self.steps, self.episodes
        elif self.episodes > episodes + _IDLE_EPISODES:
            raise InputError(f"{_IDLE_EPISODES:,} episodes in a row were over at the start: there is nothing to learn.")


class ModelDriver(Driver):
    """`age` is how many steps the agent has lived before, which a world's switches count too."""

    def __init__(
        self, model: Model, dynamics: Dynamics, memory: Memory, seed: int, max_steps: int | None, age: int
    ) -> None:
        super().__init__(dynamics.program, model.domain.signature, memory, seed)
        course = model if isinstance(model, Course) else None
        self._switches = [switch._replace(step=switch.step - age) for switch in course.switches] if course else []
        switched = {switch.fact.key for switch in self._switches}
        self._batches = batches(model, dynamics, seed, max_steps)
        self._life = episodes.Life(
            dynamics.schemas,
            _query(dynamics.program, course.potential if course else None),
            dynamics.program.relations([key for key in self._stored if key not in switched]),
            *next(self._batches),
            listings=listing.new_memory(),
            actions=np.zeros(0, np.int32),
            marks=np.zeros(episodes.MARK_SIZE, np.int64),
            sums=np.zeros(episodes.SUM_SIZE),
        )
        self.has_goal = bool((self._life.problems[:, episodes.STUCK_ENDING] == of.DEAD_END).any())

    def run(self, steps: int, most_episodes: int) -> None:
        while True:
            while self._switches and self._switches[0].step <= self.steps:
                _, fact, holds = self._switches.pop(0)
                self._state.update([fact] * holds, [fact])
            until = min([steps, *(switch.step for switch in self._switches[:1])])
            self._memory.run(self._call(until, most_episodes))
            self._count()
            if self.steps == steps or (self.steps < until and self.episodes == most_episodes):
                return
            if self.steps < until:
                self._require_progress()
                keys, problems = next(self._batches)
                self._life = self._life._replace(keys=keys, problems=problems)
                self._life.marks[episodes.NEXT] = 0

    def _compact(self) -> None:
        super()._compact()
        listing.forget(self._life.listings)

    def _call(self, steps: int, most_episodes: int) -> Callable[[], None]:
        def call() -> None:
            agent, options = self._memory.agent, self._memory.options
            if len(self._life.actions) < len(agent.choices):
                self._life = self._life._replace(actions=np.zeros(len(agent.choices), np.int32))
            self._state.run(episodes.live, agent, options, self._life, steps, most_episodes)

        return call

    def _count(self) -> None:
        counts = self._life.marks[[episodes.STEPS, episodes.EPISODES, episodes.SOLVED]]
        self.steps, self.episodes, self.solved = counts.tolist()
        self.reward = float(self._life.sums[episodes.REWARD])


class BlackBoxDriver(Driver):
    """The world must keep the protocol to the letter, as one from `black_box` does."""

    def __init__(self, world: World, program: Program, memory: Memory, seed: int) -> None:
        super().__init__(program, world.signature, memory, seed)
        self.has_goal = world.solved is not None
        self._world, self._seeds = world, itertools.chain([seed], itertools.repeat(None))
        self._facts: Set[Term] = frozenset()
        self._goal = frozenset[Term]()
        self._action: Term | None = None

    def run(self, steps: int, most_episodes: int) -> None:
        world = self._world
        while self.steps < steps:
            if self._action is not None:
                facts, reward, terminated, truncated = world.step(self._action)
                self.steps, self.reward = self.steps + 1, self.reward + reward
                self._decide(facts, reward, terminated, truncated)
            elif self.episodes == most_episodes:
                return
            else:
                self._require_progress()
                facts, goal = world.reset(next(self._seeds))
                self.episodes += 1
                wanted = frozenset(goal_facts(world.signature, goal))
                self._change(wanted - self._goal, self._goal - wanted)
                self._goal = wanted
                self._decide(facts, 0.0, bool(world.solved), truncated=False)

    def _decide(self, facts: Set[Term], reward: float, terminated: bool, truncated: bool) -> None:
        self._change(facts - self._facts, self._facts - facts)
        self._facts = facts
        legal = () if terminated else self._world.legal_actions()
        if legal:
            ending = of.TRUNCATED if truncated else of.GOING
        else:
            solved = self._world.solved
            ending, self.solved = of.DEAD_END if solved is False else of.TERMINATED, self.solved + bool(solved)
        state, memory, actions = self._state, self._memory, self._state.atoms(legal, ACTION)
        choice = memory.run(lambda: state.run(step, memory.agent, memory.options, actions, reward, ending))
        self._action = None if choice == of.NONE else legal[choice]

    def _change(self, added: Iterable[Term], deleted: Iterable[Term]) -> None:
        if added or deleted:
            self._state.change(self._state.atoms(deleted), self._state.atoms(added))


def _query(program: Program, rule: Rule | None) -> int:
    return program.compile([rule]).address if rule else 0
