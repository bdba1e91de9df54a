"""`relrl reproduce`."""

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from relrl.cli.options import Json
from relrl.cli.output import Exit, counted, print_json, progress_bar


def reproduce(
    study: Annotated[str, Parameter(help="The study: aycinena, bloch-laird, or a TOML file of your own.")],
    /,
    *,
    out: Annotated[
        Path, Parameter(help="The folder for the results. A study that was stopped goes on.", metavar="DIR")
    ],
    quick: Annotated[bool, Parameter(help="Only a few runs, to see that it works.")] = False,
    jobs: Annotated[int | None, Parameter(help="How many processes. [default: one a core]", metavar="N")] = None,
    cluster: Annotated[str | None, Parameter(help="A Dask scheduler to run on instead.", metavar="ADDRESS")] = None,
    json: Json = False,
) -> Exit:
    """Run a study's experiments, and write their results and figures."""
    from relrl.studies import runner  # Help pages need not wait for it.

    with progress_bar("Running") as bar:
        done = runner.reproduce(study, out, quick=quick, jobs=jobs, cluster=cluster, progress=bar.update)
    if json:
        files = sorted(path for path in done.folder.iterdir() if path.is_file() and not path.match(".*"))
        print_json({"study": study, "out": done.folder, "runs": done.runs, "resumed": done.resumed, "files": files})
    else:
        resumed = f" ({done.resumed:,} from before)" * bool(done.resumed)
        print(f"{done.summary}\n\nThe results of {counted(done.runs, 'run')}{resumed} are in {done.folder}.")
        print(f"To see them with the figures, open {done.folder / 'report.html'}.")
    return Exit.DONE
