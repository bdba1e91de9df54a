"""The states that some of a graph's edges lead to."""

from typing import NamedTuple

from relrl.kernels import Flags, Indices, kernel


class Successors(NamedTuple):
    """State s has the edges from `first_edge[s]` on, and edge e the targets from `first_target[e]` on."""

    first_edge: Indices
    first_target: Indices
    target: Indices


@kernel
def spread(graph: Successors, taken: Flags, reached: Flags, stack: Indices) -> None:
    """Add the states that taken edges can lead to. Any past the last that has edges must be `reached` already."""
    waiting = 0
    for state in range(len(graph.first_edge) - 1):
        if reached[state]:
            stack[waiting] = state
            waiting += 1
    while waiting:
        waiting -= 1
        state = stack[waiting]
        for edge in range(graph.first_edge[state], graph.first_edge[state + 1]):
            for target in graph.target[graph.first_target[edge] : graph.first_target[edge + 1]]:
                if taken[edge] and not reached[target]:
                    reached[target], stack[waiting] = True, target
                    waiting += 1
