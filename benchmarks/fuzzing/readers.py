"""For each reader, which of a sample's files are changed, and what is done with them: reading, and then a short use."""

import functools
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import relrl
from relrl.errors import Location
from relrl.induction.dataset import Dataset, Example
from relrl.induction.file import format_tree, parse_tree
from relrl.logic.engine import Database, Program
from relrl.logic.reader import parse_rules, read_rules
from relrl.policy.compatibility import require_compatible
from relrl.policy.file import format_policy, parse_policy
from relrl.policy.player import Player
from relrl.worlds.pddl import PddlModel, read_domain

_STEPS = 4
_BLOCKS = relrl.blocks("on", size=3)
_PROBLEM = next(_BLOCKS.episodes(0))
_PARCELS = [("holds", "p1", "vase"), ("holds", "p1", "book"), ("holds", "p2", "sock")]


class Reader(NamedTuple):
    samples: str
    files: str
    use: Callable[[Path], object]


@functools.cache
def _simulator() -> relrl.Simulator:
    return relrl.Simulator(_BLOCKS, max_steps=_STEPS)


def _domain(folder: Path) -> None:
    world = relrl.pddl(folder / "domain.pddl", folder / "problem.pddl")
    problem = next(world.episodes(0))
    Player(None, world.domain).play(problem, _STEPS, seed=0)


def _problem(folder: Path) -> None:
    player = _player(folder / "domain.pddl")
    problem = next(PddlModel(player.dynamics.domain, [folder / "problem.pddl"]).episodes(0))
    player.play(problem, _STEPS, seed=0)


@functools.lru_cache(3)
def _player(domain: Path) -> Player:
    return Player(None, read_domain(domain))


def _prolog(folder: Path) -> None:
    rules = read_rules(folder / "rules.pl")
    _require_stable("\n".join(map(str, rules)), lambda text: "\n".join(map(str, parse_rules(text))))
    program = Program(rules)
    Database(program).facts(*program.derived)


def _policy(folder: Path) -> None:
    policy = relrl.load(folder / "policy.pl")
    require_compatible(policy, _BLOCKS.domain)
    _require_stable(format_policy(policy), lambda text: format_policy(parse_policy(text)))
    Player(policy, _BLOCKS.domain).play(_PROBLEM, _STEPS)


def _modes(folder: Path) -> None:
    relrl.train(_simulator(), learner="q-rrl", language=folder / "modes.s", episodes=1)


def _features(folder: Path) -> None:
    relrl.train(_simulator(), learner="tiles", language=folder / "features.pl", steps=_STEPS)


def _data(folder: Path) -> None:
    tree = relrl.induce(folder).tree
    _require_stable(format_tree(tree), lambda text: format_tree(parse_tree(text)))


def _tree(folder: Path) -> None:
    tree = relrl.load_tree(folder / "tree.pl")
    _require_stable(format_tree(tree), lambda text: format_tree(parse_tree(text)))
    assert str(tree) and tree.to_prolog()
    examples = [Example(name, (name,) * len(tree.target.keys), (), None) for name in ("p1", "p2", "p3")]
    tree.predict(Dataset(tree.target, examples, _PARCELS, where=Location(str(folder))))


def _require_stable(text: str, again: Callable[[str], str]) -> None:
    """What is saved can be loaded, and is then saved in the same words."""
    try:
        assert again(text) == text, "saving it again changes it"
    except relrl.InputError as error:
        raise AssertionError(f"what was saved cannot be loaded: {error.cause}") from error


READERS = {
    "domain": Reader("pddl", "domain.pddl", _domain),
    "problem": Reader("pddl", "problem.pddl", _problem),
    "prolog": Reader("prolog", "*.pl", _prolog),
    "policy": Reader("policy", "*.pl", _policy),
    "modes": Reader("modes", "*.s", _modes),
    "features": Reader("features", "*.pl", _features),
    "tree": Reader("tree", "*.pl", _tree),
    "ace-settings": Reader("ace", "*.s", _data),
    "ace-data": Reader("ace", "*.[kb][bg]", _data),
    "boostsrl": Reader("boostsrl", "*.txt", _data),
}
