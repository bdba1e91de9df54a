"""Terms and rules as Prolog text, for people to read and for the reader to read back."""

import re
from collections import Counter

from relrl.logic.signature import fresh_name
from relrl.logic.syntax import (
    ARGUMENT_PRIORITY,
    ARITHMETIC,
    ESCAPES,
    INFINITY,
    LIST,
    NOT_A_NUMBER,
    OPERATOR_WORDS,
    RESERVED,
    SIGN_PRIORITY,
    SIGNS,
    UNDECODED,
    WRAPPERS,
)
from relrl.logic.terms import (
    Aggregate,
    Argument,
    Body,
    Closer,
    Compare,
    Distance,
    Literal,
    Not,
    Or,
    Rule,
    Term,
    Var,
    occurrences,
)

_WIDTH = 110
_INDENT = "    "
_BREAK = "\n"  # Marks a space at which a line may break. Quoting keeps it out of names.
_BARE_NAME = re.compile(r"[a-z]\w*", re.ASCII)
_WORD = re.compile(r"[^\W\d]\w*")
_ESCAPED = {character: f"\\{letter}" for letter, character in ESCAPES.items()}


def format_term(argument: Argument) -> str:
    """A symbol, number, variable or term: `on(a, 'B')`, `2 * (X + 1)`, `[a, b]`."""
    return _Printer(argument).argument(argument)


def format_body(body: Body) -> str:
    """A conjunction on one line, without a full stop."""
    return _Printer(body).conjunction(body).replace(_BREAK, " ")


def format_rule(rule: Rule) -> str:
    """A rule with its full stop, wrapped between literals if it is long."""
    printer = _Printer((rule.head, rule.body))
    head = printer.atom(rule.head)
    if not rule.body:
        return f"{head}."
    *others, last = map(printer.literal, rule.body)
    return _fill(f"{head} :-", [*(f"{literal}," for literal in others), f"{last}."])


def _fill(opening: str, literals: list[str]) -> str:
    """Fill lines greedily, breaking inside a literal only if it is too long for a line of its own."""
    lines = [opening]
    for literal in literals:
        fits = len(_INDENT + literal) <= _WIDTH
        for piece in [literal.replace(_BREAK, " ")] if fits else literal.split(_BREAK):
            if len(lines[-1]) + 1 + len(piece) <= _WIDTH:
                lines[-1] += f" {piece}"
            else:
                lines.append(_INDENT + piece)
    return "\n".join(lines)


class _Printer:
    """Prints the parts of one rule, body or term, which share their variables."""

    def __init__(self, scope: Argument | tuple[object, ...]) -> None:
        self._names = _variable_names(Counter(occurrences(scope)))

    def conjunction(self, body: Body) -> str:
        return f",{_BREAK}".join(map(self.literal, body)) or "true"

    def literal(self, literal: Literal) -> str:
        match literal:
            case Term():
                return self.atom(literal)
            case Compare(operator, left, right):
                return f"{self.argument(left)} {operator} {self.argument(right)}"
            case Not(body):
                return f"not {self._goal(body)}"
            case Or(branches):
                return _disjunction([*map(self.conjunction, branches)])
            case Aggregate(function, expression, body, result):
                aggregation = function if function == "count" else f"{function}({self.argument(expression)})"
                return f"aggregate_all({aggregation}, {self._goal(body)}, {self.argument(result)})"
            case Distance(edge, target, first, second) | Closer(edge, target, first, second):
                parts = self.atom(edge), self.atom(target), self.argument(first), self.argument(second)
                return f"{'distance' if isinstance(literal, Distance) else 'closer'}({', '.join(parts)})"

    def atom(self, term: Term) -> str:
        name = _quote(term.name) if _is_reserved(term) else _name(term.name)
        return f"{name}({', '.join(map(self.argument, term.args))})" if term.args else name

    def argument(self, argument: Argument, limit: int = ARGUMENT_PRIORITY) -> str:
        """The argument, in brackets if its priority is above `limit`."""
        if isinstance(argument, Var):
            return self._names[argument]
        if isinstance(argument, str):
            return _name(argument)
        text, priority = self._compound(argument) if isinstance(argument, Term) else _number(argument)
        return f"({text})" if priority > limit else text

    def _compound(self, term: Term) -> tuple[str, int]:
        """The text of a term, and its priority."""
        name, args = term.name, term.args
        if name == LIST:
            return f"[{', '.join(map(self.argument, args))}]", 0
        if len(args) == 2 and (operator := ARITHMETIC.get(name)):
            left, right = self.argument(args[0], operator.left), self.argument(args[1], operator.right)
            return f"{left} {name} {right}", operator.priority
        if len(args) == 1 and name in SIGNS:
            operand = self.argument(args[0], SIGN_PRIORITY)
            merges = operand[0].isdigit() or operand[0] in SIGNS  # `-2 ** X` would raise -2 to the power.
            return f"{name}({operand})" if merges else f"{name}{operand}", SIGN_PRIORITY
        return self.atom(term), 0

    def _goal(self, body: Body) -> str:
        """A conjunction as one operand."""
        if len(body) == 1 and not isinstance(body[0], Compare):
            return self.literal(body[0])
        return f"({self.conjunction(body)})" if body else "true"


def _disjunction(branches: list[str]) -> str:
    if not branches:
        return "false"
    # The reader drops a branch that is just `false`. So that can pad a lone branch, and a real one needs padding.
    texts = ["true, false" if branch == "false" else branch for branch in branches]
    if len(texts) == 1:
        texts.append("false")
    return f"({f'{_BREAK}; '.join(texts)})"


def _is_reserved(term: Term) -> bool:
    """Whether the reader would give the unquoted name a meaning of its own."""
    wraps = term.name in WRAPPERS and len(term.args) == 1 and isinstance(term.args[0], Term)
    return wraps or term.key in RESERVED


def _name(name: str) -> str:
    return name if _BARE_NAME.fullmatch(name) and name not in OPERATOR_WORDS else _quote(name)


def _quote(name: str) -> str:
    return f"'{''.join(map(_escape, name))}'"


def _escape(character: str) -> str:
    if character.isprintable() and character != UNDECODED:
        return _ESCAPED.get(character, character)
    return _ESCAPED.get(character, f"\\x{ord(character):x}\\")


def _number(number: int | float) -> tuple[str, int]:
    """The text of a number, and its priority."""
    text = str(number).replace("inf", INFINITY).replace("nan", NOT_A_NUMBER)
    return text, SIGN_PRIORITY if text.startswith("-") else 0


def _variable_names(counts: Counter[Var]) -> dict[Var, str]:
    """A valid and distinct name for each variable: its own if possible."""
    taken = {variable.name for variable in counts if _is_variable_name(variable.name)}
    names = {}
    for variable, count in counts.items():
        if count == 1 and variable.name.startswith("_"):
            names[variable] = "_"
        elif _is_variable_name(variable.name):
            names[variable] = variable.name
        else:
            names[variable] = fresh_name(_as_variable_name(variable.name), taken)
            taken.add(names[variable])
    return names


def _is_variable_name(name: str) -> bool:
    return name != "_" and bool(_WORD.fullmatch(name)) and (name[0] == "_" or name[0].isupper())


def _as_variable_name(name: str) -> str:
    """`?from-loc` becomes `From_loc`."""
    stem = re.sub(r"\W", "_", name).strip("_")
    capitalised = stem[:1].upper() + stem[1:]
    return capitalised if _is_variable_name(capitalised) else f"V{stem}"
