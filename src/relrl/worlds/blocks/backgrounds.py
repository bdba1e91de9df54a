"""Aycinena's two bodies of background knowledge. Her `block` is one of the world's types."""

from relrl.logic.reader import parse_rules

_LIMITED = "eq(X, X)."
_EXTENDED = """
above(X, Y) :- on(X, Y), block(Y).
above(X, Z) :- on(X, Y), above(Y, Z).
height(table, 0).
height(X, N) :- on(X, Y), height(Y, M), N is M + 1.
numberofblocks(N) :- aggregate_all(count, block(_), N).
numberofstacks(N) :- aggregate_all(count, on(_, table), N).
diff(X, Y, Z) :- Z is X - Y.
"""

BACKGROUNDS = {
    "limited": parse_rules(_LIMITED, "<limited>"),
    "extended": parse_rules(_LIMITED + _EXTENDED, "<extended>"),
}
