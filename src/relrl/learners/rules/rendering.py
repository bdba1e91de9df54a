"""Clauses as rules that a person reads and the engine runs."""

import itertools
import re
from collections import Counter
from collections.abc import Container, Iterator

from relrl.learners.rules.language import EVERYTHING, Clause, Condition, Form, Move, Path, Question, RuleList
from relrl.learners.rules.vocabulary import TRUTH, Feature, Vocabulary
from relrl.logic.signature import OBJECT, fresh_name
from relrl.logic.terms import (
    Argument,
    Body,
    Closer,
    Compare,
    Literal,
    Not,
    Rule,
    Term,
    Var,
    needed_rules,
    occurrences,
    substitute,
    variables,
)
from relrl.policy.policy import Policy
from relrl.worlds.model import Domain


def render(clauses: RuleList, vocabulary: Vocabulary) -> Policy:
    """The policy of a rule list."""
    writer = _Writer(vocabulary)
    rules = tuple(map(writer.rule, clauses))
    return policy_for(vocabulary.domain, rules, (*writer.definitions, *vocabulary.background))


def policy_for(domain: Domain, rules: tuple[Rule, ...], definitions: tuple[Rule, ...]) -> Policy:
    """The policy with these rules, and just the definitions that they need."""
    background = needed_rules((rule.body for rule in rules), definitions)
    preconditions = tuple(Rule(schema.action, schema.precondition) for schema in domain.schemas)
    return Policy(domain.signature, rules, background, preconditions, domain.axioms)


class _Writer:
    """Writes rules with numbered variables, such as `car#3`, and gives them their final names at the end."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        self._vocabulary, self._taken, self._numbers = vocabulary, set(vocabulary.taken), itertools.count()
        self._invented: dict[tuple[str, int | None, Path], str] = {}
        self.definitions: list[Rule] = []

    def rule(self, clause: Clause) -> Rule:
        match clause.conditions:
            case (Condition(Form(Question.INHERITED, index)),):
                return self._vocabulary.inherited[index]
        action = self._vocabulary.domain.schemas[clause.schema].action
        arity, binding = self._vocabulary.binding(clause.schema)
        head, unbound = Term(*action[: 1 + arity]), set(action.args[arity:])
        body: list[Literal] = []
        for condition in sorted(clause.conditions, key=lambda condition: not condition.positive):
            literals = self._condition(clause.schema, action, condition)
            if unbound.intersection(variables(*literals)):
                literals = (*binding, *literals)
                if condition.positive:
                    unbound.clear()
                else:
                    local = [variable for variable in variables(*binding) if variable not in head]
                    literals = substitute(literals, {old: Var(f"{old.name}{next(self._numbers)}") for old in local})
            body += literals if condition.positive else [_negation(literals, action.args)]
        return _tidy(Rule(head, tuple(dict.fromkeys(body))))

    def _condition(self, schema: int, action: Term, condition: Condition) -> Body:
        (question, subject, origin), path, _ = condition
        start = None if origin == EVERYTHING else action.args[origin]
        if question == Question.INHERITED:
            return self._inherited(self._vocabulary.inherited[subject], action)
        if question == Question.MEMBER:
            return self._path(path, start, action.args[subject])
        if question == Question.CLOSER:
            route = self._vocabulary.routes[schema][subject]
            edges = Term(route.edges, *(action.args[position] for position in route.context))
            origin_sort = None if start is None else self._vocabulary.parameters[schema][origin]
            targets = Term(self._targets(path, origin_sort), *([] if start is None else [start]))
            return (Closer(edges, targets, action.args[route.origin], action.args[route.destination]),)
        member = self._variable(self._vocabulary.features[path[-1].feature], at_target=True)
        other = [Compare("\\=", member, action.args[subject])] if question == Question.OTHER else []
        return (*self._path(path, start, member), *other)

    def _inherited(self, rule: Rule, action: Term) -> Body:
        """A rule's body, about the action's own parameters."""
        names = {
            variable: Var(f"{variable.name}#{next(self._numbers)}") for variable in variables(rule.head, rule.body)
        }
        pairs = list(zip(rule.head.args, variables(action), strict=True))
        names |= {argument: parameter for argument, parameter in reversed(pairs) if isinstance(argument, Var)}
        equalities = (Compare("=", parameter, substitute(argument, names)) for argument, parameter in pairs)
        return (*(test for test in equalities if test.left != test.right), *substitute(rule.body, names))

    def _path(self, path: Path, start: Argument | None, end: Argument) -> Body:
        """Literals that put `end` in the path's set. They read from `start` on, or else from `end` back."""
        literals: list[Literal] = []
        first_move = next((index for index, step in enumerate(path) if step.move >= Move.FOLLOW), None)
        for index, (move, number) in reversed(list(enumerate(path))):
            feature = self._vocabulary.features[number]
            if move == Move.REPEAT:
                literals.append(Term(self._closure(path[: index + 1]), end))
                break
            if move == Move.FOLLOW:
                source = (
                    start if index == first_move and start is not None else self._variable(feature, at_target=False)
                )
                literals.append(self._atom(feature, source, end))
                end = source
            else:
                atom = self._atom(feature, end, end)
                literals.append(atom if move == Move.KEEP else _negation((atom,)))
        if start is None:
            return _in_reading_order(literals)
        return (*reversed(literals), *([Compare("=", start, end)] if first_move is None else []))

    def _atom(self, feature: Feature, source: Argument, target: Argument) -> Literal:
        if feature.constant is not None:
            return Compare("=", source, feature.constant)
        name, arity = feature.predicate
        known = {} if feature.source_sort == TRUTH else {feature.source: source, feature.target: target}
        return Term(name, *(known.get(position) or Var(f"#{next(self._numbers)}") for position in range(arity)))

    def _variable(self, feature: Feature, *, at_target: bool) -> Var:
        types = self._vocabulary.types_of.get(feature.predicate)
        type_ = types[feature.target if at_target else feature.source] if types else OBJECT
        return Var(f"{type_}#{next(self._numbers)}")

    def _targets(self, path: Path, origin: int | None) -> str:
        if ("target", origin, path) not in self._invented:
            features = self._vocabulary.features
            start = None if origin is None else self._variable(features[path[0].feature], at_target=False)
            end = self._variable(features[path[-1].feature], at_target=True)
            arguments, body = (end,) if start is None else (start, end), self._path(path, start, end)
            if len(body) == 1 and isinstance(body[0], Term) and body[0].args == arguments:
                return body[0].name
            self.definitions.append(_tidy(Rule(Term(self._invent("target", origin, path), *arguments), body)))
        return self._invented["target", origin, path]

    def _closure(self, path: Path) -> str:
        feature = self._vocabulary.features[path[-1].feature]
        stem = f"{feature.predicate[0]}_chain"
        if (stem, None, path) not in self._invented:
            name = self._invent(stem, None, path)
            near, far = self._variable(feature, at_target=True), self._variable(feature, at_target=False)
            for rest in (self._path(path[:-1], None, far), (Term(name, far),)):
                self.definitions.append(_tidy(Rule(Term(name, near), (self._atom(feature, far, near), *rest))))
        return self._invented[stem, None, path]

    def _invent(self, stem: str, origin: int | None, path: Path) -> str:
        name = self._invented[stem, origin, path] = fresh_name(stem, self._taken)
        self._taken.add(name)
        return name


def _negation(body: Body, outer: Container[Argument] = ()) -> Literal:
    match body:
        case (Compare("=", left, right),):
            return Compare("\\=", left, right)
        case (Compare("\\=", left, right),):
            return Compare("=", right, left)
    for literal in body:
        match literal:
            case Compare("=", Var() as variable, str() as constant) if variable not in outer:
                rest = tuple(other for other in body if other != literal)
                return _negation(substitute(rest, {variable: constant}), outer)
    return Not(body)


def _in_reading_order(literals: list[Literal]) -> Body:
    """Tests of an object come after the first atom that names it."""
    first = next((index for index, literal in enumerate(literals) if isinstance(literal, Term)), 0)
    return (*literals[first : first + 1], *literals[:first], *literals[first + 1 :])


def _tidy(rule: Rule) -> Rule:
    """Put constants in place of the variables that equal them, and give the numbered variables names."""
    for literal in rule.body:
        match literal:
            case Compare("=", Var() as variable, str() as constant):
                rest = tuple(other for other in rule.body if other != literal)
                return _tidy(Rule(*substitute((rule.head, rest), {variable: constant})))
    counts = Counter(occurrences((rule.head, rule.body)))
    taken, names = {variable.name for variable in counts}, {}
    for variable, count in counts.items():
        stem, numbered, _ = variable.name.rpartition("#")
        if numbered:
            options = _names_for(None if count == 1 and variable not in rule.head else stem)
            names[variable] = Var(next(name for name in options if name not in taken))
            taken.add(names[variable].name)
    return Rule(*substitute((rule.head, rule.body), names))


def _names_for(type_: str | None) -> Iterator[str]:
    """Names for a variable of a type, or for one that is not used."""
    stem = "_" if type_ is None else "".join(word.capitalize() for word in re.findall("[A-Za-z]+", type_))
    if type_ == OBJECT or not stem:
        yield from "XYZW"
        stem = "X"
    elif type_ is not None:
        yield stem
    yield from (f"{stem}{number}" for number in itertools.count(2))
