"""PDDL's actions as schemas."""

import functools
import itertools
from collections.abc import Callable, Container
from typing import NamedTuple

from relrl.errors import Location, did_you_mean
from relrl.logic.signature import Signature
from relrl.logic.terms import Argument, Body, Compare, Literal, Not, Term, Var, variables
from relrl.worlds.model import Effect, Schema, one_of
from relrl.worlds.pddl.formulas import Formulas, Scope
from relrl.worlds.pddl.numbers import REWARD, TOTAL_COST, alternatives, cost, reward
from relrl.worlds.pddl.syntax import FlawError, Node, expect_items, listed, names, word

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
        if keyword == ":parameters" or action[index + 1 : index + 2] in ([], *([part] for part in _PARTS)):
            listed(action, index + 1, f"the {keyword[1:]}")
        parts[keyword] = index + 1
    return parts


class _Context(NamedTuple):
    """What surrounds an effect: all the variables, those of them that `forall` binds, and the conditions of `when`."""

    scope: Scope
    quantified: Scope
    condition: Body


class ActionReader:
    """Reads one action. Its costs and rewards are only those that it states."""

    def __init__(self, signature: Signature, derived: Container[str]) -> None:
        self._formulas, self._derived = Formulas(signature, signature.constants), derived
        self._draws = itertools.count(1)
        self._defined: list[Literal] = []
        self.states_costs = False

    def read(self, action: Node, where: Location) -> Schema:
        formulas, parts = self._formulas, parts_of(action)
        parameters = formulas.bind(action[parts[":parameters"]], 0) if ":parameters" in parts else {}
        stated = formulas.condition(action, parts[":precondition"], parameters) if ":precondition" in parts else ()
        effects = self._effects(action, parts[":effect"], _Context(parameters, {}, ())) if ":effect" in parts else []
        head = Term(action[1], *(bound.variable for bound in parameters.values()))
        return Schema(head, (*formulas.typed(parameters, stated), *self._defined), _grouped(effects), where)

    def _effects(self, parent: Node, index: int, context: _Context) -> list[Effect]:
        """An effect for each change."""
        formulas, node = self._formulas, self._formulas.part(parent, index, "an effect")
        scope, quantified, condition = context
        match word(node, 0, "a predicate") if node else "and":
            case "and":
                return [effect for place in range(1, len(node)) for effect in self._effects(node, place, context)]
            case "forall":
                expect_items(node, 2)
                bound = formulas.bind(listed(node, 1, "variables"), 0)
                inner = {**quantified, **{new.variable.name: new for new in bound.values()}}
                return self._effects(node, 2, _Context({**scope, **bound}, inner, condition))
            case "when":
                expect_items(node, 2)
                condition = (*condition, *formulas.condition(node, 1, scope))
                return self._effects(node, 2, context._replace(condition=condition))
            case "probabilistic":
                # Under `forall`, each object has a draw of its own.
                name = Term(f"draw{next(self._draws)}", *(bound.variable for bound in quantified.values()))
                choices = [(chance, self._effects(node, place, context)) for chance, place in alternatives(node)]
                return list(one_of(name, *choices))
            case "increase" | "decrease":
                return [self._cost(node, context)]
            case "not":
                expect_items(node, 1)
                deleted = self._fluent(formulas.part(node, 1, "an atom"), scope)
                return [Effect(deletes=(deleted,), condition=formulas.typed(quantified, condition))]
        return [Effect(adds=(self._fluent(node, scope),), condition=formulas.typed(quantified, condition))]

    def _fluent(self, node: Node, scope: Scope) -> Term:
        atom = self._formulas.atom(node, scope)
        if atom.name in self._derived:
            raise FlawError(f"'{atom.name}' is a derived predicate, so no effect can change it.", node, 0)
        return atom

    def _cost(self, node: Node, context: _Context) -> Effect:
        expect_items(node, 2)
        is_reward = names(node, 1, REWARD)
        if not is_reward and not (node[0] == "increase" and names(node, 1, TOTAL_COST)):
            raise FlawError("numeric fluents are not supported.", node, 1)
        self.states_costs = True
        scope, quantified, condition = context
        if set(variables(condition)) - {bound.variable for bound in (*scope.values(), *quantified.values())}:
            # The cost is due once, however many witnesses the condition has.
            condition = (Not((Not(condition),)),)
        condition, gains = self._formulas.typed(quantified, condition), is_reward and node[0] == "increase"
        lookups: list[Term] = []
        amount = self._amount(node, 2, scope, lookups, reward if is_reward else cost)
        if not condition:
            # An action whose cost is undefined cannot be taken.
            self._defined += [Term(*lookup[:-1], Var(f"_{lookup[-1].name}")) for lookup in lookups]
        if isinstance(amount, int | float):
            return Effect(condition=condition, cost=0 - amount if gains else amount)
        if isinstance(amount, Var) and not gains:
            return Effect(condition=(*condition, *lookups), cost=amount)
        total = self._formulas.variable("cost")
        computed = Compare("is", total, Term("-", amount) if gains else amount)
        return Effect(condition=(*condition, *lookups, computed), cost=total)

    def _amount(
        self, parent: Node, index: int, scope: Scope, lookups: list[Term], number: Callable[[Node, int], float]
    ) -> Argument:
        """A number, a function's value or arithmetic on those. Each function's atom is added to the `lookups`."""
        match node := parent[index]:
            case ["+" | "*" as operator, _, _, *_] | ["-" | "/" as operator, _, _] | ["-" as operator, _]:
                operands = [self._amount(node, place, scope, lookups, number) for place in range(1, len(node))]
                first = Term(operator, *operands[:2])
                return functools.reduce(lambda left, right: Term(operator, left, right), operands[2:], first)
            case str() if not node[0].isalpha():
                return number(parent, index)
        value = self._formulas.variable("cost")
        lookups.append(self._formulas.function(parent, index, scope, value))
        return value


def _grouped(effects: list[Effect]) -> tuple[Effect, ...]:
    """One effect for each condition and its draws, so that they are evaluated once."""
    groups: dict[object, list[Effect]] = {}
    for effect in effects:
        groups.setdefault((effect.condition, effect.draws), []).append(effect)
    return tuple(map(_merged, groups.values()))


def _merged(group: list[Effect]) -> Effect:
    adds = tuple(atom for effect in group for atom in effect.adds)
    deletes = tuple(atom for effect in group for atom in effect.deletes)
    # A cost that is a variable has a condition of its own, so it is alone in its group.
    amounts = [effect.cost for effect in group if not isinstance(effect.cost, Var)]
    return Effect(adds, deletes, group[0].condition, sum(amounts) if amounts else group[0].cost, group[0].draws)
