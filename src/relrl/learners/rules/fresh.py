"""Problems that the learner makes up, larger and more varied than its own, for accidental rules to fail on."""

import dataclasses
import functools
import itertools
import math
import random
from collections import Counter
from collections.abc import Sequence

from relrl.learners.rules import edits
from relrl.learners.rules.census import Census, Kind
from relrl.learners.rules.laboratory import Examiner, Laboratory
from relrl.logic.terms import Term
from relrl.worlds.goals import goal_facts
from relrl.worlds.model import Problem
from relrl.worlds.names import names_in

_MOST_OBJECTS = 60
_MOST_FACTS = 500
_SHARE_WALKED = 0.7
_SHARE_IN_HINDSIGHT = 0.6
_SHARE_SMALL = 0.6
_SHARE_RESTARTED = 0.5
_SHARE_NEW_GOAL = 0.25
_WALKS = 8


class Inventor:
    """Joins real problems, copies their objects, swaps their goals about and, if that can do no harm, walks at random.

    A problem's map, meaning its static links between objects of one kind, is left as it is.
    """

    def __init__(
        self, lab: Laboratory, census: Census, problems: Sequence[Problem], reversible: bool, rng: random.Random
    ) -> None:
        self._lab, self._census, self._rng = lab, census, rng
        self._problems = [problem for problem in problems if len(problem.facts) <= _MOST_FACTS]
        self._signature, self._fluents = lab.domain.signature, set(lab.domain.fluents)
        self._reversible, self._too_many_objects = reversible, math.inf
        self._walker = Examiner(None, lab) if reversible or lab.domain.has_chance else None
        counts = [Counter(census.kinds(problem).values()) for problem in self._problems]
        self._fewest = {kind: min(count[kind] for count in counts) for kind in itertools.chain(*counts)}
        self._unasked = functools.cache(census.never_asked_for)
        self._has_fixtures = any(map(self._fixtures, self._problems))
        self._names = (f"#{number}" for number in itertools.count())

    def invent(self, count: int) -> list[Problem]:
        """Up to so many problems, smallest first. Some may have no plan."""
        invented = [self._vary(self._rng.choice(self._problems)) for _ in range(count if self._problems else 0)]
        return sorted((p for p in invented if not self._lab.rules_out(p)), key=lambda problem: len(problem.objects))

    def _vary(self, problem: Problem) -> Problem:
        if self._lab.domain.has_chance and self._rng.random() < _SHARE_SMALL:
            # Only on a small problem can a needless risk be told from bad luck.
            return self._in_hindsight(self._rng.choice([self._problems[0], problem]))
        most_often = {self._join: 2, self._copy: 5, self._drop: 4, self._swap_goals: 8, self._drop_goal: 1}
        for change, times in (most_often | {self._move_fixture: 4} if self._has_fixtures else most_often).items():
            for _ in range(self._rng.randint(0, times)):
                self._lab.budget.spend(60_000 + 8_000 * len(problem.facts))
                changed = change(problem)
                problem = (changed and self._census.pruned(changed, roles=True)) or problem
        problem = self._with_new_kind_of_goal(problem)
        if self._reversible and self._rng.random() < _SHARE_WALKED:
            return self._walked(problem, 5 * len(problem.objects) + 1)
        if self._lab.domain.has_chance and self._rng.random() < _SHARE_IN_HINDSIGHT:
            return self._in_hindsight(problem)
        return problem

    def _with_new_kind_of_goal(self, problem: Problem) -> Problem:
        """Now and then, a goal gives its subject a kind of value that states do, though no real goal does."""
        kinds = self._census.kinds(problem)
        options = [
            (goal, Term(*goal[: place + 1], name, *goal[place + 2 :]))
            for goal in edits.ground_goals(problem, self._signature)
            if isinstance(goal, Term)
            for place in range(1, len(goal.args))
            if (unasked := self._unasked((goal.name, place)))
            for name, kind in kinds.items()
            if kind in unasked
        ]
        if not options or self._rng.random() > _SHARE_NEW_GOAL:
            return problem
        old, new = self._rng.choice(options)
        return dataclasses.replace(problem, goal=tuple(new if goal == old else goal for goal in problem.goal))

    def _walked(self, problem: Problem, most: int) -> Problem:
        assert self._walker
        steps = self._rng.randint(1, most)
        return self._walker.after(problem, self._rng.getrandbits(30), steps)

    def _in_hindsight(self, problem: Problem) -> Problem:
        """With a goal that some later state meets, so that it has a plan despite any dead ends."""
        wanted, steps = [goal.key for goal in problem.goal if isinstance(goal, Term)], 4 * len(problem.objects) + 1
        for _ in range(_WALKS):
            start = self._walked(problem, steps) if self._rng.random() < _SHARE_RESTARTED else problem
            met = [fact for fact in self._some_later_state(start, 2 * steps) if fact.key in wanted]
            goal = self._rng.sample(met, min(len(met), len(wanted)))
            if not set(goal) <= set(start.facts):
                return dataclasses.replace(start, goal=tuple(goal))
        return problem

    def _some_later_state(self, problem: Problem, steps: int) -> Sequence[Term]:
        """Any at all, if they can be listed: a random walk seldom gets far where there are dead ends."""
        small = len(problem.objects) < self._too_many_objects
        if space := small and self._lab.explore(problem):
            state = self._rng.randrange(len(space))
            return space.database.terms(space.states.atoms[space.states.start[state] : space.states.start[state + 1]])
        self._too_many_objects = min(self._too_many_objects, len(problem.objects))
        return self._walked(problem, steps).facts

    def _join(self, problem: Problem) -> Problem | None:
        other = self._rng.choice(self._problems)
        if len(problem.objects) + len(other.objects) > _MOST_OBJECTS or self._census.on_map(problem):
            return None
        names = {name: next(self._names) for name in self._movable(other)}
        return self._consistent(edits.joined(problem, edits.renamed(other, names)))

    def _copy(self, problem: Problem) -> Problem | None:
        name = self._pick(problem)
        return (
            self._consistent(edits.joined(problem, edits.renamed(problem, {name: next(self._names)}))) if name else None
        )

    def _drop(self, problem: Problem) -> Problem | None:
        """With fewer objects of a kind than any real problem has, there may be no plan."""
        name, kinds = self._pick(problem), self._census.kinds(problem)
        if not name or Counter(kinds.values())[kinds[name]] <= self._fewest.get(kinds[name], 0):
            return None
        smaller = edits.without(problem, {name})
        return None if self._census.misfits(smaller, roles=True) or self._lab.rules_out(smaller) else smaller

    def _pick(self, problem: Problem) -> str | None:
        """An object that is not on the map. Each kind is as likely as any other."""
        on_map, kinds = self._census.on_map(problem), self._census.kinds(problem)
        by_kind: dict[Kind, list[str]] = {}
        for name in self._movable(problem):
            if name not in on_map:
                by_kind.setdefault(kinds[name], []).append(name)
        return self._rng.choice(self._rng.choice(list(by_kind.values()))) if by_kind else None

    def _swap_goals(self, problem: Problem) -> Problem | None:
        kinds, movable = self._census.kinds(problem), self._movable(problem)
        wanted = set(names_in(problem.goal))
        if not (candidates := [name for name in movable if name in wanted]):
            return None
        name = self._rng.choice(candidates)
        other = self._rng.choice([other for other in movable if kinds[other] == kinds[name]])
        return dataclasses.replace(problem, goal=edits.renamed(problem, {name: other, other: name}).goal)

    def _move_fixture(self, problem: Problem) -> Problem | None:
        """Two places exchange what one static predicate says of them."""
        if not (fixtures := self._fixtures(problem)):
            return None
        (predicate, place), kinds = self._rng.choice(fixtures), self._census.kinds(problem)
        other = self._rng.choice([name for name in problem.objects if kinds[name] == kinds[place]])
        swapped = edits.renamed(problem, {place: other, other: place}).facts
        kept = [fact for fact in problem.facts if fact.name != predicate]
        moved = dataclasses.replace(problem, facts=(*kept, *(fact for fact in swapped if fact.name == predicate)))
        return None if self._census.misfits(moved, roles=True) or self._lab.rules_out(moved) else moved

    def _fixtures(self, problem: Problem) -> list[tuple[str, str]]:
        """The static predicates that give something its one place on the map, each with such a place."""
        links = self._census.map_of(problem)
        of_map, on_map = {link.name for link in links}, set(names_in(links))
        return [
            (fact.name, place)
            for fact in problem.facts
            if len(fact.args) > 1 and fact.key not in self._fluents and fact.name not in of_map
            for position, place in enumerate(fact[1:])
            if place in on_map and self._census.is_determined((fact.name, position))
        ]

    def _drop_goal(self, problem: Problem) -> Problem | None:
        goals = edits.ground_goals(problem, self._signature)
        return edits.without(problem, {self._rng.choice(goals)}) if goals else None

    def _consistent(self, problem: Problem) -> Problem:
        """Without the facts and goals that contradict earlier ones."""
        clashes = self._census.clashes(self._census.facts_and_goals(problem))
        facts = tuple(fact for fact in problem.facts if fact not in clashes)
        goal = tuple(goal for goal in problem.goal if clashes.isdisjoint(goal_facts(self._signature, (goal,))))
        return dataclasses.replace(problem, facts=facts, goal=goal)

    def _movable(self, problem: Problem) -> list[str]:
        fixed = edits.fixed_objects(problem, self._signature)
        return [name for name in problem.objects if name not in fixed]
