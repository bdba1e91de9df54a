"""An explanation as the data that a page's script scrubs through. Whatever recurs is listed once, and then numbered."""

from collections.abc import Hashable, Iterable, Sequence
from typing import Any

from relrl.logic.printer import format_body
from relrl.logic.terms import Term
from relrl.policy.explaining.choices import Choice, Miss
from relrl.policy.explaining.explanation import Explanation, Stuck, Turn
from relrl.policy.explaining.reasons import Reason
from relrl.policy.explaining.recording import Recording
from relrl.policy.explaining.text import chooser, format_bindings, format_return
from relrl.report.towers import towers
from relrl.worlds.goals import ground_atom

_STEPS_IN_FULL = 4000
_FIXED_FACTS = 20_000


class _Numbers(dict[Any, int]):
    """Numbers things as they are first looked up."""

    def __missing__(self, key: Hashable) -> int:
        self[key] = len(self)
        return self[key]


def episode_data(explanation: Explanation, steps: Iterable[int] | None) -> dict[str, Any]:
    return _Packer(explanation).data(explanation.selection(_STEPS_IN_FULL) if steps is None else steps)


class _Packer:
    def __init__(self, explanation: Explanation) -> None:
        self._explanation = explanation
        self._parts = {
            name: number
            for number, name in enumerate([None, *(explanation.policy.calls if explanation.policy else ())])
        }
        self._facts, self._ways, self._frames, self._reasons, self._misses = (_Numbers() for _ in range(5))
        self._stack: list[int] = []

    def data(self, in_full: Iterable[int]) -> dict[str, Any]:
        explanation = self._explanation
        places = towers(explanation.recording)
        return {
            "steps": [self._step(turn) for turn in explanation.outline],
            "details": {number: [*map(self._details, explanation.step(number).choices)] for number in in_full},
            "stuck": explanation.stuck and self._stuck(explanation.stuck),
            "loop": explanation.loop and explanation.loop[0],
            "towers": places and {**places._asdict(), "blocks": [*map(str, places.blocks)]},
            # The rest is complete only after the steps.
            **self._world(explanation.recording),
            "ways": list(self._ways),
            "frames": list(self._frames),
            "reasons": list(self._reasons),
            "misses": list(self._misses),
        }

    def _world(self, recording: Recording) -> dict[str, Any]:
        """The first state, the goal, and all the facts."""
        changing, predicates = {fact.key for fact in self._facts}, _Numbers()
        atoms = [(literal, ground_atom(recording.signature, literal)) for literal in recording.goal]
        # The page follows only stored facts, so it shows a derived one as it does a query.
        derived = {axiom.head.key for axiom in recording.axioms}
        atoms = [(literal, atom if atom and atom.key not in derived else None) for literal, atom in atoms]
        goal = [[self._facts[atom], atom is literal] for literal, atom in atoms if atom]
        own = [fact for fact in recording.facts if fact.name in recording.signature.predicates]
        fixed = [fact for fact in own if fact.key not in changing and fact not in self._facts]
        start = [fact for fact in own if fact.key in changing or fact in self._facts] + fixed[:_FIXED_FACTS]
        return {
            "start": self._numbered(start),
            "goal": goal,
            "query": [format_body((literal,)) for literal, atom in atoms if not atom],
            "facts": [[str(fact), predicates[fact.key]] for fact in self._facts],
            "changing": [key in changing for key in predicates],
            "factsLeftOut": len(fixed[_FIXED_FACTS:]),
        }

    def _stuck(self, stuck: Stuck) -> dict[str, Any]:
        return {
            "stack": [*map(str, stuck.stack)],
            "choices": [[self._choice(choice), self._details(choice)] for choice in stuck.choices],
            "misses": [*map(self._miss, stuck.misses)],
        }

    def _step(self, turn: Turn) -> list[Any]:
        """Its action, choices, innermost call, gained and lost facts, reward, and the calls that have just ended."""
        calls = turn.choices[:-1]
        del self._stack[len(turn.stack) - len(calls) :]
        for choice in calls:
            caller = self._stack[-1] if self._stack else -1
            self._stack.append(self._frames[str(choice.action), self._way(choice), caller, turn.number])
        return [
            str(turn.action),
            [*map(self._choice, turn.choices)],
            self._stack[-1] if self._stack else -1,
            self._numbered(turn.gained),
            self._numbered(turn.lost),
            turn.reward,
            [*map(format_return, turn.returns)],
        ]

    def _numbered(self, facts: Sequence[Term]) -> list[int]:
        return [self._facts[fact] for fact in facts]

    def _way(self, choice: Choice) -> int:
        return self._ways[self._parts[choice.subroutine], choice.lines, chooser(choice), choice.text]

    def _choice(self, choice: Choice) -> list[Any]:
        return [self._way(choice), format_bindings(choice.bindings), str(choice.action)]

    def _details(self, choice: Choice) -> list[Any]:
        legality = self._because(filter(None, [choice.legality]))
        return [self._because(choice.reasons), legality, [*map(self._miss, choice.passed_over)]]

    def _miss(self, miss: Miss) -> int:
        return self._misses[miss.by, miss.text, miss.lacked, miss.in_precondition, self._because(miss.reasons)]

    def _because(self, reasons: Iterable[Reason]) -> tuple[int, ...]:
        return tuple(self._reasons[reason.text, reason.note, self._because(reason.because)] for reason in reasons)
