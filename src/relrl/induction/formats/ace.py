"""ACE's data sets: a settings file (.s), the examples (.kb) and the background (.bg), with one stem."""

from dataclasses import replace
from pathlib import Path

from relrl.errors import InputError, Location
from relrl.files import read_text
from relrl.induction.checks import check_target_is_hidden
from relrl.induction.constants import natural_order
from relrl.induction.dataset import CLASS, Dataset, Example, Target
from relrl.induction.formats.declarations import Declarations
from relrl.induction.formats.programs import Clauses, is_fact, is_ground, read_data, read_program
from relrl.induction.store import Store
from relrl.logic.printer import format_term
from relrl.logic.syntax import LIST
from relrl.logic.terms import Predicate, Rule, Term, Value, Var, needed_rules, uses, variables

SUFFIXES = (".s", ".kb")

_MARKERS = {("begin", 1), ("end", 1)}


def read_ace(path: Path, expected: Target | None = None) -> Dataset:
    """The data set of a .s or a .kb file. For the examples of an `expected` target, the .kb file is enough."""
    settings = path.with_suffix(".s")
    if expected and path != settings and not settings.exists():
        return _read_examples(path, expected, in_models=not expected.keys)
    declarations = Declarations(read_text(settings), str(settings))
    target = declarations.target
    language = declarations.language(target)
    dataset = _read_examples(path.with_suffix(".kb"), target, in_models=declarations.in_models)
    language = replace(language, optional=dataset.language.optional)
    labels = [_as_atom(label).key for label in target.classes if target.atom == CLASS]
    check_target_is_hidden(replace(dataset, language=language), [target.atom.key, *labels])
    return replace(
        dataset,
        language=language,
        settings=declarations.settings,
        remarks=[*declarations.remarks, *_doubts(dataset)],
        files=[path.with_suffix(suffix) for suffix in (*SUFFIXES, ".bg")],
        where=Location(str(settings)),
    )


def _doubts(dataset: Dataset) -> list[str]:
    fractions = (e.target for e in dataset.examples if isinstance(e.target, float) and not e.target.is_integer())
    if dataset.target.regression or dataset.target.classes or not (fraction := next(fractions, None)):
        return []
    return [f"{dataset.where}: {fraction} is taken for a class. To predict numbers, declare tilde_mode(regression)."]


def _read_examples(path: Path, target: Target, *, in_models: bool) -> Dataset:
    dynamic: set[Predicate] = set()
    shared = path.with_suffix(".bg")
    background = list(read_program(read_text(shared), str(shared), dynamic)) if shared.exists() else []
    located = [name for name, _ in _MARKERS] + ([] if in_models else [target.atom.name])
    clauses = read_data(read_text(path), str(path), dynamic, located)
    read = _in_models if in_models else _by_key
    dataset = read(Dataset(target, (), background=background, where=Location(str(path))), clauses)
    if not dataset.examples:
        hint = "" if in_models else " Each needs such a fact, with '_' for a value that is not known."
        raise InputError(f"there are no examples of {target.atom}.{hint}", dataset.where)
    return replace(dataset, language=replace(dataset.language, optional=frozenset(dynamic)))


def _by_key(dataset: Dataset, clauses: Clauses) -> Dataset:
    """Each fact of the target is an example, and so is each that rules derive. A variable is an unknown value."""
    target = dataset.target
    facts, rules, examples = [], list(dataset.background), {}
    for clause in clauses:
        if isinstance(clause, list):
            facts += clause
            continue
        head = clause.head
        if head.key in _MARKERS and _model_name(head) is not None:
            raise InputError("examples in this form need load(models) in the settings.", clause.where)
        if head.key == target.atom.key and not clause.body:
            examples[head] = _example(head, target, clause.where)
        elif is_fact(clause):
            facts.append(head)
        elif clause.body:
            rules.append(clause)
        else:
            raise InputError(f"the fact {head} has a variable. For a name, use quotes.", clause.where)
    dataset = replace(dataset, facts=facts, background=rules)
    if any(rule.head.key == target.atom.key for rule in rules):
        [heads] = _derive(replace(dataset, examples=[Example("", (), (), None)]))
        for head in sorted(heads, key=lambda head: [*map(natural_order, head[1:])]):
            examples.setdefault(head, _example(head, target, dataset.where))
    return replace(dataset, examples=list(examples.values()))


def _in_models(dataset: Dataset, clauses: Clauses) -> Dataset:
    """Each model is an example. Its value is a fact in it, or follows from its facts by the background."""
    models, outside = _split_models(clauses)
    dataset = replace(dataset, examples=models, background=[*dataset.background, *outside])
    target = dataset.target
    bare = [Rule(Term(CLASS.name, label), (_as_atom(label),)) for label in target.classes if target.atom == CLASS]
    found = _derive(replace(dataset, background=[*dataset.background, *bare]))
    examples = []
    for model, heads in zip(models, found, strict=True):
        if len(heads) > 1:
            cause = f"the example {format_term(model.name)} has both {' and '.join(sorted(map(str, heads))[:2])}."
            raise InputError(cause, model.where)
        if target.keys and not heads:
            raise InputError(f"the example {format_term(model.name)} has no {target.atom}.", model.where)
        key, value = _key_and_value(heads[0], target, model.where) if heads else ((), None)
        examples.append(Example(model.name, key, model.facts, value, model.where))
    return replace(dataset, examples=examples)


def _split_models(clauses: Clauses) -> tuple[list[Example], list[Rule]]:
    """The models, and the clauses outside them."""
    models: list[Example] = []
    outside: list[Rule] = []
    facts: list[Term] | None = None
    for clause in clauses:
        if isinstance(clause, list):
            if facts is None:
                outside += map(Rule, clause)
            else:
                facts += clause
            continue
        name = _model_name(clause.head) if clause.head.key in _MARKERS else None
        if name is None:
            if facts is None:
                outside.append(clause)
            elif is_fact(clause):
                facts.append(clause.head)
            else:
                raise InputError("a model holds only facts without variables. Rules go in the .bg file.", clause.where)
        elif clause.head.name == "begin" and facts is None:
            facts = []
            models.append(Example(name, (), facts, None, clause.where))
        elif clause.head.name == "end" and facts is not None and name == models[-1].name:
            facts = None
        else:
            wanted = "begin(model(...))" if facts is None else f"end(model({format_term(models[-1].name)}))"
            raise InputError(f"expected {wanted} before {clause.head}.", clause.where)
    if facts is not None:
        raise InputError(f"the model {format_term(models[-1].name)} has no end.", models[-1].where)
    return models, outside


def _model_name(marker: Term) -> Value | None:
    match marker:
        case (_, ("model", name)):
            return name  # type: ignore[no-any-return]
    return None


def _as_atom(label: Value) -> Term:
    return label if isinstance(label, Term) else Term(str(label))


def _derive(dataset: Dataset) -> list[list[Term]]:
    """The facts of the target in each example. Most facts have no bearing on them, and then most examples are alike."""
    query = Rule(dataset.target.atom, (dataset.target.atom,), dataset.where)
    rules = query, *needed_rules([query.body], dataset.background)
    read = {name for rule in rules for (name, _), _ in uses(rule.body)}
    relevant = [tuple([fact for fact in example.facts if fact[0] in read]) for example in dataset.examples]
    distinct = [Example("", (), facts, None) for facts in dict.fromkeys(relevant)]
    found = Store(replace(dataset, examples=distinct), [query.body]).solutions(query, range(len(distinct)))
    heads = {example.facts: heads for example, heads in zip(distinct, found, strict=True)}
    return [heads[facts] for facts in relevant]


def _example(atom: Term, target: Target, where: Location | None) -> Example:
    key, value = _key_and_value(atom, target, where)
    return Example(key[0] if len(key) == 1 else Term(LIST, *key), key, (), value, where)


def _key_and_value(atom: Term, target: Target, where: Location | None) -> tuple[tuple[Value, ...], Value | None]:
    key, value = tuple(map(atom.__getitem__, target.key_places)), atom[target.value_place]
    if not is_ground(key):
        raise InputError(f"the key of {atom} has a variable. For a name, use quotes.", where)
    if isinstance(value, Term) and variables(value):
        raise InputError(f"the value of {atom} has a variable. For a name, use quotes.", where)
    return key, None if isinstance(value, Var) else value
