"""Branch and bound over sequences of on-time jobs, which settles small shops."""

from typing import NamedTuple

import numpy as np

from hybrid_sched.compiled.kernels import Ints, IntTable, helper, kernel
from hybrid_sched.flowshop.sequential.jobs import Jobs, step_unless_empty
from hybrid_sched.flowshop.sequential.one_machine import fractional, moore
from hybrid_sched.search.incumbent import Incumbent
from hybrid_sched.search.lane import Steps
from hybrid_sched.search.two_stage.bounds import DOWNWARDS, capacities, mixture

MAX_JOBS = 24
STEP_NODES = 500
_SLOTS = 65521  # a prime


class Tree(NamedTuple):
    """The path to the current node, and states that were explored before."""

    path: Ints  # [jobs + 1]: the job last tried at each depth, or -1
    free: IntTable  # [jobs + 1, machines]
    seen: IntTable  # [slots, machines + 1]: free times, then the set of jobs as bits


def exhaust(jobs: Jobs, best: Incumbent, blend: float) -> Steps:
    """The jobs must be in order of d − b."""
    count, machines, depth = len(jobs.due), jobs.machines, 0
    tables = (
        np.zeros(shape, np.int64) for shape in [(count + 1, machines), (_SLOTS, machines + 1)]
    )
    tree, mix = Tree(np.full(count + 1, -1), *tables), mixture(jobs, blend)
    while depth >= 0:
        depth, found = _branch(jobs, tree, depth, mix, best.goal, STEP_NODES)
        if found:
            best.offer(jobs.weight_outside(tree.path[:depth]), tree.path[:depth])
        yield 1
    best.settle()


@helper
def _dominated(tree: Tree, depth: int, used: int) -> bool:
    """Whether the same jobs once left every machine free as early. If not, remember this state."""
    slot, machines = used % _SLOTS, tree.free.shape[1]
    dominated = tree.seen[slot, machines] == used
    for machine in range(machines):
        dominated &= tree.seen[slot, machine] <= tree.free[depth, machine]
    if not dominated:
        tree.seen[slot, machines] = used
        for machine in range(machines):
            tree.seen[slot, machine] = tree.free[depth, machine]
    return bool(dominated)


@kernel
def _least_loss(jobs: Jobs, used: int, clock: int, free: Ints, mix: Ints) -> float:
    """A bound on the weight of the other jobs that will be tardy.

    It only adds weights: taking one huge sum from another would lose the light jobs.
    """
    rest, count, equal, lost = np.empty(len(jobs.due), np.int64), 0, True, 0.0
    for job in range(len(rest)):
        if used >> job & 1:
            continue
        machine_free = free[0] if jobs.stage2[job] else 0
        if max(clock + jobs.stage1[job], machine_free) + jobs.stage2[job] > jobs.due[job]:
            lost += jobs.weight[job]
        else:
            rest[count], count = job, count + 1
            equal &= jobs.weight[job] == jobs.weight[rest[0]]
    room = capacities(jobs, rest[:count], clock, free)
    time, weight = np.empty(count, np.int64), np.empty(count)
    for place, job in enumerate(rest[:count]):
        time[place] = mix[0] * jobs.stage1[job] + mix[1] * jobs.stage2[job]
        room[0, place] = mix[0] * room[0, place] + mix[1] * room[1, place]
        weight[place] = jobs.weight[job]
    kept = moore(time, room[0]) if equal else fractional(time, room[0], weight)
    for place in range(count):
        lost += (1 - kept[place]) * weight[place]
    return lost * DOWNWARDS


@kernel
def _branch(
    jobs: Jobs, tree: Tree, depth: int, mix: Ints, goal: float, nodes: int
) -> tuple[int, bool]:
    """Go on from `depth`, which ends below 0. It stops at a path that loses at most `goal`."""
    while depth >= 0 and nodes > 0:
        tree.path[depth] += 1
        job = tree.path[depth]
        if job == len(jobs.due):
            depth -= 1
            continue
        used, clock = 0, 0
        for earlier in tree.path[: depth + 1]:
            used, clock = used ^ 1 << earlier, clock + jobs.stage1[earlier]
        if not used >> job & 1:
            continue
        if step_unless_empty(tree.free, depth, clock, jobs.stage2[job]) > jobs.due[job]:
            continue
        free, lost = tree.free[depth + 1], 0.0
        for machine in range(jobs.machines):
            free[machine] = max(free[machine], clock)
        if _dominated(tree, depth + 1, used):
            continue
        for other in range(len(jobs.due)):
            lost += 0 if used >> other & 1 else jobs.weight[other]
        nodes -= 1
        if _least_loss(jobs, used, clock, free, mix) <= goal:
            depth += 1
            tree.path[depth] = -1
            if lost * DOWNWARDS <= goal:
                return depth, True
    return depth, False
