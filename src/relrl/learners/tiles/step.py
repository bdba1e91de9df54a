"""One step of the agent: learn from the last action, choose the next, and specialize the tiles that it is in."""

import math

from relrl import limits
from relrl.kernels import Indices, Words, inline, kernel
from relrl.learners.tiles import fringe, gq
from relrl.learners.tiles import layout as of
from relrl.learners.tiles.criteria import add_policy_changes, best_and_ties, best_scored
from relrl.learners.tiles.evidence import best_supported
from relrl.learners.tiles.layout import Agent, Options
from relrl.learners.tiles.matching import measure
from relrl.learners.tiles.selection import note_selection, set_if_stable
from relrl.learners.tiles.tree import collapse, descend, path_sum, prepare, split
from relrl.logic.engine.derive import refresh
from relrl.logic.engine.store import random_below, random_fraction

_DEEPEST = limits.NESTING
_REWARDS_AVERAGED = 1000
_LONGEST_HORIZON = 1000


class BadRewardError(Exception):
    """A reward is not a finite number."""


class TooManyActionsError(Exception):
    """There are `counters[WANTED]` legal actions, and no room for so many."""


@kernel
def step(code: Words, heap: Words, agent: Agent, options: Options, actions: Indices, reward: float, ending: int) -> int:
    """Take in a reward and the state that came with it, and return the place of the next action among the legal ones.

    At an episode's start the reward is not used. At its end the result is NONE. Whatever is raised for more room comes
    before a stage has changed anything, so the call can be made again.
    """
    counters = agent.counters
    refresh(code, heap)
    if counters[of.STAGE] == of.LEARNING:
        require_room(agent, len(actions))
        greedy = _weigh(code, heap, agent, options, actions)
        if counters[of.PATH]:
            _learn(agent, options, len(actions), reward, ending)
        if ending != of.GOING:
            counters[of.TRACED] = gq.decay_traces(agent.weights, agent.lists[of.ELIGIBLE], counters[of.TRACED], 0.0)
            counters[of.PATH] = 0
            return of.NONE
        _choose(heap, agent, options, len(actions), greedy)
        counters[of.STAGE] = of.SPECIALIZING
    action = actions[counters[of.CHOSEN]]
    if counters[of.STAGE] == of.SPECIALIZING:
        _measure_offers(code, heap, agent, action)
        counters[of.STAGE] = of.MEASURING if _specialize(code, heap, agent, options, actions) else of.LEARNING
    if counters[of.STAGE] == of.MEASURING:
        _follow(agent, descend(code, heap, agent, action)[0])
        _measure_offers(code, heap, agent, action)
        counters[of.STAGE] = of.LEARNING
    return counters[of.CHOSEN]


@inline
def require_room(agent: Agent, actions: int) -> None:
    if actions > len(agent.choices):
        agent.counters[of.WANTED] = actions
        raise TooManyActionsError


@inline
def _weigh(code: Words, heap: Words, agent: Agent, options: Options, actions: Indices) -> int:
    """Find each action's Q and its chance under the target policy, and return how many are greedy."""
    choices, best, greedy = agent.choices, -math.inf, 0
    for choice in range(len(actions)):
        tile, value = descend(code, heap, agent, actions[choice])
        choices[choice, of.FINEST], choices[choice, of.Q] = tile, value
        best, greedy = best_and_ties(best, greedy, value)
    epsilon = 0.0 if options.off_policy else options.epsilon
    for choice in range(len(actions)):
        choices[choice, of.GREEDY] = choices[choice, of.Q] == best
        choices[choice, of.CHANCE] = epsilon / len(actions) + choices[choice, of.GREEDY] * (1 - epsilon) / greedy
    return greedy


@inline
def _learn(agent: Agent, options: Options, actions: int, reward: float, ending: int) -> None:
    counters, totals, weights = agent.counters, agent.totals, agent.weights
    if not math.isfinite(reward):
        raise BadRewardError
    counters[of.UPDATES] += 1
    if options.centre:
        totals[of.MEAN_REWARD] += (reward - totals[of.MEAN_REWARD]) / min(counters[of.UPDATES], _REWARDS_AVERAGED)
        reward -= max(totals[of.MEAN_REWARD], 0.0)
    totals[of.LOWEST_REWARD] = min(totals[of.LOWEST_REWARD], reward)
    if ending == of.DEAD_END:
        # Otherwise, where steps cost, failing at once would be the best plan of all.
        reward += options.discount * totals[of.LOWEST_REWARD] / max(1 - options.discount, 1 / _LONGEST_HORIZON)

    tiles = counters[of.PATH]
    phi, phi_bar = gq.Vector(agent.lists[of.TAKEN, :tiles], agent.amounts[of.TAKEN, :tiles]), _expect(agent, actions)
    target = reward + options.discount * gq.dot(weights, of.WEIGHT, phi_bar)
    error = target - gq.dot(weights, of.WEIGHT, phi)
    for tile in phi.rows:
        fringe.record(agent, options, tile, target, error)
    # The tiles share the credit evenly, so Q moves at the same rate however many there are.
    rates = gq.Rates(options.learning_rate / tiles, options.secondary_rate, options.discount, options.trace_decay)
    traced, count = agent.lists[of.ELIGIBLE], counters[of.TRACED]
    counters[of.TRACED] = gq.update(weights, traced, count, phi, totals[of.RATIO], reward, phi_bar, rates)


@inline
def _expect(agent: Agent, actions: int) -> gq.Vector:
    """The chance that the target policy's next action is in each tile."""
    links, rows, chances, count = agent.links, agent.lists[of.EXPECTED], agent.amounts[of.EXPECTED], 0
    for choice in range(actions):
        tile, chance = int(agent.choices[choice, of.FINEST]), agent.choices[choice, of.CHANCE]
        for _ in range(links[tile, of.DEPTH] + 1 if chance else 0):
            if links[tile, of.PLACE] >= count or rows[links[tile, of.PLACE]] != tile:
                links[tile, of.PLACE], rows[count], chances[count] = count, tile, 0.0
                count += 1
            chances[links[tile, of.PLACE]] += chance
            tile = links[tile, of.PARENT]
    return gq.Vector(rows[:count], chances[:count])


@inline
def _choose(heap: Words, agent: Agent, options: Options, actions: int, greedy: int) -> None:
    """Epsilon-greedy, with ties broken by lot."""
    choices, epsilon = agent.choices, options.epsilon
    if random_fraction(heap) < epsilon:
        choice = random_below(heap, actions)
    else:
        choice, passed = 0, random_below(heap, greedy)
        while passed or not choices[choice, of.GREEDY]:
            passed -= int(choices[choice, of.GREEDY])
            choice += 1
    behaviour = epsilon / actions + choices[choice, of.GREEDY] * (1 - epsilon) / greedy
    agent.totals[of.RATIO] = choices[choice, of.CHANCE] / behaviour
    agent.counters[of.CHOSEN] = choice
    agent.counters[of.DECISIONS] += 1
    _follow(agent, int(choices[choice, of.FINEST]))


@inline
def _follow(agent: Agent, tile: int) -> None:
    """List the tiles from the root down to the chosen action's finest."""
    agent.counters[of.PATH] = agent.links[tile, of.DEPTH] + 1
    for depth in range(agent.links[tile, of.DEPTH], -1, -1):
        agent.lists[of.TAKEN, depth], agent.amounts[of.TAKEN, depth] = tile, 1.0
        tile = agent.links[tile, of.PARENT]


@inline
def _measure_offers(code: Words, heap: Words, agent: Agent, action: int) -> None:
    """Keep the chosen action's value for each feature that its tiles are offered. Its state will be gone."""
    measures, now = agent.measures, agent.counters[of.DECISIONS]
    for tile in agent.lists[of.TAKEN, : agent.counters[of.PATH]]:
        row, offer = agent.fringes[tile], of.FIRST_OFFER
        while not agent.links[tile, of.CONCRETE] and offer < agent.links[tile, of.END]:
            feature = int(row[offer + of.OFFERED])
            if measures[feature, of.MEASURED] != now:
                measures[feature, of.MEASURE] = measure(code, heap, agent, feature, action)
                measures[feature, of.MEASURED] = now
            offer += int(row[offer + of.SIZE])


@inline
def _specialize(code: Words, heap: Words, agent: Agent, options: Options, actions: Indices) -> bool:
    """Make the first change that the criterion asks for in the chosen action's tiles, from the root down."""
    links, counters = agent.links, agent.counters
    if options.criterion == of.POLICY:
        _count_shared_tiles(agent, len(actions))
    for tile in agent.lists[of.TAKEN, : min(counters[of.PATH], _DEEPEST)]:
        set_if_stable(agent, options, tile)
        if links[tile, of.CONCRETE]:
            continue
        if options.criterion == of.POLICY:
            add_policy_changes(code, heap, agent, tile, actions)
        by_evidence = options.criterion == of.EVIDENCE
        offer = best_supported(agent, options, tile) if by_evidence else best_scored(heap, agent, options, tile)
        if offer and _change(agent, options, tile, offer):
            return True
    return False


@inline
def _change(agent: Agent, options: Options, tile: int, offer: int) -> bool:
    """Specialize or respecialize a tile, unless that would make too many."""
    row = agent.fringes[tile]
    feature = int(row[offer + of.OFFERED])
    old = agent.links[tile, of.FEATURE]
    freed = 0 if old == of.NONE else agent.features[old, of.CELLS]
    if agent.counters[of.TILES] - freed + agent.features[feature, of.CELLS] > options.most_tiles:
        return False
    prepare(agent, tile, feature, 0)
    if old != of.NONE:
        collapse(agent, tile)
        agent.counters[of.RESPECIALIZATIONS] += 1
        if options.criterion == of.EVIDENCE:
            agent.weights[tile, of.WEIGHT] += row[of.SUM] / row[of.COUNT] - path_sum(agent, tile)
    split(agent, tile, offer)
    note_selection(agent, options, tile)
    if options.criterion != of.EVIDENCE:
        fringe.restart(agent, tile)
    return True


@inline
def _count_shared_tiles(agent: Agent, actions: int) -> None:
    links, path = agent.links, agent.lists[of.TAKEN]
    for choice in range(actions):
        tile = int(agent.choices[choice, of.FINEST])
        while links[tile, of.DEPTH] >= agent.counters[of.PATH] or path[links[tile, of.DEPTH]] != tile:
            tile = links[tile, of.PARENT]
        agent.choices[choice, of.SHARED] = links[tile, of.DEPTH] + 1
