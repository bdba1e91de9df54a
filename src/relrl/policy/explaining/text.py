"""An explanation in plain text."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence

from relrl.logic.printer import format_term
from relrl.logic.terms import Argument, Term
from relrl.policy.diagnosis import some_of
from relrl.policy.explaining.choices import Choice, Miss
from relrl.policy.explaining.explanation import Explanation, Return, Stuck, Turn
from relrl.policy.explaining.reasons import Reason

_STEPS = 20
_BRIEF = 3
"""How many levels of reasons a step gets, unless it was asked for."""
_INDENT = "  "


def format_explanation(explanation: Explanation, steps: Iterable[int] | None = None) -> str:
    paragraphs, previous, levels = [], 0, _BRIEF if steps is None else math.inf
    for number in explanation.selection(_STEPS) if steps is None else steps:
        if number > previous + 1 and steps is None:
            paragraphs.append(f"Steps {previous + 1:,} to {number - 1:,} are left out.")
        paragraphs.append("\n".join(_turn(explanation.step(number), explanation.loop, levels)))
        previous = number
    if explanation.stuck:
        paragraphs.append("\n".join(_stuck(explanation.stuck)))
    return "\n\n".join([*paragraphs, summary(explanation)])


def summary(explanation: Explanation) -> str:
    return "\n".join([f"{explanation.problem}: {outcome(explanation)}.", *remarks(explanation)])


def outcome(explanation: Explanation) -> str:
    """Such as "solved in 12 steps"."""
    steps = f"{explanation.steps:,} step{'s' * (explanation.steps != 1)}"
    if explanation.status == "finished":
        return f"finished after {steps}, with a return of {explanation.return_:,.6g}"
    return f"solved in {steps}" if explanation.status == "solved" else f"{explanation.status} after {steps}"


def remarks(explanation: Explanation) -> list[str]:
    """Sentences on a failure."""
    sentences = [explanation.reason] if explanation.reason else []
    if (loop := explanation.loop) and loop[-1] < explanation.steps:
        steps = f"Steps {loop[0]:,} to {loop[-1]:,} repeat" if len(loop) > 1 else f"Step {loop[0]:,} repeats"
        sentences.append(f"{steps} to the end: {some_of(explanation.actions[loop[0] - 1 : loop[-1]])}.")
    return sentences


def format_bindings(bindings: Mapping[str, Argument]) -> list[str]:
    return [f"{name} = {format_term(value)}" for name, value in bindings.items()]


def format_return(ended: Return) -> str:
    return f"{ended.call} {'is achieved' if ended.achieved else 'has given up'}."


def chooser(choice: Choice) -> str:
    """Such as "rule 2 of makeOn"."""
    return f"{choice.by} of {format_term(choice.subroutine)}" if choice.subroutine else choice.by


def _turn(turn: Turn, loop: range | None, levels: float) -> Iterator[str]:
    yield f"Step {turn.number:,}: {turn.action}{'  (in the loop)' * bool(loop and turn.number >= loop.start)}"
    lines = [*map(format_return, turn.returns), *_stack(turn.stack)]
    for choice in turn.choices:
        lines += _choice(choice, levels, is_call=choice is not turn.choices[-1])
    lines += [f"{verb} {some_of(facts)}." for verb, facts in (("Adds", turn.gained), ("Deletes", turn.lost)) if facts]
    lines += [f"Reward {turn.reward:g}."] * (turn.reward != -1)
    yield from _indented(lines)


def _stuck(stuck: Stuck) -> Iterator[str]:
    yield "Then there is no action:"
    lines = _stack(stuck.stack) + [line for choice in stuck.choices for line in _choice(choice, _BRIEF, is_call=True)]
    for miss in stuck.misses:
        lines += [_miss(miss), *_indented([*miss.text.splitlines(), *_reasons(miss.reasons, math.inf)])]
    yield from _indented(lines)


def _stack(calls: Sequence[Term]) -> list[str]:
    return [f"In {' > '.join(map(str, calls))}"] if calls else []


def _choice(choice: Choice, levels: float, *, is_call: bool) -> Iterator[str]:
    first, *rest = choice.text.splitlines()
    yield f"{f'Calls {choice.action} by' if is_call else 'By'} {chooser(choice)}: {first}"
    bindings = [f"with {', '.join(format_bindings(choice.bindings))}"] if choice.bindings else []
    reasons = _reasons(filter(None, [*choice.reasons, choice.legality]), levels)
    yield from _indented([*rest, *bindings, *reasons, *map(_miss, choice.passed_over)])


def _miss(miss: Miss) -> str:
    if not miss.lacked:
        return f"{miss.by} is turned down."
    return f"{miss.by.capitalize()} lacks {miss.lacked}{', for the action to be legal' * miss.in_precondition}."


def _reasons(reasons: Iterable[Reason], levels: float) -> Iterator[str]:
    for reason in reasons:
        line = f"- {reason.text}  ({reason.note})" if reason.note else f"- {reason.text}"
        if levels > 1:
            yield from (line, *_indented(_reasons(reason.because, levels - 1)))
        else:
            yield line + " ..." * bool(reason.because)


def _indented(lines: Iterable[str]) -> list[str]:
    return [_INDENT + line for line in lines]
