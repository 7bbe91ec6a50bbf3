"""The baseline for labelling: the 20 heuristics as plain loops, compiled with Numba.

One shop at a time, on one core. It allocates nothing in its loops, and keeps the machines'
state from one job to the next, so it dispatches a list again only to test a removal.
"""

import numpy as np
from numba import njit

LONGEST, CRITICAL, MAKESPAN, SKIP, LIST = range(5)


@njit(inline="always")
def first_free(free):
    best = 0
    for machine in range(1, len(free)):
        if free[machine] < free[best]:
            best = machine
    return best


@njit
def replay(a, b, held, count, left_out, free):
    """Dispatch held[:count] without one place; the first stage's end, and the last job's."""
    free[:] = 0
    clock = end = 0
    for place in range(count):
        if place != left_out:
            job, machine = held[place], first_free(free)
            clock += a[job]
            end = free[machine] = max(clock, free[machine]) + b[job]
    return clock, end


@njit
def critical_place(a, b, held, count, free, machine_of, waited):
    free[:] = 0
    clock = 0
    for place in range(count):
        job, machine = held[place], first_free(free)
        clock += a[job]
        machine_of[place], waited[place] = machine, free[machine] >= clock
        free[machine] = max(clock, free[machine]) + b[job]
    turn, machine = count - 1, machine_of[count - 1]
    for place in range(count - 2, -1, -1):
        if waited[turn] and machine_of[place] == machine:
            turn = place
    victim, largest = 0, -1
    for place in range(count):
        share = a[held[place]] if place <= turn else 0
        if place >= turn and machine_of[place] == machine:
            share += b[held[place]]
        if share >= largest:
            victim, largest = place, share
    return victim


@njit
def on_time(a, b, d, machines, order, rule):
    free, trial = np.zeros(machines, np.int64), np.zeros(machines, np.int64)
    held, machine_of, waited = np.empty_like(order), np.empty_like(order), np.empty_like(order)
    clock = count = 0
    for job in order:
        machine = first_free(free)
        end = max(clock + a[job], free[machine]) + b[job]
        held[count] = job
        if end <= d[job] or rule == LIST:
            clock, free[machine] = clock + a[job], end
            count += end <= d[job]
            continue
        victim = count
        if rule == LONGEST:
            for place in range(count - 1, -1, -1):
                if a[held[place]] + b[held[place]] > a[held[victim]] + b[held[victim]]:
                    victim = place
        elif rule == CRITICAL:
            victim = critical_place(a, b, held, count + 1, trial, machine_of, waited)
        elif rule == MAKESPAN:
            least = np.iinfo(np.int64).max
            for place in range(count):
                if replay(a, b, held, count + 1, place, trial)[1] <= d[job] and trial.max() < least:
                    victim, least = place, trial.max()
        if victim < count:
            new_clock, end = replay(a, b, held, count + 1, victim, trial)
            if end <= d[job]:
                clock, free, trial = new_clock, trial, free
                for place in range(victim, count):
                    held[place] = held[place + 1]
    return count


@njit
def moore(a, due):
    kept = np.zeros(len(a), np.bool_)
    order = np.argsort(due, kind="mergesort")
    clock = 0
    for place, job in enumerate(order):
        kept[job] = True
        clock += a[job]
        if clock > due[job]:
            victim = job
            for other in order[:place][::-1]:
                if kept[other] and a[other] > a[victim]:
                    victim = other
            kept[victim] = False
            clock -= a[victim]
    return kept


@njit
def label_one(a, b, d, machines):
    tardy = np.empty((2, 2, 5), np.int64)
    kept = moore(a, d - b)
    for index, key in enumerate((d.copy(), d - b)):
        order = np.argsort(key, kind="mergesort")
        for filtered, listed in enumerate((order, order[kept[order]])):
            for rule in range(5):
                tardy[filtered, index, rule] = len(a) - on_time(a, b, d, machines, listed, rule)
    return tardy.ravel()


def label(shops):
    return np.stack([label_one(*shop.ticks, shop.machines) for shop in shops])
