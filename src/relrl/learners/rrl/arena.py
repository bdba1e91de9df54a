"""A world as a learner acts in it: its actions may be subroutines, and its states are numbers."""

import math
from collections import Counter
from collections.abc import Callable, Iterator, Sequence

import numpy as np

from relrl.kernels import wall_seconds
from relrl.learners.learner import Task
from relrl.learners.rrl.learners import QLearning
from relrl.learners.rrl.memory import Memory, Transition
from relrl.learners.rrl.perception import Perception
from relrl.logic.terms import Body, Term
from relrl.policy import acting
from relrl.policy.choosing import Chooser, call_rules, definitions, stack_of
from relrl.policy.policy import Policy
from relrl.policy.subroutines import gathered, subgoal_of
from relrl.worlds.blackbox.legality import legal_fact, legality
from relrl.worlds.goals import companion_rules, goal_facts
from relrl.worlds.world import Start, World
from relrl.worlds.zobrist import Zobrist

_MOST_IDLE_CALLS = 100
_STUCK = 1e6
"""The cost of calling a subroutine that has no action, among a world's own rewards."""

Witness = Callable[[frozenset[Term], Body, Sequence[Term]], None]
"""It is told of each new state: its facts with the goal's, the goal, and the actions."""


class Arena:
    """One episode at a time. `steps` counts the world's own, those within subroutines included."""

    def __init__(
        self, task: Task, settings: QLearning, memory: Memory, witness: Witness, most_steps: float, deadline: float
    ) -> None:
        self._world, self._signature, self._settings = task.black_box(), task.signature, settings
        self._memory, self._witness, self._most_steps, self._deadline = memory, witness, most_steps, deadline
        self._seed: int | None = task.seed
        self._calls = _Calls(task, self._world) if task.subroutines else None
        self._words = Zobrist()
        self._states: dict[int, int] = {}
        self.steps = 0
        self.reward = 0.0
        """The sum of the world's own rewards in this episode."""

    @property
    def failed_calls(self) -> Counter[str]:
        return self._calls.chooser.failures if self._calls else Counter()

    @property
    def has_goal(self) -> bool:
        return self._world.solved is not None

    @property
    def pays_for_goal(self) -> bool:
        """Whether the only reward is 1 for reaching the goal."""
        return self._settings.reward == "goal" and self.has_goal

    @property
    def is_out_of_steps(self) -> bool:
        return self.steps >= self._most_steps

    @property
    def is_spent(self) -> bool:
        return self.steps >= self._most_steps or (self._deadline < math.inf and wall_seconds() > self._deadline)

    def first_start(self) -> Start:
        """How the first episode will begin."""
        return self._world.reset(self._seed)

    def reset(self) -> None:
        (facts, self._goal), self._seed = self._world.reset(self._seed), None
        self._facts = frozenset(facts)
        self._goal_facts, self._goal_word = frozenset(goal_facts(self._signature, self._goal)), self._words[self._goal]
        self._for_goal, self.reward, self._idle_calls = self.pays_for_goal, 0.0, 0
        self.solved = self._terminated = self.is_over = bool(self._world.solved)
        self._arrive()

    def perform(self, pair: int) -> Transition | None:
        """Take one of the state's actions. None stands for a call that a step limit cut short, which shows nothing."""
        settings, state, action = self._settings, self.state, self._memory.actions[pair]
        reward, discount = 0.0, 1.0
        for primitive in self._primitives(action):
            if self.is_over:
                return None
            reward += self._step(primitive) * (discount if settings.subroutine_reward == "delayed" else 1)
            discount *= settings.discount
        if discount == 1:
            # The subroutine had no action, so an agent would be stuck. The learner may go on, and try another.
            self._idle_calls += 1
            self.is_over = self._idle_calls >= _MOST_IDLE_CALLS
            return Transition(state, pair, state, 0.0 if self._for_goal else -_STUCK, 0.0)
        self._arrive()
        return Transition(state, pair, self.state, reward, 0.0 if self._terminated else discount)

    def _primitives(self, action: Term) -> Iterator[Term]:
        if not self._calls or action.name in self._signature.actions:
            yield action
            return
        self._calls.begin(action, self._facts)
        while not self._terminated and (primitive := self._calls.next_action(self._facts)):
            yield primitive

    def _step(self, action: Term) -> float:
        facts, reward, self._terminated, truncated = self._world.step(action)
        self._facts = frozenset(facts)
        self.steps += 1
        self.reward += reward
        self.solved = self._terminated and bool(self._world.solved)
        self.is_over = self._terminated or truncated or self.is_spent
        return self.solved if self._for_goal else reward

    def _arrive(self) -> None:
        key = self._words.key(self._facts, self._goal_word + self._terminated)
        if key not in self._states:
            # Only a goal that is a query says that the world's state is still an ordinary one.
            actions = self._actions() if not self._terminated or (self.solved and self._goal) else []
            self._witness(self._facts | self._goal_facts, self._goal, actions)
            self._states[key] = self._memory.add_state(actions, is_goal=self.solved)
        self.state = self._states[key]
        self.is_over |= not self._memory.pairs[self.state]

    def _actions(self) -> list[Term]:
        primitives = self._world.legal_actions() if self._settings.primitives or not self._calls else ()
        return [*primitives, *(self._calls.legal(self._facts) if self._calls else ())]


class _Calls:
    """Runs a task's subroutines on the states of a black box."""

    def __init__(self, task: Task, world: World) -> None:
        signature = task.signature
        policy = Policy(signature, subroutines=gathered(task.subroutines, signature.actions))
        self._world, self._told_legal = world, not task.preconditions
        self._perception = Perception([*task.axioms, *companion_rules(signature), *definitions(policy)])
        program, offered = self._perception.program, {subgoal_of(routine).head.name for routine in task.subroutines}
        self.chooser = Chooser(program, policy, task.preconditions or legality(signature))
        self._legal = [program.compile([rule], distinct=True) for rule in call_rules(policy) if rule.head[0] in offered]
        self._steps = 0

    def legal(self, facts: frozenset[Term]) -> list[Term]:
        """The calls whose subgoals are false."""
        self._end()
        self._perception.look(facts)
        return [call for query in self._legal for call in self._perception.database.solutions(query)]

    def begin(self, call: Term, facts: frozenset[Term]) -> None:
        self._end()
        self._perception.look(facts)
        self.chooser.push(self._perception.database, call, self._steps)

    def next_action(self, facts: frozenset[Term]) -> Term | None:
        state = self._perception.database
        self._perception.look(facts.union(map(legal_fact, self._world.legal_actions())) if self._told_legal else facts)
        action = self.chooser.choose(state, self._steps, acting.FIRST_MATCH, top=False)
        self._steps += 1
        return state.terms(np.array([action], np.int32))[0] if action else None

    def _end(self) -> None:
        """Leave the calls that the end of an episode interrupted."""
        for _ in stack_of(self._perception.database):
            self.chooser.pop(self._perception.database)
