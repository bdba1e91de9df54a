"""`relrl show`."""

from typing import Annotated, Any

from cyclopts import Parameter

import relrl
from relrl.cli.options import Json
from relrl.cli.output import Exit, print_json


def show(policy: Annotated[str, Parameter(help="A policy file.")], /, *, json: Json = False) -> Exit:
    """Print a policy's rules."""
    loaded = relrl.load(policy)
    if json:
        print_json(describe_policy(loaded))
    else:
        print(loaded)
    return Exit.DONE


def describe_policy(policy: "relrl.Policy") -> dict[str, Any]:
    return {
        "domain": policy.signature.name,
        "rules": list(map(str, policy.rules)),
        "background": list(map(str, policy.background)),
    }
