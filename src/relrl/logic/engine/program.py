"""Rules and queries, compiled together."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import replace

import numpy as np

from relrl import limits
from relrl.kernels import Indices, Words
from relrl.logic.engine import layout as at
from relrl.logic.engine.assembler import Assembler, Query
from relrl.logic.engine.symbols import Symbols
from relrl.logic.normal import is_hidden, scope_of
from relrl.logic.strata import Clause, Definitions, Stratum
from relrl.logic.terms import Aggregate, Body, Literal, Or, Predicate, Rule, Term, Var, uses, variables

_ANSWER = "answer"


class Program(Assembler):
    """Background rules, and the queries asked over them. Only the rules that some query needs are ever run."""

    def __init__(self, rules: Iterable[Rule] = (), symbols: Symbols | None = None) -> None:
        super().__init__(Symbols() if symbols is None else symbols)
        self.definitions = Definitions(rules)
        self.facts = self.symbols.encode(self.definitions.facts)
        self._waiting = {key: stratum for stratum in self.definitions.strata for key in stratum.clauses}
        self.derived = frozenset([*self._waiting, *self.definitions.inlined])
        self._end_of_strata = at.STRATA
        self._strata: list[Stratum] = []
        self._is_kept: dict[Body, bool] = {}
        self._image = np.empty(0, np.int64)

    def compile(
        self, rules: Sequence[Rule], *, given: int = 0, distinct: bool = False, space: Hashable = _ANSWER
    ) -> Query:
        """The query whose solutions are the heads of the rules, which must all be of one predicate.

        It may count on the first `given` arguments of the head being bound. Its heads are not facts, but keys in a
        `space` of their own.
        """
        clauses = [part for rule in rules for part in self.definitions.clauses(rule, variables(rule.head.args[:given]))]
        self.require(predicate for clause in clauses for predicate, _ in uses(clause.body))
        return self.query(rules[0].head.key, clauses, space, distinct)

    def define(self, rule: Rule) -> None:
        """Keep up to date one more derived predicate, which no earlier rule reads."""
        self._add_definition(rule.head.key, self.definitions.clauses(rule))

    def keep_counts(self, has_few: Callable[[Sequence[Term]], bool]) -> None:
        """Also keep what a lone count counts if `has_few` says that those atoms have few enough solutions to store."""
        more = [counted for counted, kept in self._is_kept.items() if not kept and has_few(_atoms(counted))]
        if more:
            self._is_kept |= dict.fromkeys(more, True)
            # What is kept must be derived before it is counted, so all strata are linked in again.
            strata, self._strata, self._end_of_strata = self._strata, [], at.STRATA
            for relation in self._relations.values():
                self.words[relation + at.TRIGGERS] = 0
            for stratum in strata:
                self._add_stratum(stratum)

    def relations(self, predicates: Sequence[Predicate]) -> Indices:
        """The records of some predicates, for kernels that read their facts."""
        self.require(predicates)
        return np.array([self.relation(predicate) for predicate in predicates], np.int32)

    def require(self, predicates: Iterable[Predicate]) -> None:
        """Have derived predicates, and all that they depend on, kept up to date."""
        needed: set[Predicate] = set()
        pending = list(predicates)
        while pending:
            if (key := pending.pop()) in self._waiting and key not in needed:
                needed.update(clauses := self._waiting[key].clauses)
                pending += [read for parts in clauses.values() for clause in parts for read, _ in uses(clause.body)]
        for stratum in self.definitions.strata if needed else ():
            if needed.intersection(stratum.clauses):
                self._add_stratum(stratum)

    @property
    def image(self) -> Words:
        """The code as it is before it has run. Databases work on copies."""
        if len(self._image) != len(self.words):
            self._image = np.array(self.words, np.int64)
        return self._image

    def _add_definition(self, predicate: Predicate, clauses: list[Clause]) -> None:
        self.require(read for clause in clauses for read, _ in uses(clause.body))
        self._add_stratum(Stratum({predicate: clauses}, recursive=False))

    def _with_tallies(self, clause: Clause) -> Clause:
        """A count that shares no variable with its rule is made anew at each change. So what it counts is kept."""
        body: list[Literal] = []
        outside = set(scope_of(clause.body))
        for literal in clause.body:
            match literal:
                case Aggregate("count", _, (Or((counted,)),)) if self._keeps(counted, outside):
                    kept = Term(f"#counted{len(self.words)}", *variables(counted))
                    self._add_definition(kept.key, [Clause(Rule(kept, counted, clause.rule.where), counted)])
                    body.append(replace(literal, body=(Or(((kept,),)),)))
                case _:
                    body.append(literal)
        return Clause(clause.rule, tuple(body))

    def _keeps(self, counted: Body, outside: set[Var]) -> bool:
        """Whether to keep a conjunction: at first, only if it has no more solutions than one of its atoms has facts."""
        own, atoms = set(variables(counted)), _atoms(counted)
        if not own.isdisjoint(outside) or any(map(is_hidden, own)) or not len(atoms) == len(counted) > 1:
            return False
        return self._is_kept.setdefault(counted, any(own <= set(atom.args) for atom in atoms))

    def _add_stratum(self, stratum: Stratum) -> None:
        # Assembling may refuse a rule, so it comes before anything is linked in.
        tallied = {key: list(map(self._with_tallies, clauses)) for key, clauses in stratum.clauses.items()}
        queries = {key: self.query(key, clauses, None, distinct=False) for key, clauses in tallied.items()}
        self._strata.append(Stratum(tallied, stratum.recursive))
        record = self.record(at.STRATUM_SIZE, {at.RECURSIVE: int(stratum.recursive), at.DIRTY: 1})
        self.words[self._end_of_strata], self._end_of_strata = record, record + at.SIBLING
        for predicate, query in queries.items():
            self._waiting.pop(predicate, None)
            relation = self.relation(predicate)
            self.words[relation + at.STRATUM], self.words[relation + at.RULES] = record, query.address
            self.prepend(record + at.MEMBERS, self.emit(0, relation))
            for use in query.uses:
                # Deriving anew whenever its own atoms change would keep a recursive stratum from ever finishing.
                body = use.body if use.narrows or use.predicate in stratum.clauses else 0
                trigger = self.emit(0, relation, body, use.helps, *use.registers)
                self.prepend(self.relation(use.predicate) + at.TRIGGERS, trigger)
            if stratum.recursive and query.numeric_rule:
                self.words[record + at.LIMIT], self.sources[record] = limits.RECURSIVE_NUMERIC_FACTS, query.numeric_rule


def _atoms(body: Body) -> list[Term]:
    return [literal for literal in body if isinstance(literal, Term)]
