"""A background for a world that comes without one: the closure and the depth of each predicate that builds chains."""

from collections.abc import Iterator

from relrl.logic.signature import GOAL, NUMBER, OBJECT, Signature, fresh_name
from relrl.logic.terms import Aggregate, Rule, Term, Var
from relrl.worlds.goals import goal_facts
from relrl.worlds.world import Start

_X, _Y, _Z, _N, _ANY = map(Var, ["X", "Y", "Z", "N", "_Any"])


def chain_rules(signature: Signature, start: Start) -> Iterator[Rule]:
    """A predicate builds chains if an object can fill both its places, and in a start state they never fork."""
    goal = list(goal_facts(signature, start.goal))
    for name, types in signature.predicates.items():
        links = [fact[1:] for fact in start.facts if fact[0] == name]
        if len(types) != 2 or NUMBER in types or not _overlap(signature, *types):
            continue
        if all(len({link[side] for link in links}) < len(links) for side in (0, 1)):
            continue
        chain, depth = (fresh_name(f"{name}_{kind}", signature.names) for kind in ("chain", "depth"))
        yield from _closure(name, chain)
        below = Aggregate("count", 1, (Term(chain, _X, _ANY),), _N)
        yield Rule(Term(depth, _X, _N), (Term(signature.type_predicate(OBJECT), _X), below))
        if sum(fact[0] == (wanted := signature.companion(GOAL, name)) for fact in goal) > 1:
            yield from _closure(wanted, fresh_name(f"{wanted}_chain", signature.names))


def _overlap(signature: Signature, one: str, other: str) -> bool:
    return one in signature.supertypes(other) or other in signature.supertypes(one)


def _closure(link: str, chain: str) -> tuple[Rule, Rule]:
    step = Rule(Term(chain, _X, _Z), (Term(link, _X, _Y), Term(chain, _Y, _Z)))
    return Rule(Term(chain, _X, _Y), (Term(link, _X, _Y),)), step
