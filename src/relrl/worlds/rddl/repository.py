"""The domains that come with rddlrepository."""

import runpy
from collections.abc import Sequence
from pathlib import Path

from relrl.errors import InputError, did_you_mean
from relrl.worlds.extras import require

REPOSITORY = "rddl:"


def in_repository(name: str, instances: Sequence[str]) -> tuple[Path, list[Path]]:
    """The files of a domain and of some of its instances."""
    # Its own manager writes an index into the package, which fails where that is read-only or shared by many runs.
    archive = Path(require("rddlrepository").__path__[0]) / "archive"
    described = (file for file in archive.rglob("domain.rddl") if file.with_name("__init__.py").exists())
    domains = {_name(file.parent): file for file in described}
    if name not in domains:
        raise InputError(f"rddlrepository has no domain '{name}'.{did_you_mean(name, domains)}")
    known = {file.stem.removeprefix("instance"): file for file in domains[name].parent.glob("instance*.rddl")}
    if not instances or not set(instances) <= known.keys():
        listed = ", ".join(sorted(known, key=lambda text: (len(text), text)))
        raise InputError(f"name instances of {name} after it, out of: {listed}.")
    return domains[name], [known[instance] for instance in instances]


def _name(folder: Path) -> str:
    info = runpy.run_path(str(folder / "__init__.py"))["info"]
    return "_".join(filter(None, (info["name"], info["context"])))
