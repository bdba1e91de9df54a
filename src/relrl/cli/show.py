"""`relrl show`."""

from pathlib import Path
from typing import Annotated, Any

from cyclopts import Parameter

import relrl
from relrl.cli.options import Html, Json
from relrl.cli.output import Exit, print_json, require_writable
from relrl.files import write_text


def show(
    file: Annotated[Path, Parameter(help="A policy file, or a tree file.")],
    /,
    *,
    html: Html = None,
    prolog: Annotated[
        Path | None, Parameter(help="Also write a tree as a program for SWI-Prolog.", metavar="FILE")
    ] = None,
    json: Json = False,
) -> Exit:
    """Print a policy, or a tree."""
    from relrl.induction.file import holds_tree  # Help pages need not wait for it.

    loaded = relrl.load_tree(file) if prolog or holds_tree(file) else relrl.load(file)
    if html:
        require_writable(html, [file], "page", besides=prolog)
    if prolog and isinstance(loaded, relrl.Tree):
        require_writable(prolog, [file], "program")
        write_text(prolog, loaded.to_prolog())
    if html:
        from relrl.report.pages import policy_page

        write_text(html, policy_page(loaded, file.name))
    if json:
        print_json(describe_tree(loaded) if isinstance(loaded, relrl.Tree) else describe_policy(loaded))
    else:
        print(f"Wrote the page to {html}." if html else loaded)
    return Exit.DONE


def describe_tree(tree: "relrl.Tree") -> dict[str, Any]:
    return {"tests": tree.tests, "tree": str(tree), "background": list(map(str, tree.background))}


def describe_policy(policy: "relrl.Policy") -> dict[str, Any]:
    return {
        "domain": policy.signature.name,
        "rules": list(map(str, policy.rules)),
        **({"decision": str(policy.decision)} if policy.decision else {}),
        "background": list(map(str, policy.background)),
        "subgoal": policy.subgoal and str(policy.subgoal),
        "subroutines": list(map(describe_policy, policy.subroutines)),
    }
