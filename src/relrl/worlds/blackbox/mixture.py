"""Several worlds of one kind, such as those of several sizes, as one."""

import itertools
import random
from collections.abc import Iterable, Iterator, Mapping, Sequence

from relrl.errors import InputError, Location
from relrl.logic.terms import Rule, Term
from relrl.worlds.blackbox.wrapping import domain_of, guarded
from relrl.worlds.model import Model, Problem
from relrl.worlds.world import BlackBox, Start, Step, World


def mixture(worlds: Iterable[Model | World]) -> Model | World:
    """A world whose episodes come from each of these in turn. They are all models, or all black boxes."""
    parts = [world if isinstance(world, Model) else guarded(world) for world in worlds]
    if not parts:
        raise InputError("a mixture needs at least one world.")
    if len({isinstance(part, Model) for part in parts}) > 1:
        raise InputError("models and black boxes cannot be mixed. Wrap each model in relrl.Simulator.")
    if any(domain_of(part) != domain_of(parts[0]) for part in parts):
        raise InputError("the worlds of a mixture must have the same signature, and models the same actions.")
    if len(parts) == 1:
        return parts[0]
    models = [part for part in parts if isinstance(part, Model)]
    return _Models(models) if models else BlackBoxes([part for part in parts if isinstance(part, BlackBox)])


def _seeds(seed: int, count: int) -> list[int]:
    """Parts with one seed would all have the same luck."""
    chance = random.Random(seed)
    return [chance.getrandbits(31) for _ in range(count)]


class _Models(Model):
    def __init__(self, models: Sequence[Model]) -> None:
        self._models, self.domain = models, models[0].domain

    def problems(self, seed: int = 0) -> Sequence[Problem]:
        return [problem for model, own in self._seeded(seed) for problem in model.problems(own)]

    def episodes(self, seed: int = 0) -> Iterator[Problem]:
        return map(next, itertools.cycle([model.episodes(own) for model, own in self._seeded(seed)]))

    @property
    def default_episodes(self) -> int:
        return len(self._models) * max(model.default_episodes for model in self._models)

    @property
    def backgrounds(self) -> Mapping[str, tuple[Rule, ...]]:
        return self._models[0].backgrounds

    def _seeded(self, seed: int) -> Iterator[tuple[Model, int]]:
        return zip(self._models, _seeds(seed, len(self._models)), strict=True)


class BlackBoxes(BlackBox):
    """Passes each call on to the part whose turn it is."""

    _turn: int
    _seeds: Iterator[int]

    def __init__(self, parts: Sequence[BlackBox]) -> None:
        super().__init__(parts[0].signature, parts[0])
        self.parts, self._current = parts, parts[0]
        self._begin(0)

    def place(self, method: str) -> Location | None:
        return self._current.place(method)

    def limited(self, max_steps: int) -> "BlackBoxes":
        return BlackBoxes([part.limited(max_steps) for part in self.parts])

    @property
    def discount(self) -> float:
        return self._current.discount

    @property
    def solved(self) -> bool | None:
        return self._current.solved

    def reset(self, seed: int | None = None) -> Start:
        if seed is not None:
            self._begin(seed)
        self._current, self._turn = self.parts[self._turn], (self._turn + 1) % len(self.parts)
        return self._current.reset(next(self._seeds, None))

    def legal_actions(self) -> Sequence[Term]:
        return self._current.legal_actions()

    def step(self, action: Term) -> Step:
        return self._current.step(action)

    def _begin(self, seed: int) -> None:
        self._turn, self._seeds = 0, iter(_seeds(seed, len(self.parts)))
