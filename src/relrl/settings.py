"""Settings from values or from their text, with errors that say what to write."""

from collections.abc import Mapping
from typing import Any, Literal, TypeVar, get_args, get_origin, get_type_hints

import msgspec

from relrl import limits
from relrl.errors import InputError, Location, did_you_mean

_Settings = TypeVar("_Settings")


def configured(
    kind: type[_Settings], values: Mapping[str, Any], owner: str, where: Location | None = None
) -> _Settings:
    """A struct of settings. `owner` is what messages call it, such as "the learner 'rules'"."""
    known: tuple[str, ...] = kind.__struct_fields__  # type: ignore[attr-defined]
    hints = get_type_hints(kind)
    for key, value in values.items():
        if key not in known:
            cause = f"'{key}' is not a setting of {owner}.{did_you_mean(key, known)} Known: {', '.join(known)}."
            raise InputError(cause, where)
        if get_origin(hints[key]) is Literal and value not in (choices := get_args(hints[key])):
            raise InputError(f"bad setting for {owner}: {key} is one of {', '.join(choices)}, not {value!r}.", where)
    try:
        settings = msgspec.convert(dict(values), kind, strict=False)
    except (msgspec.ValidationError, UnicodeEncodeError) as error:
        raise InputError(f"bad setting for {owner}: {str(error).replace('$.', '')}.", where) from None
    for key in values:
        if isinstance(number := getattr(settings, key), int) and abs(number) > limits.COUNT:
            raise InputError(f"bad setting for {owner}: {key} is beyond the limit of {limits.COUNT:.0e}.", where)
    return settings


def require_time_limit(seconds: float | None) -> None:
    """Refuse a time limit that is given and not above 0."""
    if seconds is not None and not seconds > 0:
        raise InputError(f"the time limit must be more than 0 seconds, not {seconds}.")


def require_positive(counts: Mapping[str, int | None]) -> None:
    """Refuse counts that are given and below 1, or past the limit. A key is like "the number of steps"."""
    for name, count in counts.items():
        if count is not None and not 1 <= count <= limits.COUNT:
            bound = "at least 1" if count < 1 else f"at most {limits.COUNT:.0e}"
            raise InputError(f"{name} must be {bound}, not {count}.")
