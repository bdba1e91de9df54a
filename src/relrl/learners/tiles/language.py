"""The features that a task offers: from its language file, from its world, or from its signature."""

import itertools
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from relrl.errors import InputError, Location, did_you_mean
from relrl.learners.learner import Task
from relrl.learners.tiles.derived import action_name, constant_tests, counts, predicates_of, signature_templates
from relrl.learners.tiles.grammar import Grammar, Template
from relrl.logic.reader import parse_rules, read_rules
from relrl.logic.strata import Definitions
from relrl.logic.terms import Body, Rule, Term, group_by_head, overriding, uses, variables
from relrl.policy.features import KINDS, Feature, read_features
from relrl.worlds.names import require_defined

TEMPLATE = "template"
MOST_FEATURES = 20_000

_DECLARATIONS = (*KINDS, TEMPLATE)
_EXAMPLE = "boolean(name, move(A, B)) :- Body."


class Language(NamedTuple):
    features: tuple[Feature, ...]
    """Those that are offered from the start."""
    action_name: Feature | None
    """The first split, if the world has several kinds of action."""
    grammar: Grammar
    background: tuple[Rule, ...]


def language_of(task: Task, goals: Iterable[Body], saved: Sequence[Feature], *, grow: bool) -> Language:
    """A language file takes the place of the world's declarations. It may use the world's rules.

    The `saved` features, of tiles to go on from, stay on offer. If none is a derived one, none is derived now.
    """
    signature, text = task.signature, getattr(task.world, "features", None) or ""
    if not isinstance(text, str):
        raise InputError(f"a world's features are a text of declarations, such as '{_EXAMPLE}'")
    declarations, background = _separate(parse_rules(text, "<the world's features>"))
    if task.language:
        declarations, rules = _separate(read_rules(task.language))
        background = _joined(background, rules)
        if not declarations:
            raise InputError(f"the file declares no features. One is like '{_EXAMPLE}'", Location(str(task.language)))
    background = _joined(background, task.background)
    require_defined(signature, task.axioms, background, declarations)

    features = list(read_features(rule for rule in declarations if rule.head.name != TEMPLATE).values())
    templates: Iterable[Template] = [_template(rule, background) for rule in declarations if rule.head.name == TEMPLATE]
    if not declarations:
        predicates = predicates_of(signature, goals, background)
        features = [*constant_tests(signature), *counts(predicates)]
        templates = itertools.islice(signature_templates(signature, predicates), MOST_FEATURES)
    first = action_name(signature) if len(signature.actions) > 1 else None
    for feature in features:
        if first and feature.name == first.name:
            cause = f"the feature '{first.name}' is built in, and tells the kinds of action apart."
            raise InputError(f"{cause} Give yours another name.", feature.rules[0].where)
    grammar = Grammar(signature, templates, grow=grow)
    features += itertools.islice(grammar.first_features(), MOST_FEATURES + 1)
    if len(features) > MOST_FEATURES:
        advice = "Declare fewer in a --language file" + ", or use --set variables=fixed" * grow
        raise InputError(f"the world has more than {MOST_FEATURES:,} features. {advice}.")
    own = [feature for feature in saved if not first or feature.name != first.name]
    if declarations:
        _require_unchanged(own, features)
    elif own and {feature.name for feature in features}.isdisjoint(feature.name for feature in own):
        return Language(tuple(own), first, Grammar(signature, (), grow=False), background)
    return Language((*features, *own), first, grammar, background)


def _require_unchanged(saved: Iterable[Feature], declared: Iterable[Feature]) -> None:
    old = {feature.name: set(map(str, feature.rules)) for feature in saved}
    for feature in declared:
        if old.get(feature.name, new := set(map(str, feature.rules))) != new:
            cause = f"the policy to start from defines '{feature.name}' in another way, and its weights rest on that."
            raise InputError(f"{cause} Give this feature another name.", feature.rules[0].where)


def _separate(rules: tuple[Rule, ...]) -> tuple[tuple[Rule, ...], tuple[Rule, ...]]:
    """The declarations, and the rules that they use."""
    others = tuple(rule for rule in rules if rule.head.name not in _DECLARATIONS)
    used = {predicate for rule in rules for predicate, _ in uses(rule.body)}
    for rule in others:
        hint = did_you_mean(rule.head.name, _DECLARATIONS)
        has_pattern = any(isinstance(argument, Term) and variables(argument) for argument in rule.head.args)
        if has_pattern or (hint and rule.head.key not in used):
            known = f" The declarations are {', '.join(_DECLARATIONS)}."
            raise InputError(f"'{rule.head.name}' is not a declaration.{hint or known}", rule.where)
    return tuple(rule for rule in rules if rule.head.name in _DECLARATIONS), others


def _joined(first: tuple[Rule, ...], second: tuple[Rule, ...]) -> tuple[Rule, ...]:
    """Both sets of rules. They may define the same predicate only in the same words, as a saved policy does."""
    defined = group_by_head(first)
    for key, rules in group_by_head(second).items():
        if key in defined and set(map(str, rules)) != set(map(str, defined[key])):
            cause = f"'{key[0]}' has another definition at {defined[key][0].where}. Give this predicate another name."
            raise InputError(cause, rules[0].where)
    return overriding(first, second)


def _template(rule: Rule, background: tuple[Rule, ...]) -> Template:
    inputs = variables(rule.head)
    if not rule.body or inputs != rule.head.args:
        example = "template(X) :- on(X, Y)."
        raise InputError(f"a template has a body, and distinct variables for its inputs, as in '{example}'", rule.where)
    Definitions(background).clauses(rule, given=inputs)  # Refuses one that is not safe.
    return Template(inputs, rule.body, rule.where)
