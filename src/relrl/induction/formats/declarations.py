"""ACE's settings file. Each declaration in it is honoured, is known to leave the tree as it is, or is refused."""

from collections.abc import Collection, Iterator
from typing import Any

from relrl.errors import InputError, Location, did_you_mean
from relrl.induction.dataset import CLASS, PREDICTED, Target
from relrl.induction.formats.modes import ModeReader, SettingsParser, Type
from relrl.induction.language import UNTYPED, Language
from relrl.induction.path import variable
from relrl.induction.settings import Settings, configure
from relrl.logic.parser import Node
from relrl.logic.reader import Reader
from relrl.logic.terms import Argument, Compare, Predicate, Term, Var, substitute, variables
from relrl.logic.tokens import Tokens

LANGUAGE = {"rmode": 1, "type": 1, "typed_language": 1, "root": 1, "lookahead": 2}
"""The declarations of a language, with their arities."""

_SETTINGS = {name: name for name in Settings.__struct_fields__} | {"tilde_maxdepth": "max_depth"}
_DEFAULTS = ("max_depth", "inf"), ("heuristic", "eucl")  # Their names in ACE.
_HONOURED = LANGUAGE | dict.fromkeys([*_SETTINGS, "predict", "classes", "tilde_mode", "load"], 1) | {"euclid": 2}
_SKIPPED = {
    *("execute", "talking", "use_packs", "output_options", "write_predictions", "resume", "query_batch_size"),
    *("minfreq", "tilde_rst_optimization", "report_timings", "m_estimate", "discretize", "language_warnings"),
    *("outerloop", "granularity", "huge", "example_cache", "transform_queries", "output_dir", "log_pid"),
}
# The only value with which each of these leaves the tree as it is.
_HARMLESS = {
    **dict.fromkeys(("sampling_strategy", "discretization", "randomise"), "none"),
    **dict.fromkeys(("multiscore", "multiscore_2", "odbc", "combining_rules", "default_preprocessing"), "off"),
    **dict.fromkeys(("prune_rules", "leave_out"), "false"),
    "stopping_criterion": "mincases",
    "query_length_bias": "short",
    "intra_literal_sharing": "yes",
    "random_test_set": "0",
    "max_query_len": "inf",
}
_UNSUPPORTED = {"to_be_discretized", "threshold", "constraint", "warmode", "warmode_key", "rmode_key", "auto_lookahead"}


class Declarations:
    """What a settings file says. With `only`, any other declaration is refused."""

    def __init__(self, text: str, file: str, only: Collection[str] | None = None) -> None:
        self._tokens = Tokens(text, file)
        self._file = file
        self._nodes: dict[str, list[Node]] = {name: [] for name in _HONOURED}
        self.remarks: list[str] = []
        for node in SettingsParser(self._tokens).clauses():
            if only and node.name not in only:
                cause = f"'{node.name}' is not part of a language.{did_you_mean(node.name, only)}"
                raise self._error(f"{cause} Expected one of: {', '.join(only)}.", node)
            self._sort(node)

    @property
    def in_models(self) -> bool:
        """Whether the examples are sets of facts, as opposed to keys into one."""
        if not self._nodes["load"]:
            return not self._nodes["predict"] and bool(self._nodes["classes"] or self._nodes["euclid"])
        return self._choice("load", ("key", "models", "examples")) != "key"

    @property
    def settings(self) -> dict[str, Any]:
        settings = {}
        for name, key in _SETTINGS.items():
            if (node := self._only(name)) and (key, node.args[0].name) not in _DEFAULTS:
                settings[key] = self._argument(node.args[0])
                configure(settings, self._where(node))
        return settings

    @property
    def target(self) -> Target:
        regression = self._choice("tilde_mode", ("classify", "regression")) == "regression"
        predict, euclid, classes = self._only("predict"), self._only("euclid"), self._classes()
        heuristic = self._only("heuristic")
        if not regression and (node := euclid or (heuristic and heuristic.args[0].name == "eucl" and heuristic)):
            raise self._error("this needs tilde_mode(regression).", node)
        if predict:
            atom = self._predicted(predict)
        elif euclid and self.in_models:
            atom = self._measured(euclid)
        elif self.in_models and not regression:
            return Target(CLASS, classes=classes or ("pos", "neg"))
        else:
            wanted = "euclid(q(X), X)" if self.in_models else "predict(p(+key, -class))"
            hint = "" if self.in_models else " For examples between begin(model(..)) and end(model(..)), load(models)."
            raise InputError(f"nothing says what to predict. Declare {wanted}.{hint}", Location(self._file))
        if predict and euclid and (measured := self._measured(euclid)).key != atom.key:
            raise self._error(f"this measures {measured.name}, and predict(...) names {atom.name}.", euclid)
        return Target(atom, regression, () if regression else classes)

    def language(self, target: Target) -> Language:
        types = self._types()
        predict = self._only("predict")
        key_types = [arg.args[0].name for arg in predict.args[0].args if arg.name == "+"] if predict else []

        def read(node: Node) -> ModeReader:
            return ModeReader(self._tokens, self._where(node), types)

        root = self._only("root")
        return Language(
            modes=tuple(mode for node in self._nodes["rmode"] for mode in read(node).rmode(*node.args)),
            keys={key: UNTYPED if types is None else type_ for key, type_ in zip(target.keys, key_types, strict=True)},
            root=read(root).root(root.args[0], target.atom, target.keys) if root else None,
            lookaheads=tuple(one for node in self._nodes["lookahead"] for one in read(node).lookahead(*node.args)),
            typed=frozenset(types or ()),
        )

    def _sort(self, node: Node) -> None:
        name, value = node.name, node.args[0].name if node.args else None
        if node.kind != "name":
            raise self._error("a settings file holds only declarations. Rules go in the .bg file.", node)
        if name in _HONOURED:
            if len(node.args) != _HONOURED[name]:
                raise self._error(f"{name}/{len(node.args)} is not supported, only {name}/{_HONOURED[name]}.", node)
            self._nodes[name].append(node)
        elif name in _HARMLESS and value != _HARMLESS[name]:
            raise self._error(f"'{name}' is supported only as {name}({_HARMLESS[name]}).", node)
        elif name == "m_estimate" and value != "none":
            self.remarks.append(f"{self._where(node)}: m_estimate is not applied. Leaves hold plain counts.")
        elif name not in _SKIPPED and name not in _HARMLESS:
            hint = "" if name in _UNSUPPORTED else did_you_mean(name, [*_HONOURED, *_SKIPPED, *_HARMLESS])
            raise self._error(f"'{name}' is not supported, and could change the tree.{hint}", node)

    def _only(self, name: str) -> Node | None:
        """A declaration that may be repeated, but not contradicted."""
        for first, node in zip(self._nodes[name], self._nodes[name][1:], strict=False):
            if list(_spelling(first)) != list(_spelling(node)):
                raise self._error(f"'{name}' is declared differently on line {self._where(first).line}.", node)
        return next(iter(self._nodes[name]), None)

    def _choice(self, name: str, values: tuple[str, ...]) -> str:
        """A declaration's value. The first is the default."""
        node = self._only(name)
        if node and node.args[0].name not in values:
            raise self._error(f"{name}({node.args[0].name}) is not supported, only {' or '.join(values)}.", node)
        return node.args[0].name if node else values[0]

    def _classes(self) -> tuple[Any, ...]:
        node = self._only("classes")
        if node and (node.args[0].kind != "list" or variables(self._argument(node.args[0]))):
            raise self._error("expected a list of classes, as in classes([pos, neg]).", node)
        return tuple(dict.fromkeys(map(self._argument, node.args[0].args))) if node else ()

    def _predicted(self, node: Node) -> Term:
        atom = node.args[0]
        marks = [arg.name if arg.kind == "operator" and len(arg.args) == 1 else "" for arg in atom.args]
        if marks.count("-") != 1 or marks.count("+") != len(marks) - 1:
            raise self._error("expected one '-' argument to predict and '+' keys, as in predict(p(+id, -class)).", node)
        keys = map(variable, range(len(marks)))
        return Term(atom.name, *(next(keys) if mark == "+" else PREDICTED for mark in marks))

    def _measured(self, node: Node) -> Term:
        atom, value = map(self._argument, node.args)
        if not isinstance(atom, Term) or not isinstance(value, Var) or value not in atom.args or _nests(atom):
            raise self._error("expected an atom and one of its variables, as in euclid(q(X), X).", node)
        if len(variables(atom)) > 1 and not self._nodes["predict"]:
            raise self._error("the atom may have only the variable that is measured.", node)
        measured: Term = substitute(atom, {value: PREDICTED})
        return measured

    def _types(self) -> dict[Predicate, list[tuple[Type, ...]]] | None:
        if self._choice("typed_language", ("no", "yes")) == "no":
            if self._nodes["type"]:
                self.remarks.append(
                    f"{self._where(self._nodes['type'][0])}: types count only with typed_language(yes)."
                )
            return None
        types: dict[Predicate, list[tuple[Type, ...]]] = {}
        for node in self._nodes["type"]:
            match Reader(self._tokens).body(node.args[0]):
                case [Compare(operator, left, right)]:
                    atom = Term(operator, left, right)
                case [Term() as atom]:
                    pass
                case _:
                    raise self._error("expected an atom, as in type(on(block, block)).", node)
            signature = tuple(type_ if isinstance(type_, Var) else str(type_) for type_ in atom.args)
            if signature not in types.setdefault(atom.key, []):
                types[atom.key].append(signature)
        return types

    def _argument(self, node: Node) -> Argument:
        return Reader(self._tokens).argument(node)

    def _where(self, node: Node) -> Location:
        return self._tokens.locate(node.offset)

    def _error(self, cause: str, node: Node) -> InputError:
        return InputError(cause, self._where(node))


def _nests(atom: Term) -> bool:
    """Whether it has a variable inside an argument."""
    return any(isinstance(argument, Term) and variables(argument) for argument in atom.args)


def _spelling(node: Node) -> Iterator[tuple[str, float, int]]:
    yield node.name, node.number, len(node.args)
    for argument in node.args:
        yield from _spelling(argument)
