"""Reading a PDDL problem."""

from pathlib import Path
from typing import Any

from relrl.files import PathLike
from relrl.worlds.model import NO_GOAL, Domain, Problem
from relrl.worlds.pddl.declarations import read_objects
from relrl.worlds.pddl.formulas import Formulas
from relrl.worlds.pddl.numbers import REWARD, TOTAL_COST, cost, number, reward
from relrl.worlds.pddl.start import RandomStart, StartReader
from relrl.worlds.pddl.syntax import Document, FlawError, Node, expect_items, names

_SETTINGS = (":goal-reward", ":horizon", ":discount")
_SECTIONS = (":domain", ":requirements", ":objects", ":init", ":goal", ":metric", ":length", *_SETTINGS)
_REFUSED = {":constraints": "constraints", ":htn": "hierarchical tasks"}
_METRICS = {"minimize": (TOTAL_COST, "total-time"), "maximize": (REWARD, "goal-achieved", "goal-probability")}


def read_problem(path: PathLike, domain: Domain) -> Problem:
    """The problem in a file. It fits a domain if all that it uses is declared there, whatever domain it names."""
    document = Document(path, "problem")
    with document.located():
        sections = document.sections(*_SECTIONS, refused=_REFUSED)
        objects = read_objects(sections[":objects"], domain.signature)
        formulas = Formulas(domain.signature, objects)
        rewarded = REWARD in [_metric(metric) for metric in sections[":metric"]] or sections[":goal-reward"]
        start = StartReader(domain, formulas, reward if rewarded else cost)
        start.read(sections[":init"])
        goal = NO_GOAL
        if sections[":goal"] or sections[":goal-reward"] or not rewarded:
            expect_items(node := document.only(":goal", sections), 1)
            goal = formulas.condition(node, 1, {})
        settings = dict(_setting(document.only(keyword, sections)) for keyword in _SETTINGS if sections[keyword])
    parts = document.name, objects, tuple(start.facts), goal, tuple(start.numbers.values()), Path(path)
    return (
        RandomStart(*parts, **settings, choices=tuple(start.choices)) if start.choices else Problem(*parts, **settings)
    )


def _metric(metric: Node) -> str:
    for direction, quantities in _METRICS.items():
        for quantity in quantities:
            if metric[1:-1] == [direction] and names(metric, 2, quantity):
                return quantity
    raise FlawError(f"the metric must be 'minimize ({TOTAL_COST})' or 'maximize ({REWARD})'.", metric, 0)


def _setting(section: Node) -> tuple[str, Any]:
    """The name and value of the problem's field that a section sets."""
    expect_items(section, 1)
    if section[0] == ":goal-reward":
        return "goal_reward", reward(section, 1)
    if section[0] == ":discount":
        return "discount", number(section, 1, "the discount must be a number from 0 to 1", 0, 1)
    rule = "the horizon must be a whole number that is 1 or more"
    if not isinstance(horizon := number(section, 1, rule, least=1), int):
        raise FlawError(f"{rule}, not '{section[1]}'.", section, 1)
    return "horizon", horizon
