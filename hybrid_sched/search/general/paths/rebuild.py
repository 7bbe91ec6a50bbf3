"""Annealing the lines of one stage at a time, by taking jobs out and putting them back."""

from typing import NamedTuple

import numpy as np
from numpy import uint64

from hybrid_sched.compiled.kernels import (
    Ints,
    IntTable,
    Random,
    below,
    copy_to,
    helper,
    lean_kernel,
)
from hybrid_sched.search.general.paths.lines import (
    Lines,
    Weights,
    pass_sums_on,
    setup_at,
    sum_line,
)
from hybrid_sched.search.general.plant import BUSY_UNTIL, FAMILIES, SET_UP_FOR, Plant
from hybrid_sched.search.general.rules import fit, setup_for
from hybrid_sched.search.general.thermostat import accepts
from hybrid_sched.shop.timing import NONE

MACHINES, LENGTH = (3, 5), 2
"""A move takes jobs from up to half of a stage's machines, within these limits, and up to this many
in a row from each."""

SAME_TIME = 0.6
"""The share of those rows that are as far along their line as the first."""

RANK_SPREAD = 1.5
"""The next machine is one that suits a job that is out: about this far down its choices."""

MOVE_WORK = 50
"""Choosing a move takes as long as visiting this many places."""


class Pace(NamedTuple):
    """How a call of `sweep` goes."""

    temperature: float
    load_cost: float  # of a tick of priced load
    moves: int  # in a visit to a stage
    work: int  # after which it returns


class Chain(NamedTuple):
    """The annealer's own state."""

    turn: Ints  # [1]: how many visits it has paid to the stages
    out: Ints  # the jobs that have been taken out
    saved_job: IntTable  # the lines that the move has changed, as they were
    saved_count: Ints  # `NONE` for the others
    ready: Ints  # [jobs], for timing
    machine: IntTable  # [stages, jobs] in the best plan met
    rank: IntTable

    @classmethod
    def empty(cls, plant: Plant, weights: Weights, lines: Lines) -> "Chain":
        machine = weights.choices[..., 0].copy()  # which holds for the operations that take no time
        out = np.zeros(MACHINES[1] * LENGTH, np.int64)
        saved = np.empty_like(lines.job), np.full_like(lines.length, NONE)
        return cls(np.zeros(1, np.int64), out, *saved, plant.release.copy(), machine, 0 * machine)


@helper
def _save(lines: Lines, chain: Chain, machine: int) -> None:
    if chain.saved_count[machine] == NONE:
        chain.saved_count[machine] = lines.length[machine]
        for gap in range(uint64(lines.length[machine])):
            chain.saved_job[uint64(machine), gap] = lines.job[uint64(machine), gap]


@helper
def _take_out(
    plant: Plant, weights: Weights, lines: Lines, chain: Chain, stage: int, random: Random
) -> int:
    """Returns how many jobs are out."""
    first, machines = plant.first_machine[stage], plant.first_machine[stage + 1]
    machine, along, out = first + below(random, machines - first), random.random(), 0
    most = min(max((machines - first) // 2, MACHINES[0]), MACHINES[1])
    for _ in range(1 + below(random, most)):
        count, line = lines.length[machine], lines.job[machine]
        length = min(count, 1 + below(random, LENGTH))
        gap = int(
            (along if random.random() < SAME_TIME else random.random()) * (count - length + 1)
        )
        _save(lines, chain, machine)
        for each in range(length):
            chain.out[out + each] = line[gap + each]
        for each in range(uint64(gap), uint64(count - length)):
            line[each] = line[each + uint64(length)]
        lines.length[machine], out = count - length, out + length
        sum_line(plant, weights, lines, machine)
        if out:
            choices = weights.choices[stage, chain.out[below(random, out)]]
            rank = min(int(-RANK_SPREAD * np.log(1 - random.random())), len(choices) - 1)
            machine = choices[0] if choices[rank] == NONE else choices[rank]
    return out


@helper
def _best_gap(
    plant: Plant, weights: Weights, lines: Lines, stage: int, machine: int, job: int
) -> tuple[int, float]:
    """Where on that machine the job adds least weight, and how much."""
    own, least, chosen = uint64(machine), np.inf, 0
    head, tail = lines.head[stage, job], lines.tail[stage + 1, job] * weights.wait[stage, job]
    work, family = weights.work[own, job], plant.machines[own, SET_UP_FOR]
    if not plant.machines[own, FAMILIES]:
        for gap in range(lines.length[own] + 1):
            before, after = lines.before[own, uint64(gap)], lines.after[own, uint64(gap)]
            added = (before + head) * work * (after + tail) - before * after
            if added < least:
                least, chosen = added, gap
        return chosen, least
    for gap in range(lines.length[own] + 1):
        before, after = lines.before[own, uint64(gap)], lines.after[own, uint64(gap)]
        follower = lines.job[own, uint64(gap)]
        into = setup_at(plant, machine, family, job)
        onto = setup_at(plant, machine, plant.family[job], follower)
        coming = before if into == NONE else before * weights.setups[uint64(into)]
        going = after if onto == NONE else after * weights.setups[uint64(onto)]
        cut = before * lines.setup[own, uint64(gap)] * after
        added = (coming + head) * work * (going + tail) - cut
        if added < least:
            least, chosen = added, gap
        family = plant.family[follower]
    return chosen, least


@helper
def _added_setup(plant: Plant, lines: Lines, machine: int, gap: int, job: int) -> int:
    line, first_family = lines.job[machine], plant.machines[machine, SET_UP_FOR]
    family, follower = plant.family[line[gap - 1]] if gap else first_family, line[gap]
    added = setup_for(plant, machine, family, job)
    if follower != NONE:
        added += setup_for(plant, machine, plant.family[job], follower)
        added -= setup_for(plant, machine, family, follower)
    return added


@helper
def _put_back(
    plant: Plant,
    weights: Weights,
    lines: Lines,
    chain: Chain,
    stage: int,
    job: int,
    total: float,
    load_cost: float,
) -> int:
    """Put the job where it adds least to the energy. Returns the places visited."""
    least, chosen, chosen_gap, visited = np.inf, weights.choices[stage, job, 0], 0, 0
    for machine in weights.choices[stage, job]:
        if machine == NONE:
            break
        cost = load_cost * plant.price[machine] * weights.time[machine, job]
        if cost >= least:
            break
        gap, added = _best_gap(plant, weights, lines, stage, machine, job)
        cost += load_cost * plant.price[machine] * _added_setup(plant, lines, machine, gap, job)
        cost += np.log1p(max(added / total, 0.0)) / weights.sharpness
        visited += (lines.length[machine] + 8) * (4 if plant.machines[machine, FAMILIES] else 1)
        if cost < least:
            least, chosen, chosen_gap = cost, machine, gap
    _save(lines, chain, chosen)
    line = lines.job[chosen]
    for gap in range(lines.length[chosen], chosen_gap, -1):
        line[uint64(gap)] = line[uint64(gap - 1)]
    line[chosen_gap] = job
    lines.length[chosen] += 1
    sum_line(plant, weights, lines, chosen)
    return int(visited + 4 * lines.length[chosen])


@helper
def _totals(plant: Plant, lines: Lines, stage: int, past: float) -> tuple[float, float]:
    """The weight of all the paths, and the stage's load."""
    total, load = past, 0.0
    first, stop = plant.first_machine[stage], plant.first_machine[stage + 1]
    for machine in range(uint64(first), uint64(stop)):
        total += lines.through[machine]
        load += lines.load[machine]
    return total, load


@helper
def _end_move(
    plant: Plant, weights: Weights, lines: Lines, chain: Chain, stage: int, undo: bool
) -> None:
    for machine in range(plant.first_machine[stage], plant.first_machine[stage + 1]):
        if undo and chain.saved_count[machine] != NONE:
            lines.length[machine] = chain.saved_count[machine]
            for gap in range(uint64(lines.length[machine])):
                lines.job[uint64(machine), gap] = chain.saved_job[uint64(machine), gap]
            sum_line(plant, weights, lines, machine)
        chain.saved_count[machine] = NONE


@helper
def _makespan(plant: Plant, weights: Weights, lines: Lines, ready: Ints) -> int:
    copy_to(ready, plant.release)
    for stage in range(len(plant.wait)):
        for machine in range(plant.first_machine[stage], plant.first_machine[stage + 1]):
            free, family = plant.machines[machine, BUSY_UNTIL], plant.machines[machine, SET_UP_FOR]
            for job in lines.job[machine, : lines.length[machine]]:
                setup, work = setup_for(plant, machine, family, job), weights.time[machine, job]
                free = fit(plant, machine, work, ready[uint64(job)], free, setup, 0)[1]
                ready[uint64(job)], family = free, plant.family[uint64(job)]
        for each in range(uint64(len(ready))):
            ready[each] += plant.wait[uint64(stage), each]
    latest = 0
    for end in ready:
        latest = max(latest, end)
    return latest


@helper
def _keep(plant: Plant, lines: Lines, chain: Chain) -> None:
    for stage in range(len(plant.wait)):
        for machine in range(plant.first_machine[stage], plant.first_machine[stage + 1]):
            for rank, job in enumerate(lines.job[machine, : lines.length[machine]]):
                chain.machine[stage, job], chain.rank[stage, job] = machine, rank


@helper
def _sum_stage(plant: Plant, weights: Weights, lines: Lines, stage: int) -> float:
    for machine in range(plant.first_machine[stage], plant.first_machine[stage + 1]):
        sum_line(plant, weights, lines, machine)
    return pass_sums_on(plant, weights, lines, stage)


@lean_kernel
def sweep(
    plant: Plant,
    weights: Weights,
    lines: Lines,
    chain: Chain,
    pace: Pace,
    to_beat: int,
    random: Random,
) -> tuple[int, int]:
    """Go up and down the stages. Returns the least makespan, which `chain` has, and the work done.

    The first way up and down only makes the sums.
    """
    stages, work = len(plant.wait), 0
    period = max(2 * stages - 2, 1)
    while work < pace.work:
        turn = chain.turn[0] % period
        stage = min(turn, period - turn)
        past = _sum_stage(plant, weights, lines, stage)
        total, load = _totals(plant, lines, stage, past)
        for _ in range(pace.moves if chain.turn[0] >= period else 0):
            out = _take_out(plant, weights, lines, chain, stage, random)
            work += MOVE_WORK
            while out:
                at, out = below(random, out), out - 1
                job, chain.out[at] = chain.out[at], chain.out[out]
                work += _put_back(plant, weights, lines, chain, stage, job, total, pace.load_cost)
            new_total, new_load = _totals(plant, lines, stage, past)
            longer = np.log(new_total / total) / weights.sharpness
            rise = longer + pace.load_cost * (new_load - load)
            accepted = accepts(rise, pace.temperature, random)
            if accepted:
                total, load = new_total, new_load
            _end_move(plant, weights, lines, chain, stage, not accepted)
        pass_sums_on(plant, weights, lines, stage)
        chain.turn[0] += 1
        makespan = _makespan(plant, weights, lines, chain.ready)
        if makespan < to_beat:
            to_beat = makespan
            _keep(plant, lines, chain)
        work += (stages + 3) * len(plant.release)
    return to_beat, work
