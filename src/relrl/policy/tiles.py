"""A hierarchical tile coding as a policy: Q is the sum of the weights of all the tiles that hold, coarse and fine."""

import itertools
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property

from relrl.logic.printer import format_body, format_rule
from relrl.logic.terms import Argument, Body, Compare, Literal, Not, Or, Rule, Term, Var, substitute, variables
from relrl.policy.features import BOOLEAN, ENUMERATED, Case, Feature
from relrl.policy.policy import Tiers
from relrl.worlds.goals import any_arguments

SECTION, TILE, STEPS = "tiles", "tile", "steps"


@dataclass(frozen=True)
class Tile:
    """A weight, and perhaps a split into one finer tile for each cell of a feature."""

    weight: float
    feature: Feature | None = None
    threshold: float = 0
    children: tuple["Tile", ...] = ()

    def condition(self, cell: int) -> Literal:
        """How a child is told from the others, in terms of the feature's name."""
        assert self.feature
        name = self.feature.name
        if self.feature.kind == BOOLEAN:
            return Not((Term(name),)) if cell else Term(name)
        if self.feature.kind == ENUMERATED:
            return Compare("=", name, self.feature.values[cell])
        return Compare(">=" if cell else "<", name, self.threshold)

    def walk(self, conditions: Body = (), above: float = 0) -> Iterator[tuple["Tile", Body, float]]:
        """This tile and all within it, each with its conditions and the sum of the weights down to it."""
        yield self, conditions, above + self.weight
        for cell, child in enumerate(self.children):
            yield from child.walk((*conditions, self.condition(cell)), above + self.weight)


@dataclass(frozen=True)
class TileCoding:
    """The legal action with the highest Q is taken."""

    root: Tile
    steps: int = 0
    """How long it has been trained."""
    _tiers: dict[object, Tiers] = field(default_factory=dict, compare=False, repr=False)

    @cached_property
    def features(self) -> tuple[Feature, ...]:
        """Those that it splits on."""
        return tuple({tile.feature.name: tile.feature for tile, _, _ in self.root.walk() if tile.feature}.values())

    @cached_property
    def size(self) -> int:
        """The number of weights."""
        return sum(1 for _ in self.root.walk())

    @property
    def summary(self) -> str:
        return f"{self.size:,} tile{'s' * (self.size != 1)}"

    @property
    def tests(self) -> tuple[Rule, ...]:
        return tuple(rule for feature in self.features for rule in feature.rules)

    def tiers(self, actions: Mapping[str, int], calls: Mapping[str, int]) -> Tiers:
        """A rule for each action and each region in which the same tiles hold, from the highest Q down."""
        key = *actions.items(), *calls.items()
        if key not in self._tiers:
            by_value = defaultdict(list)
            for regions in self.regions(dict(key)):
                for value, body in regions.within(self.root, (), 0):
                    by_value[value].append(Rule(regions.action, body, regions.where))
            self._tiers[key] = tuple(tuple(by_value[value]) for value in sorted(by_value, reverse=True))
        return self._tiers[key]

    def regions(self, actions: Mapping[str, int]) -> Iterator["Regions"]:
        """The tiles as each kind of action sees them, given the arities of all."""
        cases = {feature.name: list(feature.cases(actions)) for feature in self.features}
        return (Regions(Term(name, *any_arguments(arity)), cases) for name, arity in actions.items())

    def sections(self) -> Mapping[str, list[str]]:
        tiles = (Rule(Term(TILE, tile.weight), conditions) for tile, conditions, _ in self.root.walk())
        return {
            SECTION: [
                "% The legal action with the highest Q is taken. Q is the sum of the weights of the tiles that hold.",
                *map(format_rule, (*tiles, *self.tests, Rule(Term(STEPS, self.steps)))),
            ]
        }

    def __str__(self) -> str:
        lines = [f"{'weight':>9} {'Q':>9}"]
        for tile, conditions, value in self.root.walk():
            test = "|  " * (len(conditions) - 1) + format_body(conditions[-1:]) if conditions else "any action"
            lines.append(f"{tile.weight:+9.4g} {value:9.4g}  {test}")
        return "\n".join([*lines, *["", "% features"] * bool(self.features), *map(format_rule, self.tests)])


class Regions:
    """Tiles' conditions as queries about one action."""

    def __init__(self, action: Term, cases: Mapping[str, list[Case]]) -> None:
        self.action = action
        self._cases = {name: [case for case in own if case.action.key == action.key] for name, own in cases.items()}
        self.where = next((case.where for own in self._cases.values() for case in own), None)
        self._known: dict[tuple[str, float], list[Body | None]] = {}
        self._copies = itertools.count(1)

    def within(self, tile: Tile, body: Body, above: float) -> Iterator[tuple[float, Body]]:
        value = above + tile.weight
        if not tile.feature:
            yield value, body
            return
        *cells, no_cell = self.cells(tile.feature, tile.threshold)
        for child, test in zip(tile.children, cells, strict=True):
            if test is not None:
                yield from self.within(child, (*body, *test), value)
        if no_cell is not None:
            yield value, (*body, *no_cell)

    def cells(self, feature: Feature, threshold: float) -> list[Body | None]:
        """The query of each cell, and last of being in none. None for what cannot be."""
        if (feature.name, threshold) not in self._known:
            self._known[feature.name, threshold] = self._cells(feature, threshold)
        return self._known[feature.name, threshold]

    def _cells(self, feature: Feature, threshold: float) -> list[Body | None]:
        if feature.kind == BOOLEAN:
            return [self._some(feature), _unless(self._some(feature)), None]
        if feature.is_numeric:
            high = _both(self._some(feature), _unless(self._some(feature, "<", threshold)))
            return [self._some(feature, "<", threshold), high, _unless(self._some(feature))]
        cells: list[Body | None] = []
        none_earlier: Body | None = ()
        for value in feature.values:
            cells.append(_both(self._some(feature, "=", value), none_earlier))
            none_earlier = _both(none_earlier, _unless(self._some(feature, "=", value)))
        return [*cells, none_earlier]

    def _some(self, feature: Feature, operator: str = "", constant: Argument = 0) -> Body | None:
        """That the feature has a value, which compares so with a constant."""
        branches = []
        for action, value, body, _ in self._cases[feature.name]:
            if operator == "=" and not isinstance(value, Var):
                if value != constant:
                    continue
            elif operator and value is not None:
                body = *body, Compare(operator, value, constant)
            branches.append(self._about_the_action(action, body))
        return branches[0] if len(branches) == 1 else (Or(tuple(branches)),) if branches else None

    def _about_the_action(self, pattern: Term, body: Body) -> Body:
        copy = next(self._copies)
        names: dict[Var, Argument] = {variable: Var(f"{variable.name}#{copy}") for variable in variables(body)}
        equalities = []
        for position, (argument, parameter) in enumerate(zip(pattern.args, self.action.args, strict=True)):
            if isinstance(argument, Var) and argument not in pattern.args[:position]:
                names[argument] = parameter
            else:
                equalities.append(Compare("=", parameter, substitute(argument, names)))
        return *equalities, *substitute(body, names)


def _both(first: Body | None, second: Body | None) -> Body | None:
    return None if first is None or second is None else (*first, *second)


def _unless(query: Body | None) -> Body | None:
    return () if query is None else (Not(query),) if query else None
