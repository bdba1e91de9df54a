"""A whole training run, from a task to its result."""

import math
from collections.abc import Iterator, Sequence

from relrl.errors import WorldError
from relrl.kernels import cpu_seconds, wall_seconds
from relrl.learners.learner import Ending, Progress, Task, Training
from relrl.learners.rrl.agent import Agent
from relrl.learners.rrl.arena import Arena
from relrl.learners.rrl.curve import Curve
from relrl.learners.rrl.learners import QLearning, QRrl
from relrl.learners.rrl.memory import Memory
from relrl.learners.rrl.recursion import with_recursion
from relrl.learners.rrl.representation import Representation, Tables, Trees
from relrl.learners.rrl.supervisor import Supervisor
from relrl.learners.rrl.verdict import with_verdict
from relrl.logic.terms import Body, Term, needed_rules
from relrl.policy.policy import Policy
from relrl.policy.subroutines import gathered

EPISODES, STEPS = 1000, 100_000
"""The limits of a run for which neither is given."""

_SECONDS_TO_FINISH = 1


class Run:
    """Learns from a task's episodes. Iterating runs them, and gives the number of each once it is learned from."""

    def __init__(self, task: Task, settings: QLearning) -> None:
        self._began, self._task, self._settings = cpu_seconds(), task, settings
        self._episodes = task.episodes or (math.inf if task.steps else EPISODES)
        self._steps = task.steps or (math.inf if task.episodes else STEPS)
        self._deadline = wall_seconds() + (task.time_limit or math.inf)
        self._goals: dict[Body, None] = {}
        memory = Memory()
        self.arena = Arena(task, settings, memory, self._witness, self._steps, self._deadline)
        self.representation: Representation = (
            Trees(task, settings, self.arena.first_start(), self.arena.has_goal)
            if isinstance(settings, QRrl)
            else Tables(memory, task.signature)
        )
        q = self.representation.q if settings.learns_q else None
        p = self.representation.p if settings.learns_p else None
        self._agent = Agent(self.arena, memory, q, p, settings, task.seed)
        self._supervisor = Supervisor(self._agent, memory, settings.trials)
        self.episodes = self.solved = self._last_active = 0
        self._stopped = False

    def __iter__(self) -> Iterator[int]:
        while self.episodes < self._episodes and not (self.arena.is_spent or self._stopped or self._is_idle):
            steps = self.arena.steps
            self._agent.run_episode(self.episodes + 1, is_last=self.episodes + 1 == self._episodes)
            self.episodes, self.solved = self.episodes + 1, self.solved + self.arena.solved
            self._last_active = self.episodes if self.arena.steps > steps else self._last_active
            yield self.episodes
            is_due = self.episodes % self._settings.trial_every == 0 or self.episodes == self._episodes
            if self._settings.trials and is_due and not self.arena.is_spent and self._supervisor.evaluate():
                self._stopped = self._settings.when_good == "stop"
                if self._settings.when_good == "cool":
                    self._agent.exploration.cool()

    def result(self) -> Training:
        began = cpu_seconds()
        curve = Curve(self._task, self.policy(), self.representation.background) if self._task.curve else None
        self._began += cpu_seconds() - began
        ended: Ending = "finished"
        reward, failure = 0.0, None
        try:
            for episode in self:
                reward += self.arena.reward
                self._report(episode, curve)
            ended = "time limit" if wall_seconds() > self._deadline else ended
        except KeyboardInterrupt:
            ended = "interrupted"
        except WorldError as error:
            ended, failure = "interrupted", error
        training = Training(
            self.policy(),
            learn_seconds=cpu_seconds() - self._began,
            ended=ended,
            episodes=self.episodes,
            steps=self.arena.steps,
            reward_per_episode=reward / max(1, self.episodes),
            curve=curve.columns if curve else {},
            remarks=tuple(self._remarks()),
            error=failure,
        )
        if failure:
            return training
        deadline = self._deadline if ended == "finished" else wall_seconds()
        training = with_recursion(training, self._task, deadline)
        return with_verdict(training, self._task, deadline + _SECONDS_TO_FINISH)

    def policy(self) -> Policy:
        """The best policy that an evaluation found, or else the latest."""
        task, decision = self._task, self._supervisor.best or self._agent.policy.decision()
        return Policy(
            task.signature,
            background=needed_rules((test.body for test in decision.tests), self.representation.background),
            preconditions=task.preconditions,
            axioms=task.axioms,
            decision=decision,
            subgoal=task.subgoal_among(self._goals),
            subroutines=gathered(task.subroutines, task.signature.actions),
        )

    @property
    def _is_idle(self) -> bool:
        """Episodes without steps would never use up a limit on steps."""
        return self.episodes - self._last_active >= EPISODES

    def _witness(self, facts: frozenset[Term], goal: Body, actions: Sequence[Term]) -> None:
        self._goals[goal] = None
        self.representation.add_state(facts, goal, actions)

    def _report(self, episode: int, curve: Curve | None) -> None:
        arena, by_steps = self.arena, self._episodes == math.inf
        done, total = (arena.steps, self._steps) if by_steps else (episode, self._episodes)
        self._task.progress(Progress("learning", done, int(total)))
        if curve:
            began, temperature = cpu_seconds(), self._agent.exploration.temperature
            row = {
                "steps": arena.steps,
                "reward": arena.reward,
                "solved": int(arena.solved),
                "temperature": temperature,
            }
            curve.add(self.policy() if curve.wants_policy(episode) else None, episode=episode, **row)
            self._began += cpu_seconds() - began  # Scoring is no part of learning.

    def _remarks(self) -> Iterator[str]:
        yield from self.representation.remarks
        if self._is_idle or (self.episodes and not self._last_active):
            yield "The episodes took no steps: the goal held from the start, or there was no action to take."
        elif self.arena.pays_for_goal and not self.solved:
            yield "No episode reached the goal, so there was nothing to learn from. Try smaller problems."
        elif self._agent.lacks_positives:
            yield "No action is known to be optimal, as no state had all its actions tried. Train longer, or use q-rrl."
        for name, count in self.arena.failed_calls.items():
            yield f"The subroutine '{name}' stopped short of its subgoal in {count:,} of its calls."
        if self._stopped:
            yield "It stopped when every trial did as well as the best way known."
