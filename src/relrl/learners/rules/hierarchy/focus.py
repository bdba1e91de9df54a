"""Exploring a problem with one goal, where most objects have no part in it.

They stay in the state, so rules must tell them from the objects that matter. But an action on them counts as a dead
end, so they add no states.
"""

import itertools
from collections import defaultdict
from weakref import WeakKeyDictionary

from relrl.learners.rules.census import Census, Kind
from relrl.learners.rules.laboratory import Laboratory
from relrl.worlds.dynamics import Dynamics
from relrl.worlds.model import Problem
from relrl.worlds.names import names_in
from relrl.worlds.space import StateSpace

_MOST_KINDS = 4
_MOST_OBJECTS = 40


class FocusedLaboratory(Laboratory):
    """Sets aside as many kinds of bystander as leave a problem a plan."""

    def __init__(self, lab: Laboratory, census: Census) -> None:
        super().__init__(lab.domain, lab.states, lab.max_steps, lab.budget, lab.encoder)
        self._census = census
        self._set_aside: WeakKeyDictionary[Problem, frozenset[str]] = WeakKeyDictionary()

    def explore(self, problem: Problem, room: int = 1, dynamics: Dynamics | None = None) -> StateSpace | None:
        if problem in self._set_aside:
            return self._explore(problem, room, dynamics, self._set_aside[problem])
        groups, space = self._bystanders(problem), None
        too_few: list[frozenset[str]] = []
        for size in reversed(range(len(groups) + 1)):
            for aside in (frozenset[str]().union(*some) for some in itertools.combinations(groups, size)):
                if any(aside <= other for other in too_few):
                    continue
                space = self._explore(problem, room, dynamics, aside)
                if space is None:
                    too_few.append(aside)
                elif space.solvable:
                    self._set_aside[problem] = aside
                    return space
        return None if too_few else space

    def as_it_stands(self, problem: Problem) -> StateSpace | None:
        """Bystanders cost no states, and kill many accidental rules at once."""
        space = self.explore(problem) if len(problem.objects) <= _MOST_OBJECTS else None
        return space if space and space.solvable and self._set_aside[problem] else None

    def _bystanders(self, problem: Problem) -> list[set[str]]:
        """For each kind of which the goal singles out some objects, the others. Places on a map are not among them."""
        kinds, focus = self._census.kinds(problem), self._focus(problem)
        needed = focus | self._census.on_map(problem) | self.domain.signature.constants.keys()
        singled_out = {kinds[name] for name in focus}
        groups: dict[Kind, set[str]] = defaultdict(set)
        for name, kind in kinds.items():
            if kind in singled_out and name not in needed:
                groups[kind].add(name)
        return sorted(groups.values(), key=len, reverse=True)[:_MOST_KINDS]

    def _focus(self, problem: Problem) -> set[str]:
        """The goal's objects, and those that they determine by static facts."""
        focus, size = set(names_in(problem.goal)), 0
        links = [
            (name, {*fact[1:]} - {name})
            for fact in problem.facts
            if len(fact) > 2 and fact.key not in self.domain.fluents
            for position, name in enumerate(fact[1:])
            if self._census.is_determined((fact[0], position))
        ]
        while size < len(focus):
            size = len(focus)
            focus.update([name for name, others in links if others <= focus])
        return focus
