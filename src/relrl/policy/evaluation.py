"""How good a policy is, over many episodes."""

import itertools
import random
import statistics
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from relrl.errors import InputError
from relrl.policy.accuracy import Tally
from relrl.policy.compatibility import require_compatible
from relrl.policy.interval import interval
from relrl.policy.player import Episode, Player, Status
from relrl.policy.policy import Policy
from relrl.policy.trials import Ending, trials
from relrl.worlds.blackbox import black_box, domain_of
from relrl.worlds.model import Model, step_limit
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
    """On a model with a goal, a return is minus the cost, and an unsolved episode is also charged 1 for each step left
    to its limit. Elsewhere it is the discounted sum of the rewards."""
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
    if episodes is not None and episodes < 1:
        raise InputError(f"the number of episodes must be at least 1, not {episodes}.")
    if not isinstance(world, Model):
        world = black_box(world, max_steps)
    if policy:
        require_compatible(policy, domain_of(world))
    if isinstance(world, Model):
        total, player = episodes or world.default_episodes, Player(policy, world.domain)
        tally = Tally(policy, world.domain, player.dynamics.encoder)
        played = _on_a_model(player, tally, world, seed, max_steps, random_ties or not policy)
        return _summarise(_first(played, total, progress), tally.accuracy, has_goal=True)
    agent = policy.agent(seed=seed if random_ties else None) if policy else None
    played = (_Score(*trial) for trial in trials(agent, world, seed))
    return _summarise(_first(played, episodes or _EPISODES, progress), None, has_goal=world.solved is not None)


def _first(played: Iterator[_Score], total: int, progress: Callable[[int, int], None] | None) -> list[_Score]:
    scores = []
    for score in itertools.islice(played, total):
        scores.append(score)
        if progress:
            progress(len(scores), total)
    return scores


def _on_a_model(
    player: Player, tally: Tally, model: Model, seed: int, max_steps: int | None, at_random: bool
) -> Iterator[_Score]:
    seeds, all_known = random.Random(seed), True
    for problem in model.episodes(seed):
        limit = step_limit(problem, max_steps)
        episode = player.play(problem, limit, seed=seeds.getrandbits(31) if at_random else None)
        optimum = tally.add(problem)
        if optimum is None and all_known:
            optimum = model.optimum(problem)
        all_known &= optimum is not None
        yield _score(episode, limit, optimum)


def _score(episode: Episode, limit: int, optimum: int | None) -> _Score:
    steps = len(episode.actions)
    # Without the charge, a policy that gives up at once would have the best return of all.
    charge = 0 if episode.status == "solved" else limit - steps
    return _Score(episode.status, steps, 0.0 - episode.cost - charge, optimum)


def _summarise(scores: Sequence[_Score], accuracy: float | None, has_goal: bool) -> Evaluation:
    solved = [score for score in scores if score.status == "solved"]
    returns = [score.return_ for score in scores]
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
