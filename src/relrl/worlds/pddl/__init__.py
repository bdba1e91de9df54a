"""Worlds written in PDDL."""

from relrl.worlds.pddl.domain import read_domain
from relrl.worlds.pddl.files import PddlModel, format_plan, pddl
from relrl.worlds.pddl.problem import read_problem

__all__ = ["PddlModel", "format_plan", "pddl", "read_domain", "read_problem"]
