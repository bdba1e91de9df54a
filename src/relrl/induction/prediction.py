"""Sorting examples down a tree."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain

from relrl.errors import InputError
from relrl.induction.checks import check_root
from relrl.induction.dataset import Dataset
from relrl.induction.store import Store
from relrl.induction.tree import Leaf, Tree
from relrl.kernels import Indices
from relrl.logic.terms import Rule, uses


def classify(tree: Tree, dataset: Dataset) -> list[Leaf]:
    """The leaf of each example. The data set's own background counts for the predicates that the tree's lacks."""
    ours, theirs = tree.target, dataset.target
    if ours.regression != theirs.regression or ((ours.keys or theirs.keys) and ours.atom.key != theirs.atom.key):
        cause = f"the tree predicts {ours}, and these are examples of {theirs}."
        raise InputError(cause, dataset.where)
    saved, defined = set(tree.background), {rule.head.key for rule in tree.background if rule.body}
    added = [rule for rule in dataset.background if rule not in saved and not (rule.body and rule.head.key in defined)]
    store = Store(replace(dataset, background=(*_still_true(tree.background, dataset), *added)), tree.bodies)
    store.require(tree.bodies)
    check_root(store, tree.target.keys, tree.root)
    return leaves(tree, store, store.rows)


def missing_predicates(tree: Tree, dataset: Dataset) -> list[str]:
    """A remark on each that a tree depends on, and that has no facts or rules. Its tests fail on every example."""
    facts = chain(dataset.facts, *(example.facts for example in dataset.examples))
    known = {(fact[0], len(fact) - 1) for fact in facts} | dataset.language.optional
    known.update(rule.head.key for rule in (*tree.background, *dataset.background))
    bodies = *tree.bodies, *(rule.body for rule in tree.background)
    missing = sorted({predicate for body in bodies for predicate, _ in uses(body)} - known)
    causes = (f"{name}/{arity} has no facts here, and the tree depends on it." for name, arity in missing)
    return [str(InputError(cause, dataset.where)) for cause in causes]


def leaves(tree: Tree, store: Store, examples: Indices) -> list[Leaf]:
    """The leaf of each of some examples in a store."""
    reached: dict[int, Leaf] = {}
    pending = [examples]
    for node, _, query in tree.walk():
        here = pending.pop()
        if isinstance(node, Leaf):
            reached |= dict.fromkeys(here.tolist(), node)
        else:
            passes = store.holds(tree.target.keys, (*query, *node.body), here)
            pending += here[~passes], here[passes]
    return [reached[example] for example in examples.tolist()]


def _still_true(saved: Sequence[Rule], dataset: Dataset) -> Iterator[Rule]:
    """A background may describe examples, and new data may reuse their keys. Then the new background has the say."""
    own = set(dataset.background)
    restated = {rule.head.key for rule in own if not rule.body}
    keys = {value for example in dataset.examples for value in example.key} if restated else set()
    for rule in saved:
        if rule.body or rule in own or rule.head.key not in restated or keys.isdisjoint(rule.head.args):
            yield rule
