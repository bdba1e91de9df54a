"""The engine and the oracle against clingo, on random programs in the fragment that they share."""

import itertools
import random

import clingo
import pytest
from oracle import Oracle

from relrl.logic.engine import Database, Program
from relrl.logic.reader import parse_fact, parse_rules


def random_literal(rng, bound, level):
    """A literal in our syntax and in clingo's. Predicate p<n> reads p<n> only positively, and no later one."""
    x, y, new, below = rng.choice(bound), rng.choice(bound), f"V{len(bound)}", f"p{rng.randrange(level)}"
    peer, function = f"p{rng.randint(0, level)}", rng.choice(["sum", "min", "max"])
    tests = [
        (f"not {below}({x}, {y})",) * 2,
        (f"not {below}({x}, _)",) * 2,
        (f"{x} \\= {y}", f"{x} != {y}"),
        (f"{x} =< {y} + 1", f"{x} <= {y} + 1"),
        (f"not ({below}({x}, L), not p0(L, {y}))", f"p0(L, {y}) : {below}({x}, L)"),
    ]
    binders = [
        (f"{peer}({x}, {new})",) * 2,
        (f"{peer}({new}, {x})",) * 2,
        (f"{new} is abs({x} - {y})", f"{new} = |{x} - {y}|"),
        (f"aggregate_all(count, {below}({x}, _), {new})", f"{new} = #count {{ L : {below}({x}, L) }}"),
        (
            f"aggregate_all({function}(M), ({below}({x}, L), p0(L, M)), {new})",
            f"{new} = #{function} {{ M, L : {below}({x}, L), p0(L, M) }}; #inf < {new} < #sup",
        ),
    ]
    literal = rng.choice(tests + binders)
    if literal in binders:
        bound.append(new)
    return literal


def random_program(rng):
    ours = theirs = " ".join(f"p0({x}, {y})." for x, y in itertools.product(range(5), repeat=2) if rng.random() < 0.3)
    for level in (1, 1, 2, 2, 3, 3):
        bound = ["V0", "V1"]
        body = [(f"p{rng.randint(0, level)}(V0, V1)",) * 2]
        body += [random_literal(rng, bound, level) for _ in range(rng.randint(1, 3))]
        head = f"p{level}({rng.choice(bound)}, {rng.choice(bound)})"
        ours += f"\n{head} :- {', '.join(literal for literal, _ in body)}."
        theirs += f"\n{head} :- {'; '.join(literal for _, literal in body)}."
    return ours, theirs


def only_model(text):
    control = clingo.Control(["0", "--warn=none"])
    control.add(text)
    control.ground()
    with control.solve(yield_=True) as models:
        [symbols] = [model.symbols(atoms=True) for model in models]
    return {parse_fact(str(symbol)) for symbol in symbols}


@pytest.mark.parametrize("seed", range(40))
def test_the_model_is_clingos(seed):
    ours, theirs = random_program(random.Random(seed))
    rules, model = parse_rules(ours), only_model(theirs)
    assert set(Database(Program(rules)).facts(*((f"p{level}", 2) for level in range(4)))) == model, ours
    assert Oracle(rules, []).answers(rules) == model
