"""Optima by trying everything, and random instances small enough for that."""

from itertools import permutations, product

import numpy as np

import hybrid_sched as hs


def awkward_assignment(seed):
    """Has zero times, forbidden pairs and busy machines; odd seeds have decimals."""
    random = np.random.default_rng(seed)
    jobs, machines = random.integers(1, 8), random.integers(1, 5)
    unit = 0.1 if seed % 2 else 1
    times = random.integers(0, random.choice([1, 4, 100]), (jobs, machines)) * float(unit)
    barred = random.random((jobs, machines)) < 0.3
    barred[np.arange(jobs), random.integers(machines, size=jobs)] = False
    times[barred] = np.inf
    busy = random.integers(0, 80, machines) * (random.random(machines) < 0.3) * unit
    return hs.AssignmentProblem(times, busy)


def cost(problem, machine_of, objective):
    loads = list(problem.busy_until)
    for times, machine in zip(problem.times, machine_of, strict=True):
        loads[machine] += times[machine]
    ideal = (sum(map(min, problem.times)) + sum(problem.busy_until)) / len(loads)
    if objective == "balance":
        return sum((x - ideal) ** 2 for x in loads) / 2
    jobs = zip(problem.times, machine_of, strict=True)
    return max(loads[machine] if times[machine] else 0 for times, machine in jobs)


def best_assignment(problem, objective):
    allowed = [np.flatnonzero(np.isfinite(times)) for times in problem.times]
    return min(cost(problem, choice, objective) for choice in product(*allowed))


def least_tardy_weight(shop):
    """First-free dispatch of some job order is always optimal."""
    weight = np.ones(len(shop)) if shop.weight is None else shop.weight
    tenths = np.rint(10 * np.stack([shop.stage1, shop.stage2, shop.due])).astype(int).T.tolist()
    return min(
        tardy_weight(order, tenths, shop.machines, weight)
        for order in permutations(range(len(shop)))
    )


def tardy_weight(order, times, machines, weight):
    """Of first-free dispatch in that order. An operation of length 0 waits for no machine."""
    clock, free, lost = 0, [0] * machines, 0
    for job in order:
        first, second, due = times[job]
        clock += first
        end = clock if first else 0
        if second:
            end = max(end, free.pop(0)) + second
            free = sorted([*free, end])
        lost += weight[job] * (end > due)
    return lost


def awkward_shop(seed):
    """Has ties, zeros and overdue jobs; by its seed also weights, decimals or huge times."""
    random = np.random.default_rng(seed)
    jobs, machines = random.integers(1, 7), random.integers(1, 4)
    top = random.choice([3, 10, 100])
    times = random.integers([[0], [0], [-1]], [[top], [top * machines], [top * jobs]], (3, jobs))
    weight = [None, random.integers(0, 9, jobs), random.random(jobs)][seed % 3]
    return hs.FlowShopProblem(*times * random.choice([1, 0.1, 10**11]), machines, weight)
