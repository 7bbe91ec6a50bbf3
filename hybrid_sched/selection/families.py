"""Finding the rows that are near-duplicates, so that cross-validation can keep them together.

A *family* is a set of rows that are closer to each other than chance would put them, and clearly
apart from all the rest. Chance is measured by shuffling each column on its own. So rows that match
because the features have few values, or that lie close on a continuum, form no family.
"""

from typing import Any

import numpy as np

from hybrid_sched.arrays import Floats, Integers

NEAR = 0.25
"""A family's links are shorter than this share of the distance within which nine in ten shuffled
rows have a neighbour."""

APART = 2
"""The nearest row outside a family is this many times as far as its longest link."""

LARGEST = 0.25
"""The greatest share of the rows in a family. A larger cluster is a region, not a set of copies."""

LOOSE, LOOSER, PROBES = 1 / 3, 5, 100
"""Up to this share of the variables may vary within a family, if they differ this many times more
than the usual one between close rows. That is judged on so many rows."""

NEIGHBOURS, DIMENSIONS = 12, 10
"""Each row is linked to so many neighbours, found in a projection to so many dimensions. That keeps
the time near linear in the rows."""


def families(features: Floats) -> Integers:
    """A number for each row of `features`, which only the rows of one family share."""
    variables = [each for each in _variables(features) if _standardised(each).size]
    if not variables:
        return np.arange(len(features))
    found, shared = _families(variables), _without_loose_ones(variables)
    if len(shared) < len(variables):
        found = min(found, _families(shared), key=lambda family: len(np.unique(family)))
    return found


def _families(variables: list[Floats]) -> Integers:
    random, values = np.random.default_rng(0), _standardised(np.hstack(variables))
    shuffled = _standardised(np.hstack([random.permutation(each) for each in variables]))
    near = NEAR * np.quantile(_links(shuffled, 1, random)[2], 0.9)
    if near == 0:
        return np.arange(len(values))
    points, point_of, copies = np.unique(values, axis=0, return_inverse=True, return_counts=True)
    largest = max(LARGEST * len(values), 2)
    family = _clusters(_links(points, NEIGHBOURS, random), copies, near, largest)[point_of]
    too_common = copies[point_of] > largest  # such as the rows whose features are all missing
    return np.where(too_common, len(points) + np.arange(len(values)), family)


def _without_loose_ones(variables: list[Floats]) -> list[Floats]:
    """Without the few, such as a seed or a shift, that differ between otherwise equal rows.

    Some rows look for their nearest other row, each comparison leaving out its worst few variables.
    """
    if not (most := int(LOOSE * len(variables))):
        return variables
    blocks = list(map(_standardised, variables))
    values, widths = np.hstack(blocks).astype(np.float32), np.array([b.shape[1] for b in blocks])
    nearest = []
    for row in np.random.default_rng(0).permutation(len(values))[:PROBES]:
        apart = np.add.reduceat(np.abs(values - values[row]), widths.cumsum() - widths, 1) / widths
        distance = np.sort(apart)[:, :-most].sum(axis=1)
        distance[row] = np.inf
        nearest.append((distance.min(), apart[distance.argmin()]))
    closest = sorted(nearest, key=lambda pair: pair[0])[: len(nearest) // 2 + 1]
    usual = np.mean([apart for _, apart in closest], axis=0)
    loose = [at for at in np.argsort(usual)[-most:] if usual[at] > LOOSER * np.median(usual)]
    return [each for at, each in enumerate(variables) if at not in loose]


def _variables(features: Floats) -> list[Floats]:
    """Each column alone, but neighbours of 0 and 1 that exclude each other are one category's."""
    firsts, taken = [], None
    for number, column in enumerate(np.nan_to_num(features).T):
        is_indicator = np.isin(column, (0, 1)).all()
        if is_indicator and taken is not None and not (taken * column).any():
            taken = taken + column
        else:
            firsts.append(number)
            taken = column if is_indicator else None
    return np.split(features, firsts[1:], axis=1)


def _standardised(features: Floats) -> Floats:
    """Signed logarithms of unit spread, without the constant columns. What is missing is 0."""
    known = ~np.isnan(features)
    logs = np.arcsinh(np.nan_to_num(features))
    centred = (logs - logs.sum(axis=0) / known.sum(axis=0).clip(min=1)) * known
    spread = centred.std(axis=0)
    varies = spread > 1e-12 * np.abs(logs).max(axis=0)
    return np.asarray(centred[:, varies] / spread[varies])


def _links(points: Floats, count: int, random: np.random.Generator) -> tuple[Any, Any, Floats]:
    """Both ends and the length of the link from each point to each of its nearest neighbours."""
    from scipy.spatial import KDTree

    projected, count = points, min(count, len(points) - 1)
    if points.shape[1] > DIMENSIONS:
        projected = points @ np.linalg.qr(random.normal(size=(points.shape[1], DIMENSIONS))).Q
    others = KDTree(projected).query(projected, range(2, count + 2), eps=1)[1].T
    lengths = [np.linalg.norm(points - points[other], axis=1) for other in others]
    return np.tile(np.arange(len(points)), count), others.ravel(), np.concatenate(lengths)


def _clusters(links: tuple[Any, ...], copies: Integers, near: float, largest: float) -> Integers:
    """Join the points by their shortest links first, and keep the widest clusters that qualify."""
    family, cluster_of = np.arange(len(copies)), list(range(len(copies)))
    members = {point: [point] for point in cluster_of}
    rows, longest = copies.tolist(), [0.0] * len(copies)

    def close(cluster: int, distance_to_the_rest: float) -> None:
        tight = longest[cluster] < near and APART * longest[cluster] <= distance_to_the_rest
        if tight and rows[cluster] <= largest:
            family[members[cluster]] = cluster

    by_length = np.argsort(links[2], kind="stable")
    for start, end, length in zip(*(part[by_length].tolist() for part in links), strict=True):
        one, other = sorted((cluster_of[start], cluster_of[end]), key=rows.__getitem__)
        if one != other:
            close(one, length)
            close(other, length)
            for point in members[one]:
                cluster_of[point] = other
            members[other] += members.pop(one)
            rows[other], longest[other] = rows[other] + rows[one], length
    for cluster in members:
        close(cluster, np.inf)
    return family
