"""An episode, with the reasons for each of its steps."""

import itertools
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from relrl.bulk import rarely_collecting
from relrl.errors import InputError
from relrl.files import PathLike, write_text
from relrl.logic.terms import Term
from relrl.policy.compatibility import require_compatible
from relrl.policy.evaluation import default_episodes
from relrl.policy.explaining.choices import Choice, Miss
from relrl.policy.explaining.inquiry import Inquiry
from relrl.policy.explaining.recording import Call, Move, Recording, black_box_takes, model_takes
from relrl.policy.policy import Policy
from relrl.settings import require_positive
from relrl.worlds.blackbox.wrapping import black_box, domain_of
from relrl.worlds.model import Model
from relrl.worlds.world import World


@dataclass(frozen=True)
class Return:
    """The end of a call. One that has not `achieved` its subgoal had no action, or reached its step limit."""

    call: Term
    achieved: bool


@dataclass(frozen=True)
class Turn:
    """One step, and why it was taken."""

    number: int
    action: Term
    returns: tuple[Return, ...]
    """The calls that ended just before it, from the innermost out."""
    stack: tuple[Term, ...]
    """The calls that it is a part of, from the outermost in."""
    choices: tuple[Choice, ...]
    """Of each call that begins with it, and last of the action. There are none for a random policy."""
    reward: float
    gained: tuple[Term, ...]
    lost: tuple[Term, ...]


@dataclass(frozen=True)
class Stuck:
    """Why there was no action in the last state."""

    stack: tuple[Term, ...]
    choices: tuple[Choice, ...]
    """Of the calls that were made there, in vain."""
    misses: tuple[Miss, ...]
    """What each rule lacked, in the innermost call."""


class Explanation:
    """An episode that can be asked about each step. `str` gives its ends in words; in Jupyter, it shows as a page."""

    def __init__(self, recording: Recording, episode: int) -> None:
        self.recording, self.episode = recording, episode
        self.policy, self.problem, self.status = recording.policy, recording.problem, recording.status
        self.reason, self.return_ = recording.reason, recording.return_
        self.steps = len(recording.moves)

    @property
    def actions(self) -> list[Term]:
        return [move.action for move in self.recording.moves]

    def step(self, number: int, *, in_full: bool = True) -> Turn:
        """A step, counted from 1. Unless it is wanted `in_full`, its choices have no reasons."""
        if not 1 <= number <= self.steps:
            raise InputError(f"there is no step {number:,}: the episode has {self.steps:,}.")
        move, inquiry = self.recording.moves[number - 1], self._inquiry
        returns = self._returns(number - 1, move.stack)
        choices = inquiry.choices(number - 1, move.stack, move.action, in_full=in_full) if inquiry else ()
        gained, lost = (tuple(fact for fact in facts if fact.key in self._own) for facts in (move.gained, move.lost))
        return Turn(number, move.action, returns, _terms(move.stack), choices, move.reward, gained, lost)

    def __iter__(self) -> Iterator[Turn]:
        return map(self.step, range(1, self.steps + 1))

    @cached_property
    def outline(self) -> list[Turn]:
        """All the steps, without their reasons."""
        return [self.step(number, in_full=False) for number in range(1, self.steps + 1)]

    @cached_property
    def fired(self) -> Counter[tuple[str | None, int]]:
        """How many choices each rule, node or tile had a part in, by its subroutine and its line."""
        choices = (choice for turn in self.outline for choice in turn.choices)
        return Counter((choice.subroutine, line) for choice in choices for line in choice.lines)

    @cached_property
    def loop(self) -> range | None:
        """The steps of a failed episode that lead from a state back to it, and that it kept repeating or ended on."""
        start = self.recording.loop_start
        if self.status not in ("loop", "timeout"):
            return None
        # A subroutine goes round until its step limit, long before the player sees a state again.
        return _first_round(self.recording.moves) or (None if start is None else range(start + 1, self.steps + 1))

    @cached_property
    def stuck(self) -> Stuck | None:
        if (stack := self.recording.stuck_in) is None or not self._inquiry:
            return None
        choices = self._inquiry.choices(self.steps, stack, None, in_full=True)
        return Stuck(_terms(stack), choices, self._inquiry.misses(self.steps, stack))

    def selection(self, most: int) -> list[int]:
        """The numbers of all steps, or of as many of the first as of the last. A loop counts as the last."""
        end = self.loop[-1] if self.loop else self.steps
        return [*range(1, end + 1)] if end <= most else [*range(1, most // 2 + 1), *range(end - most // 2 + 1, end + 1)]

    @rarely_collecting()
    def text(self, steps: Iterable[int] | None = None) -> str:
        """Some steps in words, and how the episode ended."""
        from relrl.policy.explaining.text import format_explanation

        return format_explanation(self, steps)

    def html(self, steps: Iterable[int] | None = None) -> str:
        """A page that needs no other file. It has all the steps, and the reasons for some."""
        from relrl.report.pages import explanation_page

        return explanation_page(self, steps)

    def save_html(self, path: PathLike, steps: Iterable[int] | None = None) -> None:
        write_text(path, self.html(steps))

    def __str__(self) -> str:
        return self.text()

    def __repr__(self) -> str:
        return f"<Explanation of {self.problem}: {self.status}, {self.steps:,} steps>"

    def _repr_html_(self) -> str:
        from relrl.report.pages import framed

        return framed(self.html())

    @cached_property
    def _inquiry(self) -> Inquiry | None:
        return Inquiry(self.recording, self.policy) if self.policy else None

    @cached_property
    def _own(self) -> set[tuple[str, int]]:
        return set(self.recording.signature.keys)

    def _returns(self, steps: int, stack: Sequence[Call]) -> tuple[Return, ...]:
        before = self.recording.moves[steps - 1].stack if steps else ()
        ended = [call.term for call in reversed(before) if call not in stack]
        return tuple(Return(call, self._inquiry.achieved(steps, call)) for call in ended) if self._inquiry else ()


@rarely_collecting()
def explain(
    policy: Policy | None,
    world: Model | World,
    *,
    episode: int = 1,
    failure: bool = False,
    seed: int = 0,
    max_steps: int | None = None,
    random_ties: bool = False,
) -> Explanation:
    """Play one of the episodes that `evaluate` would, counted from 1, and keep it to be asked about.

    With `failure`, it is the first from there on that fails, among as many as `evaluate` plays by default. If none
    does, it is the last of them.
    """
    require_positive({"the episode's number": episode})
    if not isinstance(world, Model):
        world = black_box(world, max_steps)
    if policy:
        require_compatible(policy, domain_of(world))
    if isinstance(world, Model):
        takes = model_takes(policy, world, seed, max_steps, random_ties)
    else:
        takes = black_box_takes(policy, world, seed, random_ties)
    last = max(episode, default_episodes(world)) if failure else episode
    wanted = itertools.islice(enumerate(takes, 1), episode - 1, None)
    number, take = next((number, take) for number, take in wanted if number == last or take.failed())
    return Explanation(take.record(), number)


def _terms(stack: Iterable[Call]) -> tuple[Term, ...]:
    return tuple(call.term for call in stack)


def _first_round(moves: Sequence[Move]) -> range | None:
    """The numbers of the steps that an episode goes through, at least twice over, until it ends."""
    if not (period := _last_period(moves)):
        return None
    start = len(moves) - period
    while start and _is_same(moves[start - 1], moves[start - 1 + period]):
        start -= 1
    return range(start + 1, start + period + 1) if start + 2 * period <= len(moves) else None


def _last_period(moves: Sequence[Move]) -> int:
    """How many steps ago the last state came up before, or 0."""
    changed = set[Term]()
    for period, move in enumerate(reversed(moves), 1):
        changed.symmetric_difference_update(_changes(move))
        if not changed:
            return period
    return 0


def _is_same(one: Move, other: Move) -> bool:
    return one.action == other.action and _changes(one) == _changes(other)


def _changes(move: Move) -> set[Term]:
    """Without those of the legal actions, which are not asked for after the last step."""
    return {fact for fact in (*move.gained, *move.lost) if not fact.name.startswith("#")}
