"""The operators and reserved names of the rule language, on which the reader and the printer must agree."""

from typing import NamedTuple

from relrl.logic.terms import ARITHMETIC_OPERATORS, IDENTITY_OPERATORS


class Operator(NamedTuple):
    """A Prolog priority, where lower binds tighter, and the highest priority of each unbracketed operand."""

    priority: int
    left: int
    right: int


CLAUSE_PRIORITY, ARGUMENT_PRIORITY, SIGN_PRIORITY = 1200, 999, 200

COMPARISONS = (*IDENTITY_OPERATORS, *ARITHMETIC_OPERATORS)
NEGATIONS = ("not", "\\+")
SIGNS = ("-", "+")

ARITHMETIC = {
    **dict.fromkeys(("+", "-"), Operator(500, 500, 499)),
    **dict.fromkeys(("*", "/", "//", "mod"), Operator(400, 400, 399)),
    "**": Operator(200, 199, 199),
    "^": Operator(200, 199, 200),
}
INFIX = {
    ":-": Operator(1200, 1199, 1199),
    ";": Operator(1100, 1099, 1099),
    ",": Operator(1000, 999, 999),
    **dict.fromkeys(COMPARISONS, Operator(700, 699, 699)),
    **ARITHMETIC,
}
PREFIX = {":-": 1199, **dict.fromkeys(NEGATIONS, 900), **dict.fromkeys(SIGNS, SIGN_PRIORITY)}
OPERATOR_WORDS = ("not", "is", "mod")

LIST = "[]"
"""The name of the term that holds a list's items."""

WRAPPERS = ("goal", "action")
"""As a literal or a head, `goal(on(a, b))` stands for `goal_on(a, b)`."""

BUILT_INS = {("true", 0), ("false", 0), ("fail", 0), ("is", 2), ("aggregate_all", 3), ("distance", 4), ("closer", 4)}

# Prolog's own predicates that have no meaning here, with what to do instead.
UNSUPPORTED = {
    **{(name, 3): "Use aggregate_all with count, sum, min or max." for name in ("findall", "bagof", "setof")},
    **{(name, 1): "Rules cannot change facts." for name in ("assert", "asserta", "assertz", "retract", "retractall")},
    **{("call", arity): "Write the literal itself." for arity in range(1, 9)},
    **{(name, 1): "Write the literal itself." for name in ("once", "ignore")},
    ("forall", 2): "Write 'not (Condition, not Consequence)'.",
    ("catch", 3): "Rules raise no exceptions.",
}

RESERVED = {*BUILT_INS, *UNSUPPORTED}
"""A user's predicate of such a name and arity is written in quotes."""

ESCAPES = {"\\": "\\", "'": "'", "n": "\n", "r": "\r", "t": "\t"}
"""What each character stands for after a backslash. Any other is written by its code, as in `\\x1b\\`."""

INFINITY, NOT_A_NUMBER = "1.0Inf", "1.5NaN"  # As in SWI-Prolog: `inf` and `nan` are names.

UNDECODED = "\N{REPLACEMENT CHARACTER}"
"""What a byte that is not UTF-8 has become."""
