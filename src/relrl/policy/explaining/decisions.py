"""An action's way down a tree or through tiles. Each test is the query that the policy's rules were made from."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import accumulate
from typing import NamedTuple

from relrl.induction.tree import Leaf, Test, no_branches
from relrl.logic.normal import scope_of
from relrl.logic.printer import format_body
from relrl.logic.terms import Body, Predicate, Rule, Term, Var, variables
from relrl.policy.explaining.choices import Choice, Part, named
from relrl.policy.explaining.reasons import Prover, Reason
from relrl.policy.explaining.replay import Bindings, Question
from relrl.policy.tiles import Regions, TileCoding
from relrl.policy.tree import ActionTree, Descent

_ROOT = -1


class _Fork(NamedTuple):
    """A test as one kind of action meets it. There is no question if that kind cannot pass."""

    failed: Descent | None
    passed: Descent | None
    question: Question | None


class Tree(Part):
    """Only the tests that some action reaches are compiled."""

    def __init__(
        self, name: str | None, prover: Prover, legal: Sequence[Rule], tree: ActionTree, starts: Iterable[Descent]
    ) -> None:
        self._tree, self._starts = tree, {start.head.key: start for start in starts}
        super().__init__(name, prover, [rule for rule in legal if rule.head.key in self._starts])
        self._no_branches = no_branches(tree.nodes)
        self._leaves = list(accumulate(isinstance(node, Leaf) for node in tree.nodes))
        self._forks: dict[tuple[Predicate, int], _Fork] = {}
        self._bindings: dict[tuple[Predicate, int], Question] = {}

    def choice(self, action: Term, *, in_full: bool) -> Choice:
        above, line, way = self._starts[action.key], _ROOT, []
        given = dict(zip(variables(above.head), action.args, strict=True))
        while line == _ROOT or isinstance(self._tree.nodes[line], Test):
            fork = self._fork(above, line)
            yes = bool(fork.question and fork.question.holds(action.args))
            way.append((line, above, fork.passed, yes))
            if not yes and line == _ROOT:
                return Choice(
                    action, self._name, "no leaf", "the root does not hold", (), {}, self._reasons(way, given)
                )
            below = fork.passed if yes else fork.failed
            assert below
            above, line = below, line + 1 if yes else self._no_branches[line]
        if (action.key, line) not in self._bindings:
            outputs = [variable for variable in scope_of(above.path.body) if variable not in given]
            self._bindings[action.key, line] = self._matcher.question(above.path.body, above.head, outputs)
        found = given | dict(self._bindings[action.key, line].answers(action.args)[0])
        bindings = {name: found[own] for name, own in above.names.items() if isinstance(own, Var) and own in found}
        lines, leaf = (*(test[0] for test in way[1:]), line), self._tree.nodes[line]
        assert isinstance(leaf, Leaf)
        reasons = self._reasons(way, found) if in_full else ()
        return Choice(
            action, self._name, f"leaf {self._leaves[line]}", f"[{leaf.value}]", lines, named(bindings), reasons
        )

    def _test(self, line: int) -> Body:
        node = Test(self._tree.root) if line == _ROOT else self._tree.nodes[line]
        assert isinstance(node, Test)
        return node.body

    def _fork(self, above: Descent, line: int) -> _Fork:
        if (key := (above.head.key, line)) not in self._forks:
            failed, passed = above.branches(self._test(line), line + 1)
            question = self._matcher.question(passed.path.body, above.head) if passed else None
            self._forks[key] = _Fork(failed, passed, question)
        return self._forks[key]

    def _reasons(self, way: Iterable[tuple[int, Descent, Descent | None, bool]], found: Bindings) -> tuple[Reason, ...]:
        reasons = []
        for line, above, passed, yes in way:
            test = passed.path.body[len(above.path.literals) :] if passed else ()
            because = (self._prover.why_holds if yes else self._prover.why_fails)(test, found)
            if line != _ROOT or because:
                reasons.append(Reason(f"{format_body(self._test(line))} ?", "yes" if yes else "no", because))
        return tuple(reasons)


class Tiles(Part):
    def __init__(
        self, name: str | None, prover: Prover, legal: Sequence[Rule], coding: TileCoding, arities: Mapping[str, int]
    ) -> None:
        super().__init__(name, prover, legal)
        self._regions = {regions.action.key: regions for regions in coding.regions(arities)}
        self._tiles = list(coding.root.walk())
        self._lines = {conditions: line for line, (_, conditions, _) in enumerate(self._tiles)}
        self._splits: dict[tuple[Predicate, int], list[tuple[int, Body, Question]]] = {}
        self._questions: dict[tuple[Predicate, Body], Question] = {}

    def choice(self, action: Term, *, in_full: bool) -> Choice:
        regions = self._regions[action.key]
        way = list(self._way(regions, action))
        lines = tuple(line for line, _ in way)
        given = dict(zip(variables(regions.action), action.args, strict=True))
        reasons = tuple(self._reason(line, test, given) for line, test in way) if in_full else ()
        by = f"{len(lines)} tile{'s' * (len(lines) > 1)}"
        return Choice(action, self._name, by, f"Q = {self._tiles[lines[-1]][2]:.4g}", lines, {}, reasons)

    def _way(self, regions: Regions, action: Term) -> Iterator[tuple[int, Body]]:
        step: tuple[int, Body] | None = 0, ()
        while step:
            yield step
            cells = self._split(regions, step[0])
            step = next(((line, test) for line, test, question in cells if question.holds(action.args)), None)

    def _split(self, regions: Regions, line: int) -> list[tuple[int, Body, Question]]:
        """The finer tiles within one, each with its test."""
        if (key := (regions.action.key, line)) not in self._splits:
            tile, conditions, _ = self._tiles[line]
            tests = regions.cells(tile.feature, tile.threshold)[:-1] if tile.feature else []
            self._splits[key] = [
                (self._lines[*conditions, tile.condition(cell)], test, self._question(regions.action, test))
                for cell, test in enumerate(tests)
                if test is not None
            ]
        return self._splits[key]

    def _question(self, head: Term, test: Body) -> Question:
        if (head.key, test) not in self._questions:
            self._questions[head.key, test] = self._matcher.question(test, head)
        return self._questions[head.key, test]

    def _reason(self, line: int, test: Body, given: Bindings) -> Reason:
        tile, conditions, _ = self._tiles[line]
        text = format_body(conditions[-1:]) if conditions else "any action"
        return Reason(text, f"{tile.weight:+.4g}", self._prover.why_holds(test, given))
