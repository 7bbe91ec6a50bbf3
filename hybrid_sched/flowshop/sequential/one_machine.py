"""One machine: the least weight of jobs to drop, so that the rest stay within rising capacities.

Jobs are in a fixed order, and the kept times up to each place may not exceed its capacity.
Each kernel returns the share of each job that it keeps.
"""

from heapq import heappop, heappush, heappushpop

import numpy as np

from hybrid_sched.compiled.kernels import Ints, Reals, kernel

MAX_STATES = 2**19
"""The memory, and with it the time, that `lawler_moore` may use."""

_UPWARDS = 1 + 2**-50
"""Outweighs the rounding of a share, which could cost a heavy job more than a light one weighs."""


@kernel
def moore(time: Ints, capacity: Ints) -> Reals:
    """For equal weights (Moore, 1968). Of equally long jobs, the latest is dropped."""
    kept, used = np.ones(len(time)), 0
    longest = [(0, 0) for _ in range(0)]
    for place in range(len(time)):
        used += time[place]
        if used <= capacity[place]:
            heappush(longest, (-time[place], -place))
        else:
            dropped = -heappushpop(longest, (-time[place], -place))[1]
            kept[dropped], used = 0, used - time[dropped]
    return kept


@kernel
def fractional(time: Ints, capacity: Ints, weight: Reals) -> Reals:
    """If parts of jobs may be dropped: always the least weight for the time freed."""
    left, used = time.copy(), 0
    cheapest = [(0.0, 0) for _ in range(0)]
    for place in range(len(time)):
        if time[place]:
            heappush(cheapest, (weight[place] / time[place], place))
        used += time[place]
        while used > capacity[place]:
            job = cheapest[0][1]
            part = min(left[job], used - capacity[place])
            left[job], used = left[job] - part, used - part
            if left[job] == 0:
                heappop(cheapest)
    kept = np.ones(len(time))
    for place in range(len(time)):
        if time[place]:
            kept[place] = min(left[place] / time[place] * _UPWARDS, 1)
    return kept


@kernel
def lawler_moore(time: Ints, capacity: Ints, weight: Reals, most: float) -> Reals:
    """For any weights (Lawler and Moore, 1969), given that dropping `most` is enough.

    After each job it lists the undominated pairs of time used and weight dropped, by rising time.
    It returns nothing if they outgrow `MAX_STATES`.
    """
    used, dropped = np.empty(MAX_STATES, np.int64), np.empty(MAX_STATES)
    parent = np.empty(MAX_STATES, np.int64)  # twice the earlier state, plus 1 if the job is kept
    used[0], dropped[0], first, stop = 0, 0.0, 0, 1
    for place in range(len(time)):
        if stop + 2 * (stop - first) > MAX_STATES:
            return np.empty(0)
        dropping, keeping, size, least = first, first, stop, most
        while True:
            fits = keeping < stop and used[keeping] + time[place] <= capacity[place]
            if fits and (dropping == stop or used[keeping] + time[place] <= used[dropping]):
                used[size], dropped[size] = used[keeping] + time[place], dropped[keeping]
                parent[size], keeping = 2 * keeping + 1, keeping + 1
            elif dropping < stop:
                used[size], dropped[size] = used[dropping], dropped[dropping] + weight[place]
                parent[size], dropping = 2 * dropping, dropping + 1
            else:
                break
            if dropped[size] < least:
                least, size = dropped[size], size + 1
        first, stop = stop, size
    kept, state = np.empty(len(time)), stop - 1
    for place in range(len(time) - 1, -1, -1):
        kept[place], state = parent[state] % 2, parent[state] // 2
    return kept
