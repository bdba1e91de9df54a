"""A tile coding from its section of a policy file."""

from collections import defaultdict
from collections.abc import Iterable, Mapping

from relrl import limits
from relrl.errors import InputError, did_you_mean
from relrl.logic.printer import format_body
from relrl.logic.terms import Body, Compare, Not, Rule, Term
from relrl.policy.features import BOOLEAN, ENUMERATED, INTEGER, KINDS, REAL, Feature, read_features
from relrl.policy.tiles import STEPS, TILE, Tile, TileCoding

_LARGEST = 1e300
_CONDITIONS = {
    BOOLEAN: "'{0}' or 'not {0}'",
    ENUMERATED: "'{0} = value', with one of its values",
    **dict.fromkeys((INTEGER, REAL), "'{0} < number' or '{0} >= number'"),
}


def read_tiles(rules: tuple[Rule, ...]) -> TileCoding:
    """The tiles may come in any order. One that is left out, with all within it, has the weight 0."""
    features = read_features(rule for rule in rules if rule.head.name in KINDS)
    tiles: dict[Body, Rule] = {}
    steps = 0
    for rule in rules:
        match rule.head:
            case ("steps", int(count)) if 0 <= count < 2**62 and not rule.body:
                steps = count
            case ("tile", int(weight) | float(weight)) if abs(weight) < _LARGEST:
                if tiles.setdefault(rule.body, rule) is not rule:
                    raise InputError("this tile is given twice. Add the two weights.", rule.where)
            case _ if rule.head.name not in KINDS:
                hint = did_you_mean(rule.head.name, {TILE, STEPS, *KINDS} - {rule.head.name})
                cause = f"expected tile(Weight) with a finite number, a feature or steps(Count), but found {rule.head}."
                raise InputError(cause + hint, rule.where)
    return TileCoding(_Assembly(tiles, features).tile(()), steps)


class _Assembly:
    def __init__(self, tiles: Mapping[Body, Rule], features: Mapping[str, Feature]) -> None:
        self._tiles, self._features = tiles, features
        self._within: dict[Body, list[Rule]] = defaultdict(list)
        for conditions, rule in tiles.items():
            if len(conditions) > limits.NESTING:
                raise InputError(f"a tile has at most {limits.NESTING} conditions.", rule.where)
            if conditions[:-1] not in tiles:
                for place in range(len(conditions)):  # A mistyped condition is the likelier cause.
                    self._split_of(Rule(rule.head, conditions[: place + 1], rule.where))
                coarser = Rule(Term(TILE, 0), conditions[:-1])
                raise InputError(f"the tile that this one is a part of is missing. Add: {coarser}", rule.where)
            if conditions:
                self._within[conditions[:-1]].append(rule)

    def tile(self, conditions: Body) -> Tile:
        weight = self._tiles[conditions].head[1] if conditions in self._tiles else 0
        if conditions not in self._within:
            return Tile(weight)
        split = self._split(self._within[conditions])
        assert split.feature
        children = (self.tile((*conditions, split.condition(cell))) for cell in range(split.feature.cells))
        return Tile(weight, split.feature, split.threshold, tuple(children))

    def _split(self, parts: Iterable[Rule]) -> Tile:
        first, *others = parts
        split = self._split_of(first)
        for rule in others:
            if self._split_of(rule) != split:
                cause = f"a tile is split in one way, and '{format_body(first.body[-1:])}' has split this one already."
                raise InputError(cause, rule.where)
        return split

    def _split_of(self, rule: Rule) -> Tile:
        """The split that a tile's last condition is a cell of."""
        match condition := rule.body[-1]:
            case Compare("<" | ">=", str(name), int(threshold) | float(threshold)) if abs(threshold) < _LARGEST:
                pass
            case Compare(_, str(name), _) | Not((Term((str(name), *_)),)) | Term((str(name), *_)):
                threshold = 0
            case _:
                raise InputError(f"'{format_body((condition,))}' is not a cell of a feature.", rule.where)
        if name not in self._features:
            raise InputError(f"'{name}' is not a declared feature.{did_you_mean(name, self._features)}", rule.where)
        feature = self._features[name]
        split = Tile(0, feature, threshold)
        if condition not in map(split.condition, range(feature.cells)):
            raise InputError(
                f"the feature is {feature.kind}: write {_CONDITIONS[feature.kind].format(name)}.", rule.where
            )
        return split
