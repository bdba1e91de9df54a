"""`relrl explain`."""

import dataclasses
import re
from pathlib import Path
from typing import Annotated, Any

from cyclopts import Parameter

import relrl
from relrl.cli.options import (
    DEFAULTS,
    Html,
    Json,
    PolicyOrRandom,
    RandomTies,
    Seed,
    World,
    WorldOptions,
    open_policy,
    open_world,
)
from relrl.cli.output import Exit, print_json, require_writable
from relrl.errors import InputError

_STEPS_IN_JSON = 1000


def explain(
    policy: PolicyOrRandom,
    world: World,
    /,
    *,
    html: Html = None,
    episode: Annotated[int, Parameter(help="Which of the episodes that 'evaluate' plays.", metavar="N")] = 1,
    failure: Annotated[bool, Parameter(help="Go on to the first episode that fails.")] = False,
    steps: Annotated[
        str | None,
        Parameter(help="The steps to give reasons for, or 'all'. [default: the first and the last]", metavar="N[-M]"),
    ] = None,
    random_ties: RandomTies = False,
    seed: Seed = 0,
    json: Json = False,
    options: WorldOptions = DEFAULTS,
) -> Exit:
    """Step through an episode, with the reasons for each action."""
    from relrl.policy.explaining.text import summary  # Help pages need not wait for it.
    from relrl.worlds.naming import files_named

    bounds = None if steps is None else _parse_steps(steps)
    if html:
        require_writable(html, [Path(policy), *files_named(world)], "page")
    explanation = relrl.explain(
        open_policy(policy),
        open_world(world, options),
        episode=episode,
        failure=failure,
        seed=seed,
        max_steps=options.max_steps,
        random_ties=random_ties,
    )
    numbers = None if bounds is None else _within(explanation.steps, *bounds)
    if html:
        explanation.save_html(html, numbers)
    if json:
        print_json({**describe_explanation(explanation, numbers), "html": html})
        return Exit.DONE
    if failure and not explanation.reason:
        print(f"No episode fails, up to episode {explanation.episode:,}.")
    else:
        print(summary(explanation) if html else explanation.text(numbers))
    if html:
        print(f"Wrote the page to {html}.")
    return Exit.DONE


def describe_explanation(explanation: "relrl.Explanation", numbers: range | None) -> dict[str, Any]:
    loop, steps = explanation.loop, explanation.selection(_STEPS_IN_JSON) if numbers is None else numbers
    return {
        "problem": explanation.problem,
        "episode": explanation.episode,
        "status": explanation.status,
        "reason": explanation.reason,
        "steps": explanation.steps,
        "return": explanation.return_,
        "actions": _plain(explanation.actions),
        "loop": loop and {"first": loop[0], "last": loop[-1]},
        "stuck": _plain(explanation.stuck),
        "trace": [_plain(explanation.step(number)) for number in steps],
    }


def _plain(item: Any) -> Any:
    """Records as objects, and terms as their text."""
    if isinstance(item, relrl.Term):
        return str(item)
    if dataclasses.is_dataclass(item):
        item = vars(item)
    if isinstance(item, dict):
        return {key: _plain(value) for key, value in item.items()}
    return list(map(_plain, item)) if isinstance(item, list | tuple) else item


def _within(steps: int, first: int, last: int) -> range:
    """A first step past the end stays, to be refused. An episode may have no step 1."""
    return range(first, min(last, steps if first == 1 else max(steps, first)) + 1)


def _parse_steps(text: str) -> tuple[int, int]:
    if text == "all":
        return 1, 10**18
    match = re.fullmatch(r"([0-9]{1,18})(?:-([0-9]{1,18}))?", text)
    if not match or not 1 <= int(match[1]) <= int(match[2] or match[1]):
        raise InputError(f"expected steps such as 12, 10-20 or all, counted from 1, but found '{text}'.")
    return int(match[1]), int(match[2] or match[1])
