"""The drop rules of §1.2.2: which job gives way when a newcomer would be late.

Masks here are 0 and 1 in the type of the times, and choices are made with `amax`: on a CPU,
`where`, `argmax` and boolean results are 10 to 100 times slower than integer arithmetic.
A gap scores 0, so it never beats the newcomer in the last row.
"""

from collections.abc import Callable

import torch
from torch import Tensor

from hybrid_sched.flowshop.simulator.conflict import Conflict, Removal, Rule, blind_to_gaps, skip
from hybrid_sched.flowshop.simulator.dispatch import assign
from hybrid_sched.flowshop.simulator.removals import removals


@blind_to_gaps
def longest(conflict: Conflict) -> Tensor:
    """P: the job with the most work over both stages; the latest on ties."""
    return last_largest(conflict.stage1 + conflict.stage2, conflict.places)


@blind_to_gaps
def critical(conflict: Conflict) -> Tensor:
    """C: the job with the largest share of the newcomer's critical path; the latest on ties.

    The path follows the first stage up to the *turn*, then the newcomer's second-stage machine.
    The turn is the last job that found that machine idle.
    """
    places, arrival = conflict.places, conflict.arrival * conflict.present
    machine, free_since = assign(arrival, conflict.stage2, conflict.idle, conflict.horizon)
    same_machine = _mask(torch.eq, machine, machine[-1])
    turn = (_mask(torch.lt, free_since, arrival) * same_machine * places).amax(0)
    share = _mask(torch.le, places, turn) * conflict.stage1
    share.addcmul_(_mask(torch.ge, places, turn) * same_machine, conflict.stage2)
    return last_largest(share, places)


@blind_to_gaps
def makespan(conflict: Conflict) -> Removal:
    """M: the removal that puts the newcomer on time with the least makespan; the earliest on ties.

    Where no removal does, the job named here does not either, so the newcomer is dropped.
    """
    free, shift, idle = removals(conflict), conflict.stage1[:-1], conflict.idle[:-1]
    end = torch.maximum(free[0], conflict.arrival[-1]).add_(conflict.stage2[-1])
    own_machines = 1 - idle.sign()  # those that a lane lacks are never free
    last = torch.maximum(end, (free * own_machines[:, None]).amax(0)).sub_(shift)
    gain = (conflict.horizon - last) * _mask(torch.le, end.sub_(shift), conflict.newcomer_due)
    row = (len(end) - 1 - last_largest(gain, conflict.places[:-1].flip(0))).long()[None]
    left = free.gather(1, row.expand(len(free), 1, -1))[:, 0] - shift.gather(0, row)
    return Removal(row[0], torch.maximum(left, idle))


RULES: dict[str, Rule | None] = {
    "longest": longest,
    "critical": critical,
    "makespan": makespan,
    "skip": skip,
    "list": None,  # L: drop nothing
}
"""The drop rules by name. An entry of your own combines with every filter and order."""


def _mask(compare: Callable[..., Tensor], left: Tensor, right: Tensor) -> Tensor:
    """`compare(left, right)` for `left` [places, lanes or 1] and `right` [..., lanes]."""
    return compare(left, right, out=left.new_empty(len(left), right.shape[-1]))


def last_largest(score: Tensor, places: Tensor) -> Tensor:
    """The greatest of `places` among each lane's best scores."""
    return (_mask(torch.eq, score, score.amax(0)) * places).amax(0)
