"""The 20 heuristics, a job at a time and with no shortcuts, to test the batched ones against."""

from itertools import product
from typing import NamedTuple

NAMES = [
    "-".join(parts)
    for parts in product(
        ["all", "moore"], ["edd", "emdd"], ["longest", "critical", "makespan", "skip", "list"]
    )
]


class Job(NamedTuple):
    number: int
    a: int
    b: int
    d: int


class Slot(NamedTuple):
    machine: int
    start: int
    end: int


def dispatch(jobs, machines):
    free, clock, slots = [0] * machines, 0, []
    for job in jobs:
        clock += job.a
        machine = free.index(min(free))
        start = max(clock, free[machine])
        free[machine] = start + job.b
        slots.append(Slot(machine, start, start + job.b))
    return slots


def last_is_on_time(jobs, machines):
    return dispatch(jobs, machines)[-1].end <= jobs[-1].d


def without(jobs, victim):
    return [job for job in jobs if job != victim]


def moore(jobs):
    kept = []
    for job in sorted(jobs, key=lambda job: job.d - job.b):
        kept.append(job)
        if sum(job.a for job in kept) > job.d - job.b:
            kept.remove(max(reversed(kept), key=lambda job: job.a))
    return sorted(kept)


def longest(jobs, machines):
    return max(reversed(jobs), key=lambda job: job.a + job.b)


def critical(jobs, machines):
    slots = dispatch(jobs, machines)
    same = [place for place, slot in enumerate(slots) if slot.machine == slots[-1].machine]
    path = [same.pop()]
    while same and slots[same[-1]].end == slots[path[-1]].start:
        path.append(same.pop())
    share = {
        job: job.a * (place <= path[-1]) + job.b * (place in path) for place, job in enumerate(jobs)
    }
    return max(reversed(jobs), key=share.get)


def makespan(jobs, machines):
    useful = [job for job in jobs[:-1] if last_is_on_time(without(jobs, job), machines)]
    return min(
        useful,
        key=lambda job: max(slot.end for slot in dispatch(without(jobs, job), machines)),
        default=jobs[-1],
    )


RULES = {"longest": longest, "critical": critical, "makespan": makespan}


def accepted(jobs, machines, name):
    kept, order, rule = name.split("-")
    listed = moore(jobs) if kept == "moore" else jobs
    held = []
    for job in sorted(listed, key=lambda job: job.d - job.b * (order == "emdd")):
        trial = [*held, job]
        if rule == "list" or last_is_on_time(trial, machines):
            held = trial
        elif rule != "skip":
            victim = RULES[rule](trial, machines)
            if victim != job and last_is_on_time(without(trial, victim), machines):
                held = without(trial, victim)
    return held


def jobs_of(shop):
    rows = zip(shop.stage1, shop.stage2, shop.due, strict=True)
    return [Job(number, *map(int, row)) for number, row in enumerate(rows)]


def tardy(shop, name):
    held = accepted(jobs_of(shop), shop.machines, name)
    slots = dispatch(held, shop.machines)
    return len(shop) - sum(slot.end <= job.d for job, slot in zip(held, slots, strict=True))


def sequence(shop, name):
    jobs = jobs_of(shop)
    held = accepted(jobs, shop.machines, name)
    return held + sorted((job for job in jobs if job not in held), key=lambda job: job.d)
