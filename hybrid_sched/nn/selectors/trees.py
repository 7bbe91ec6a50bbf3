"""Growing the trees of a selector with scikit-learn: three kinds, whose errors differ.

Extremely randomised trees and bagged trees predict every algorithm's cost at once. Pairwise trees
each judge which of two algorithms wins, with the rows weighted by what the wrong choice costs.
"""

from collections.abc import Iterator
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np
from sklearn import config_context
from sklearn.tree import DecisionTreeRegressor, ExtraTreeRegressor

from hybrid_sched.arrays import Floats, Integers
from hybrid_sched.threads import stop_if_told

MAX_ROWS = 8192
"""That a tree is grown on, which bounds the model's size. Of more, each tree gets a sample."""

MAX_DEPTH = 48
COMPONENTS = 8
"""Splits are judged on this many principal components of the targets, however many there are."""

LEAF_ROWS, PAIR_LEAF_ROWS = 2, 3
SHRINKAGE = 5
"""A split of n rows keeps n / (n + this) of its effect (Agarwal et al., 2022). Solvers' times are
noisy, so a split of a few rows is mostly chance."""

PORTFOLIO = 8
"""The most algorithms that are compared in pairs, since the pairs grow with their square."""


class Tree(NamedTuple):
    """Nodes as scikit-learn numbers them. A leaf has no children, which it marks with -1."""

    feature: Integers
    threshold: Floats
    left: Integers
    right: Integers
    values: Floats  # [leaves, algorithms], in the order of the nodes


def grow_trees(
    count: int, inputs: Floats, targets: Floats, values: Floats, costs: Floats, seed: int
) -> list[Tree]:
    """Trees whose outputs add up to the predicted `values`, plus the share of pairings lost.

    Args:
        count: How many. Up to half are pairwise, and a third of the others are bagged.
        inputs: [rows, features], with none missing.
        targets: What the splits should separate: [rows, any].
        values: What the leaves hold: [rows, algorithms].
        costs: Each algorithm's on each row.
        seed: It decides the samples and the splits.
    """
    random = np.random.RandomState(seed)
    features: Any = np.ascontiguousarray(inputs, np.float32)  # unchecked, so just as it needs them
    axes = np.linalg.eigh(np.cov(targets.T, bias=True)).eigenvectors[:, -COMPONENTS:]
    with config_context(skip_parameter_validation=True):  # it takes as long as a small tree
        trees = list(_pairwise(count // 2, features, costs, random))
        joint = count - len(trees)
        bagged = joint // 3
        for kind, many in ((DecisionTreeRegressor, bagged), (ExtraTreeRegressor, joint - bagged)):
            share = (0.5 if bagged else 1) / max(many, 1)  # the two kinds count alike
            problem = features, targets @ axes, share * values
            trees += [_joint(kind, *problem, random) for _ in range(many)]
    return trees


def _joint(kind: Any, inputs: Floats, targets: Floats, values: Floats, random: Any) -> Tree:
    rows = _sample(np.arange(len(inputs)), random)
    inputs, weights = inputs[rows], None
    if kind is DecisionTreeRegressor:  # its splits are not random, so it gets a bootstrap sample
        weights = np.bincount(random.randint(len(rows), size=len(rows)), minlength=len(rows))
    nodes = _fitted(kind, LEAF_ROWS, inputs, targets[rows], weights, random)

    passes = nodes.decision_path(inputs).astype(np.float64)  # [rows, nodes]
    sizes = passes.T @ np.ones(len(rows))
    means = (passes.T @ values[rows]) / sizes[:, None]
    parent, inner = np.zeros(nodes.node_count, int), np.flatnonzero(nodes.children_left >= 0)
    parent[nodes.children_left[inner]] = parent[nodes.children_right[inner]] = inner
    effects = (means - means[parent]) * (sizes / (sizes + SHRINKAGE))[parent, None]
    one_in_each_leaf = np.unique(nodes.apply(inputs), return_index=True)[1]
    return _as_tree(nodes, means[0] + (passes @ effects)[one_in_each_leaf])


def _pairwise(most: int, inputs: Floats, costs: Floats, random: Any) -> Iterator[Tree]:
    """Up to `most` trees. An algorithm that is not in the portfolio loses all its pairings."""
    portfolio = _portfolio(costs, most)
    pairs = list(combinations(portfolio, 2))
    each = most // len(pairs) if pairs else 0
    for one, other in pairs:
        excess = costs[:, one] - costs[:, other]
        matters = np.flatnonzero(excess) if excess.any() else np.arange(1)  # else one leaf, a draw
        for _ in range(each):
            rows = _sample(matters, random)
            stakes = np.abs(excess[rows]) / np.abs(excess).max() if excess.any() else None
            loses = (1 + np.sign(excess[rows])) / 2
            nodes = _fitted(ExtraTreeRegressor, PAIR_LEAF_ROWS, inputs[rows], loses, stakes, random)
            chance = nodes.value[nodes.children_left < 0, 0, 0]
            lost = np.full((len(chance), costs.shape[1]), 1 / len(pairs))
            lost[:, portfolio] = 0
            lost[:, [one, other]] = np.column_stack([chance, 1 - chance]) / (len(portfolio) - 1)
            yield _as_tree(nodes, lost / each)


def _portfolio(costs: Floats, most_pairs: int) -> list[int]:
    """The single best, and then each time the algorithm that adds most to those before it."""
    chosen, means = [int(costs.mean(axis=0).argmin())], costs.mean(axis=0)
    while len(chosen) < min(PORTFOLIO, len(means)) and sum(range(len(chosen) + 1)) <= most_pairs:
        together = np.minimum(costs, costs[:, chosen].min(axis=1, keepdims=True)).mean(axis=0)
        together[chosen] = np.inf
        chosen.append(int(np.lexsort([means, together])[0]))
    return chosen


def _sample(rows: Integers, random: Any) -> Integers:
    return rows if len(rows) <= MAX_ROWS else random.permutation(rows)[:MAX_ROWS]


def _fitted(
    kind: Any, leaf_rows: int, inputs: Floats, targets: Floats, weights: Any, random: Any
) -> Any:
    stop_if_told()
    tree = kind(
        max_features="sqrt", max_depth=MAX_DEPTH, min_samples_leaf=leaf_rows, random_state=random
    )
    return tree.fit(inputs, targets, weights, check_input=False).tree_


def _as_tree(nodes: Any, values: Floats) -> Tree:
    return Tree(nodes.feature, nodes.threshold, nodes.children_left, nodes.children_right, values)
