"""A quick proof that a problem has no plan: its goal is out of reach even if no change ever does harm."""

from collections.abc import Iterator
from contextlib import suppress

from relrl.errors import InputError
from relrl.logic.engine import Database, Program, Query, TooMuchWorkError
from relrl.logic.signature import GOAL
from relrl.logic.terms import (
    Aggregate,
    Body,
    Compare,
    Distance,
    Literal,
    Not,
    Or,
    Predicate,
    Rule,
    Term,
    Var,
    substitute,
    uses,
    variables,
)
from relrl.worlds.dynamics import Encoder
from relrl.worlds.goals import any_arguments, companion_rules
from relrl.worlds.model import Domain, Effect, Problem, Schema

_STEPS, _STEPS_PER_WORD = 300_000, 20


class Relaxation:
    """The delete relaxation of a domain, as Datalog. It proves nothing about a domain that computes numbers."""

    def __init__(self, domain: Domain, encoder: Encoder) -> None:
        self._encoder = encoder
        self.changing: set[Predicate] = {*domain.fluents, *(axiom.head.key for axiom in domain.axioms)}
        self._unknown = {rule.head.key for rule in companion_rules(domain.signature)}
        deleted = {atom.key for _, _, effect in changes(domain) for atom in effect.deletes}
        negated = {atom.key for _, body, _ in changes(domain) for each in body if (atom := _negated(each, body))}
        self._awaited = deleted & negated
        self._missed: Query | None = None
        atoms = [Term(name, *any_arguments(arity)) for name, arity in domain.signature.keys]
        self.program: Program | None = None
        """Derives the facts in reach, if the domain can be relaxed."""
        additions = (Rule(atom, body) for _, body, effect in changes(domain) for atom in effect.adds)
        rules = [*domain.axioms, *additions]
        if not all(self.can_relax(rule.body) for rule in rules):
            return
        relaxed = [Rule(self._reached(atom), (atom,)) for atom in atoms if atom.key in domain.fluents]
        relaxed += [Rule(self._reached(rule.head), self.relaxed(rule.body)) for rule in rules]
        for _, body, effect in changes(domain):
            relaxed += [Rule(_undone(atom), self.relaxed(body)) for atom in effect.deletes if atom.key in self._awaited]
        wanted = [(Term(domain.signature.companion(GOAL, atom.name), *atom.args), atom) for atom in atoms]
        missed = Or(tuple((goal, Not((self._reached(atom),))) for goal, atom in wanted))
        # An axiom that needs its arguments bound cannot be run once relaxing has made it recursive.
        with suppress(InputError):
            program = Program(relaxed, encoder.symbols)
            self.program, self._missed = program, program.compile([Rule(Term("missed"), (missed,))])

    def rules_out(self, problem: Problem) -> bool:
        """Whether a few milliseconds' work, or a little for each fact, proves that the problem has no plan."""
        if self.program is None or self._missed is None:
            return False
        keys = self._encoder(problem).keys
        database = Database(self.program, keys, room=len(keys))
        database.allow(_STEPS + _STEPS_PER_WORD * len(keys))
        with suppress(TooMuchWorkError):
            return database.holds(self._missed)
        return False

    def can_relax(self, body: Body) -> bool:
        """Whether a body neither makes numbers nor reads what the goal lacks, of which the relaxation knows nothing."""
        return not _computes(body) and self._unknown.isdisjoint(predicate for predicate, _ in uses(body))

    def _reached(self, atom: Term) -> Term:
        return Term(f"{atom.name}#reached", *atom.args) if atom.key in self.changing else atom

    def relaxed(self, body: Body) -> Body:
        """A body that has, among the facts in reach, every solution that the given one has in any state."""
        relaxed: list[Literal] = []
        for literal in body:
            if isinstance(literal, Term):
                relaxed.append(self._reached(literal))
            elif isinstance(literal, Or):
                relaxed.append(Or(tuple(map(self.relaxed, literal.branches))))
            elif (atom := _negated(literal, body)) and atom.key in self._awaited:
                relaxed.append(Or(((literal,), (_undone(atom),))))
            elif self.changing.isdisjoint(predicate for predicate, _ in uses((literal,))):
                relaxed.append(literal)
        return tuple(relaxed)


def changes(domain: Domain) -> Iterator[tuple[Schema, Body, Effect]]:
    """Each effect that changes facts, with its action, and the precondition and its own condition as one body."""
    for schema in domain.schemas:
        # The precondition's other variables have nothing to do with an effect's of the same name.
        others = [variable for variable in variables(schema.precondition) if variable not in schema.action.args]
        precondition = substitute(schema.precondition, {variable: Var(f"{variable.name}#pre") for variable in others})
        for effect in schema.effects:
            if effect.adds or effect.deletes:
                yield schema, (*precondition, *effect.condition), effect


def _negated(literal: Literal, body: Body) -> Term | None:
    """The atom of a literal that negates just one, if the body's atoms give it all its arguments."""
    bound = variables(*(other for other in body if isinstance(other, Term)))
    match literal:
        case Not((Term() as atom,)) if set(variables(atom)) <= set(bound):
            return atom
    return None


def _undone(atom: Term) -> Term:
    return Term(f"{atom.name}#undone", *atom.args)


def _computes(body: Body) -> bool:
    """Whether a body makes numbers. Relaxed, a counter would never stop, and a count of facts would be wrong."""
    return any(
        isinstance(literal, Aggregate | Distance)
        or (isinstance(literal, Compare) and literal.operator == "is")
        or (isinstance(literal, Or) and any(map(_computes, literal.branches)))
        for literal in body
    )
