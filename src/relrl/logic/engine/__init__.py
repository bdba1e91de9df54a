"""The Datalog engine: queries are data, which a few compiled kernels interpret.

>>> from relrl.logic.reader import parse_rules
>>> program = Program(parse_rules("above(X, Y) :- on(X, Y).  above(X, Z) :- above(X, Y), on(Y, Z)."))
>>> query = program.compile(parse_rules("over_c(X) :- above(X, c)."))
>>> database = Database(program)
>>> database.update([("on", "a", "b"), ("on", "b", "c")])
>>> sorted(database.solutions(query))
[over_c(a), over_c(b)]
"""

from relrl.logic.engine.assembler import Query
from relrl.logic.engine.database import STEPS_PER_SECOND, Database, TooLargeError
from relrl.logic.engine.machine import TooMuchWorkError
from relrl.logic.engine.program import Program
from relrl.logic.engine.symbols import Symbols

__all__ = ["STEPS_PER_SECOND", "Database", "Program", "Query", "Symbols", "TooLargeError", "TooMuchWorkError"]
