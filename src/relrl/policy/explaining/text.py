"""An explanation in plain text."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

from relrl.logic.printer import format_term
from relrl.logic.terms import Argument, Term
from relrl.policy.diagnosis import some_of
from relrl.policy.explaining.choices import Choice, Miss
from relrl.policy.explaining.explanation import Explanation, Return, Stuck, Turn
from relrl.policy.explaining.reasons import Reason

STEPS_IN_TEXT = 20

_INDENT = "  "


def format_explanation(explanation: Explanation, steps: Iterable[int] | None = None) -> str:
    paragraphs, previous = [], 0
    for number in explanation.selection(STEPS_IN_TEXT) if steps is None else steps:
        if number > previous + 1 and steps is None:
            paragraphs.append(f"Steps {previous + 1:,} to {number - 1:,} are left out.")
        paragraphs.append("\n".join(_turn(explanation.step(number), explanation.loop or ())))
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
    if (loop := explanation.loop) and explanation.status != "loop":
        steps = f"Steps {loop[0]:,} to {loop[-1]:,} repeat" if len(loop) > 1 else f"Step {loop[0]:,} repeats"
        sentences.append(f"{steps} to the end: {some_of(explanation.actions[loop[0] - 1 : loop[-1]])}.")
    return sentences


def format_bindings(bindings: Mapping[str, Argument]) -> str:
    return ", ".join(f"{name} = {format_term(value)}" for name, value in bindings.items())


def format_return(ended: Return) -> str:
    return f"{ended.call} {'is achieved' if ended.achieved else 'has given up'}."


def chooser(choice: Choice) -> str:
    """Such as "rule 2 of makeOn"."""
    return f"{choice.by} of {format_term(choice.subroutine)}" if choice.subroutine else choice.by


def _turn(turn: Turn, loop: Sequence[int]) -> Iterator[str]:
    yield f"Step {turn.number:,}: {turn.action}{'  (in the loop)' * (turn.number in loop)}"
    lines = [format_return(ended) for ended in turn.returns]
    lines += _stack(turn.stack)
    lines += [line for choice in turn.choices for line in _choice(choice, is_call=choice is not turn.choices[-1])]
    lines += [f"{verb} {some_of(facts)}." for verb, facts in (("Adds", turn.gained), ("Deletes", turn.lost)) if facts]
    lines += [f"Reward {turn.reward:g}."] * (turn.reward != -1)
    yield from _indented(lines)


def _stuck(stuck: Stuck) -> Iterator[str]:
    yield "Then there is no action:"
    lines = _stack(stuck.stack) + [line for choice in stuck.choices for line in _choice(choice, is_call=True)]
    for miss in stuck.misses:
        lines += [_miss(miss), *_indented([*miss.text.splitlines(), *_reasons(miss.reasons)])]
    yield from _indented(lines)


def _stack(calls: Sequence[Term]) -> list[str]:
    return [f"In {' > '.join(map(str, calls))}"] if calls else []


def _choice(choice: Choice, *, is_call: bool) -> Iterator[str]:
    yield from map(_miss, choice.passed_over)
    first, *rest = choice.text.splitlines()
    yield f"{f'Calls {choice.action} by' if is_call else 'By'} {chooser(choice)}: {first}"
    bindings = [f"with {format_bindings(choice.bindings)}"] if choice.bindings else []
    yield from _indented([*rest, *bindings, *_reasons(choice.reasons)])


def _miss(miss: Miss) -> str:
    return f"{miss.by[0].upper()}{miss.by[1:]} lacks {miss.lacked}." if miss.lacked else f"{miss.by} is turned down."


def _reasons(reasons: Iterable[Reason]) -> Iterator[str]:
    for reason in reasons:
        yield f"- {reason.text}  ({reason.note})" if reason.note else f"- {reason.text}"
        yield from _indented(_reasons(reason.because))


def _indented(lines: Iterable[str]) -> list[str]:
    return [_INDENT + line for line in lines]
