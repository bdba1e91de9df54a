"""Walk at random through PDDL problems beside two other simulators, and compare all that they see.

Each folder under the given ones that has a `domain.pddl` is one world, with every other `.pddl` file below it.
"""

import argparse
import contextlib
import io
import math
import random
import signal
import sys
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from plado.parser import parse_and_normalize
from plado.semantics.applicable_actions_generator import ApplicableActionsGenerator
from plado.semantics.goal_checker import GoalChecker
from plado.semantics.successor_generator import SuccessorGenerator
from plado.semantics.task import State, Task
from reference import Atom, Reference
from table import Row, print_table

import relrl

_RESTART = 0.02
_ENOUGH = 5  # An outcome's count is compared with the normal distribution only if its variance is so large.


class DisagreementError(Exception):
    """relrl and another simulator see different things."""


class Plado:
    """plado's view of a problem, with the methods of a `Reference`."""

    def __init__(self, domain: Path, problem: Path) -> None:
        parsed = parse_and_normalize(str(domain), str(problem))
        self._bonus = float(parsed[1].goal_reward.value_str) if parsed[1].goal_reward else 0
        self._task = task = Task(*parsed)
        self._legal, self._successors = ApplicableActionsGenerator(task), SuccessorGenerator(task)
        self._actions: dict[Atom, Any] = {}
        self.start, self.is_goal = task.initial_state, GoalChecker(task)

    def actions(self, state: State) -> set[Atom]:
        legal = {_words(self._task.dump_action(*action)): action for action in self._legal(state)}
        self._actions |= legal
        return set(legal)

    def outcomes(self, state: State, action: Atom) -> list[tuple[State, float, float]]:
        # plado gives no successor at all if no effect's condition holds.
        successors = self._successors(state, self._actions[action]) or [(state, 1)]
        return [(after, self._reward(state, after), float(probability)) for after, probability in successors]

    def facts(self, state: State) -> frozenset[Atom]:
        """Only those that can change."""
        dump = self._task.dump_fact
        return frozenset(_words(dump(index, args)) for index, atoms in enumerate(state.atoms) for args in atoms)

    def _reward(self, before: State, after: State) -> float:
        for index, function in enumerate(self._task.functions):
            if function.name == "total-cost":
                return float(before.fluents[index][()] - after.fluents[index][()])
            if function.name == "reward":
                return float(after.fluents[index][()] - before.fluents[index][()]) + self._bonus * self.is_goal(after)
        return -1


class Walk(NamedTuple):
    """What was compared. `deviations` has, in standard errors, how far each outcome's count is from its mean."""

    taken: list[Atom]
    goals: int
    deviations: list[float]


def walk_together(model: relrl.Model, peer: Plado | Reference, *, steps: int, seed: int) -> Walk:
    """Walk through a model's one problem, starting again now and then, or raise `DisagreementError`."""
    rng, world = random.Random(seed), relrl.Simulator(model, max_steps=steps)
    taken, goals, excess, variance = [], 0, Counter[Any](), Counter[Any]()
    facts, state = world.reset(seed).facts, peer.start
    _require(peer.facts(state) <= facts, "the start state")
    for _ in range(steps):
        legal = sorted(peer.actions(state))
        _require(sorted(world.legal_actions()) == legal, f"the legal actions after {len(taken)} steps")
        if not legal or rng.random() < _RESTART:
            facts, state = world.reset().facts, peer.start
            continue
        taken.append(action := rng.choice(legal))
        step, chances, successors = world.step(action), defaultdict[Any, float](float), {}
        for successor, reward, probability in peer.outcomes(state, action):
            outcome = peer.facts(state) ^ peer.facts(successor), round(reward, 9)
            chances[outcome] += probability
            successors[outcome] = successor
        seen = frozenset(step.facts ^ facts), round(step.reward, 9)
        _require(seen in successors, f"the outcome of {action}")
        facts, state = step.facts, successors[seen]
        _require(step.terminated == peer.is_goal(state), f"whether {action} reaches the goal")
        goals += step.terminated
        for place, (outcome, probability) in enumerate(chances.items()):
            excess[action[0], place] += (outcome == seen) - probability
            variance[action[0], place] += probability * (1 - probability)
    return Walk(taken, goals, [excess[key] / math.sqrt(variance[key]) for key in excess if variance[key] > _ENOUGH])


def _require(agreed: bool, what: str) -> None:
    if not agreed:
        raise DisagreementError(f"DIFFERS in {what}")


def _words(text: str) -> Atom:
    return tuple(text.strip("()").lower().split())


def _verdict(domain: Path, problem: Path, peer: type[Plado | Reference], options: Any) -> tuple[str, list[float]]:
    model = relrl.pddl(domain, problem)
    signal.alarm(options.seconds)
    try:
        with contextlib.redirect_stdout(io.StringIO()), contextlib.redirect_stderr(io.StringIO()):
            walk = walk_together(model, peer(domain, problem), steps=options.steps, seed=options.seed)
    except DisagreementError as error:
        return str(error), []
    except (Exception, SystemExit) as error:
        return f"cannot: {type(error).__name__}", []
    finally:
        signal.alarm(0)
    return f"agrees on {len(walk.taken)} steps", walk.deviations


def _time_out(*_: object) -> None:
    raise TimeoutError


def rows(options: Any, failures: list[Path]) -> Iterator[Row]:
    for domain in sorted(path for folder in options.folders for path in folder.rglob("domain.pddl")):
        for problem in sorted(set(domain.parent.rglob("*.pddl")) - {domain}):
            (plado, _), (reference, deviations) = (
                _verdict(domain, problem, each, options) for each in (Plado, Reference)
            )
            worst = max(map(abs, deviations), default=None)
            if not reference.startswith("agrees") or (worst or 0) > 4:
                failures.append(problem)
            name = problem.relative_to(domain.parent.parent).with_suffix("")
            yield {"problem": name, f"{'plado':22}": plado, f"{'reference':22}": reference, "worst deviation": worst}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("--steps", type=int, default=200, help="of each walk")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--seconds", type=int, default=120, help="the most that a walk may take")
    signal.signal(signal.SIGALRM, _time_out)
    failures: list[Path] = []
    print_table(rows(parser.parse_args(), failures), first_width=44)
    sys.exit(f"The reference does not confirm {len(failures)} of the problems." if failures else 0)


if __name__ == "__main__":
    main()
