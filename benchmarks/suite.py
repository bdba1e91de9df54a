"""The layout of a benchmark folder.

Each domain is a subfolder with `domain.pddl`, `training/` and `testing/`. An optional `best-known-costs.json` maps
problems, by their paths below the benchmark folder, to costs.
"""

import json
from collections.abc import Collection
from pathlib import Path

BEST_COSTS = "best-known-costs.json"


def domains(folder: Path, names: Collection[str] = ()) -> list[Path]:
    """The domains' folders: those that are named, or else all."""
    found = {path.parent.name: path.parent for path in sorted(folder.glob("*/domain.pddl"))}
    if not found:
        raise SystemExit(f"{folder} has no subfolder with a domain.pddl.")
    if missing := sorted(set(names) - set(found)):
        raise SystemExit(f"{folder} has no domain {', '.join(missing)}. It has: {', '.join(found)}.")
    return [found[name] for name in names or found]


def problems(folder: Path) -> list[Path]:
    return sorted(folder.rglob("*.pddl"))


def best_costs(folder: Path) -> dict[Path, float]:
    file = folder / BEST_COSTS
    return {folder / name: cost for name, cost in json.loads(file.read_text()).items()} if file.exists() else {}
