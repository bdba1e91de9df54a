"""PDDL's numbers: costs, rewards and probabilities."""

import math
import re

from relrl import limits
from relrl.worlds.model import PROBABILITY_ROUNDING
from relrl.worlds.pddl.syntax import FlawError, Node, word

TOTAL_COST, REWARD = "total-cost", "reward"

_DECIMAL = r"(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:e[-+]?[0-9]+)?"
_NUMBER = re.compile(f"([-+]?{_DECIMAL})(?:/({_DECIMAL}))?")


def number(node: Node, index: int, rule: str, least: float = -math.inf, most: float = math.inf) -> float:
    """A decimal or a fraction, within bounds. The `rule` says what they are."""
    text = word(node, index, "a number")
    parts = _NUMBER.fullmatch(text)
    value = float(parts[1]) / (float(parts[2] or 1) or math.nan) if parts else math.nan
    if not (least <= value <= most and math.isfinite(value)):
        raise FlawError(f"{rule}, not '{text}'.", node, index)
    return int(value) if value.is_integer() else value


def cost(node: Node, index: int) -> float:
    return _amount(node, index, "a cost must be a number that is 0 or more", least=0)


def reward(node: Node, index: int) -> float:
    return _amount(node, index, "a reward must be a number", least=-math.inf)


def _amount(node: Node, index: int, rule: str, least: float) -> float:
    if abs(amount := number(node, index, rule, least)) >= limits.RETURN:
        raise FlawError(f"the limit on a cost or a reward is {limits.RETURN:g}.", node, index)
    return amount


def alternatives(node: Node) -> list[tuple[float, int]]:
    """Each probability of `(probabilistic p1 x1 p2 x2 ...)`, with the index of what it is the probability of."""
    found = []
    for index in range(1, max(2, len(node)), 2):
        if node[index : index + 1] and isinstance(node[index], list):
            raise FlawError("expected a probability, as a number such as 0.4 or 2/5.", node, index)
        found.append((number(node, index, "a probability must be a number from 0 to 1", 0, 1), index + 1))
    if len(node) % 2 == 0:
        raise FlawError("expected what happens with this probability.", node, len(node) - 1)
    if (total := math.fsum(probability for probability, _ in found)) > 1 + PROBABILITY_ROUNDING:
        raise FlawError(f"the probabilities add up to {total:.10g}, which is more than 1.", node, 0)
    return found
