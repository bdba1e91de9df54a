"""Episodes written down while the player, or an agent in a black box, plays them."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from relrl.logic.engine import Database
from relrl.logic.engine import layout as at
from relrl.logic.signature import Signature
from relrl.logic.terms import Body, Rule, Term
from relrl.policy.agent import Agent, NoAction
from relrl.policy.choosing import Frame, stack_of
from relrl.policy.diagnosis import Diagnosis, after, no_rule_fires
from relrl.policy.evaluation import Game, fitted, games
from relrl.policy.player import Player, Status
from relrl.policy.policy import Policy
from relrl.policy.trials import Ending, Trial, trials
from relrl.worlds.blackbox.facts import Fact
from relrl.worlds.blackbox.legality import legal_fact, legality
from relrl.worlds.blackbox.observations import Observations
from relrl.worlds.goals import goal_facts
from relrl.worlds.model import Model
from relrl.worlds.world import Start, Step, World

_SECONDS_TO_PROVE_UNSOLVABLE = 1


class Call(NamedTuple):
    """A call to a subroutine, and how many steps the episode had taken when it was made."""

    term: Term
    began: int


class Move(NamedTuple):
    """An action, the calls that chose it, and what came of it."""

    action: Term
    stack: tuple[Call, ...]
    reward: float
    gained: Sequence[Term]
    lost: Sequence[Term]


@dataclass(frozen=True)
class Recording:
    """All that the engine saw of an episode. Its facts include types, the goal and a black box's legal actions."""

    problem: str
    policy: Policy | None
    signature: Signature
    axioms: Sequence[Rule]
    preconditions: Sequence[Rule]
    facts: Sequence[Term]
    goal: Body
    moves: Sequence[Move]
    status: Status | Ending
    reason: str | None
    """Why it failed, if it did."""
    return_: float
    stuck_in: tuple[Call, ...] | None = None
    """If it failed for want of an action: the calls that were running, or had just been made."""
    loop_start: int | None = None
    """After how many steps the last state came up before, if that ended the episode."""


class Take(NamedTuple):
    """An episode that is played, and recorded, only if it is asked about."""

    failed: Callable[[], bool]
    record: Callable[[], Recording]


def model_takes(policy: Policy | None, model: Model, seed: int, max_steps: int | None, ties: bool) -> Iterator[Take]:
    """The episodes that `evaluate` plays on a model, without end."""
    player = Player(policy, model.domain)
    diagnosis = Diagnosis(player)
    for game in games(model, seed, max_steps, at_random=ties or not policy):
        yield Take(partial(_fails, player, diagnosis, game), partial(_record_game, policy, player, diagnosis, game))


def black_box_takes(policy: Policy | None, world: World, seed: int, ties: bool) -> Iterator[Take]:
    """The same for a black box, each of whose episodes must be played to get to the next."""
    agent = _WatchedAgent(fitted(policy, world), seed if ties else None) if policy else None
    watched = _WatchedWorld(world, agent)
    for number, trial in enumerate(trials(agent, watched, seed), 1):
        yield Take(partial(_is_failure, trial.ending), partial(watched.recording, f"episode {number:,}", trial))


def _is_failure(status: Status | Ending) -> bool:
    return status not in ("solved", "finished")


def _fails(player: Player, diagnosis: Diagnosis, game: Game) -> bool:
    return _is_failure(game.ending(game.play(player), diagnosis))


def _calls(stack: Iterable[Frame]) -> tuple[Call, ...]:
    return tuple(Call(frame.call, frame.began) for frame in stack)


def _record_game(policy: Policy | None, player: Player, diagnosis: Diagnosis, game: Game) -> Recording:
    problem, domain, log = game.problem, player.dynamics.domain, _Log()
    episode = game.play(player, log.watch)
    facts = [*player.dynamics.encoder.facts(problem), *goal_facts(domain.signature, problem.goal)]
    moves, status, reason = list(log.moves(episode.state, facts)), game.ending(episode, diagnosis), None
    if status == "solved" and moves:
        moves[-1] = moves[-1]._replace(reward=moves[-1].reward + problem.goal_reward)
    if _is_failure(status):
        reason = diagnosis.explain(problem, episode, game.limit)
        if problem.has_goal and not domain.has_chance and diagnosis.has_no_plan(problem, _SECONDS_TO_PROVE_UNSOLVABLE):
            reason = f"The problem is unsolvable: no plan exists. {reason}"
    return Recording(
        str(problem.path or problem.name),
        policy,
        domain.signature,
        domain.axioms,
        [schema.rule for schema in domain.schemas],
        facts,
        problem.goal if problem.has_goal else (),
        moves,
        status,
        reason,
        episode.return_,
        _calls(stack_of(episode.state, abandoned=True)) if policy and episode.status == "stuck" and reason else None,
        episode.loop_start if status == "loop" else None,
    )


class _Log:
    """The steps of a game, as addresses. A query in the player's own database could change how it breaks ties."""

    def __init__(self) -> None:
        self._steps: list[tuple[tuple[Call, ...], float, list[int]]] = []
        self._atoms: list[int] = []

    def watch(self, state: Database, action: int, cost: float, stack: Sequence[Frame]) -> None:
        word, truths = state.heap.item, []
        self._atoms.append(action)
        atom = word(at.STAGED)
        while atom:
            self._atoms.append(atom)
            truths.append(word(atom + at.WANTED))
            atom = word(atom + at.NEXT)
        self._steps.append((_calls(stack), cost, truths))

    def moves(self, state: Database, start: Iterable[Term]) -> Iterator[Move]:
        terms, true = iter(state.terms(np.array(self._atoms, np.int32))), set(start)
        for stack, cost, truths in self._steps:
            action, staged = next(terms), [(next(terms), truth) for truth in truths][::-1]
            gained = [fact for fact, truth in staged if truth and fact not in true]
            lost = [fact for fact, truth in staged if not truth and fact in true]
            true.symmetric_difference_update(gained + lost)
            yield Move(action, stack, 0.0 - cost, gained, lost)


class _WatchedAgent(Agent):
    """An agent that says which calls were behind its last answer, and whether it had an action."""

    stack: Sequence[Frame] = ()
    stuck = False

    def act(self, facts: Iterable[Fact], legal: Iterable[Fact] | None = None) -> Term:
        try:
            return super().act(facts, legal)
        except NoAction:
            self.stuck = True
            raise
        finally:
            self.stack = self._calls(stuck=self.stuck)


class _WatchedWorld(World):
    """A black box that keeps its latest episode, up to where the agent is stuck. Trials go on from there at random."""

    def __init__(self, world: World, agent: _WatchedAgent | None) -> None:
        self._world, self._agent = world, agent
        self._policy = agent.policy if agent else Policy(world.signature)
        self._seen = Observations(world.signature, self._policy.axioms, self._policy.background)

    @property
    def signature(self) -> Signature:
        return self._world.signature

    @property
    def discount(self) -> float:
        return self._world.discount

    @property
    def solved(self) -> bool | None:
        return self._world.solved

    def reset(self, seed: int | None = None) -> Start:
        start = self._world.reset(seed)
        self._seen.begin(*start)
        self._facts = self._seen.ordered(self._seen.facts)
        self._moves: list[Move] = []
        self._legal: dict[Term, None] = {}
        if self._agent:
            self._agent.stuck = False
        return start

    def legal_actions(self) -> Sequence[Term]:
        actions = self._world.legal_actions()
        if not self._stuck:
            before, self._legal = self._legal, dict.fromkeys(map(legal_fact, actions))
            gained = [fact for fact in self._legal if fact not in before]
            if self._moves:
                last, lost = self._moves[-1], [fact for fact in before if fact not in self._legal]
                self._moves[-1] = last._replace(gained=[*last.gained, *gained], lost=[*last.lost, *lost])
            else:
                self._facts += gained
        return actions

    def step(self, action: Term) -> Step:
        step = self._world.step(action)
        if not self._stuck:
            gained, lost = map(self._seen.ordered, self._seen.observe(step.facts))
            stack = _calls(self._agent.stack if self._agent else ())
            self._moves.append(Move(action, stack, step.reward, gained, lost))
        return step

    def recording(self, name: str, trial: Trial) -> Recording:
        steps, policy = len(self._moves), self._policy
        stack = self._agent.stack if self._agent and self._stuck else ()
        reasons = {
            "stuck": no_rule_fires(stack, steps),
            "timeout": f"The step limit was reached {after(steps)}.",
            "dead end": f"The world ended the episode {after(steps)}, short of the goal.",
        }
        return Recording(
            name,
            policy if self._agent else None,
            self.signature,
            policy.axioms,
            legality(self.signature),
            self._facts,
            self._seen.goal,
            self._moves,
            trial.ending,
            reasons.get(trial.ending),
            sum(self.discount**step * move.reward for step, move in enumerate(self._moves)),
            _calls(stack) if self._stuck else None,
        )

    @property
    def _stuck(self) -> bool:
        return bool(self._agent and self._agent.stuck)
