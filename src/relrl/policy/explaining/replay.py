"""A recorded episode in a database of its own, which can be moved to any step and questioned there."""

from collections.abc import Mapping, Sequence

from relrl.logic.engine import Program
from relrl.logic.terms import Argument, Body, Rule, Term, Var
from relrl.policy.choosing import definitions, marked
from relrl.policy.explaining.recording import Call, Recording
from relrl.worlds.blackbox.memo import Memo
from relrl.worlds.blackbox.mirror import Mirror
from relrl.worlds.goals import companion_rules

Bindings = Mapping[Var, Argument]

_GIVEN = "given"


class Replay:
    """Its program has the definitions that the policy was played with, so each predicate means what it did then."""

    def __init__(self, recording: Recording) -> None:
        background = definitions(recording.policy) if recording.policy else ()
        self.program = Program([*recording.axioms, *companion_rules(recording.signature), *background])
        self._mirror = Mirror(self.program)
        self._mirror.load(recording.facts)
        self.state = self._mirror.state
        self.atom_of = Memo(self._atom)
        self._moves, self._steps = recording.moves, 0
        self._marks: list[Term] = []

    def seek(self, steps: int, stack: Sequence[Call] = ()) -> None:
        """Go to the state after so many steps, as the last of some calls sees it."""
        marks = [marked(call.term, "running") for call in stack] + [marked(call.term, "active") for call in stack[-1:]]
        truths = dict.fromkeys(self._marks, False) | dict.fromkeys(marks, True)
        forward = steps > self._steps
        for move in self._moves[self._steps : steps] if forward else self._moves[steps : self._steps][::-1]:
            truths |= dict.fromkeys(move.gained, forward) | dict.fromkeys(move.lost, not forward)
        self._steps, self._marks = steps, marks
        self._mirror.change([fact for fact in truths if truths[fact]], [fact for fact in truths if not truths[fact]])

    def _atom(self, values: tuple[Argument, ...]) -> int:
        return int(self.state.atoms([(_GIVEN, *values)], _GIVEN)[0])


class Question:
    """A query, compiled once, that is given values for its inputs and finds some for its outputs."""

    def __init__(self, replay: Replay, body: Body, inputs: Sequence[Argument], outputs: Sequence[Var] = ()) -> None:
        rule = Rule(Term("question", *inputs, *outputs), body)
        self._query = replay.program.compile([rule], given=len(inputs), distinct=bool(outputs))
        self._replay, self._outputs = replay, outputs

    def holds(self, values: tuple[Argument, ...]) -> bool:
        return self._replay.state.holds(self._query, given=self._replay.atom_of[values])

    def answers(self, values: tuple[Argument, ...], most: int = 1) -> list[Bindings]:
        found = self._replay.state.solutions(self._query, given=self._replay.atom_of[values], most=most)
        return [dict(zip(self._outputs, answer[1 + len(values) :], strict=True)) for answer in found]
