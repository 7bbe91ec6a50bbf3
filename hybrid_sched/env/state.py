"""A schedule in the making."""

from typing import NamedTuple, Self

import torch
from torch import Tensor

from hybrid_sched.env.tables import ShopTables
from hybrid_sched.shop.timing import NONE


class State(NamedTuple):
    """Everything that changes during an episode, with a row for each episode. Times are ticks.

    A step returns a new state and leaves the old one as it was, so any state can be kept and gone
    on from again.

    Attributes:
        shop: The number of the row's shop: [rows].
        stage: The stage of each job's next operation, or the number of stages: [rows, jobs].
        ready: When each job can start that operation, or when it ended: [rows, jobs].
        free: When each machine falls free: [rows, stages, machines].
        family: What each machine is set up for, or −1: [rows, stages, machines].
        machine: Each operation's machine, or −1 if it has none yet: [rows, stages, jobs].
        start: Each operation's start: [rows, stages, jobs].
        left: The operations that are still to be placed: [rows].
        cost: The objective of what has been placed, in the shop's own unit: float64 [rows].
        failed: Whether the episode ended in an action that broke a rule: [rows].
    """

    shop: Tensor
    stage: Tensor
    ready: Tensor
    free: Tensor
    family: Tensor
    machine: Tensor
    start: Tensor
    left: Tensor
    cost: Tensor
    failed: Tensor

    @property
    def done(self) -> Tensor:
        """Which episodes are over: [rows]."""
        return (self.left == 0) | self.failed

    def rows(self, index: Tensor) -> Self:
        """The rows with the numbers in `index`, which may repeat."""
        return type(self)(*(part[index] for part in self))


def first_state(tables: ShopTables, samples: int) -> State:
    """Each shop has that many rows, one after another."""
    count = len(tables.work)
    shop = torch.arange(count * samples, device=tables.work.device) // samples
    visits = tables.next_visit[:, :-1] != tables.next_visit[:, 1:]
    start = torch.zeros_like(tables.wait)[shop]
    return State(
        shop=shop,
        stage=tables.next_visit[shop, 0],
        ready=tables.release[shop],
        free=tables.busy_until[shop],
        family=tables.set_up_for[shop],
        machine=torch.full_like(start, NONE, dtype=torch.int32),
        start=start,
        left=visits.sum(dim=(1, 2))[shop],
        cost=torch.zeros_like(shop, dtype=torch.float64),
        failed=torch.zeros_like(shop, dtype=torch.bool),
    )
