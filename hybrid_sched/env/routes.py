"""What is known of each job's route before any operation is placed, as floats."""

from typing import NamedTuple, Self

import torch
from torch import Tensor

from hybrid_sched.env.tables import ShopTables


class Routes(NamedTuple):
    """Times are in ticks, and each operation is taken at its fastest machine.

    Attributes:
        visits: Which operations exist: [shops, stages, jobs].
        least: Each one's time, or 0: [shops, stages, jobs].
        tail: The work and the waits that follow it in its job: [shops, stages, jobs].
        unit: The mean time of the operations that take any: [shops].
    """

    visits: Tensor
    least: Tensor
    tail: Tensor
    unit: Tensor

    @classmethod
    def of(cls, tables: ShopTables) -> Self:
        least = tables.work.amin(dim=2)
        visits = least < tables.never
        least = (least * visits).float()
        passage = least + tables.wait * visits
        tail = passage.flip(1).cumsum(dim=1).flip(1) - least
        unit = least.sum(dim=(1, 2)) / torch.count_nonzero(least, dim=(1, 2)).clamp(min=1)
        return cls(visits, least, tail, unit.clamp(min=1))
