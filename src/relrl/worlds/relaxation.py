"""A quick proof that a problem has no plan: its goal is out of reach even if no fact is ever deleted."""

from relrl.logic.engine import Database, Program
from relrl.logic.signature import GOAL
from relrl.logic.terms import Body, Literal, Not, Or, Predicate, Rule, Term, uses
from relrl.worlds.dynamics import Encoder
from relrl.worlds.goals import any_arguments
from relrl.worlds.model import Domain, Problem


class Relaxation:
    """The delete relaxation of a domain, as Datalog."""

    def __init__(self, domain: Domain, encoder: Encoder) -> None:
        self._encoder = encoder
        self._changing: set[Predicate] = {*domain.fluents, *(axiom.head.key for axiom in domain.axioms)}
        atoms = [Term(name, *any_arguments(arity)) for name, arity in domain.signature.keys]
        rules = [Rule(self._reached(atom), (atom,)) for atom in atoms if atom.key in domain.fluents]
        rules += [Rule(self._reached(axiom.head), self._relaxed(axiom.body)) for axiom in domain.axioms]
        rules += [
            Rule(self._reached(atom), self._relaxed((*schema.precondition, *effect.condition)))
            for schema in domain.schemas
            for effect in schema.effects
            for atom in effect.adds
        ]
        self._program = Program(rules, encoder.symbols)
        wanted = [(Term(domain.signature.companion(GOAL, atom.name), *atom.args), atom) for atom in atoms]
        missed = Or(tuple((goal, Not((self._reached(atom),))) for goal, atom in wanted))
        self._missed = self._program.compile([Rule(Term("missed"), (missed,))])

    def rules_out(self, problem: Problem) -> bool:
        """Whether the problem certainly has no plan."""
        keys = self._encoder(problem).keys
        return Database(self._program, keys, room=len(keys)).holds(self._missed)

    def _reached(self, atom: Term) -> Term:
        return Term(f"{atom.name}#reached", *atom.args) if atom.key in self._changing else atom

    def _relaxed(self, body: Body) -> Body:
        relaxed: list[Literal] = []
        for literal in body:
            if isinstance(literal, Term):
                relaxed.append(self._reached(literal))
            elif isinstance(literal, Or):
                relaxed.append(Or(tuple(map(self._relaxed, literal.branches))))
            elif self._changing.isdisjoint(predicate for predicate, _ in uses((literal,))):
                relaxed.append(literal)
        return tuple(relaxed)
