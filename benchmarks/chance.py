"""Train on each PPDDL domain of a benchmark folder, and compare the policy with the optimum of each test problem.

The optimum is the highest probability of reaching the goal. It comes from value iteration on the states that plado
lists, so it shares no code with relrl. `success` is over episodes, with the first match breaking ties; the range is
over the training seeds.
"""

import argparse
import tempfile
from array import array
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import suite
from plado.parser import parse_and_normalize
from plado.semantics.applicable_actions_generator import ApplicableActionsGenerator
from plado.semantics.goal_checker import GoalChecker
from plado.semantics.successor_generator import SuccessorGenerator
from plado.semantics.task import State, Task
from scramble import scramble_folder
from table import Row, print_table

import relrl


def optimum(domain: Path, problem: Path, most_states: int) -> tuple[float, int] | None:
    """The highest probability of reaching the goal, and the number of states, unless there are too many."""
    task = Task(*parse_and_normalize(str(domain), str(problem)))
    legal, successors, is_goal = ApplicableActionsGenerator(task), SuccessorGenerator(task), GoalChecker(task)
    waiting, numbers, goals = [task.initial_state], {_key(task.initial_state): 0}, []
    sources, choices, targets, probabilities = array("l"), array("l"), array("l"), array("d")
    while waiting:
        state = waiting.pop()
        number = numbers[_key(state)]
        if len(numbers) > most_states:
            return None
        if is_goal(state):
            goals.append(number)
            continue
        for action in legal(state):
            for successor, probability in successors(state, action):
                if (key := _key(successor)) not in numbers:
                    numbers[key] = len(numbers)
                    waiting.append(successor)
                choices.append(len(sources))
                targets.append(numbers[key])
                probabilities.append(probability)
            sources.append(number)
    chance = np.zeros(len(numbers))
    chance[goals] = 1
    while True:
        before = chance.copy()
        np.maximum.at(chance, sources, np.bincount(choices, chance[targets] * probabilities, len(sources)))
        if np.abs(chance - before).max() < 1e-12:
            return float(chance[0]), len(numbers)


def _key(state: State) -> str:
    return repr([sorted(atoms) for atoms in state.atoms])


def rows(folder: Path, options: argparse.Namespace) -> Iterator[Row]:
    for domain in suite.domains(folder, options.domains):
        file = domain / "domain.pddl"
        trainings = [relrl.train(relrl.pddl(file, domain / "training"), seed=seed) for seed in options.seeds]
        for problem in suite.problems(domain / "testing"):
            world, best = relrl.pddl(file, problem), optimum(file, problem, options.most_states)
            solved = [relrl.evaluate(each.policy, world, episodes=options.episodes).solved for each in trainings]
            yield {
                "domain": domain.name,
                "test problem": problem.stem,
                "states": best and best[1],
                "optimum, %": best and 100 * best[0],
                "success, %": _range([100 * count / options.episodes for count in solved], 1),
                "rules": _range([len(each.policy.rules) for each in trainings], 0),
                "train s": _range([each.learn_seconds for each in trainings], 1),
            }


def _range(values: list[float], digits: int) -> str:
    return " to ".join(dict.fromkeys(f"{value:.{digits}f}" for value in (min(values), max(values))))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="each subfolder has a domain.pddl, training/ and testing/")
    parser.add_argument("--domains", nargs="+", default=[], metavar="NAME", help="default: all")
    parser.add_argument("--seeds", nargs="+", type=int, default=[0], metavar="N", help="default: 0")
    parser.add_argument("--episodes", type=int, default=10_000, metavar="N", help="default: 10000")
    parser.add_argument("--most-states", type=int, default=100_000, metavar="N", help="default: 100000")
    parser.add_argument("--scramble", action="store_true", help="replace every name, and shuffle every order")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scrambled:
        if options.scramble:
            scramble_folder(options.folder, Path(scrambled), options.seeds[0], options.domains)
        print_table(rows(Path(scrambled) if options.scramble else options.folder, options), 16)


if __name__ == "__main__":
    main()
