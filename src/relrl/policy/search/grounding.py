"""A problem's Horn clauses, ground over the facts in reach, as the graph that the heuristic explores."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from relrl.errors import InputError
from relrl.kernels import Indices, Words
from relrl.logic.engine import Database, Query, TooMuchWorkError
from relrl.logic.terms import Rule, Term, Var, variables
from relrl.policy.search import heuristic
from relrl.policy.search.heuristic import SLOT_BITS, Graph, Lists
from relrl.policy.search.horn import Clauses, Horn, Signed
from relrl.worlds.dynamics import ACTION, Dynamics
from relrl.worlds.goals import ground_atom
from relrl.worlds.model import Problem
from relrl.worlds.relaxation import Relaxation

_RELAXED = "relaxed"
_REST = Signed(Term("#goal"))
_BYTES_PER_ITEM = 32
"""The most that one literal or argument of one operator takes while the graph is built."""


class _Compiled(NamedTuple):
    clause: Horn
    columns: tuple[Var, ...]
    query: Query


class _Links:
    """Pairs of an operator and a literal, which is twice its atom's address, plus one if it is negated."""

    def __init__(self) -> None:
        self.operators, self.literals = [np.empty(0, np.int32)], [np.empty(0, np.int32)]

    def add(self, operators: Indices, literals: Indices) -> None:
        self.operators.append(operators)
        self.literals.append(literals)


class Grounder:
    """Grounds the problems of one domain."""

    def __init__(self, dynamics: Dynamics) -> None:
        self._dynamics, domain = dynamics, dynamics.domain
        self._relaxation = Relaxation(domain, dynamics.encoder)
        self._stored = set(domain.signature.keys) - {axiom.head.key for axiom in domain.axioms}
        self._clauses = Clauses(domain, self._relaxation)
        self._compiled: list[_Compiled] | None = None
        if self._relaxation.program:
            self._compiled = self._compile(self._clauses.of_domain())

    def ground(self, problem: Problem, state: Database, work: float, most_bytes: int) -> tuple[Graph, Indices]:
        """The graph for a database in the start state, and the goal's literals.

        If the domain cannot be relaxed, or not within the limits, the graph has no operators, and only counts goals.
        """
        signature = self._dynamics.domain.signature
        atoms = [ground_atom(signature, literal) for literal in problem.goal]
        pairs = list(zip(atoms, problem.goal, strict=True))
        goals = [Signed(atom, atom is not literal) for atom, literal in pairs if atom and atom.key in self._stored]
        rest = tuple(literal for atom, literal in pairs if not atom or atom.key not in self._stored)
        literals = 2 * state.atoms(atom for atom, _ in goals) + np.array([negated for _, negated in goals], np.int32)
        if self._compiled is not None and self._relaxation.can_relax(rest):
            # Relaxed, a comparison may meet values that it never would in a state.
            with suppress(InputError, TooMuchWorkError):
                compiled = [*self._compiled, *self._compile(self._clauses.of_rule(rest, (_REST,)))]
                tables = self._tables(problem, compiled, work, most_bytes)
                whole = self._literals(state, _REST, (), np.empty((1, 0), np.int64))
                return self._graph(state, compiled, tables, np.concatenate([literals, whole]))
        return self._graph(state, [], [], literals)

    def _compile(self, clauses: Iterable[Horn]) -> list[_Compiled]:
        assert self._relaxation.program
        compiled = []
        for clause in clauses:
            columns = variables(clause.action or (), *(atom for atom, _ in (*clause.needs, *clause.adds)))
            query = self._relaxation.program.compile([Rule(Term("row", *columns), clause.body)], distinct=True)
            compiled.append(_Compiled(clause, columns, query))
        return compiled

    def _tables(self, problem: Problem, compiled: Sequence[_Compiled], work: float, most_bytes: int) -> list[Words]:
        """The instances of each clause."""
        assert self._relaxation.program
        reached = Database(self._relaxation.program, self._dynamics.encoder(problem).keys)
        reached.most_bytes, tables = most_bytes // 2, []
        reached.allow(work)
        for clause, columns, query in compiled:
            size = _BYTES_PER_ITEM * (1 + len(columns) + len(clause.needs) + len(clause.adds))
            tables.append(reached.table(query, most_bytes // size + 1))
            if (most_bytes := most_bytes - size * len(tables[-1])) < 0:
                raise TooMuchWorkError
        return tables

    def _graph(
        self, state: Database, compiled: Sequence[_Compiled], tables: list[Words], goals: Indices
    ) -> tuple[Graph, Indices]:
        needs, adds, pools = _Links(), _Links(), dict[str, tuple[Indices, Indices]]()
        keys, sizes, count = [np.empty(0, np.int64)], [np.empty(0, np.int32)], 0
        for clause, columns, _ in compiled:
            table = tables.pop(0)
            added = [self._literals(state, literal, columns, table) for literal in clause.adds]
            if clause.pooled and clause.needs:
                heads, operators = pools[clause.adds[0].atom.name]
                order = np.argsort(heads)
                operators = operators[order[np.searchsorted(heads, added[0], sorter=order)]]
            else:
                operators, count = np.arange(count, count + len(table), dtype=np.int32), count + len(table)
                if clause.pooled:
                    pools[clause.adds[0].atom.name] = added[0], operators
                for literals in added:
                    adds.add(operators, literals)
                sizes.append(np.full(len(table), len(clause.action or ()), np.int32))
                if clause.action:
                    keys.append(_keys(state, clause.action, ACTION, columns, table))
            for literal in clause.needs:
                needs.add(operators, self._literals(state, literal, columns, table))
        return _assembled(state, needs, adds, goals, np.concatenate(keys), np.concatenate(sizes), bool(compiled))

    def _literals(self, state: Database, literal: Signed, columns: Sequence[Var], table: Words) -> Indices:
        """Derived atoms get a space of their own, in which none is true: their clauses say when they hold."""
        space = None if literal.atom.key in self._stored else _RELAXED
        return 2 * state.intern(_keys(state, literal.atom, space, columns, table)) + np.int32(literal.negated)


def _keys(state: Database, atom: Term, space: str | None, columns: Sequence[Var], table: Words) -> Words:
    keys = np.empty((len(table), len(atom)), np.int64)
    keys[:, 0] = state.symbols.tag(*atom.key, space)
    for place, argument in enumerate(atom.args, 1):
        keys[:, place] = table[:, columns.index(argument)] if isinstance(argument, Var) else state.symbols[argument]
    return keys.ravel()


def _assembled(
    state: Database, needs: _Links, adds: _Links, goals: Indices, keys: Words, sizes: Indices, complete: bool
) -> tuple[Graph, Indices]:
    """Number the atoms that are needed or wanted, and drop what else the operators add."""
    needers, needed, adders, added = map(
        np.concatenate, (needs.operators, needs.literals, adds.operators, adds.literals)
    )
    addresses = np.zeros((state.size >> SLOT_BITS) + 1, np.int32)
    for literals in (needed, goals):
        addresses[literals >> 1 + SLOT_BITS] = literals >> 1
    atoms = np.concatenate([np.zeros(1, np.int32), addresses[addresses > 0]])
    numbers = np.where(addresses > 0, 2 * np.cumsum(addresses > 0, dtype=np.int32), np.int32(0))
    needed, added, goals = (numbers[links >> 1 + SLOT_BITS] | links & 1 for links in (needed, added, goals))
    truths = np.repeat(state.truths(atoms), 2) ^ np.tile([False, True], len(atoms))
    by_operator = _lists(needers, needed, len(sizes))
    goals = _parts(goals, by_operator, adders, added, sizes, len(truths))
    useful = np.zeros(len(truths), np.bool_)
    useful[needed] = useful[goals] = useful[goals ^ 1] = True
    lists = by_operator, _lists(adders[useful[added]], added[useful[added]], len(sizes))
    starts = np.where(sizes > 0, np.cumsum(sizes) - sizes, -1).astype(np.int32)
    missing = np.bincount(needers[~truths[needed]], minlength=len(sizes))
    users = _lists(needed, needers, len(truths))
    return heuristic.new_graph(*lists, users, keys, starts, numbers, truths, missing, complete), goals


def _parts(goals: Indices, needs: Lists, adders: Indices, added: Indices, sizes: Indices, literals: int) -> Indices:
    """The goals, with each that only stands for a conjunction replaced by its parts."""
    ways, adder = np.bincount(added, minlength=literals), np.zeros(literals, np.int32)
    adder[added] = adders
    parts, seen = [], set()
    pending = goals.tolist()[::-1]
    while pending:
        if (goal := pending.pop()) not in seen:
            seen.add(goal)
            operator = adder[goal]
            if ways[goal] == 1 and not sizes[operator]:
                pending += needs.items[needs.start[operator] : needs.start[operator + 1]].tolist()
            else:
                parts.append(goal)
    return np.array(parts, np.int32)


def _lists(owners: Indices, items: Indices, count: int) -> Lists:
    lists = Lists(np.zeros(count + 1, np.uint32), np.empty(len(items), np.uint32))
    heuristic.group(owners, items, lists)
    return lists
