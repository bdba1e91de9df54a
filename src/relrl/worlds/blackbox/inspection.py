"""What random walks show to be wrong with a black box, or to be worth a look."""

from collections.abc import Iterator
from typing import NoReturn

from relrl.errors import InputError
from relrl.logic.signature import NUMBER, OBJECT
from relrl.logic.terms import Term
from relrl.worlds.blackbox.objects import object_types, require_numbers
from relrl.worlds.blackbox.pursuit import Pursuit
from relrl.worlds.blackbox.walks import Moment, walk
from relrl.worlds.world import BlackBox

STEPS = 2000

_SEEDING = (
    "Draw all that is random from one generator, made only when reset is given a seed: "
    "`if seed is not None: self.random = random.Random(seed)`. And let reset set the whole state anew."
)


class Inspection:
    """Walks through a world. A fault raises `InputError`, with the place and what to do."""

    def __init__(self, world: BlackBox, seed: int) -> None:
        self._world, self._seed = world, seed
        self.moments = list(walk(world, seed, STEPS))
        self._starts = [moment for moment in self.moments if not moment.step]
        self._check_seeding()
        self._check_facts()
        self._check_endings()

    def warnings(self) -> Iterator[str]:
        """What is allowed, but is often a mistake."""
        yield from self._unused_names()
        yield from self._unknown_arguments()
        yield from self._hidden_state()
        yield from self._hard_to_learn()

    def _check_seeding(self) -> None:
        list(walk(self._world, self._seed + 1, STEPS // 20))  # Whatever reset leaves behind is now different.
        for first, second in zip(self.moments, walk(self._world, self._seed, STEPS), strict=False):
            if first != second:
                method = "step" if first.step else "reset"
                method = "legal_actions" if first._replace(legal=()) == second._replace(legal=()) else method
                cause = f"two runs from the same seed differ {first.when}: {_difference(first, second)}."
                self._fail(method, f"{cause} {_SEEDING}")

    def _check_facts(self) -> None:
        signature, known = self._world.signature, set[Term]()
        for moment in self.moments:
            known = known if moment.step else set()
            if new := moment.facts - known:
                known |= new
                try:
                    require_numbers(signature, new)
                    if any(fact.name not in signature.predicates for fact in new):
                        object_types(signature, known)
                except InputError as error:
                    self._fail("step" if moment.step else "reset", error.cause)

    def _check_endings(self) -> None:
        first = self.moments[0]
        if all(start.solved for start in self._starts):
            self._fail("reset", "every episode is solved before it begins. Check 'solved', or the goal.")
        if not any(start.legal for start in self._starts):
            self._fail("legal_actions", "no action is legal at the start of any episode.")
        for moment in self.moments:
            if (moment.solved is None) != (first.solved is None):
                cause = f"'solved' is {first.solved} at first, but {moment.solved} {moment.when}."
                self._fail("step", f"{cause} In a world with a goal it is always True or False.")
            if moment.solved and not moment.terminated:
                self._fail("step", f"it is solved {moment.when}, so step must return terminated=True.")
        if first.goal and first.solved is not None:
            self._check_goal()

    def _check_goal(self) -> None:
        for moment, tested in zip(self.moments, walk(Pursuit(self._world), self._seed, STEPS), strict=False):
            if tested.solved != moment.solved:
                cause = f"{moment.when} 'solved' is {moment.solved}, but the goal that reset gave is {tested.solved}."
                self._fail("step", f"{cause} Make the two agree, or leave 'solved' out.")

    def _fail(self, method: str, cause: str) -> NoReturn:
        raise InputError(cause, self._world.place(method))

    def _unused_names(self) -> Iterator[str]:
        signature = self._world.signature
        true = {fact.name for fact in frozenset[Term]().union(*(moment.facts for moment in self.moments))}
        legal = {action.name for moment in self.moments for action in moment.legal}
        if never := [name for name in signature.predicates if name not in true]:
            yield f"These predicates were never true: {', '.join(never)}."
        if never := [name for name in signature.actions if name not in legal]:
            yield f"These actions were never legal: {', '.join(never)}."

    def _unknown_arguments(self) -> Iterator[str]:
        signature = self._world.signature
        for moment in self.moments:
            for action in moment.legal:
                for name, type_ in zip(action.args, signature.actions[action.name], strict=True):
                    if type_ != NUMBER and (signature.type_predicate(type_), name) not in moment.facts:
                        known = (signature.type_predicate(OBJECT), name) in moment.facts
                        why = f"no fact makes it a {type_}" if known else "it is in no fact"
                        yield (
                            f"{action} is legal {moment.when}, but a policy cannot tell what '{name}' is: {why}. "
                            f"Declare it as a constant, or add the fact {Term(signature.type_predicate(type_), name)}."
                        )
                        return

    def _hidden_state(self) -> Iterator[str]:
        first: dict[frozenset[Term], Moment] = {}
        for moment in self.moments:
            if moment.legal and (other := first.setdefault(moment.facts, moment)).legal != moment.legal:
                yield (
                    f"The facts are the same {other.when} and {moment.when}, but the legal actions are not: "
                    f"{_difference(other, moment)}. Add facts for whatever else they depend on."
                )
                return

    def _hard_to_learn(self) -> Iterator[str]:
        moments, steps = self.moments, len(self.moments) - len(self._starts)
        if moments[0].solved is None and not any(moment.reward for moment in moments):
            yield "There is no goal, and every reward was 0. Give rewards, a goal, or a 'solved' attribute."
        elif moments[0].solved is None and any(moment.terminated for moment in moments):
            yield "Episodes terminate, but nothing says which are successes. If some are, give a goal or 'solved'."
        elif moments[0].solved is not None and not any(moment.solved for moment in moments):
            yield f"{steps:,} random steps never reached the goal. Check that it can be, and train on small sizes."
        if moments[0].solved is None and all(moment.legal for moment in moments):
            yield "No episode ended by itself. Return truncated=True at the horizon, or set 'max_steps'."


def _difference(first: Moment, second: Moment) -> str:
    if unshared := sorted(map(str, first.facts ^ second.facts)):
        return f"{unshared[0]} holds in only one"
    if unshared := sorted(map(str, set(first.legal) ^ set(second.legal))):
        return f"{unshared[0]} is legal in only one"
    name, one, other = next(trio for trio in zip(Moment._fields, first, second, strict=True) if trio[1] != trio[2])
    return "the goals are not the same" if name == "goal" else f"{name} is {one} in one, and {other} in the other"
