"""The tree file: text that a person reads, edits and diffs. docs/trees.md is its reference."""

from collections.abc import Iterator, Sequence

from relrl.errors import InputError, Location
from relrl.files import PathLike, read_text
from relrl.induction.dataset import Target
from relrl.induction.tree import Leaf, Node, Place, Test, Tree
from relrl.logic.document import OPENING, format_document, has_section, parse_document
from relrl.logic.printer import format_rule
from relrl.logic.strata import Definitions
from relrl.logic.syntax import LIST
from relrl.logic.terms import Not, Rule, Term, variables

_SECTIONS = ("tree", "background")
_BRANCHES: dict[tuple[bool, ...], str] = {(): "top", (True,): "yes", (False,): "no"}
_GUIDE = "% A test shares its variables with the tests that it is in the yes-branch of. Leaves count their examples."


def format_tree(tree: Tree) -> str:
    """The text of the tree's file."""
    target = tree.target
    classes = Term(LIST, *target.classes)
    head = Term("regression", target.atom) if target.regression else Term("classification", target.atom, classes)
    return format_document(
        {
            "tree": [_GUIDE, format_rule(Rule(head, tree.root)), *map(_format_node, tree.walk())],
            "background": [*map(format_rule, tree.background)],
        }
    )


def holds_tree(path: PathLike) -> bool:
    """Whether a saved file is a tree, as opposed to a policy."""
    return has_section(read_text(path), "tree")


def load_tree(path: PathLike) -> Tree:
    """The tree in a file. Loading runs no code."""
    return parse_tree(read_text(path), str(path))


def parse_tree(text: str, file: str = "<text>") -> Tree:
    if text.rstrip().endswith(":- end.") and not has_section(text, "tree"):
        raise InputError("this is not a tree file, which has a ':- section(tree).'", Location(file))
    sections, subroutines = parse_document(text, file, "tree", _SECTIONS)
    if subroutines or sections[OPENING] or not sections["tree"]:
        raise InputError("a tree begins with ':- section(tree).' and its target.", Location(file))
    rules = sections["tree"]
    target = _read_target(rules[0])
    tree = Tree(target, rules[0].body, tuple(_read_nodes(rules, target)), sections["background"])
    definitions = Definitions(tree.background)
    for rule, place in zip(rules[1:], tree.walk(), strict=True):
        if rule.body:
            known = variables(target.keys, *(literal for literal in place.query if not isinstance(literal, Not)))
            definitions.clauses(rule, given=known)  # It refuses a test with a variable that nothing binds.
    return tree


def _format_node(place: Place) -> str:
    node, branch = place.node, _BRANCHES[place.answers[-1:]]
    if isinstance(node, Leaf):
        rule = Rule(Term("leaf", branch, node.value, Term(LIST, *node.counts)))
    else:
        rule = Rule(Term("test", branch), node.body)
    return "  " * len(place.answers) + format_rule(rule)


def _read_target(rule: Rule) -> Target:
    match rule.head:
        case ("regression", Term() as atom):
            return Target(atom, regression=True)
        case ("classification", Term() as atom, Term(name="[]", args=[_, *_] as classes)) if not variables(classes):
            return Target(atom, classes=rule.head[2][1:])
    raise InputError("expected classification(Target, [Class, ...]) or regression(Target).", rule.where)


def _read_nodes(rules: Sequence[Rule], target: Target) -> Iterator[Node]:
    """The nodes that follow the first rule."""
    pending = ["top"]
    for rule in rules[1:]:
        if not pending:
            raise InputError("the tree is complete above this line.", rule.where)
        branch = pending.pop()
        if rule.head == ("test", branch) and rule.body:
            pending += "no", "yes"
            yield Test(rule.body)
        else:
            yield _read_leaf(rule, branch, target)
    if pending:
        raise InputError(f"the tree ends here, and lacks a '{pending[-1]}' branch.", rules[-1].where)


def _read_leaf(rule: Rule, branch: str, target: Target) -> Leaf:
    match rule:
        case Rule(("leaf", found, value, ("[]", *counts)), ()) if found == branch:
            if not (isinstance(value, int | float) if target.regression else value in target.classes):
                wanted = "a number" if target.regression else "one of the classes"
                raise InputError(f"the leaf predicts {value}, which is not {wanted}.", rule.where)
            if len(counts) != (len(target.classes) or 1) or not all(isinstance(n, int) and n >= 0 for n in counts):
                raise InputError(f"the leaf needs {len(target.classes) or 1} counts of examples.", rule.where)
            return Leaf(value, tuple(counts))
    raise InputError(f"expected 'test({branch}) :- Test' or 'leaf({branch}, Value, [Count, ...])'.", rule.where)
