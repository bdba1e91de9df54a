"""Which runs the study makes, and the learner's settings in each."""

from collections.abc import Iterator
from typing import Any

from relrl.studies.study import Job, grid

FLAT, HIERARCHICAL = ACTIONS = "flat", "hierarchical"
BACKGROUNDS = "limited", "extended"
DERIVED = "derived"
"""No background is given, so the learner derives its own."""

_PRUNED = {"minimal_cases": 2, "ftest": 0.05, "pruning": "c45"}
# The paper prints no modes. These are the Leuven language's: all is bound at the root, and a test is one literal.
_LEUVEN = {"root": 12, "lookahead": False, "new_variables": "never"}
_PAPER = {"targets": "backup", "untried_first": False, "subroutine_reward": "immediate", **_PRUNED, **_LEUVEN}

# Each is one change to our settings, other than the first and the last two.
VARIANTS: dict[str, dict[str, Any]] = {
    "ours": {},
    "T = f / (e + f)": {"half_life": None},
    "T = 5 f / (e + f)": {"half_life": None, "temperature": 5},
    "no untried actions first": {"untried_first": False},
    "labels from the Q-tree": {"labels": "q-tree"},
    "one backup an episode": {"targets": "backup"},
    "pruned trees": _PRUNED,
    "undiscounted subroutine reward": {"subroutine_reward": "immediate"},
    "paper": {**_PAPER, "half_life": None},
    "paper, T = 5 f / (e + f)": {**_PAPER, "half_life": None, "temperature": 5},
}


def settings_of(variant: str, episodes: int) -> dict[str, Any]:
    """The paper's f is a tenth of the episodes."""
    return {key: episodes / 10 if value is None else value for key, value in VARIANTS[variant].items()}


def jobs(quick: bool) -> Iterator[Job]:
    few, many = (range(2), range(2)) if quick else (range(10), range(30))
    sizes, large, episodes = ((3,), (6,), 100) if quick else ((5, 4, 3), (8, 7, 6), 1000)
    tower = {"blocks": sizes, "actions": ACTIONS, "background": BACKGROUNDS, "episodes": episodes}
    yield from grid(few, part="towers", settings="paper", **tower)
    yield from grid(many, part="towers", settings="ours", **tower)
    yield from grid(many, part="towers", settings="ours", **tower | {"actions": FLAT, "background": DERIVED})
    yield from grid(few, part="figures", settings="paper", **tower | {"blocks": 3, "episodes": 20 if quick else 100})
    budget: dict[str, Any] = {"moves_allowed": 3000 if quick else 50_000, "background": "extended", "settings": "ours"}
    for blocks in large:
        yield from grid(few, part="large", blocks=blocks, smallest=(blocks, 3), actions=ACTIONS, **budget)
    trap: dict[str, Any] = {
        "part": "traps",
        "blocks": 3 if quick else 4,
        "background": "extended",
        "episodes": 20 if quick else 100,
    }
    yield from grid(many, settings=[name for name in VARIANTS if "subroutine" not in name], actions=FLAT, **trap)
    yield from grid(many, settings=("ours", "undiscounted subroutine reward"), actions=HIERARCHICAL, **trap)
    transfer: dict[str, Any] = {
        "goal": ("stack", "unstack", "on"),
        "background": (DERIVED, "extended"),
        "episodes": episodes,
    }
    yield from grid(many[:1] if quick else many, part="transfer", starts=20 if quick else 1000, **transfer)
    yield from grid([0], part="trees")
