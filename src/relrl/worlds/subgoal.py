"""A model with another goal in place of its own."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from weakref import WeakKeyDictionary

from relrl.errors import InputError, Location, did_you_mean
from relrl.logic.reader import parse_query
from relrl.logic.strata import Definitions
from relrl.logic.terms import Body, Rule, Term
from relrl.worlds.model import Model, Problem, Source
from relrl.worlds.names import atoms_in, names_in, require_predicates, state_predicates

_WHERE = Location("<goal>")


def with_goal(world: Model, goal: str | Body) -> Model:
    """The same world, where every problem's goal is a query such as `"on(a, X), not clear(a)"`.

    Its variables are existential. Policies see its ground literals, as `goal_p` and `goal_not_p` facts.
    """
    body = parse_query(goal, _WHERE.file) if isinstance(goal, str) else tuple(goal)
    signature, axioms = world.domain.signature, world.domain.axioms
    require_predicates(body, state_predicates(signature, axioms), signature.name, _WHERE)
    Definitions(axioms).clauses(Rule(Term("goal"), body, _WHERE))  # Refuses a variable that nothing binds.
    return Subgoal(world.model if isinstance(world, Subgoal) else world, body)


class Subgoal(Model):
    """Another model's problems, each with the same goal."""

    def __init__(self, model: Model, goal: Body) -> None:
        self.model, self.domain, self._goal = model, model.domain, goal
        # Problems compare by identity, so one that comes up again must be the same object.
        self._posed: WeakKeyDictionary[Problem, Problem] = WeakKeyDictionary()

    def problems(self, seed: int = 0) -> Sequence[Problem]:
        return [self.pose(problem) for problem in self.model.problems(seed)]

    def sources(self, seed: int = 0) -> list[Source]:
        return [Source(path, partial(self._read, read)) for path, read in self.model.sources(seed)]

    def episodes(self, seed: int = 0) -> Iterator[Problem]:
        return map(self.pose, self.model.episodes(seed))

    @property
    def default_episodes(self) -> int:
        return self.model.default_episodes

    @property
    def backgrounds(self) -> Mapping[str, tuple[Rule, ...]]:
        return self.model.backgrounds

    def pose(self, problem: Problem) -> Problem:
        """One of the other model's problems, with this goal."""
        if problem not in self._posed:
            for name in names_in(self._goal):
                if name not in problem.objects:
                    cause = f"'{name}' is not an object of problem '{problem.path or problem.name}'."
                    raise InputError(cause + did_you_mean(name, problem.objects), _WHERE)
            self._check_types(problem)
            self._posed[problem] = replace(problem, goal=self._goal)
        return self._posed[problem]

    def _read(self, read: Callable[[], Problem]) -> Problem:
        return self.pose(read())

    def _check_types(self, problem: Problem) -> None:
        signature = self.domain.signature
        for atom in atoms_in(self._goal):
            for place, (name, wanted) in enumerate(
                zip(atom.args, signature.predicates.get(atom.name, ()), strict=False), 1
            ):
                if isinstance(name, str) and wanted not in signature.supertypes(type_ := problem.objects[name]):
                    cause = (
                        f"'{name}' has the type {type_}, but argument {place} of '{atom.name}' has the type {wanted}."
                    )
                    raise InputError(cause, _WHERE)
