"""The `relrl` command: its subcommands, and how their endings become exit codes."""

import errno
import gc
import io
import os
import sys
from collections.abc import Callable, Sequence
from contextlib import nullcontext, suppress
from typing import NoReturn

from cyclopts import App, CycloptsError, Parameter

import relrl
from relrl.bulk import rarely_collecting
from relrl.cli.check import check
from relrl.cli.demo import demo
from relrl.cli.evaluate import evaluate
from relrl.cli.explain import explain
from relrl.cli.induce import induce
from relrl.cli.output import Exit, json_alone
from relrl.cli.predict import predict
from relrl.cli.reproduce import reproduce
from relrl.cli.show import show
from relrl.cli.solve import solve
from relrl.cli.train import train
from relrl.errors import InputError

_OUTPUT_FAULTS = errno.EPIPE, errno.ENOSPC, errno.EDQUOT, errno.EFBIG

app = App(
    name="relrl",
    help="Learn a short, readable policy on small worlds, and run it on huge ones.",
    version=lambda: relrl.__version__,
    default_parameter=Parameter(negative=()),
    help_format="plaintext",
    print_error=False,
    exit_on_error=False,
    suppress_keyboard_interrupt=False,
    result_action="return_value",
)
_COMMANDS: tuple[Callable[..., Exit], ...] = (
    demo,
    train,
    solve,
    evaluate,
    explain,
    show,
    check,
    induce,
    predict,
    reproduce,
)
for place, command in enumerate(_COMMANDS):
    app.command(command, sort_key=place)


def run(arguments: Sequence[str]) -> int:
    """Run a command line, and return its exit code."""
    try:
        with json_alone() if "--json" in arguments else nullcontext():
            return app(arguments) or Exit.DONE
    except (InputError, CycloptsError) as error:
        print(error, file=sys.stderr)
        return Exit.BAD_INPUT
    except KeyboardInterrupt:
        return Exit.INTERRUPTED


@rarely_collecting()
def main() -> NoReturn:
    """The entry point."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # A pipe on Windows cannot take every name.
    try:
        code = run(sys.argv[1:])
        sys.stdout.flush()
    except OSError as error:
        if error.errno not in _OUTPUT_FAULTS:
            raise
        # Python flushes standard output once more as it exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        code = Exit.BROKEN_PIPE if error.errno == errno.EPIPE else Exit.BAD_INPUT
        if code == Exit.BAD_INPUT:
            with suppress(OSError):
                print(f"cannot write the output: {error.strerror}.", file=sys.stderr)
    gc.freeze()  # Spares the interpreter a last collection.
    sys.exit(code)
