"""How good a policy is, over many episodes."""

import itertools
import random
import statistics
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from relrl.policy.accuracy import Tally
from relrl.policy.compatibility import require_compatible
from relrl.policy.diagnosis import Diagnosis
from relrl.policy.interval import interval, require_averageable
from relrl.policy.player import Episode, Player, Status, Watch
from relrl.policy.policy import Policy
from relrl.policy.trials import Ending, trials
from relrl.settings import require_positive
from relrl.worlds.blackbox.wrapping import black_box, domain_of
from relrl.worlds.model import Model, Problem, step_limit
from relrl.worlds.world import World

_EPISODES = 100


@dataclass(frozen=True)
class Evaluation:
    """A policy's results on a world's episodes."""

    episodes: int
    solved: int
    failures: Mapping[Status | Ending, int]
    """How many of the other episodes ended in each way."""
    mean_steps: float | None
    """Of the solved episodes."""
    mean_return: float
    """The discounted sum of the rewards. On a model with a goal and no reward for it, an episode that ends in a loop
    or with no rule firing is also charged 1 for each step left to its limit."""
    mean_return_interval: tuple[float, float] | None
    """A 95% confidence interval, if there is more than one episode."""
    optimal: int | None
    """How many episodes were solved in the fewest steps possible, if that is known for all."""
    accuracy: float | None
    """The share of all state-action pairs that the policy classifies rightly, if the states can be listed."""
    has_goal: bool = True
    """Without a goal, no episode counts as solved, and only a stuck one as a failure."""


class _Score(NamedTuple):
    status: Status | Ending
    steps: int
    return_: float
    optimum: int | None = None


def evaluate(
    policy: Policy | None,
    world: Model | World,
    *,
    episodes: int | None = None,
    seed: int = 0,
    max_steps: int | None = None,
    random_ties: bool = False,
    progress: Callable[[int, int], None] | None = None,
) -> Evaluation:
    """Play episodes and score them. `None` chooses at random among the legal actions, for a baseline.

    `progress` is told how many episodes are done, and of how many.
    """
    require_positive({"the number of episodes": episodes})
    if not isinstance(world, Model):
        world = black_box(world, max_steps)
    if policy:
        require_compatible(policy, domain_of(world))
    total = episodes or default_episodes(world)
    if isinstance(world, Model):
        scorer = _Scorer(policy, world)
        scores = scorer.scores(games(world, seed, max_steps, at_random=random_ties or not policy))
        result = _summarise(_first(scores, total, progress), scorer.accuracy, scorer.has_goal)
        # Only trials play a stuck episode out, and without a goal nothing else puts a price on giving up.
        if result.has_goal or not result.failures:
            return result
        world = black_box(world, max_steps)
    agent = fitted(policy, world).agent(seed=seed if random_ties else None) if policy else None
    played = (_Score(*trial) for trial in trials(agent, world, seed))
    return _summarise(_first(played, total, progress), None, has_goal=world.solved is not None)


def default_episodes(world: Model | World) -> int:
    return world.default_episodes if isinstance(world, Model) else _EPISODES


def fitted(policy: Policy, world: World) -> Policy:
    """The policy for a black box, which may have predicates and actions that it has never heard of."""
    return replace(policy, signature=world.signature, preconditions=())


class Game(NamedTuple):
    """All that one episode of a model depends on."""

    problem: Problem
    limit: int
    luck: int
    at_random: bool

    def play(self, player: Player, watch: Watch | None = None) -> Episode:
        seed = self.luck if self.at_random else None
        return player.play(self.problem, self.limit, seed=seed, luck=self.luck, watch=watch)

    def ending(self, episode: Episode, diagnosis: Diagnosis) -> Status | Ending:
        """How an episode ended, in the words that are used of a black box too."""
        if episode.status == "stuck" and diagnosis.may_act(episode.state):
            return "stuck"
        if not self.problem.has_goal:
            return "finished"
        return "dead end" if episode.status == "stuck" else episode.status


def games(model: Model, seed: int, max_steps: int | None, at_random: bool) -> Iterator[Game]:
    """The episodes that `evaluate` plays on a model, without end."""
    seeds = random.Random(seed)
    for problem in model.episodes(seed):
        yield Game(problem, step_limit(problem, max_steps), seeds.getrandbits(31), at_random)


def _first(played: Iterator[_Score], total: int, progress: Callable[[int, int], None] | None) -> list[_Score]:
    scores = []
    for score in itertools.islice(played, total):
        scores.append(score)
        if progress:
            progress(len(scores), total)
    return scores


class _Scorer:
    """A model's episodes, played without leaving the engine."""

    def __init__(self, policy: Policy | None, model: Model) -> None:
        self._model = model
        self._player = Player(policy, model.domain)
        self._diagnosis = Diagnosis(self._player)
        self._tally = Tally(self._player.dynamics, self._player.chooser)
        self.has_goal = False

    @property
    def accuracy(self) -> float | None:
        return self._tally.accuracy if self.has_goal and not self._model.domain.has_chance else None

    def scores(self, games: Iterator[Game]) -> Iterator[_Score]:
        all_known = True
        for game in games:
            problem, episode = game.problem, game.play(self._player)
            self.has_goal |= problem.has_goal
            optimum = self._optimum(problem, ask_the_model=all_known)
            all_known &= optimum is not None
            yield self._score(game, episode, optimum)

    def _optimum(self, problem: Problem, ask_the_model: bool) -> int | None:
        if self._model.domain.has_chance or not problem.has_goal:
            return None
        optimum = self._tally.add(problem)
        return self._model.optimum(problem) if optimum is None and ask_the_model else optimum

    def _score(self, game: Game, episode: Episode, optimum: int | None) -> _Score:
        problem, steps, ending = game.problem, len(episode.actions), game.ending(episode, self._diagnosis)
        # Without the charge, a policy that gives up at once would have the best return of all.
        is_free = ending in ("solved", "dead end") or problem.goal_reward or not problem.has_goal
        charge = 0 if is_free else _discounted_steps(steps, game.limit, problem.discount)
        return _Score(ending, steps, episode.return_ - charge, optimum)


def _discounted_steps(first: int, end: int, discount: float) -> float:
    return end - first if discount == 1 else (discount**first - discount**end) / (1 - discount)


def _summarise(scores: Sequence[_Score], accuracy: float | None, has_goal: bool) -> Evaluation:
    solved = [score for score in scores if score.status == "solved"]
    returns = [score.return_ for score in scores]
    require_averageable(returns)
    all_known = all(score.optimum is not None for score in scores)
    return Evaluation(
        episodes=len(scores),
        solved=len(solved),
        failures=dict(Counter(score.status for score in scores if score.status not in ("solved", "finished"))),
        mean_steps=statistics.fmean(score.steps for score in solved) if solved else None,
        mean_return=statistics.fmean(returns),
        mean_return_interval=interval(returns),
        optimal=sum(score.steps == score.optimum for score in solved) if all_known else None,
        accuracy=accuracy,
        has_goal=has_goal,
    )
