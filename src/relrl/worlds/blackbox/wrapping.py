"""Any world as a black box that keeps the protocol to the letter, whoever wrote it."""

from typing import Any

from relrl.errors import InputError
from relrl.worlds import subgoal
from relrl.worlds.blackbox.facts import Goal, read_goal
from relrl.worlds.blackbox.guard import Guarded
from relrl.worlds.blackbox.pursuit import Pursuit
from relrl.worlds.instances import Instances
from relrl.worlds.model import Domain, Model
from relrl.worlds.names import state_predicates
from relrl.worlds.simulator import Simulator
from relrl.worlds.subgoal_rules import parse_subgoal
from relrl.worlds.world import BlackBox, World


def black_box(world: Any, max_steps: int | None = None) -> World:
    """A world to step through. Its facts are terms, with their types; illegal actions raise; every episode ends."""
    if isinstance(world, Model):
        return Simulator(world, max_steps=max_steps)
    if isinstance(world, Simulator) and max_steps is None:
        return world
    return guarded(world, max_steps)


def guarded(world: Any, max_steps: int | None = None) -> BlackBox:
    """As `black_box`, for what is not a model. If it states a goal and has no `solved`, the goal is tested for it."""
    if isinstance(world, BlackBox):
        return world if max_steps is None else world.limited(max_steps)
    guard = Guarded(world, max_steps)
    return Pursuit(guard) if guard.solved is None and guard.goal else guard


def domain_of(world: Model | World) -> Domain:
    """What is known of how a world behaves. Of a black box, that is its signature alone."""
    return world.domain if isinstance(world, Model) else Domain(black_box(world).signature, ())


def with_goal(world: Model | World, goal: Goal) -> Model | World:
    """The same world, where every episode's goal is a query such as `"on(a, X), not clear(a)"`.

    Its variables are existential. Policies see its ground literals, as `goal_p` and `goal_not_p` facts. In a black box,
    each step then costs 1. A rule such as `"makeOn(A, B) :- on(A, B)"` gives each episode of a model a random instance.
    """
    if isinstance(goal, str) and ":-" in goal:
        if not isinstance(world, Model):
            raise InputError("a goal with parameters needs a model. Name the objects, as in 'on(a, b)'.")
        return Instances(world, parse_subgoal(goal))
    if isinstance(world, Model):
        known = state_predicates(world.domain.signature, world.domain.axioms)
        return subgoal.with_goal(world, read_goal(goal, known, world.domain.signature.name))
    box = guarded(world)
    return Pursuit(box, read_goal(goal, state_predicates(box.signature, ()), box.signature.name))
