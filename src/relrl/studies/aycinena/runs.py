"""One run of each part of the study."""

import itertools
from collections.abc import Callable, Mapping
from typing import Any

from relrl.kernels import cpu_seconds
from relrl.learners.learner import Task
from relrl.learners.rrl.learners import PRrl
from relrl.learners.rrl.run import Run
from relrl.policy.player import Player
from relrl.policy.policy import Policy
from relrl.policy.subroutines import subroutine
from relrl.report.results import Cell
from relrl.studies.aycinena.plan import HIERARCHICAL, settings_of
from relrl.studies.aycinena.scoring import tower
from relrl.studies.study import Job, Outcome
from relrl.worlds.blocks import blocks
from relrl.worlds.blocks.backgrounds import BACKGROUNDS
from relrl.worlds.instances import Instances
from relrl.worlds.model import Model
from relrl.worlds.subgoal_rules import parse_subgoal

_Settings = Mapping[str, Any]

_MOVES_OF_AN_EPISODE = 1000
_CHECKPOINTS = {"towers": (1, 3, 10, 30, 100, 300, 1000), "figures": range(101), "traps": ()}
_SUBROUTINE_EPISODES = {3: 100, 4: 300, 5: 600}
"""For `makeOn`, by the most blocks that it is trained on. `unstack` gets a fifth of them."""
_TEST_SEED = 10**6
"""Added to a run's seed, for test problems that have nothing to do with its training."""


def run(job: Job) -> Outcome:
    parts: dict[Cell, Callable[[_Settings, int], Outcome]] = {"large": _large, "transfer": _transfer, "trees": _trees}
    return parts.get(job.settings["part"], _curve)(job.settings, job.seed)


def _curve(job: _Settings, seed: int) -> Outcome:
    size, episodes = job["blocks"], job["episodes"]
    routines, charge = _subroutines(job, seed)
    learning = _run(
        blocks("tower", size), job, seed, routines, settings_of(job["settings"], episodes), episodes=episodes
    )
    rows: list[dict[str, Cell]] = []
    seconds, began = 0.0, cpu_seconds()
    for episode in learning:
        if episode == episodes or episode in _CHECKPOINTS[job["part"]]:
            seconds, policy = seconds + cpu_seconds() - began, learning.policy()
            cost = {"moves": learning.arena.steps + charge, "subroutine_moves": charge, "seconds": seconds}
            rows.append({"episode": episode, **cost, "tests": _tests(policy), **tower(size).score(policy)._asdict()})
            began = cpu_seconds()
    return Outcome(rows)


def _large(job: _Settings, seed: int) -> Outcome:
    routines, charge = _subroutines(job, seed)
    world = blocks("tower", (job["smallest"], job["blocks"]))
    learning = _run(world, job, seed, routines, {}, steps=max(1, job["moves_allowed"] - charge))
    policy = _finished(learning)
    cost = {"moves": learning.arena.steps + charge, "subroutine_moves": charge, "tests": _tests(policy)}
    return Outcome([{**cost, "goals_reached": learning.solved, **_play(policy, "tower", job["blocks"], 100, seed)}])


def _transfer(job: _Settings, seed: int) -> Outcome:
    policy = _finished(_run(blocks(job["goal"], (3, 5)), job, seed, (), {}, episodes=job["episodes"]))
    played = {size: _play(policy, job["goal"], size, job["starts"], seed) for size in (10, 20)}
    return Outcome([{"blocks": size, "tests": _tests(policy), **scores} for size, scores in played.items()])


def _trees(job: _Settings, seed: int) -> Outcome:
    """Counterparts of the paper's figures, from the first seed."""
    (unstack, make_on), _ = _subroutines({"actions": HIERARCHICAL, "blocks": 5, "background": "extended"}, seed)
    small = {"actions": HIERARCHICAL, "blocks": 3, "background": "limited"}
    flat, hierarchical = (
        _finished(_run(blocks("tower", 3), small, seed, routines, {"root": 3, "lookahead": False}, episodes=100))
        for routines in ((), _subroutines(small, seed)[0])
    )
    trees = {"Figure 8": unstack, "Figure 9": make_on, "Figure 12": flat, "Figure 13": hierarchical}
    rows = [{"figure": name, **tower(3).score(trees[name])._asdict()} for name in ("Figure 12", "Figure 13")]
    return Outcome(rows, {name: str(policy.decision) for name, policy in trees.items()})


def _subroutines(job: _Settings, seed: int) -> tuple[tuple[Policy, ...], int]:
    """The paper's two, learned with our settings on up to five blocks, and the moves that took."""
    if job["actions"] != HIERARCHICAL:
        return (), 0
    sizes = 3, min(job["blocks"], 5)
    episodes, subgoal = _SUBROUTINE_EPISODES[sizes[1]], parse_subgoal("makeOn(A, B) :- on(A, B)")
    unstack = _run(blocks("unstack", sizes), job, seed, (), {}, episodes=episodes // 5)
    make_on = _run(Instances(blocks("on", sizes), subgoal), job, seed, (), {}, episodes=episodes)
    routines = subroutine(_finished(unstack), "unstack"), _finished(make_on)
    return routines, unstack.arena.steps + make_on.arena.steps


def _run(
    world: Model, job: _Settings, seed: int, routines: tuple[Policy, ...], settings: _Settings, **length: Any
) -> Run:
    background = BACKGROUNDS.get(job["background"], ())
    task = Task(world, seed, max_steps=_MOVES_OF_AN_EPISODE, background=background, subroutines=routines, **length)
    return Run(task, PRrl(**settings))


def _finished(learning: Run) -> Policy:
    for _ in learning:
        pass
    return learning.policy()


def _play(policy: Policy, goal: str, size: int, starts: int, seed: int) -> dict[str, Cell]:
    world = blocks(goal, size)
    player = Player(policy, world.domain)
    problems = itertools.islice(world.episodes(_TEST_SEED + seed), starts)
    episodes = ((problem, player.play(problem, 10 * size)) for problem in problems)
    optimal = [len(e.actions) == world.optimum(problem) for problem, e in episodes if e.status == "solved"]
    return {"solved": len(optimal) / starts, "optimal": sum(optimal) / starts}


def _tests(policy: Policy) -> int:
    return len(policy.decision.tests) - 1 if policy.decision else 0
