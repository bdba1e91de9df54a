"""TILDE in the shape of a scikit-learn estimator, without a need for scikit-learn."""

import contextlib
import warnings
from collections.abc import Iterable, Mapping, Sized
from dataclasses import KW_ONLY, dataclass, fields, replace
from typing import Any, ClassVar, Literal, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from relrl.errors import InputError, Location, did_you_mean
from relrl.induction.dataset import CLASS, PREDICTED, Dataset, Example, Fact, Target
from relrl.induction.formats.declarations import LANGUAGE, Declarations
from relrl.induction.formats.programs import is_fact, read_program
from relrl.induction.prediction import classify
from relrl.induction.settings import Settings, configure
from relrl.induction.tilde import Tilde
from relrl.induction.tree import Leaf, Tree
from relrl.logic.reader import parse_fact, parse_rules
from relrl.logic.terms import Predicate, Term, Value

Examples = Iterable[str | Iterable[str | Fact]]
"""Each is a text of facts, or facts as texts such as `"on(a, b)"` or as tuples such as `("on", "a", "b")`."""

_DEFAULTS = Settings()


@dataclass(eq=False)
class _Estimator:
    language: str = ""
    background: str = ""
    _: KW_ONLY
    minimal_cases: int = _DEFAULTS.minimal_cases
    max_depth: int | None = _DEFAULTS.max_depth
    pruning: Literal["c45", "vsb", "none"] = _DEFAULTS.pruning
    random_validation_set: float = _DEFAULTS.random_validation_set
    max_lookahead: int = _DEFAULTS.max_lookahead
    exhaustive_lookahead: int = _DEFAULTS.exhaustive_lookahead
    random_state: int = 0

    _estimator_type: ClassVar[str]

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        return {field.name: getattr(self, field.name) for field in fields(self)}

    def set_params(self, **params: Any) -> Self:
        known = self.get_params()
        for name, value in params.items():
            if name not in known:
                raise InputError(f"'{name}' is not a parameter of {type(self).__name__}.{did_you_mean(name, known)}")
            setattr(self, name, value)
        return self

    def __sklearn_tags__(self) -> Any:
        from sklearn import utils  # Only scikit-learn calls this.

        kind = self._estimator_type
        own = {"classifier": utils.ClassifierTags, "regressor": utils.RegressorTags}[kind]()
        inputs = utils.InputTags(one_d_array=True, two_d_array=False, string=True)
        return utils.Tags(kind, utils.TargetTags(required=True), input_tags=inputs, **{f"{kind}_tags": own})

    def _fit(self, examples: Examples, values: list[Value], target: Target) -> Tree:
        read = _examples(examples)
        _check_lengths(read, values)
        for name in ("language", "background"):
            if not isinstance(getattr(self, name), str):
                raise InputError(f"'{name}' must be one text, not a {type(getattr(self, name)).__name__}.")
        declarations = Declarations(self.language, "<language>", only=LANGUAGE)
        dynamic: set[Predicate] = set()
        dataset = Dataset(
            target,
            [example._replace(target=value) for example, value in zip(read, values, strict=True)],
            background=[*read_program(self.background, "<background>", dynamic)],
            language=replace(declarations.language(target), optional=frozenset(dynamic)),
        )
        # A search over a NumPy array hands out its own kind of number.
        given = {
            name: np.asarray(value).tolist() for name, value in self.get_params().items() if hasattr(_DEFAULTS, name)
        }
        tilde = Tilde(dataset, configure(given))
        tree = tilde.induce(tilde.store.rows, self.random_state)
        for remark in (*declarations.remarks, *tilde.remarks, *(() if tree.tests else tilde.explain(tree))):
            warnings.warn(remark, stacklevel=3)
        return tree

    def _leaves(self, examples: Examples) -> list[Leaf]:
        tree: Tree | None = getattr(self, "tree_", None)
        if not tree:
            raise InputError(f"this {type(self).__name__} has no tree yet. Call fit first.")
        return classify(tree, Dataset(tree.target, _examples(examples)))


@dataclass(eq=False, kw_only=True)
class TreeClassifier(_Estimator):
    """A first-order decision tree, learned by TILDE.

    `language` holds ACE's `rmode`, `type`, `typed_language`, `root` and `lookahead` declarations, and `background`
    the facts and rules that all examples share. docs/trees.md lists the settings. After `fit`, the tree is `tree_`.
    """

    heuristic: Literal["gainratio", "gain"] = _DEFAULTS.heuristic
    accuracy: float = _DEFAULTS.accuracy
    confidence_level: float = _DEFAULTS.confidence_level

    _estimator_type = "classifier"

    def fit(self, X: Examples, y: ArrayLike) -> Self:
        classes, numbers = np.unique(_column(y), return_inverse=True)
        names = tuple(label if type(label) in (int, float) else str(label) for label in classes.tolist())
        self.tree_ = self._fit(X, [names[number] for number in numbers], Target(CLASS, classes=names))
        self.classes_ = classes
        return self

    def predict(self, X: Examples) -> NDArray[Any]:
        numbers = self.predict_proba(X).argmax(axis=1)
        labels: NDArray[Any] = self.classes_[numbers]
        return labels

    def predict_proba(self, X: Examples) -> NDArray[np.float64]:
        """The share of each class among the training examples in each example's leaf."""
        counts = np.array([leaf.counts for leaf in self._leaves(X)], np.float64).reshape(-1, len(self.classes_))
        counts /= counts.sum(axis=1, keepdims=True)
        return counts

    def score(self, X: Examples, y: ArrayLike) -> float:
        """The accuracy."""
        predicted, actual = self.predict(X), _column(y)
        _check_lengths(predicted, actual)
        return float(np.mean(predicted == actual))


@dataclass(eq=False, kw_only=True)
class TreeRegressor(_Estimator):
    """A first-order regression tree, learned by TILDE-RT. Its arguments are like those of `TreeClassifier`."""

    ftest: float = _DEFAULTS.ftest

    _estimator_type = "regressor"

    def fit(self, X: Examples, y: ArrayLike) -> Self:
        self.tree_ = self._fit(X, _column(y).tolist(), Target(Term("value", PREDICTED), regression=True))
        return self

    def predict(self, X: Examples) -> NDArray[np.float64]:
        return np.array([leaf.value for leaf in self._leaves(X)], np.float64)

    def score(self, X: Examples, y: ArrayLike) -> float:
        """The coefficient of determination. As in scikit-learn, a constant `y` scores 1 if it is met, and else 0."""
        predicted, actual = self.predict(X), _column(y)
        _check_lengths(predicted, actual)
        error, variance = np.mean((predicted - actual) ** 2), np.var(actual)
        return float(1 - error / variance if variance else not error)


def _column(values: ArrayLike) -> NDArray[Any]:
    column = np.asarray(values)
    if column.ndim != 1:
        raise InputError(f"expected one value for each example, but y has the shape {column.shape}.")
    if np.any(column != column):
        raise InputError(f"the example {np.argmax(column != column)} has the value NaN.")
    if None in (listed := column.tolist()):
        raise InputError(f"the example {listed.index(None)} has no value.")
    return column


def _check_lengths(examples: Sized, values: Sized) -> None:
    if len(examples) != len(values):
        raise InputError(f"there are {len(examples)} examples, but {len(values)} values.")


def _examples(examples: Examples) -> list[Example]:
    if isinstance(examples, str | Mapping):
        raise InputError(f"expected a sequence of examples, but found one {type(examples).__name__}.")
    if getattr(examples, "ndim", 1) == 2:  # A data frame would give its columns' names.
        table = np.asarray(examples)
        is_column = table.shape[1] == 1 and not any(isinstance(cell, tuple) for cell in table.flat)
        examples = table[:, 0] if is_column else table
    return [Example(row, (), _facts(facts, f"<example {row}>"), None) for row, facts in enumerate(examples)]


def _facts(facts: str | Iterable[str | Fact], name: str) -> list[Fact]:
    if not isinstance(facts, Iterable):
        raise InputError(f"expected a text of facts or a collection of them, but found {facts!r}.", Location(name))
    if not isinstance(facts, str):
        return [_fact(fact, name) for fact in facts]
    clauses = parse_rules(facts, name)
    if rule := next((clause for clause in clauses if not is_fact(clause)), None):
        raise InputError("an example holds only facts without variables. Rules go in the background.", rule.where)
    return [clause.head for clause in clauses]


def _fact(fact: object, name: str) -> Fact:
    if isinstance(fact, str):
        return parse_fact(fact, name)
    if isinstance(fact, tuple | list) and fact and isinstance(fact[0], str):
        with contextlib.suppress(TypeError):
            hash(atom := tuple(fact))
            return atom
    raise InputError(f"expected a fact such as 'on(a, b)' or ('on', 'a', 'b'), but found {fact!r}.", Location(name))
