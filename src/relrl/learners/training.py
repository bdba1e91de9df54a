"""Training a learner by name."""

from collections.abc import Callable, Mapping
from typing import Any

import msgspec

from relrl.errors import InputError, did_you_mean
from relrl.files import PathLike
from relrl.learners.learner import Learner, Progress, Task, Training
from relrl.learners.rules.learner import Rules
from relrl.logic.reader import read_rules
from relrl.logic.terms import Rule
from relrl.policy.compatibility import require_compatible
from relrl.policy.policy import Policy
from relrl.worlds.model import Model
from relrl.worlds.names import require_defined

LEARNERS = {"rules": Rules}


def train(
    world: Model,
    *,
    learner: str = "rules",
    settings: Mapping[str, Any] | None = None,
    seed: int = 0,
    time_limit: float | None = None,
    max_steps: int | None = None,
    background: PathLike | None = None,
    start_from: Policy | None = None,
    progress: Callable[[Progress], None] | None = None,
) -> Training:
    """Learn a policy on a world's problems.

    The same seed gives the same policy, unless `time_limit` (in seconds) or Ctrl-C cuts the run short; then the best
    policy so far is returned. `background` is a file of rules whose predicates the policy may use. `start_from` is a
    policy to repair: its rules are kept as far as they work.
    """
    if time_limit is not None and not time_limit > 0:
        raise InputError(f"the time limit must be more than 0 seconds, not {time_limit}.")
    method = _configure(learner, settings or {})
    rules = read_rules(background) if background else ()
    if start_from:
        require_compatible(start_from, world.domain)
        rules = _with_definitions_of(start_from, rules)
    require_defined(world.domain.signature, world.domain.axioms, rules)
    inherited = start_from.rules if start_from else ()
    return method.learn(Task(world, seed, time_limit, max_steps, rules, inherited, progress or (lambda progress: None)))


def _with_definitions_of(policy: Policy, background: tuple[Rule, ...]) -> tuple[Rule, ...]:
    """Where both define a predicate, the background's definition stands, as it may be a correction."""
    defined = {rule.head.key for rule in background}
    return (*background, *(rule for rule in policy.background if rule.head.key not in defined))


def _configure(name: str, settings: Mapping[str, Any]) -> Learner:
    if name not in LEARNERS:
        raise InputError(f"there is no learner '{name}'.{did_you_mean(name, LEARNERS)} Known: {', '.join(LEARNERS)}.")
    known = LEARNERS[name].__struct_fields__
    for key in settings:
        if key not in known:
            hint = did_you_mean(key, known)
            raise InputError(f"'{key}' is not a setting of the learner '{name}'.{hint} Known: {', '.join(known)}.")
    try:
        return msgspec.convert(dict(settings), LEARNERS[name], strict=False)
    except msgspec.ValidationError as error:
        raise InputError(f"bad setting for the learner '{name}': {str(error).replace('$.', '')}.") from None
