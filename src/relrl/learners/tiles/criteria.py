"""The paper's criteria (Bloch and Laird, section 3), and a random one as a control.

Each scores a tile's offers. A leaf is split on the best. A split tile runs the same criterion again at each visit, and
respecializes when its own feature is no longer the best.
"""

import math

from relrl.kernels import Indices, Reals, Words, inline
from relrl.learners.tiles import layout as of
from relrl.learners.tiles.fringe import cell_at, no_cell
from relrl.learners.tiles.layout import Agent, Options
from relrl.learners.tiles.matching import measure
from relrl.learners.tiles.selection import boost, is_available
from relrl.learners.tiles.tree import path_sum
from relrl.logic.engine.store import random_below, random_fraction

# The authors' values.
_SPLIT_VISITS, _UNSPLIT_VISITS = 30, 100
_CATDE_DEVIATIONS = 0.84155


@inline
def best_scored(heap: Words, agent: Agent, options: Options, tile: int) -> int:
    """The offer that a tile should be split on, in place of any split that it has, or 0.

    The coarsest level of a numeric feature goes before any refinement. Ties go to the incumbent, or else by lot.
    """
    row, links = agent.fringes[tile], agent.links
    incumbent = 0 if links[tile, of.FEATURE] == of.NONE else links[tile, of.INCUMBENT]
    if links[tile, of.VISITS] < (_UNSPLIT_VISITS if incumbent else _SPLIT_VISITS):
        return 0
    best, highest, lowest, ties, offer = 0, -math.inf, math.inf, 0, of.FIRST_OFFER
    while offer < links[tile, of.END]:
        is_candidate = offer == incumbent or is_available(options, row, offer)
        if is_candidate and not incumbent:
            cell = cell_at(agent, row, offer, agent.measures[int(row[offer + of.OFFERED]), of.MEASURE])
            is_candidate = cell != no_cell(row, offer)
            if options.criterion == of.CATDE:
                is_candidate &= row[cell + of.COUNT] >= _SPLIT_VISITS and _is_outlier(agent, row[cell + of.ERROR])
            elif is_candidate and row[cell + of.COUNT] < _SPLIT_VISITS:
                return 0
        level = row[offer + of.LEVEL] if options.criterion in (of.CATDE, of.VALUE) else 0.0
        if is_candidate and level <= lowest:
            score = _score(heap, options, row, offer, links[tile, of.VISITS])
            if level < lowest or score > highest:
                best, highest, lowest, ties = offer, score, level, 1
            elif score == highest and best != incumbent:
                ties += 1
                best = offer if offer == incumbent or not random_below(heap, ties) else best
        offer += int(row[offer + of.SIZE])
    return 0 if best == incumbent else best


@inline
def _score(heap: Words, options: Options, row: Reals, offer: int, visits: int) -> float:
    if options.criterion == of.RANDOM:
        return random_fraction(heap) + boost(options, row, offer)
    if options.criterion == of.POLICY:
        return row[offer + of.CHANGE] / visits + boost(options, row, offer)
    error, low, high = 0.0, math.inf, -math.inf
    for cell in range(offer + of.FIRST_CELL, no_cell(row, offer), of.CELL_SIZE):
        error = max(error, row[cell + of.ERROR])
        low, high = min(low, row[cell + of.ESTIMATE]), max(high, row[cell + of.ESTIMATE])
    return (error if options.criterion == of.CATDE else high - low) * (1 + boost(options, row, offer))


@inline
def _is_outlier(agent: Agent, error: float) -> bool:
    """Whether a cumulative error is high among those of all the cells that leaves have had."""
    count, total = agent.totals[of.POPULATION], agent.totals[of.ERRORS]
    variance = max(agent.totals[of.SQUARED_ERRORS] - total**2 / count, 0.0) / (count - 1)
    return error > total / count + _CATDE_DEVIATIONS * math.sqrt(variance)


@inline
def add_policy_changes(code: Words, heap: Words, agent: Agent, tile: int, actions: Indices) -> None:
    """Add to each offer how far the greedy actions of this state would move, if a leaf here were split on it.

    The distance between two sets of actions is the size of their symmetric difference over the sum of their sizes.
    """
    row, choices, depth = agent.fringes[tile], agent.choices, agent.links[tile, of.DEPTH]
    unsplit, outside, others, within = path_sum(agent, tile), -math.inf, 0, 0
    for choice in range(len(actions)):
        if choices[choice, of.SHARED] > depth:
            within += 1
        else:
            outside, others = best_and_ties(outside, others, choices[choice, of.Q])
    offer = of.FIRST_OFFER
    while offer < agent.links[tile, of.END]:
        if row[offer + of.JUDGED] != agent.counters[of.DECISIONS] and row[offer + of.CUT] == row[offer + of.CUT]:
            best, ties = -math.inf, 0
            for choice in range(len(actions)):
                if choices[choice, of.SHARED] > depth:
                    value = measure(code, heap, agent, int(row[offer + of.OFFERED]), actions[choice])
                    estimate = row[cell_at(agent, row, offer, value) + of.ESTIMATE] if value == value else unsplit
                    best, ties = best_and_ties(best, ties, estimate)
            inside_now, outside_now = within * (unsplit >= outside), others * (outside >= unsplit)
            inside_then, outside_then = ties * (best >= outside), others * (outside >= best)
            difference = abs(inside_now - inside_then) + abs(outside_now - outside_then)
            row[offer + of.CHANGE] += difference / (inside_now + outside_now + inside_then + outside_then)
            row[offer + of.JUDGED] = agent.counters[of.DECISIONS]
        offer += int(row[offer + of.SIZE])


@inline
def best_and_ties(best: float, ties: int, value: float) -> tuple[float, int]:
    """The highest value so far and how often it has come, after one more."""
    return (value, 1) if value > best else (best, ties + (value == best))
