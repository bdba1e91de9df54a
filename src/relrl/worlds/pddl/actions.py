"""PDDL's actions as schemas."""

from collections.abc import Container, Iterator

from relrl.errors import Location, did_you_mean
from relrl.logic.signature import Signature
from relrl.logic.terms import Body, Not, Term, Var, substitute, variables
from relrl.worlds.model import Effect, Schema
from relrl.worlds.pddl.formulas import Formulas, Scope, cost
from relrl.worlds.pddl.syntax import FlawError, Node, expect_items, listed, names, word

TOTAL_COST, REWARD = "total-cost", "reward"
_PARTS = (":parameters", ":precondition", ":effect")


def parts_of(action: Node) -> dict[str, int]:
    """The index of each part of an action."""
    word(action, 1, "the action's name")
    parts: dict[str, int] = {}
    for index in range(2, len(action), 2):
        keyword = word(action, index, f"one of {', '.join(_PARTS)}")
        if keyword not in _PARTS:
            raise FlawError(f"'{keyword}' is not a part of an action.{did_you_mean(keyword, _PARTS)}", action, index)
        if keyword in parts:
            raise FlawError(f"the action has a second {keyword}.", action, index)
        listed(action, index + 1, f"the {keyword[1:]}")
        parts[keyword] = index + 1
    return parts


class ActionReader:
    """Reads one action. Its costs are only those that it states."""

    def __init__(self, signature: Signature, derived: Container[str]) -> None:
        self._formulas, self._derived = Formulas(signature, signature.constants), derived
        self.states_costs = False

    def read(self, action: Node, where: Location) -> Schema:
        formulas, parts = self._formulas, parts_of(action)
        parameters = formulas.bind(action[parts[":parameters"]], 0) if ":parameters" in parts else {}
        stated = formulas.condition(action, parts[":precondition"], parameters) if ":precondition" in parts else ()
        effects = list(self._effects(action, parts[":effect"], parameters, {}, ())) if ":effect" in parts else []
        # An action whose cost is undefined cannot be taken.
        defined = [
            substitute(effect.condition[0], {effect.cost: Var(f"_{effect.cost.name}")})
            for effect in effects
            if isinstance(effect.cost, Var) and len(effect.condition) == 1
        ]
        head = Term(action[1], *(bound.variable for bound in parameters.values()))
        return Schema(head, (*formulas.typed(parameters, stated), *defined), _grouped(effects), where)

    def _effects(self, parent: Node, index: int, scope: Scope, quantified: Scope, condition: Body) -> Iterator[Effect]:
        """An effect for each change."""
        formulas, node = self._formulas, listed(parent, index, "an effect")
        match word(node, 0, "a predicate") if node else "and":
            case "and":
                for place in range(1, len(node)):
                    yield from self._effects(node, place, scope, quantified, condition)
            case "forall":
                expect_items(node, 2)
                bound = formulas.bind(listed(node, 1, "variables"), 0)
                inner = {**quantified, **{new.variable.name: new for new in bound.values()}}
                yield from self._effects(node, 2, {**scope, **bound}, inner, condition)
            case "when":
                expect_items(node, 2)
                yield from self._effects(node, 2, scope, quantified, (*condition, *formulas.condition(node, 1, scope)))
            case "increase":
                yield self._cost(node, scope, quantified, condition)
            case "not":
                expect_items(node, 1)
                deleted = self._fluent(listed(node, 1, "an atom"), scope)
                yield Effect(deletes=(deleted,), condition=formulas.typed(quantified, condition))
            case _:
                yield Effect(adds=(self._fluent(node, scope),), condition=formulas.typed(quantified, condition))

    def _fluent(self, node: Node, scope: Scope) -> Term:
        if node[:1] == ["decrease"] and names(node, 1, REWARD):
            raise FlawError("rewards are not supported.", node, 1)
        atom = self._formulas.atom(node, scope)
        if atom.name in self._derived:
            raise FlawError(f"'{atom.name}' is a derived predicate, so no effect can change it.", node, 0)
        return atom

    def _cost(self, node: Node, scope: Scope, quantified: Scope, condition: Body) -> Effect:
        expect_items(node, 2)
        if not names(node, 1, TOTAL_COST):
            feature = "rewards" if names(node, 1, REWARD) else "numeric fluents"
            raise FlawError(f"{feature} are not supported.", node, 1)
        self.states_costs = True
        if set(variables(condition)) - {bound.variable for bound in (*scope.values(), *quantified.values())}:
            # The cost is due once, however many witnesses the condition has.
            condition = (Not((Not(condition),)),)
        condition = self._formulas.typed(quantified, condition)
        if isinstance(node[2], str):
            return Effect(condition=condition, cost=cost(node, 2))
        amount = self._formulas.variable("cost")
        return Effect(condition=(*condition, self._formulas.function(node[2], scope, amount)), cost=amount)


def _grouped(effects: list[Effect]) -> tuple[Effect, ...]:
    """One effect for each condition, so that it is evaluated once."""
    groups: dict[Body, list[Effect]] = {}
    for effect in effects:
        groups.setdefault(effect.condition, []).append(effect)
    return tuple(map(_merged, groups.values()))


def _merged(group: list[Effect]) -> Effect:
    adds = tuple(atom for effect in group for atom in effect.adds)
    deletes = tuple(atom for effect in group for atom in effect.deletes)
    # A cost that is a variable has a condition of its own, so it is alone in its group.
    amounts = [effect.cost for effect in group if not isinstance(effect.cost, Var)]
    return Effect(adds, deletes, group[0].condition, sum(amounts) if amounts else group[0].cost)
