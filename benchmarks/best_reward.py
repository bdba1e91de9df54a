"""The best reward per episode that any agent can expect on blocks:distractors, by value iteration."""

import itertools
from collections import Counter

from table import print_table

BLOCKS = "abcd"


def placed(towers, block):
    """The arrangements with one more block: on each tower, or on the table."""
    return [towers - {tower} | {tower + block} for tower in [*towers, ""]]


def arrangements(order):
    """The chance of each, when the blocks are put down in turn."""
    chances = Counter({frozenset(): 1.0})
    for block in order:
        before, chances = chances, Counter()
        for towers, chance in before.items():
            chances.update(dict.fromkeys(placed(towers, block), chance / (len(towers) + 1)))
    return chances


def successors(towers):
    moves = (placed(towers - {tower} | {tower[:-1]} - {""}, tower[-1]) for tower in towers)
    return [after for after in itertools.chain.from_iterable(moves) if after != towers]


def steps_to(goal, moves, epsilon):
    steps = dict.fromkeys(moves, 0.0)
    for _ in range(100):
        for state in (state for state in moves if not goal <= state):
            after = [steps[successor] for successor in moves[state]]
            steps[state] = 1 + (1 - epsilon) * min(after) + epsilon * sum(after) / len(after)
    return steps


def best_reward(goal_blocks, epsilon):
    starts = sum(map(arrangements, itertools.permutations(BLOCKS)), Counter())
    moves = {state: successors(state) for state in starts}
    shuffles = [arrangements(order) for order in itertools.permutations(BLOCKS[:goal_blocks])]
    steps = {goal: steps_to(goal, moves, epsilon) for goal in set().union(*shuffles)}
    total = 0.0
    for (start, weight), goals in itertools.product(starts.items(), shuffles):
        unmet = {goal: chance for goal, chance in goals.items() if not goal <= start}
        total += weight * sum(chance * steps[goal][start] for goal, chance in unmet.items()) / sum(unmet.values())
    return -total / starts.total() / len(shuffles)


if __name__ == "__main__":
    print_table({"goal blocks": n, "greedy": best_reward(n, 0), "epsilon 0.1": best_reward(n, 0.1)} for n in (3, 4))
