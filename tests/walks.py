"""Random walks that our simulator and plado take together, comparing all that they see."""

import random
from collections import Counter, defaultdict

from plado.parser import parse_and_normalize
from plado.semantics.applicable_actions_generator import ApplicableActionsGenerator
from plado.semantics.goal_checker import GoalChecker
from plado.semantics.successor_generator import SuccessorGenerator
from plado.semantics.task import Task

from relrl.worlds.simulator import Simulator


class Plado:
    """plado's view of a problem, in our terms."""

    def __init__(self, domain, problem):
        self._task = task = Task(*parse_and_normalize(str(domain), str(problem)))
        self._legal, self._successors = ApplicableActionsGenerator(task), SuccessorGenerator(task)
        self.start, self.is_goal = task.initial_state, GoalChecker(task)

    def actions(self, state):
        return {_words(self._task.dump_action(*action)): action for action in self._legal(state)}

    def successor(self, state, action):
        [(successor, _)] = self._successors(state, action)
        return successor

    def successors(self, state, action):
        return list(self._successors(state, action))

    def distribution(self, state, action):
        """The probability of each set of facts that an action leads to."""
        found = Counter()
        for successor, probability in self.successors(state, action):
            found[frozenset(self.facts(successor))] += float(probability)
        return dict(found)

    def facts(self, state):
        return {_words(self._task.dump_fact(index, args)) for index, atoms in enumerate(state.atoms) for args in atoms}

    def total_cost(self, state):
        """The cost so far, or None if the domain has no costs."""
        names = [function.name for function in self._task.functions]
        return float(state.fluents[names.index("total-cost")][()]) if "total-cost" in names else None


def outcomes_of(space):
    """Each state's facts, with the probability of each set of facts that each of its actions leads to."""
    start, atoms = space.states
    states = [frozenset(space.database.terms(atoms[start[s] : start[s + 1]])) for s in range(len(space))]
    found = [defaultdict(Counter) for _ in states]
    edges = space.edges
    for source, target, action, probability in zip(
        edges.source, edges.target, space.database.terms(edges.action), edges.probability, strict=True
    ):
        found[source][action][states[target]] += probability
    return list(zip(states, found, strict=True))


def walk_together(model, peer, *, steps, seed):
    """Walk, starting again now and then. Returns the actions that were taken, and how many reached a goal."""
    rng = random.Random(seed)
    world, state, taken, goals = Simulator(model), peer.start, [], 0
    for _ in range(steps):
        legal = peer.actions(state)
        assert sorted(world.legal_actions()) == sorted(legal)
        if not legal or rng.random() < 0.02:
            world.reset()
            state = peer.start
            continue
        taken.append(action := rng.choice(sorted(legal)))
        before, state, step = peer.total_cost(state), peer.successor(state, legal[action]), world.step(action)
        assert {fact for fact in step.facts if fact.key in model.domain.fluents} == peer.facts(state)
        assert step.terminated == peer.is_goal(state)
        assert step.reward == (-1 if before is None else before - peer.total_cost(state))
        goals += step.terminated
    return taken, goals


def _words(text):
    return tuple(text.strip("()").lower().split())
