"""Try each limit of docs/limits.md with an input just under it and one just over it, under caps on memory and time.

The first must be accepted, and the second refused with a message. Each runs in a process of its own.
"""

import argparse
import os
import resource
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

from measure import warm_up
from table import Row, print_table

_GIGABYTES, _CPU_SECONDS = 12, 120
_FILE_BYTES = 256 * 2**20

Case = Callable[[int], list[str]]
"""It writes an input of some size into the working folder, and returns Python's arguments."""


def _relrl(command: str, **files: str) -> list[str]:
    for name, text in files.items():
        Path(name.replace("_", ".")).write_text(text)
    return ["-m", "relrl", *command.split()]


def _names(count: int, between: str = " ") -> str:
    return between.join(f"o{number}" for number in range(count))


def _pddl(objects: int = 2, facts: str = "", condition: str = "(p ?a)", derived: str = "") -> list[str]:
    domain = f"""(define (domain d) (:predicates (p ?a) (q ?a) (r ?a ?b ?c)) {derived}
        (:action go :parameters (?a) :precondition {condition} :effect (q ?a)))"""
    problem = f"(define (problem p) (:domain d) (:objects {_names(objects)}) (:init (p o0) {facts}) (:goal (q o0)))"
    return _relrl("check d.pddl p.pddl", d_pddl=domain, p_pddl=problem)


def _policy(body: str, background: str = "") -> list[str]:
    signature = "domain(blocks). predicate(on, [object, object]). action(move, [object, object])."
    sections = f":- section(background).\n{background}\n:- section(signature).\n{signature}"
    policy = f":- relrl_format(1).\nmove(A, B) :- {body}.\n{sections}\n:- end.\n"
    return _relrl("evaluate p.pl blocks:stack --size 2 --episodes 1", p_pl=policy)


def _ace(modes: str, examples: int, facts: Callable[[int], str]) -> list[str]:
    rows = "".join(f"class(e{n}, c{n % 2}).\n{facts(n)}\n" for n in range(examples))
    return _relrl("induce d.s --set max_depth=1", d_s=f"predict(class(+key, -class)).\n{modes}\n", d_kb=rows)


def _rddl(objects: int, actions: str, fluents: str) -> list[str]:
    domain = f"""domain d {{ types {{ thing : object; }};
        pvariables {{ far({fluents}) : {{ non-fluent, bool, default = false }};
            lit : {{ state-fluent, bool, default = false }};
            go({actions}) : {{ action-fluent, bool, default = false }}; }};
        cpfs {{ lit' = ~lit; }}; reward = lit; }}"""
    instance = f"""non-fluents n {{ domain = d; objects {{ thing : {{ {_names(objects, ", ")} }}; }}; }}
        instance i {{ domain = d; non-fluents = n; max-nondef-actions = 1; horizon = 2; discount = 1.0; }}"""
    return _relrl("evaluate random d.rddl i.rddl --episodes 1", d_rddl=domain, i_rddl=instance)


def _gymnasium(blocks: int) -> list[str]:
    script = f"""import relrl, sys
try:
    relrl.to_gymnasium(relrl.blocks("stack", {blocks})).reset(seed=0)
except relrl.InputError as error:
    print(error, file=sys.stderr)
    sys.exit(2)"""
    return ["-c", script]


def file_size(size: int) -> list[str]:
    arguments = _pddl()
    with Path("p.pddl").open("a") as file:
        file.write(";".ljust(size - file.tell()))
    return arguments


def pddl_nesting(depth: int) -> list[str]:
    connectives = (("(or (q ?a) ", "(and (p ?a) ")[level % 2] for level in range(depth - 3))
    return _pddl(condition=f"{''.join(connectives)}(p ?a){')' * (depth - 3)}")


def calls(count: int) -> list[str]:
    rules = f"eq(X, X). all(X) :- {', '.join(['eq(X, X)'] * 127)}."
    return _policy(", ".join(["all(A)"] * (count // 128) + ["eq(A, A)"] * (count % 128)), rules)


def forms(count: int) -> list[str]:
    lists = (f"#[{_names(size, ', ')}]" for size in (10, 10, 10, 10, 10, 10))
    more = "rmode(has(+K, -A, -B, -C, -D, -E, -F))." * (count - 100_000)
    return _ace(f"rmode(has(+K, {', '.join(lists)})). {more}", 8, lambda n: f"has(e{n}, o{n % 2}, o0, o0, o0, o0, o0).")


def derived_facts(objects: int) -> list[str]:
    return _pddl(objects, condition="(r ?a ?a ?a)", derived="(:derived (r ?a ?b ?c) (and))")


def sizes(count: int) -> list[str]:
    world = 'import relrl\nmake = lambda size: relrl.Simulator(relrl.blocks("stack", size))'
    return _relrl(f"evaluate random w.py --size 2-{count + 1} --episodes 1 --max-steps 5", w_py=world)


CASES: dict[str, tuple[Case, int, int]] = {
    "file": (file_size, _FILE_BYTES, _FILE_BYTES + 1),
    "objects": (_pddl, 100_000, 100_001),
    "blocks": (lambda count: _relrl(f"check blocks:stack --size {count}"), 100_000, 100_001),
    "pddl-nesting": (pddl_nesting, 200, 201),
    "rule-nesting": (lambda depth: _policy(f"{'not ' * (depth - 2)}on(A, _)"), 200, 201),
    # The precondition of `move` has a disjunction too.
    "disjunctions": (lambda n: _policy(", ".join(f"(X{i} = 1 ; X{i} = 2), X{i} > 0" for i in range(n))), 11, 12),
    "calls": (calls, 16_384, 16_385),
    "recursion": (lambda count: _policy("n(5)", f"n(0). n(M) :- n(N), M is N + 1, M < {count}."), 10**6, 10**6 + 1),
    "forms": (forms, 100_000, 100_001),
    "cells": (lambda count: _ace("rmode(has(+K, #)).", count, lambda n: f"has(e{n}, o{n})."), 46_340, 46_341),
    "rddl-actions": (lambda objects: _rddl(objects, "thing, thing", "thing"), 316, 317),
    "rddl-variables": (lambda objects: _rddl(objects, "thing", "thing, thing"), 1413, 1415),
    "gymnasium": (_gymnasium, 315, 316),
    "sizes": (sizes, 100, 101),
    "memory": (derived_facts, 220, 300),
}


def _cap() -> None:
    resource.setrlimit(resource.RLIMIT_AS, (_GIGABYTES << 30,) * 2)
    resource.setrlimit(resource.RLIMIT_CPU, (_CPU_SECONDS,) * 2)


def attempt(case: Case, size: int, expected: int) -> str:
    """The CPU time and the peak memory, or what went wrong."""
    command = [sys.executable, *case(size)]
    with subprocess.Popen(
        command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True, preexec_fn=_cap
    ) as run:
        message = run.stderr.read().strip()
        _, status, usage = os.wait4(run.pid, 0)
    if (code := os.waitstatus_to_exitcode(status)) != expected:
        return f"FAULT, exit code {code}: {message[-200:]}"
    if expected:
        print(message[-200:], file=sys.stderr)
    return f"{usage.ru_utime + usage.ru_stime:.1f} s, {usage.ru_maxrss / 1024:,.0f} MB"


def measure(names: list[str]) -> Iterator[Row]:
    for name in names:
        case, under, over = CASES[name]
        yield {"Limit": name, "Under: accepted in": attempt(case, under, 0), "Over: refused in": attempt(case, over, 2)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("limits", nargs="*", default=list(CASES), help=f"some of: {', '.join(CASES)}")
    names = parser.parse_args().limits
    warm_up()
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        print_table(measure(names), first_width=14)


if __name__ == "__main__":
    main()
