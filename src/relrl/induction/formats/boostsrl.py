"""BoostSRL's data sets: folders `train` and `test` of facts and examples, and a background file with the modes."""

from dataclasses import replace
from pathlib import Path

from relrl.errors import InputError, Location
from relrl.files import read_text
from relrl.induction.checks import check_target_is_hidden
from relrl.induction.dataset import PREDICTED, Dataset, Example, Target
from relrl.induction.formats.boostsrl_background import Background, as_prolog
from relrl.induction.formats.programs import is_fact
from relrl.induction.language import Language, Mark
from relrl.induction.path import variable
from relrl.logic.reader import parse_data, parse_rules
from relrl.logic.terms import Rule, Term, Value

_CLASSES = ("pos", "neg")
_REGRESSION = ("regressionExample", 2)

Labelled = list[tuple[Rule, Value]]
"""Each example's atom, with its number or with the kind of file that it is in."""


def read_boostsrl(folder: Path, expected: Target | None = None) -> Dataset:
    """The data set in a folder. For an `expected` target, it is the test examples, or those of the one folder given."""
    if expected and _files(folder, "facts"):
        return _dataset(folder, _labelled(folder), expected, Background(_background_files(folder)))
    train = _training_folder(folder, "test" if expected and (folder / "test").is_dir() else "train")
    test = train.with_name("test")
    if expected:
        return read_boostsrl(_checked(test if test.is_dir() else train), expected)
    files = _background_files(train)
    if not files:
        raise InputError("there is no background.txt with the modes, in it or beside it.", Location(str(folder)))
    background, labelled = Background(files), _labelled(train)
    target = _target(labelled, background)
    dataset = replace(
        _dataset(train, labelled, target, background),
        language=background.language(target),
        settings=background.settings,
        test=_test_set(test, target, background) if test.is_dir() else None,
        remarks=background.remarks,
        files=[*background.files, *train.glob("*.txt"), *test.glob("*.txt")],
        where=Location(str(files[0])),
    )
    check_target_is_hidden(dataset, [target.atom.key])
    return dataset


def _test_set(split: Path, target: Target, inherited: Background) -> Dataset:
    files = _background_files(split)
    return _dataset(split, _labelled(split), target, Background(files) if files else inherited)


def _training_folder(folder: Path, name: str) -> Path:
    found = [path for path in sorted(folder.glob(name)) or sorted(folder.glob(f"*/{name}")) if path.is_dir()]
    if len(found) > 1:
        raise InputError(
            f"there are several data sets here. Name one, such as {found[0].parent}.", Location(str(folder))
        )
    if not found:
        raise InputError("expected a folder 'train' or one ACE settings file (.s) in here.", Location(str(folder)))
    return found[0]


def _files(split: Path, kind: str) -> list[Path]:
    return sorted(
        path for path in split.glob(f"*{kind}.txt") if path.stem.rpartition("_")[2] == kind and path.name[0] != "."
    )


def _checked(split: Path) -> Path:
    for kind in ("facts", *_CLASSES):
        files = _files(split, kind)
        if len(files) > 1 or (not files and kind != "neg"):
            raise InputError(f"expected one file *_{kind}.txt, but found {len(files)}.", Location(str(split)))
    return split


def _background_files(split: Path) -> list[Path]:
    """The split's own, or else the nearest in the data set's folder or beside that."""
    data = split.resolve().parent if split.name in ("", "..") else split.parent
    for folder in (split, data, data.parent if data.name not in ("", "..") else data / ".."):
        if files := _files(folder, "bk") + _files(folder, "background"):
            return files
    return []


def _texts(split: Path, kind: str) -> list[tuple[str, str]]:
    """Each file's text as Prolog, and its name. In these files every word is a name, whatever its first letter."""
    return [(as_prolog(read_text(path), ground=True), str(path)) for path in _files(split, kind)]


def _facts(text: str, file: str) -> list[Term]:
    facts = []
    for clause in parse_data(text, file, located=()):
        if isinstance(clause, list):
            facts += clause
        elif isinstance(clause, Rule) and is_fact(clause):
            facts.append(clause.head)
        else:
            raise InputError("expected a fact. Rules go in the background file.", clause.where)
    return facts


def _labelled(split: Path) -> Labelled:
    labelled: Labelled = []
    for kind in _CLASSES:
        for rule in (rule for source in _texts(_checked(split), kind) for rule in parse_rules(*source)):
            if not is_fact(rule):
                raise InputError("expected an example, but found a rule.", rule.where)
            match rule.head:
                case ("regressionExample", Term() as atom, int() | float() as value):
                    labelled.append((Rule(atom, (), rule.where), value))
                case head if head.key == _REGRESSION:
                    raise InputError(f"expected regressionExample(atom, number), but found {head}.", rule.where)
                case _:
                    labelled.append((rule, kind))
    if not labelled:
        raise InputError("there are no examples here.", Location(str(split)))
    return labelled


def _target(labelled: Labelled, background: Background) -> Target:
    """With only positive examples, an argument of the target that has a '#' is the class."""
    first, value = labelled[0]
    marks = [slot.mark for slot in background.mode_of(first).slots.values()]
    name, keys = first.head.name, [*map(variable, range(len(marks)))]
    if not isinstance(value, str):
        return Target(Term(name, *keys), regression=True)
    if marks.count(Mark.CONSTANT) == 1 and all(value == "pos" for _, value in labelled):
        position = marks.index(Mark.CONSTANT)
        return Target(Term(name, *keys[:position], PREDICTED, *keys[position:-1]))
    return Target(Term(name, *keys), classes=_CLASSES)


def _dataset(split: Path, labelled: Labelled, target: Target, background: Background) -> Dataset:
    examples = [_example(rule, value, target) for rule, value in labelled]
    facts = [fact for source in _texts(split, "facts") for fact in _facts(*source)]
    language = Language((), optional=frozenset(background.optional))
    return Dataset(target, examples, facts, background.rules, language, where=Location(str(split)))


def _example(rule: Rule, value: Value, target: Target) -> Example:
    atom, key = rule.head, rule.head[1:]
    if atom.key != target.atom.key:
        raise InputError(f"expected an example of {target.atom}, but found {atom}.", rule.where)
    if target.regression == isinstance(value, str):
        raise InputError("either all examples are in regressionExample(...), or none is.", rule.where)
    if target.value_place:
        if value != "pos":
            raise InputError(f"the class is an argument of {atom.name}, so there can be no negatives.", rule.where)
        key, value = tuple(map(atom.__getitem__, target.key_places)), atom[target.value_place]
    return Example(key[0] if len(key) == 1 else atom, key, (), value, rule.where)
