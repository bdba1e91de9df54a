"""TILDE's settings. Their names and defaults are those of ACE, its authors' system."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal, get_args, get_type_hints

import msgspec
from msgspec import Meta

from relrl.errors import InputError, Location, did_you_mean


class Settings(msgspec.Struct, frozen=True, kw_only=True):
    heuristic: Literal["gainratio", "gain"] = "gainratio"
    """How tests are scored in classification. Regression always uses variance."""
    minimal_cases: Annotated[int, Meta(ge=1)] = 2
    """The fewest examples that a leaf may have."""
    max_depth: Annotated[int, Meta(ge=0)] | None = None
    """The most tests on the way to a leaf."""
    accuracy: Annotated[float, Meta(gt=0, le=1)] = 1.0
    """A node whose commonest class has this share is a leaf."""
    ftest: Annotated[float, Meta(gt=0, le=1)] = 0.05
    """The significance level that a test must reach in regression. With 1, every test does."""
    pruning: Literal["c45", "vsb", "none"] = "c45"
    """By C4.5's estimate of the errors, which regression does not have; on a validation set; or not at all."""
    confidence_level: Annotated[float, Meta(gt=0, lt=1)] = 0.25
    """For `c45`. Lower prunes more."""
    random_validation_set: Annotated[float, Meta(ge=0, lt=1)] = 0.0
    """The share of the examples that is held back for `vsb`."""
    max_lookahead: Annotated[int, Meta(ge=0, le=10)] = 1
    """How often a test may be extended by declared lookaheads."""
    exhaustive_lookahead: Annotated[int, Meta(ge=0, le=10)] = 0
    """How often a test may be extended by any test of its new variables."""


_CHOICES = {key: get_args(get_type_hints(Settings)[key]) for key in ("heuristic", "pruning")}


def configure(values: Mapping[str, Any], where: Location | None = None) -> Settings:
    """Settings from values, or from their text."""
    known = Settings.__struct_fields__
    for key in values:
        if key not in known:
            cause = f"'{key}' is not a setting of TILDE.{did_you_mean(key, known)} Known: {', '.join(known)}."
            raise InputError(cause, where)
    given = dict(values)
    if given.get("max_depth") in ("none", "inf"):
        given["max_depth"] = None
    for key, choices in _CHOICES.items():
        if key in given and given[key] not in choices:
            raise InputError(f"bad setting for TILDE: {key} is one of {', '.join(choices)}, not {given[key]!r}.", where)
    try:
        return msgspec.convert(given, Settings, strict=False)
    except msgspec.ValidationError as error:
        raise InputError(f"bad setting for TILDE: {str(error).replace('$.', '')}.", where) from None
