"""The fast path for the makespan where no downtime and no pinned start is in the way.

The makespan is the length of the longest *path*: a chain of operations, each of which follows the
one before on a machine or in a job. Most changes leave it as it is, so it is a poor guide. This
annealer instead minimises log(Σ exp(sharpness × length)) over all the paths, which falls whenever
any nearly longest path gets shorter.

Every path crosses each stage once. So with the sums over the paths that lead to a stage and from
it, the stage can be worked on alone, and a job's effect at any place takes a few multiplications.
A move takes some jobs out, and puts each back where it adds least.
"""

from collections.abc import Iterable

from hybrid_sched.compiled.kernels import Random
from hybrid_sched.search.general.best import Best
from hybrid_sched.search.general.paths.lines import Weights, lines_of
from hybrid_sched.search.general.paths.rebuild import Chain, Pace, sweep
from hybrid_sched.search.general.sequences.timing import timed
from hybrid_sched.search.general.setting import Setting
from hybrid_sched.search.lane import Steps

STEP_WORK = 400_000
"""The places that are visited in a step."""

LOAD_COST, LOAD_GROWTH = 0.033, 0.6
"""What a tick of a stage's mean priced load counts for, beside a tick of makespan. It grows by this
power of the jobs, since the more there are, the more evenly any load can be shared out."""

VISIT = 0.3
"""The moves at one stage before the next has its turn, for each job."""


def anneal(
    setting: Setting, weights: Weights, cooling: Iterable[float], best: Best, random: Random
) -> Steps:
    """Start from the best plan.

    The `cooling` is in operations' times for each machine of a stage, since a move changes only the
    share of the paths that are on its machines.
    """
    plant = setting.plant
    width = len(plant.machines) / len(plant.wait)
    lines = lines_of(plant, weights, best.plan)
    chain = Chain.empty(plant, weights, lines)
    moves = max(int(VISIT * len(plant.release)), 1)
    load_cost = LOAD_COST * len(plant.release) ** LOAD_GROWTH / width
    for heat in cooling:
        pace = Pace(heat * weights.operation / width, load_cost, moves, STEP_WORK)
        to_beat = int(best.value(0))
        least, work = sweep(plant, weights, lines, chain, pace, to_beat, random)
        if least < to_beat:
            best.offer(timed(plant, chain.machine, chain.rank))
        yield work / STEP_WORK
