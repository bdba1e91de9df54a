"""A data set inside the engine. It outlives a tree, so that later trees find its queries compiled."""

from collections.abc import Container, Iterable, Iterator, Sequence

import numpy as np

from relrl.bulk import rarely_collecting
from relrl.induction.dataset import Dataset, Fact
from relrl.induction.path import Path, members
from relrl.kernels import ByteMatrix, Flags, Indices, Words
from relrl.kernels.growing import Growing
from relrl.logic.engine import Database, Program, Query, Symbols, packs
from relrl.logic.strata import bridge
from relrl.logic.terms import Body, Predicate, Rule, Term, Value, Var, needed_rules, uses

_STORED = "{}#data"


class Store:
    """Answers queries about examples, which it knows by their rows in the data set."""

    @rarely_collecting()
    def __init__(self, dataset: Dataset, bodies: Iterable[Body]) -> None:
        """Only the rules that `bodies` depend on are loaded."""
        self.dataset = dataset
        self.rules = needed_rules(bodies, dataset.background)
        symbols = Symbols()
        # Keys come first, so that their symbols are in the order in which examples are visited.
        keys = symbols.words([example.key for example in dataset.examples])
        facts = dataset.facts, [fact for example in dataset.examples for fact in example.facts]
        shared, own = map(symbols.encode, facts)
        stored = symbols.predicates()
        self.predicates = {*stored, *(rule.head.key for rule in dataset.background)}
        """Those that have a fact or a rule."""
        mixed = sorted(stored.intersection(rule.head.key for rule in self.rules))
        if mixed:
            shared, own = (symbols.encode([*_renamed(some, set(mixed))]) for some in facts)
        self.program = Program([*self.rules, *(bridge(key, _STORED.format(key[0])) for key in mixed)], symbols)
        self._database = Database(self.program, shared, room=len(own) // 2, snug=True)
        self._examples = self._load_examples(keys, own)
        self._compiled: dict[tuple[Term, Body], Query] = {}
        self._constants = Growing(np.empty(0, np.int64))

    def __len__(self) -> int:
        return len(self._examples.spans)

    @property
    def rows(self) -> Indices:
        return np.arange(len(self), dtype=np.int32)

    def require(self, bodies: Iterable[Body]) -> None:
        """Announce what will be asked. Each later mention of a new predicate has all rules run again."""
        self.program.relations([predicate for body in bodies for predicate, _ in uses(body)])

    def context(self, path: Path, numbers: int) -> Query:
        """The query for the keys, then the values that a path allows to some of its other variables."""
        head = Term("query", *path.keys, *(path.variables[n] for n in members(numbers)))
        return self.query(head, path.constraints(numbers), path.key_count)

    def query(self, head: Term, body: Body, given: int) -> Query:
        """A query that is compiled once."""
        query = self._compiled.get((head, body))
        if query is None:
            query = self._compiled[head, body] = self.program.compile([self._rule(head, body)], given=given)
        return query

    def add_constants(self, constants: Iterable[Value]) -> tuple[tuple[Value, ...], range]:
        """Some constants in the order of a test's columns, and their place for `packs.compile_check`."""
        by_word = {self.program.symbols[constant]: constant for constant in constants}
        words, start = sorted(by_word), len(self._constants)
        self._constants.extend(words)
        return tuple(by_word[word] for word in words), range(start, len(self._constants))

    def settle(self, plan: Words, rows: Indices, cells: ByteMatrix) -> None:
        """Make each unknown cell true or false, by running a plan's tests."""
        self._database.run(packs.run_packs, plan, self._constants.rows, self._examples, rows, cells)
        cells &= packs.TRUE

    def holds(self, keys: Sequence[Var], body: Body, rows: Indices) -> Flags:
        """For each of some examples, whether a query holds."""
        check = packs.compile_check(self.program, self._rule(Term("test", *keys), body))
        cells = np.full((len(rows), 1), packs.UNKNOWN, np.uint8)
        pack = self.context(Path.start(keys), 0), [packs.Test(check, 0, range(len(keys)))]
        self.settle(packs.plan_of([pack]), rows, cells)
        return cells.ravel().view(np.bool_)

    def solutions(self, rule: Rule, rows: Iterable[int]) -> list[list[Term]]:
        """For each of some examples, the heads that a rule gives among its facts and the shared ones."""
        query, found = self.program.compile([rule], distinct=True), []
        for row in rows:
            self._database.run(packs.enter, self._examples, row)
            found.append(self._database.solutions(query))
        return found

    def values(self, rule: Rule) -> set[Value]:
        """All that a rule gives as the only argument of its head, in any example."""
        rows = self.rows if len(self._examples.atoms) else self.rows[:1]
        return {head[1] for heads in self.solutions(rule, rows.tolist()) for head in heads}

    def _rule(self, head: Term, body: Body) -> Rule:
        """A query that is put together from several lines, so that its faults are placed at the file."""
        return Rule(head, body, self.dataset.where)

    def _load_examples(self, keys: Words, own: Words) -> packs.Examples:
        examples = self.dataset.examples
        atoms = self._database.intern(own)
        start = np.cumsum([0, *[len(example.facts) for example in examples]])
        # Leaving an example would take away a shared fact that the example repeats.
        private = ~self._database.truths(atoms)
        start = np.append(0, np.cumsum(private))[start]
        spans = np.zeros((len(examples), 4), np.int32)
        spans[:, 0], spans[:, 1] = start[:-1], start[1:]
        return packs.Examples(keys, atoms[private], spans, np.zeros(4, np.int32))


def _renamed(facts: Iterable[Fact], predicates: Container[Predicate]) -> Iterator[Fact]:
    for fact in facts:
        yield (_STORED.format(fact[0]), *fact[1:]) if (fact[0], len(fact) - 1) in predicates else fact
