"""The libraries that only some worlds and studies need."""

import importlib
from types import ModuleType

from relrl.errors import InputError

_EXTRAS = {
    "distributed": "cluster",
    "gymnasium": "gymnasium",
    "minigrid": "minigrid",
    "pyRDDLGym": "rddl",
    "rddlrepository": "rddl",
}


def require(module: str) -> ModuleType:
    """Import a module of an extra, or say how to install it."""
    try:
        return importlib.import_module(module)
    except ModuleNotFoundError as error:
        raise missing_extra(error) or error from None


def missing_extra(error: BaseException) -> InputError | None:
    """The advice for an import that failed because an extra is not installed."""
    package = (error.name or "").partition(".")[0] if isinstance(error, ModuleNotFoundError) else ""
    if package not in _EXTRAS:
        return None
    return InputError(f"{package} is not installed. Install it with: pip install 'relrl[{_EXTRAS[package]}]'")
