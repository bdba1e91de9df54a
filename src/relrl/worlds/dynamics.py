"""A domain compiled for the engine, and its problems loaded into databases."""

from collections.abc import Iterable
from functools import partial

from relrl.logic.engine import Database, Program, Query
from relrl.logic.terms import Body, Rule, Term, Var, variables
from relrl.worlds import transitions
from relrl.worlds.encoding import Encoder as Encoder
from relrl.worlds.goals import companion_rules
from relrl.worlds.model import Domain, Draw, Effect, Problem, Schema

ACTION, _DRAW = "action", "draw"


class Dynamics:
    """A domain's schemas, and any background rules, in one program."""

    def __init__(self, domain: Domain, background: Iterable[Rule] = (), encoder: Encoder | None = None) -> None:
        self.domain = domain
        self.encoder = encoder or Encoder(domain.signature)
        self.program = Program([*domain.axioms, *companion_rules(domain.signature), *background], self.encoder.symbols)
        self.fluents = self.program.relations(domain.fluents)
        self._goals: dict[Body, Query] = {}
        head = self.program.emit(0)
        for schema in reversed(domain.schemas):
            self.program.prepend(head, self._schema(schema))
        self.schemas = self.program.words[head]

    def goal(self, problem: Problem) -> Query:
        """The query that holds in a problem's goal states."""
        test = self.encoder(problem).goal_test
        if test not in self._goals:
            self._goals[test] = self.program.compile([Rule(Term("goal"), test)])
        return self._goals[test]

    def start(self, problem: Problem, room: int = 0) -> Database:
        """A new database in a problem's start state."""
        self.goal(problem)
        return Database(self.program, self.encoder(problem).keys, room=room)

    def _schema(self, schema: Schema) -> int:
        rule = schema.rule
        precondition = self.program.compile([rule], distinct=True, space=ACTION)
        read = self.program.relations(sorted({use.predicate for use in precondition.uses}))
        record = self.program.emit(0, precondition.address, 0, 0, *read.tolist(), 0)
        for effect in schema.effects:
            self.program.prepend(record + transitions.EFFECTS, self._effect(schema, effect))
        return record

    def _effect(self, schema: Schema, effect: Effect) -> int:
        program, parameters = self.program, schema.action.args
        # A cost is due once for each binding of the condition, even one that changes nothing.
        counted = [literal for literal in effect.condition if isinstance(literal, Term)] if effect.cost else []
        ranges = [(draw.name, draw.low, draw.high) for draw in effect.draws]
        needed = variables(parameters, effect.adds, effect.deletes, effect.cost, *counted, *ranges)
        head = [variable for variable in needed if all(variable != draw.value for draw in effect.draws)]
        rule = Rule(Term(schema.action.name, *head), effect.condition, schema.where)
        condition = program.compile([rule], given=len(parameters), distinct=bool(effect.cost))
        registers = dict(zip(head, condition.head, strict=True))
        record = program.emit(
            0, condition.address, program.register(effect.cost, registers), 0, 0, len(effect.condition)
        )
        for draw in reversed(effect.draws):
            program.prepend(record + transitions.DRAWS, self._draw(draw, registers))
        for truth, atoms in enumerate((effect.deletes, effect.adds)):
            for atom in atoms:
                arguments = [program.register(argument, registers) for argument in atom.args]
                change = program.emit(0, truth)
                program.pattern(program.symbols.tag(*atom.key), arguments)
                program.prepend(record + transitions.CHANGES, change)
        return record

    def _draw(self, draw: Draw, registers: dict[Var, int]) -> int:
        register = partial(self.program.register, registers=registers)
        arguments = list(map(register, draw.name.args))
        record = self.program.emit(0, register(draw.low), register(draw.high), register(draw.value or Var("#unused")))
        self.program.pattern(self.program.symbols.tag(*draw.name.key, _DRAW), arguments)
        return record
