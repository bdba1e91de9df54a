"""TILDE's settings. Their names and defaults are those of ACE, its authors' system."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta

from relrl.errors import Location
from relrl.settings import configured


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


def configure(values: Mapping[str, Any], where: Location | None = None) -> Settings:
    """Settings from values, or from their text."""
    unlimited = {"max_depth": None} if values.get("max_depth") in ("none", "inf") else {}
    return configured(Settings, {**values, **unlimited}, "TILDE", where)
