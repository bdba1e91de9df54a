"""How good a policy is, over many episodes."""

import itertools
import random
import statistics
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from relrl.errors import InputError
from relrl.policy.accuracy import Tally
from relrl.policy.compatibility import require_compatible
from relrl.policy.interval import interval
from relrl.policy.player import Episode, Player, Status
from relrl.policy.policy import Policy
from relrl.worlds.model import Model, step_limit


@dataclass(frozen=True)
class Evaluation:
    """A policy's results on a world's episodes."""

    episodes: int
    solved: int
    failures: Mapping[Status, int]
    """How many of the other episodes ended in each way."""
    mean_steps: float | None
    """Of the solved episodes."""
    mean_return: float
    """A return is minus the cost. An unsolved episode is also charged 1 for each step left to its limit."""
    mean_return_interval: tuple[float, float] | None
    """A 95% confidence interval, if there is more than one episode."""
    optimal: int | None
    """How many episodes were solved in the fewest steps possible, if that is known for all."""
    accuracy: float | None
    """The share of all state-action pairs that the policy classifies rightly, if the states can be listed."""


class _Score(NamedTuple):
    status: Status
    steps: int
    return_: float
    optimum: int | None


def evaluate(
    policy: Policy | None,
    world: Model,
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
    if episodes is not None and episodes < 1:
        raise InputError(f"the number of episodes must be at least 1, not {episodes}.")
    if policy:
        require_compatible(policy, world.domain)
    total = episodes or world.default_episodes
    player, seeds = Player(policy, world.domain), random.Random(seed)
    tally = Tally(policy, world.domain, player.dynamics.encoder)
    scores: list[_Score] = []
    for problem in itertools.islice(world.episodes(seed), total):
        limit = step_limit(problem, max_steps)
        episode = player.play(problem, limit, seed=seeds.getrandbits(31) if random_ties or not policy else None)
        optimum = tally.add(problem)
        if optimum is None and (not scores or scores[-1].optimum is not None):
            optimum = world.optimum(problem)
        scores.append(_score(episode, limit, optimum))
        if progress:
            progress(len(scores), total)
    return _summarise(scores, tally.accuracy)


def _score(episode: Episode, limit: int, optimum: int | None) -> _Score:
    steps = len(episode.actions)
    # Without the charge, a policy that gives up at once would have the best return of all.
    charge = 0 if episode.status == "solved" else limit - steps
    return _Score(episode.status, steps, 0.0 - episode.cost - charge, optimum)


def _summarise(scores: Sequence[_Score], accuracy: float | None) -> Evaluation:
    solved = [score for score in scores if score.status == "solved"]
    returns = [score.return_ for score in scores]
    all_known = all(score.optimum is not None for score in scores)
    return Evaluation(
        episodes=len(scores),
        solved=len(solved),
        failures=dict(Counter(score.status for score in scores if score.status != "solved")),
        mean_steps=statistics.fmean(score.steps for score in solved) if solved else None,
        mean_return=statistics.fmean(returns),
        mean_return_interval=interval(returns),
        optimal=sum(score.steps == score.optimum for score in solved) if all_known else None,
        accuracy=accuracy,
    )
