"""The protocol of a world that an agent lives in, one step at a time."""

from abc import abstractmethod
from collections.abc import Mapping, Sequence, Set
from typing import NamedTuple, Protocol

from relrl.errors import Location
from relrl.logic.signature import Signature
from relrl.logic.terms import Body, Rule, Term


class Start(NamedTuple):
    """How an episode begins."""

    facts: Set[Term]
    goal: Body


class Step(NamedTuple):
    """What an action led to. As in Gymnasium, a goal or a dead end terminates an episode, and a limit truncates it."""

    facts: Set[Term]
    reward: float
    terminated: bool
    truncated: bool


class IllegalActionError(ValueError):
    """An action that is not legal in the current state. The state is unchanged."""


class World(Protocol):
    """A black box: it can be reset and stepped, and it lists its legal actions."""

    @property
    def signature(self) -> Signature: ...

    @property
    def discount(self) -> float:
        """What a reward loses with each step of delay, in the return that the world is judged by."""
        ...

    @property
    def solved(self) -> bool | None:
        """Whether the goal is reached, which tells success from another end. None in a world that has only rewards."""
        ...

    def reset(self, seed: int | None = None) -> Start:
        """Begin the next episode. A seed starts the sequence of episodes anew."""
        ...

    def legal_actions(self) -> Sequence[Term]:
        """The actions that may be taken now, in a repeatable order. With none, the episode is over."""
        ...

    def step(self, action: Term) -> Step:
        """Take a legal action, or raise `IllegalActionError`."""
        ...


class BlackBox(World):
    """A world that is known to keep the protocol, and to end every episode."""

    def __init__(self, signature: Signature, source: object) -> None:
        """`source` is the world underneath, which may offer learners `features` and named `backgrounds`."""
        self._signature = signature
        self.features: str | None = getattr(source, "features", None)
        self.backgrounds: Mapping[str, tuple[Rule, ...]] = getattr(source, "backgrounds", {})

    @property
    def signature(self) -> Signature:
        return self._signature

    @abstractmethod
    def place(self, method: str) -> Location | None:
        """Where the user's code is that answers for one of the protocol's methods."""

    @abstractmethod
    def limited(self, max_steps: int) -> "BlackBox":
        """The same world with another step limit, to be used in place of this one."""
