"""Splitting many problems into batches of bounded memory, with little padding."""

import math

import numpy as np

from hybrid_sched.arrays import Integers


def alike_chunks(kind: Integers, jobs: Integers, depth: Integers, cells: int) -> list[Integers]:
    """The problems' indices, in groups of one `kind`, the longest problems first.

    Args:
        kind: A number for each problem. Those that differ in it never share a group.
        jobs: Each problem's length.
        depth: The cells that each of its jobs takes. A kind is padded to its greatest.
        cells: The most in a group, padding included. A larger problem has a group to itself.
    """
    groups = []
    for own in np.unique(kind):
        members = np.flatnonzero(kind == own)
        members = members[np.argsort(-jobs[members], kind="stable")]
        deepest = depth[members].max()
        while len(members):
            count = max(1, cells // (jobs[members[0]] * deepest))
            if jobs[members[0]] == jobs[members[-1]]:  # equal parts keep the cores equally busy
                count = math.ceil(len(members) / math.ceil(len(members) / count))
            groups.append(np.sort(members[:count]))
            members = members[count:]
    return groups
