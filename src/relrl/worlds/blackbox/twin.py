"""Whether a world in Python behaves the same in another process, where sets of strings have another order."""

import json
import os
import subprocess
import sys
from collections.abc import Mapping, Sequence

from relrl.errors import InputError, Location
from relrl.worlds.blackbox.walks import digest
from relrl.worlds.blackbox.wrapping import black_box
from relrl.worlds.naming import files_named, named_world

_STEPS = 300


def require_same_elsewhere(words: Sequence[str], settings: Mapping[str, str], seed: int) -> None:
    """Refuse a world whose walks for a seed differ between two processes."""
    other_order = "2" if os.environ.get("PYTHONHASHSEED") == "1" else "1"
    twin = subprocess.run(
        [sys.executable, "-P", "-m", __name__, json.dumps([words, settings, seed])],
        env={**os.environ, "PYTHONHASHSEED": other_order},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        errors="replace",
    )
    where = Location(str(files_named(words)[0]))
    if twin.returncode:
        raise InputError(f"the world fails in a second process: {twin.stderr.strip().rpartition(os.linesep)[2]}", where)
    if _digest(words, settings, seed) not in twin.stdout:
        cause = "the same seed gives other episodes in another process."
        advice = "Sort a set before choosing from it or looping over it, and draw nothing at random before reset."
        raise InputError(f"{cause} {advice}", where)


def _digest(words: Sequence[str], settings: Mapping[str, str], seed: int) -> str:
    return digest(black_box(named_world(words, settings)), seed, _STEPS)


if __name__ == "__main__":
    print(_digest(*json.loads(sys.argv[1])))
