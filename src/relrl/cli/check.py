"""`relrl check`."""

import relrl
from relrl.cli.options import DEFAULTS, Json, Seed, World, WorldOptions, open_world
from relrl.cli.output import Exit, print_json, print_table, progress_bar


def check(world: World, /, *, seed: Seed = 0, json: Json = False, options: WorldOptions = DEFAULTS) -> Exit:
    """Read a world or walk through it, report the first fault, and count what its first problem holds."""
    with progress_bar("Checking") as bar:
        from relrl.worlds.blackbox.loading import python_file  # Help pages need not wait for these.
        from relrl.worlds.blackbox.twin import require_same_elsewhere

        report = relrl.check(open_world(world, options), seed=seed, max_steps=options.max_steps, progress=bar.update)
        if python_file(world[0]):
            require_same_elsewhere(world, options.settings, seed)
    if json:
        print_json(vars(report))
    else:
        print_table({key.replace("_", " "): value for key, value in vars(report).items() if key != "warnings"})
        print("".join(f"\nWarning: {warning}\n" for warning in report.warnings), end="")
    return Exit.DONE
