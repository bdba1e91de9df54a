"""Problems made from other problems."""

import dataclasses
from collections.abc import Iterable, Mapping, Set

from relrl.logic.signature import Signature
from relrl.logic.terms import Literal, Not, Term
from relrl.worlds.goals import ground_atom
from relrl.worlds.model import Problem
from relrl.worlds.names import names_in


def in_order(problems: Iterable[Problem], signature: Signature) -> dict[Problem, Problem]:
    """Each problem with its facts and goals sorted, smallest first, in a way that no name or given order affects."""
    keyed = sorted(((*_sorted(problem, signature), problem) for problem in problems), key=lambda item: item[0])
    return {given: problem for _, problem, given in keyed}


def ground_goals(problem: Problem, signature: Signature) -> list[Literal]:
    return [literal for literal in problem.goal if ground_atom(signature, literal)]


def fixed_objects(problem: Problem, signature: Signature) -> set[object]:
    """The objects that edits leave alone: constants, and those in the part of the goal that is a query."""
    return {*signature.constants, *names_in(goal for goal in problem.goal if not ground_atom(signature, goal))}


def without(problem: Problem, gone: Set[object]) -> Problem:
    """The problem less some objects, with all that names them, and less some literals of its goal."""
    return dataclasses.replace(
        problem,
        objects={name: type_ for name, type_ in problem.objects.items() if name not in gone},
        facts=tuple(fact for fact in problem.facts if gone.isdisjoint(fact[1:])),
        numbers=tuple(fact for fact in problem.numbers if gone.isdisjoint(fact[1:])),
        goal=tuple(goal for goal in problem.goal if goal not in gone and gone.isdisjoint(_names(goal))),
    )


def renamed(problem: Problem, names: Mapping[str, str]) -> Problem:
    """The problem with other names for some objects. Objects that get one name become one."""

    def atom(old: Term) -> Term:
        return old if names.keys().isdisjoint(old[1:]) else Term(old[0], *(names.get(arg, arg) for arg in old[1:]))

    def literal(old: Literal) -> Literal:
        match old:
            case Term():
                return atom(old)
            case Not((Term() as negated,)):
                return Not((atom(negated),))
        return old

    return dataclasses.replace(
        problem,
        objects={names.get(name, name): type_ for name, type_ in problem.objects.items()},
        facts=tuple(dict.fromkeys(map(atom, problem.facts))),
        numbers=_one_each(map(atom, problem.numbers)),
        goal=tuple(dict.fromkeys(map(literal, problem.goal))),
    )


def spliced(problem: Problem, gone: Set[object], kinds: Mapping[str, object]) -> Problem | None:
    """The problem less some objects, with the chains that they were in closed up; None if they were in none.

    Each is merged into the nearest object of its kind that stays: by the facts in the facts, by the goal in the goal.
    """
    in_facts, in_goal = (_nearest(literals, gone, kinds) for literals in (problem.facts, problem.goal))
    if not in_facts and not in_goal:
        return None
    goal = renamed(dataclasses.replace(problem, facts=()), in_goal).goal
    return without(dataclasses.replace(renamed(problem, in_facts), goal=goal), gone)


def joined(first: Problem, second: Problem) -> Problem:
    """All the objects, facts and goals of two problems."""
    return dataclasses.replace(
        first,
        objects={**first.objects, **second.objects},
        facts=tuple(dict.fromkeys((*first.facts, *second.facts))),
        numbers=_one_each((*second.numbers, *first.numbers)),
        goal=tuple(dict.fromkeys((*first.goal, *second.goal))),
    )


def _nearest(literals: Iterable[Literal], gone: Set[object], kinds: Mapping[str, object]) -> dict[str, str]:
    links: dict[str, list[str]] = {name: [] for name in kinds}
    for literal in literals:
        match literal:
            case (_, str(first), str(second)) if kinds[first] == kinds[second]:
                links[first].append(second)
                links[second].append(first)
    nearest = {name: name for name in kinds if name not in gone}
    reached = list(nearest)
    for name in reached:
        for other in links[name]:
            if other not in nearest:
                nearest[other] = nearest[name]
                reached.append(other)
    return {name: kept for name, kept in nearest.items() if name in gone}


def _names(literal: Literal) -> Iterable[object]:
    return literal[1:] if isinstance(literal, Term) else names_in((literal,))


def _one_each(numbers: Iterable[Term]) -> tuple[Term, ...]:
    return tuple({fact[:-1]: fact for fact in numbers}.values())


def _sorted(problem: Problem, signature: Signature) -> tuple[list[list[int]], Problem]:
    objects = {name: place for place, name in enumerate(problem.objects)}

    def places(literal: Literal) -> list[int]:
        atom = ground_atom(signature, literal)
        return (
            [signature.names[atom[0]], *(objects.get(name, -1) for name in atom[1:]), atom is literal] if atom else []
        )

    facts, goal = sorted(problem.facts, key=places), sorted(problem.goal, key=places)
    key = [[len(objects), len(facts), len(goal)], *map(places, facts), *map(places, goal)]
    return key, dataclasses.replace(problem, facts=tuple(facts), goal=tuple(goal))
