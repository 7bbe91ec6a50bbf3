"""A bound on the makespan that respects whole jobs, which matters with few jobs a machine.

Give each job any reward, and let each machine pack the jobs that earn it most within a target
makespan, heedless of the others. If together they earn less than all the rewards, no assignment
meets that target. Subgradient steps look for such rewards (Lagrangian relaxation).
"""

from collections.abc import Generator

import numpy as np

from hybrid_sched.assignment.bounds import priced_work
from hybrid_sched.compiled.kernels import Ints, IntTable, Reals, kernel
from hybrid_sched.search.lane import Steps
from hybrid_sched.search.parallel.state import State

MAX_PAIRS = 2**17
MAX_WORK = 2**22
"""Pairs × cells of capacity in one round of knapsacks, and in a step. Times are rounded down."""

MAX_CELLS = 1000
ROUNDS, FIRST_STRIDE, LAST_STRIDE, MOMENTUM = 400, 0.02, 0.0005, 0.7
"""The rounds for a target, and how far they move a reward, as a share of the mean reward."""

_MARGIN = 1e-9


def raise_bound(state: State) -> Steps:
    """Bisect between the bound and the lowest target that it could not rule out."""
    best, ceiling = state.best, state.best.value
    while True:
        span = min(ceiling, best.value) - best.bound
        if span <= max(best.grain / 2, 1e-3 * best.bound * (not best.grain)):
            return
        half = (span - best.grain) / 2 + best.grain / 4
        target = best.bound + (half // best.grain * best.grain if best.grain else half)
        if (yield from _refute(state, target)):
            best.prove(target + best.grain)
        else:
            ceiling = target


def _refute(state: State, target: float) -> Generator[float, None, bool]:
    problem, price, target = state.problem, state.price, target * (1 + _MARGIN)
    room = np.maximum(target - problem.busy_until, 0)
    priced = np.where(problem.times <= room, problem.times * price, np.inf)
    reward = priced.min(axis=1)
    if reward.max() == np.inf:
        return True
    # A pair that costs more extra than the machines have to spare is in no such assignment.
    usable = priced - reward[:, None] <= max(price @ room - priced_work(problem, price), 0)
    cell = max(problem.grain, target / min(MAX_CELLS, MAX_WORK // usable.sum()))
    if cell > problem.grain and cell * len(reward) / len(room) > state.best.value - target:
        return False  # rounding the times would lose more than there is to gain
    size = np.where(usable, problem.times / cell * (1 + _MARGIN / 2), -1).T.astype(np.int64, "C")
    capacity, direction = (room // cell).astype(np.int64), np.zeros_like(reward)
    strides = reward.mean() * np.geomspace(FIRST_STRIDE, LAST_STRIDE, ROUNDS)
    work = usable.sum() * (capacity.max() + 20) + usable.size
    for some in np.array_split(strides, 1 + ROUNDS * work // MAX_WORK):
        if _ascend(size, capacity, reward, direction, some):
            return True
        yield 1
    return False


@kernel
def _ascend(
    size: IntTable, capacity: Ints, reward: Reals, direction: Reals, strides: Reals
) -> bool:
    """Whether some round proves that the jobs do not fit. A `size` of -1 marks a barred pair."""
    machines, jobs = size.shape
    packed, most = np.empty(jobs, np.int64), 0
    for machine in range(machines):
        most = max(most, (size[machine] >= 0).sum())
    earned = np.zeros((most + 1, capacity.max() + 1))  # by the jobs considered and the room
    for stride in strides:
        total = 0.0
        for job in range(jobs):
            direction[job] = MOMENTUM * direction[job] + 1
        for machine in range(machines):
            count, room = 0, capacity[machine]
            for job in range(jobs):
                need, gain = size[machine, job], reward[job]
                if 0 <= need <= room and gain > 0:
                    before, after = earned[count], earned[count + 1]
                    for cell in range(np.uint64(need)):
                        after[cell] = before[cell]
                    for cell in range(np.uint64(room + 1 - need)):
                        filled = np.uint64(cell + need)
                        after[filled] = max(before[filled], before[cell] + gain)
                    packed[count], count = job, count + 1
            total += earned[count, room]
            for row in range(count, 0, -1):
                if earned[row, room] > earned[row - 1, room]:
                    direction[packed[row - 1]] -= 1
                    room -= size[machine, packed[row - 1]]
        if total < reward.sum() * (1 - _MARGIN):
            return True
        for job in range(jobs):
            reward[job] = max(reward[job] + stride * direction[job], 0)
    return False
