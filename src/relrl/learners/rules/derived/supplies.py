"""Predicates that compare what is in stock with the goals that are open."""

from collections.abc import Iterator, Sequence

from relrl.learners.rules.derived.definitions import Background
from relrl.logic.signature import UNACHIEVED, fresh_name
from relrl.logic.terms import Aggregate, Body, Compare, Predicate, Rule, Term, Var, variables
from relrl.worlds.goals import any_arguments


def shortages(background: Background, goals: Sequence[Predicate]) -> Iterator[Predicate]:
    """`short_of_p`: each goal of some kind uses up a p-fact, and fewer are at hand than such goals are open."""
    domain = background.domain
    for schema in domain.schemas:
        ready = [atom for atom in schema.precondition if isinstance(atom, Term) and atom.key in domain.fluents]
        for effect in schema.effects:
            for goal in (atom for atom in effect.adds if atom.key in goals):
                missed = Term(domain.signature.companion(UNACHIEVED, goal.name), *any_arguments(len(goal.args), "_"))
                for used in (atom for atom in effect.deletes if atom in ready):
                    supply = set(variables(used)) - set(goal.args)
                    if supply and all(atom.key != used.key for atom in effect.adds):
                        at_hand = tuple(atom for atom in ready if supply.intersection(atom.args))
                        head = Term(background.name("short_of", used.name, (at_hand, missed)))
                        yield from background.add([Rule(head, _fewer(at_hand, missed))])


def _fewer(at_hand: Body, missed: Term) -> Body:
    taken = {variable.name for variable in variables(*at_hand)}
    stock, wanted = (Var(fresh_name(stem, taken)) for stem in ("Stock", "Open"))
    return Aggregate("count", 1, at_hand, stock), Aggregate("count", 1, (missed,), wanted), Compare("<", stock, wanted)
