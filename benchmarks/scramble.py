"""Copy a benchmark folder with every name replaced, and every order that means nothing shuffled.

The names of domains, problems, types, predicates, functions, actions, variables, objects and problem files all change.
Folders keep theirs, so that results can be compared. No code is shared with relrl's reader.
"""

import argparse
import json
import random
import re
import string
from collections.abc import Collection
from pathlib import Path

import suite

Tree = str | list["Tree"]

_WORDS = "define|domain|problem|object|number|either|and|or|not|imply|exists|forall|when|probabilistic"
_NUMERIC_WORDS = "assign|increase|decrease|minimize|maximize|total-cost"
# Keywords start with a colon, and operators and numbers with no letter either.
_RESERVED = re.compile(f"[^a-z?].*|{_WORDS}|{_NUMERIC_WORDS}")
_UNORDERED = (":init", ":predicates", "and")


class Scrambler:
    """One renaming, to be applied to a domain and to all its problems."""

    def __init__(self, seed: int | str) -> None:
        self._rng = random.Random(seed)
        self._names: dict[str, str] = {}
        self._taken: set[str] = set()

    def scramble(self, text: str) -> str:
        """A PDDL file, or a plan, under the new names and without its comments."""
        return "".join(_format(self._scramble(tree)) + "\n" for tree in _parse(text))

    def rename(self, word: str) -> str:
        if word.startswith("?"):
            return "?" + self._name(word)
        return word if _RESERVED.fullmatch(word) else self._name(word)

    def _name(self, word: str) -> str:
        while word not in self._names:
            name = "".join(self._rng.choices(string.ascii_lowercase, k=7))
            if name not in self._taken and not _RESERVED.fullmatch(name):
                self._names[word] = name
                self._taken.add(name)
        return self._names[word]

    def _scramble(self, tree: Tree) -> Tree:
        if isinstance(tree, str):
            return self.rename(tree)
        match items := [self._scramble(item) for item in tree]:
            case [head, *rest] if head in _UNORDERED:
                return [head, *self._shuffled(rest)]
            case [":objects" | ":constants" as head, *rest]:
                return [head, *self._shuffled_objects(rest)]
            case ["define", *_]:
                actions = [item for item in items if item[0] == ":action"]
                return [item for item in items if item not in actions] + self._shuffled(actions)
        return items

    def _shuffled(self, items: list[Tree]) -> list[Tree]:
        return self._rng.sample(items, len(items))

    def _shuffled_objects(self, words: list[Tree]) -> list[Tree]:
        typed: list[Tree] = []
        untyped: list[Tree] = []
        rest = iter(words)
        for word in rest:
            if word == "-":
                type_ = next(rest)
                typed += [[name, "-", type_] for name in untyped]
                untyped = []
            else:
                untyped.append(word)
        # Those with no type stay last, or they would take their neighbour's.
        return [word for declaration in self._shuffled(typed) for word in declaration] + self._shuffled(untyped)


def _parse(text: str) -> list[Tree]:
    stack: list[list[Tree]] = [[]]
    for token in re.findall(r"[()]|\??[^\s()?]+", re.sub(";.*", "", text.lower())):
        if token == "(":
            stack.append([])
        else:
            item = stack.pop() if token == ")" else token
            stack[-1].append(item)
    [trees] = stack
    return trees


def _format(tree: Tree) -> str:
    if isinstance(tree, str):
        return tree
    separator = "\n" if tree and tree[0] in ("define", *_UNORDERED) else " "
    return f"({separator.join(map(_format, tree))})"


def scramble_folder(source: Path, target: Path, seed: int, names: Collection[str] = ()) -> None:
    """Scramble the named domains, or else all, and carry their best known costs over."""
    moved: dict[Path, Path] = {}
    for domain in suite.domains(source, names):
        moved |= _scramble_domain(domain, target / domain.name, Scrambler(f"{seed} {domain.name}"))
    costs = {
        moved[problem].relative_to(target).as_posix(): cost
        for problem, cost in suite.best_costs(source).items()
        if problem in moved
    }
    (target / suite.BEST_COSTS).write_text(json.dumps(costs, indent=0))


def _scramble_domain(source: Path, target: Path, scrambler: Scrambler) -> dict[Path, Path]:
    """Returns where each file went."""
    moved = {source / "domain.pddl": target / "domain.pddl"}
    for problem in suite.problems(source / "training") + suite.problems(source / "testing"):
        path = problem.relative_to(source)
        # The prototype finds problems by the leading p.
        moved[problem] = target / path.with_stem("p" + scrambler.rename(path.as_posix()))
    for old, new in moved.items():
        new.parent.mkdir(parents=True, exist_ok=True)
        new.write_text(scrambler.scramble(old.read_text()))
    return moved


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("out", type=Path, help="a folder that does not exist yet")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    if options.out.exists():
        parser.error(f"{options.out} already exists")
    scramble_folder(options.folder, options.out, options.seed)


if __name__ == "__main__":
    main()
