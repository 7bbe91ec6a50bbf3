"""Moore's algorithm on many job lists at once, and the one machine that stands for both stages."""

import torch
from torch import Tensor

from hybrid_sched.flowshop.simulator.batch import ShopBatch, narrowest


def on_one_machine(order: Tensor, times: Tensor, due: Tensor, real: Tensor) -> Tensor:
    """Mark the most jobs that one machine can finish on time (Moore, 1968).

    The jobs are taken in `order`. Whenever one would be late, the longest so far is dropped.
    All the tensors are [jobs, lanes]. `times` is whole, and 0 where a job is not `real`.
    """
    total = int(times.sum(0).max())
    accepted = _Accepted(times.gather(0, order), total)
    limits = torch.where(real, due.clamp(-1, total), total).gather(0, order).to(accepted.times)
    clock, late = torch.zeros_like(limits[:1]), torch.zeros_like(limits[:1])
    for count, (time, limit) in enumerate(zip(accepted.times, limits, strict=True), 1):
        torch.gt(clock.add_(time), limit, out=late)
        freed = accepted.drop_longest(count, where=late)
        clock.addcmul_(freed, late, value=-1)
    return torch.empty_like(real).scatter_(0, order, accepted.kept) & real


def both_stages_as_one(shops: ShopBatch, due: Tensor, dtype: torch.dtype) -> tuple[Tensor, Tensor]:
    """Each job's time and due date on one machine that stands for both stages: [jobs, shops].

    The on-time jobs up to this one need the first stage until d − b at most, and the second's m
    machines until d. Adding m times the first limit to the second weighs the stages alike. The
    machines cannot all be busy to the very end, so each is allowed half a mean job less.
    """
    machines, stage2 = shops.machines, shops.stage2
    run_out = stage2.sum(0).to(dtype) * machines / (2 * shops.real.sum(0))
    times = (shops.stage1 * machines + stage2).to(dtype)
    return times, (2 * due - stage2).to(dtype) * machines - run_out


class _Accepted:
    """The jobs of each lane that have not been dropped, from which the longest is quickly found.

    A job's key holds its time in the high bits and its place in the low ones. One `amax` then
    gives both, and is many times faster than `argmax`. A dropped job's key is −1.
    """

    def __init__(self, times: Tensor, total: int) -> None:
        bits = (len(times) - 1).bit_length()
        self.times = times.to(narrowest(max(total, (int(times.max()) + 1) << bits)))
        places = torch.arange(len(times), dtype=self.times.dtype, device=times.device)
        self._keys = (self.times << bits) + places[:, None]
        self._bits = torch.full_like(self.times[:1], bits)
        self._place_mask = torch.full_like(self._bits, 2**bits - 1)

    @property
    def kept(self) -> Tensor:
        return self._keys >= 0

    def drop_longest(self, count: int, where: Tensor) -> Tensor:
        """The longest time among the first `count` jobs. That job goes in the lanes marked 1."""
        longest = self._keys[:count].amax(0, keepdim=True)
        time, place = longest >> self._bits, longest & self._place_mask
        self._keys.scatter_(0, place.long(), longest.bitwise_or_(-where))
        return time
