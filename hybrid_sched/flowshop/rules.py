"""The drop rules of §1.2.2: which job gives way when a newcomer would be late.

Masks here are 0 and 1 in the type of the times, and choices are made with `amax`: on a CPU,
`where`, `argmax` and boolean results are 10 to 100 times slower than integer arithmetic.
A gap scores 0, so it never beats the newcomer in the last row.
"""

from collections.abc import Callable

import torch
from torch import Tensor

from hybrid_sched.flowshop.simulator.algorithm import Conflict, Rule
from hybrid_sched.flowshop.simulator.dispatch import assign
from hybrid_sched.flowshop.simulator.removals import removals


def skip(conflict: Conflict) -> Tensor:
    """L': the newcomer."""
    return torch.full_like(conflict.machines, conflict.newcomer)


def longest(conflict: Conflict) -> Tensor:
    """P: the job with the most work over both stages; the latest on ties."""
    return last_largest(conflict.stage1 + conflict.stage2, conflict.places)


def critical(conflict: Conflict) -> Tensor:
    """C: the job with the largest share of the newcomer's critical path; the latest on ties.

    The path follows the first stage up to the *turn*, then the newcomer's second-stage machine.
    The turn is the last job that found that machine idle.
    """
    places, arrival = conflict.places, conflict.arrival * conflict.present
    machine, free_since = assign(arrival, conflict.stage2, conflict.machines, conflict.horizon)
    same_machine = _mask(torch.eq, machine, machine[-1])
    turn = (_mask(torch.lt, free_since, arrival) * same_machine * places).amax(0)
    share = _mask(torch.le, places, turn) * conflict.stage1
    share.addcmul_(_mask(torch.ge, places, turn) * same_machine, conflict.stage2)
    return last_largest(share, places)


def makespan(conflict: Conflict) -> Tensor:
    """M: the removal that puts the newcomer on time with the least makespan; the earliest on ties.

    Where no removal does, the job named here does not either, so the newcomer is dropped.
    """
    if conflict.newcomer == 0:
        return skip(conflict)
    end, makespan = removals(conflict)
    gain = (conflict.horizon - makespan) * _mask(torch.le, end, conflict.newcomer_due)
    return len(end) - 1 - last_largest(gain, conflict.places[:-1].flip(0))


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
