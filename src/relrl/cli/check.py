"""`relrl check`."""

import relrl
from relrl.cli.options import DEFAULTS, Json, Seed, World, WorldOptions, open_world
from relrl.cli.output import Exit, print_json, print_table, progress_bar


def check(world: World, /, *, seed: Seed = 0, json: Json = False, options: WorldOptions = DEFAULTS) -> Exit:
    """Read a world, report the first error in it, and count what its first problem holds."""
    with progress_bar("Reading") as bar:
        report = relrl.check(open_world(world, options), seed=seed, progress=bar.update)
    if json:
        print_json(vars(report))
    else:
        print_table({key.replace("_", " "): value for key, value in vars(report).items()})
    return Exit.DONE
