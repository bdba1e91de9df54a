"""All explored problems as one graph, and the exact check of a rule list on it."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from relrl.kernels import Flags, Indices, Words, inline, kernel
from relrl.learners.rules.example import Description, Example
from relrl.learners.rules.reaching import Successors, spread
from relrl.worlds.space import UNSOLVABLE

NO_RULE = 2**30
_DEAREST = 63  # the most that an edge weighs, so that a ring of 64 buckets is a priority queue


class Transitions(NamedTuple):
    """Example e has the states from `first_state[e]` on, and state s the edges from `first_edge[s]` on."""

    first_state: Indices
    first_edge: Indices
    source: Indices
    target: Indices
    weight: Indices
    is_goal: Flags


class Verdict(NamedTuple):
    """For each state, the first rule that fires and the most steps to a goal, by weight, that its matches allow."""

    rule: Indices
    steps: Indices


class _Matches(NamedTuple):
    """Rule r matches the ascending edges `edges[start[r]:start[r + 1]]`; `cursor` has the next of each."""

    edges: Indices
    start: Indices
    cursor: Indices


class _Scratch(NamedTuple):
    """The chosen edges into each state, as linked lists; how many out of it are still open; and the worst so far.

    An edge that gives its source a value goes into that value's list in `due`.
    """

    first_in: Indices
    next_in: Indices
    open_edges: Indices
    worst: Indices
    due: Indices


class Layout:
    """The examples, end to end and smallest first, so that an unsafe list is usually found out at once."""

    def __init__(self, examples: Sequence[Description]) -> None:
        self.examples = examples = sorted(examples, key=len)
        first_state = np.cumsum([0, *map(len, examples)], dtype=np.int32)
        first_action = np.cumsum([0, *(len(example.schemas) for example in examples)], dtype=np.int32)
        self.first_state, self.first_action, self.size = first_state, first_action, int(first_state[-1])
        self.example_of = np.repeat(np.arange(len(examples), dtype=np.int32), np.diff(first_state))
        self.source = np.concatenate([e.source + at for e, at in zip(examples, first_state, strict=False)])
        self.action = np.concatenate([e.edge_action + at for e, at in zip(self.examples, first_action, strict=False)])
        self.arguments = np.concatenate([example.arguments for example in self.examples])
        self.action_schema = np.concatenate([example.schemas for example in self.examples])
        self.schema = self.action_schema[self.action]
        self.alive = np.arange(self.size) < first_state[1:][self.example_of] - 2

    def weights(self, states: Indices) -> Words:
        """A small example's states weigh more. Whole weights keep sums exact, and so the same on every machine."""
        example = self.example_of[states]
        return np.rint(1000 / np.sqrt(np.bincount(example)[example])).astype(np.int64)


class Graph(Layout):
    """Examples without chance. An edge weighs one step, or else its cost, rounded."""

    def __init__(self, examples: Sequence[Example], *, by_cost: bool = False) -> None:
        examples = sorted(examples, key=len)
        super().__init__(examples)
        first_state = self.first_state
        self.target = np.concatenate([e.target + at for e, at in zip(examples, first_state, strict=False)])
        self.optimum = np.concatenate([example.optimum for example in examples])
        self.starts = np.zeros_like(self.alive)
        self.starts[first_state[:-1]] = True
        first_edge = np.searchsorted(self.source, np.arange(self.size + 1)).astype(np.int32)
        cost = np.concatenate([example.cost for example in examples]).clip(0) * by_cost
        self.weight = (1 + np.rint((_DEAREST - 1) * cost / (cost.max() or 1))).astype(np.int32)
        self._transitions = Transitions(
            first_state, first_edge, self.source, self.target, self.weight, self.optimum == 0
        )
        states, edges = np.empty((3, self.size), np.int32), np.empty(len(self.source), np.int32)
        self._scratch = _Scratch(states[0], edges, states[1], states[2], np.full(_DEAREST + 1, -1, np.int32))
        if by_cost:
            self.optimum = self.check([], self.starts, partial=True, whole=True)[1].steps

    def check(self, matches: Sequence[Indices], starts: Flags, *, partial: bool, whole: bool) -> tuple[int, Verdict]:
        """Whether rules that match these edges reach a goal from all `starts`, however ties are broken.

        Returns the first start that may not, or -1. If the list is `partial`, states where no rule fires take their
        best action. Unless the `whole` verdict is asked for, it ends with the first example that fails.
        """
        start = np.cumsum([0, *map(len, matches)], dtype=np.int32)
        edges = _Matches(np.concatenate([start[:0], *matches]), start, start.copy())
        verdict = Verdict(*np.empty((2, self.size), np.int32))
        return _sweep(self._transitions, edges, starts, partial, whole, self._scratch, verdict), verdict

    def reached(self, matches: Sequence[Indices], starts: Flags, verdict: Verdict) -> Flags:
        """The states that a safe list can lead to from `starts`, taking the best actions where no rule fires."""
        if starts is self.alive:
            return starts
        taken = (verdict.rule[self.source] == NO_RULE) & (verdict.steps[self.target] < verdict.steps[self.source])
        for rule, edges in enumerate(matches):
            taken[edges[verdict.rule[self.source[edges]] == rule]] = True
        reached = starts.copy()
        successors = Successors(self._transitions.first_edge, np.arange(len(taken) + 1, dtype=np.int32), self.target)
        spread(successors, taken, reached, self._scratch.worst)
        return reached & self.alive


@kernel
def _sweep(
    graph: Transitions,
    matches: _Matches,
    starts: Flags,
    partial: bool,
    whole: bool,
    scratch: _Scratch,
    verdict: Verdict,
) -> int:
    failure = -1
    for example in range(len(graph.first_state) - 1):
        first, end = graph.first_state[example], graph.first_state[example + 1]
        for state in range(first, end):
            verdict.rule[state], verdict.steps[state] = NO_RULE, UNSOLVABLE
            scratch.first_in[state], scratch.open_edges[state], scratch.worst[state] = -1, 0, 0
        _choose_by_rule(graph, matches, graph.first_edge[end], scratch, verdict)
        for state in range(first, end):
            if partial and verdict.rule[state] == NO_RULE:
                for edge in range(graph.first_edge[state], graph.first_edge[state + 1]):
                    _choose(graph, edge, scratch)
        _back_up(graph, first, end, scratch, verdict)
        for state in range(first, end):
            if failure < 0 and starts[state] and verdict.steps[state] == UNSOLVABLE:
                failure = state
        if failure >= 0 and not whole:
            break
    return failure


@inline
def _choose_by_rule(graph: Transitions, matches: _Matches, end: int, scratch: _Scratch, verdict: Verdict) -> None:
    for rule in range(len(matches.start) - 1):
        cursor = matches.cursor[rule]
        while cursor < matches.start[rule + 1] and matches.edges[cursor] < end:
            state = graph.source[matches.edges[cursor]]
            if verdict.rule[state] >= rule:
                verdict.rule[state] = rule
                scratch.open_edges[state] += 1
                _choose(graph, matches.edges[cursor], scratch)
            cursor += 1
        matches.cursor[rule] = cursor


@inline
def _choose(graph: Transitions, edge: int, scratch: _Scratch) -> None:
    scratch.next_in[edge], scratch.first_in[graph.target[edge]] = scratch.first_in[graph.target[edge]], edge


@inline
def _back_up(graph: Transitions, first: int, end: int, scratch: _Scratch, verdict: Verdict) -> None:
    """Dijkstra's algorithm from the goals, with Dial's buckets."""
    waiting = steps = 0
    for state in range(first, end):
        if graph.is_goal[state]:
            verdict.steps[state] = 0
            waiting += _settle(graph, state, scratch, verdict)
    while waiting:
        steps += 1
        edge, scratch.due[steps & _DEAREST] = scratch.due[steps & _DEAREST], -1
        while edge >= 0:
            source, edge, waiting = graph.source[edge], scratch.next_in[edge], waiting - 1
            if verdict.steps[source] == steps:
                waiting += _settle(graph, source, scratch, verdict)


@inline
def _settle(graph: Transitions, state: int, scratch: _Scratch, verdict: Verdict) -> int:
    """Pass a state's value on. A source with a rule gets that of its worst edge, and another that of its best."""
    edge, queued = scratch.first_in[state], 0
    while edge >= 0:
        source, following, steps = graph.source[edge], scratch.next_in[edge], verdict.steps[state] + graph.weight[edge]
        if verdict.rule[source] != NO_RULE:
            scratch.open_edges[source] -= 1
            scratch.worst[source] = max(scratch.worst[source], steps)
            steps = UNSOLVABLE if scratch.open_edges[source] else scratch.worst[source]
        if steps < verdict.steps[source]:
            verdict.steps[source], queued = steps, queued + 1
            scratch.next_in[edge], scratch.due[steps & _DEAREST] = scratch.due[steps & _DEAREST], edge
        edge = following
    return queued
