"""A model whose goals are random instances of a subgoal, for learning a subroutine."""

import itertools
import random
from collections.abc import Container, Iterator, Mapping, Sequence
from dataclasses import replace

from relrl.errors import InputError
from relrl.logic.rewriting import with_names
from relrl.logic.terms import Argument, Rule, Term, substitute, variables
from relrl.worlds.dynamics import ACTION, Dynamics
from relrl.worlds.model import Model, Problem
from relrl.worlds.subgoal_rules import check_subgoal, instances, parameter_types

_DRAWS = 100
"""So many draws of objects are tried on a problem, and so many problems in a row may yield no instance."""


class Instances(Model):
    """Another model's starts. Each episode draws objects for the subgoal's parameters, such that it is false.

    They swap names with the first objects of their types, so that a learner meets the same situation by the same names.
    """

    def __init__(self, model: Model, subgoal: Rule) -> None:
        check_subgoal(subgoal, model.domain.signature, model.domain.axioms)
        self.model, self.domain, self.subgoal = model, model.domain, subgoal
        self._dynamics = Dynamics(self.domain)
        self._legal = self._dynamics.program.compile([instances(subgoal, self.domain.signature)], space=ACTION)

    def problems(self, seed: int = 0) -> Sequence[Problem]:
        """As many as make an evaluation, without repeats."""
        drawn = itertools.islice(self.episodes(seed), self.default_episodes)
        return list({(problem.path, problem.facts, problem.goal): problem for problem in drawn}.values())

    def episodes(self, seed: int = 0) -> Iterator[Problem]:
        rng, failures = random.Random(f"instances {seed}"), 0
        for problem in self.model.episodes(seed):
            posed = self._pose(problem, rng)
            failures = 0 if posed else failures + 1
            if failures > _DRAWS:
                raise InputError(
                    "the subgoal holds from the start, for all objects that were tried.", self.subgoal.where
                )
            if posed:
                yield posed

    @property
    def default_episodes(self) -> int:
        return max(self.model.default_episodes, _DRAWS)

    @property
    def backgrounds(self) -> Mapping[str, tuple[Rule, ...]]:
        return self.model.backgrounds

    def _pose(self, problem: Problem, rng: random.Random) -> Problem | None:
        signature, head, state = self.domain.signature, self.subgoal.head, self._dynamics.start(problem)
        choices = [
            [name for name, own in problem.objects.items() if type_ in signature.supertypes(own)]
            for type_ in parameter_types(self.subgoal, signature)
        ]
        for _ in range(_DRAWS if all(choices) else 0):
            call = Term(head.name, *map(rng.choice, choices))
            if state.holds(self._legal, given=int(state.atoms([call], ACTION)[0])):
                goal = substitute(self.subgoal.body, dict(zip(variables(head), call.args, strict=True)))
                return _with_first_names(replace(problem, goal=goal), call.args, signature.constants)
        return None


def _with_first_names(problem: Problem, chosen: Sequence[Argument], constants: Container[str]) -> Problem:
    names: dict[Argument, str] = {}
    for type_ in dict.fromkeys(problem.objects.values()):
        alike = [name for name, own in problem.objects.items() if own == type_ and name not in constants]
        names.update(zip(dict.fromkeys([*(name for name in chosen if name in alike), *alike]), alike, strict=True))
    facts, numbers, goal = with_names((problem.facts, problem.numbers, problem.goal), names)
    return replace(problem, facts=facts, numbers=numbers, goal=goal)
