"""Random changes to problems that keep them like the real ones."""

import dataclasses
import functools
import itertools
import random
from collections import Counter
from collections.abc import Sequence

from relrl.learners.rules import edits
from relrl.learners.rules.census import Census, Kind
from relrl.learners.rules.derived.definitions import Background
from relrl.learners.rules.derived.routes import routes
from relrl.learners.rules.laboratory import Laboratory
from relrl.logic.terms import Term
from relrl.worlds.goals import goal_facts
from relrl.worlds.model import Problem
from relrl.worlds.names import names_in

_MOST_OBJECTS = 60
_SHARE_NEW_GOAL = 0.25


class Mutator:
    """Joins problems, copies and drops their objects, and moves their goals and fixtures about.

    A problem's map, meaning its static links between objects of one kind, is left as it is unless it is `glued`.
    """

    def __init__(self, lab: Laboratory, census: Census, problems: Sequence[Problem], rng: random.Random) -> None:
        self._lab, self._census, self._problems, self._rng = lab, census, problems, rng
        self._signature, self._fluents = lab.domain.signature, set(lab.domain.fluents)
        counts = [Counter(census.kinds(problem).values()) for problem in problems]
        self._fewest = {kind: min(count[kind] for count in counts) for kind in itertools.chain(*counts)}
        self._unasked = functools.cache(census.never_asked_for)
        self._names = (f"#{number}" for number in itertools.count())
        self._most_often = {self._join: 2, self._copy: 5, self._drop: 4, self._swap_goals: 8, self._drop_goal: 1}
        if any(map(self._fixtures, problems)):
            self._most_often[self._move_fixture] = 4
        self.has_idle_map = not any(routes(Background(lab.domain, ()))) and any(map(census.map_of, problems))
        """Whether there is a map that nothing moves along, so that any two can be made one."""

    def mutated(self, problem: Problem) -> Problem:
        for change, times in self._most_often.items():
            for _ in range(self._rng.randint(0, times)):
                self._lab.budget.spend(60_000 + 8_000 * len(problem.facts))
                changed = change(problem)
                problem = (changed and self._census.pruned(changed, roles=True)) or problem
        return self._with_new_kind_of_goal(problem)

    def glued(self, problem: Problem, other: Problem) -> Problem:
        """Side by side, and with one object in common if that looks real. Chains of links then grow longer."""
        both = self._beside(problem, other)
        kinds, movable = self._census.kinds(both), self._movable(both)
        pairs = [
            (new, old) for new in movable for old in movable if new not in problem.objects and old in problem.objects
        ]
        pairs = [(new, old) for new, old in pairs if kinds[new] == kinds[old]]
        glued = self._consistent(edits.renamed(both, dict(self._rng.sample(pairs, min(1, len(pairs))))))
        return both if self._census.misfits(glued, roles=True) else glued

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

    def _join(self, problem: Problem) -> Problem | None:
        return None if self._census.on_map(problem) else self._beside(problem, self._rng.choice(self._problems))

    def _beside(self, problem: Problem, other: Problem) -> Problem:
        if len(problem.objects) + len(other.objects) > _MOST_OBJECTS:
            return problem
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
