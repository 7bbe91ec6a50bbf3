"""Many shops as padded tensors, with the shop axis last so that each step is one flat operation."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

import numpy as np
import torch
from torch import Tensor

from hybrid_sched.arrays import Integers
from hybrid_sched.chunks import alike_chunks
from hybrid_sched.compute import map_on_cores
from hybrid_sched.flowshop.problem import FlowShopProblem

CHUNK_CELLS = {"cpu": 2**22, "cuda": 2**26}
"""Jobs × machines × shops in one batch, padding included. It bounds the memory in use."""

_OWN_CHUNK_JOBS = 300_000
"""Shops with one number of machines get chunks of their own if they have this many jobs."""


@dataclass(frozen=True)
class ShopBatch:
    """Times are int64 ticks, and 0 where a shop has fewer jobs than the longest."""

    stage1: Tensor  # [jobs, shops]
    stage2: Tensor  # [jobs, shops]
    due: Tensor  # [jobs, shops]
    real: Tensor  # [jobs, shops], False for padding
    machines: Tensor  # [shops], at most the shop's number of jobs
    members: Integers | None = None  # [shops], their places in the list that was chunked
    _known: dict[object, Tensor] = field(default_factory=dict, init=False, repr=False)

    @classmethod
    def of(cls, shops: Sequence[FlowShopProblem], device: torch.device) -> Self:
        sizes, machines = shapes(shops)
        real = np.arange(sizes.max()) < sizes[:, None]
        padded = np.zeros((3, *real.shape), dtype=np.int64)
        flat = np.concatenate([shop.ticks for shop in shops], axis=1)
        for column, values in zip(padded, flat, strict=True):
            column[real] = values
        stage1, stage2, due = torch.from_numpy(padded).to(device).mT.contiguous()
        mask = torch.from_numpy(real).to(device).T.contiguous()
        return cls(stage1, stage2, due, mask, torch.from_numpy(machines).to(device))

    def ranked(self, order: Callable[[Self], Tensor]) -> Tensor:
        """Job numbers by rising key, ties in input order and padding last: [jobs, shops]."""
        if (rank, order) not in self._known:
            self._known[rank, order] = rank(order(self), self.real)
        return self._known[rank, order]

    def once(self, function: Callable[..., Tensor], *arguments: str) -> Tensor:
        """`function(self, *arguments)`, remembered."""
        if (key := (function, *arguments)) not in self._known:
            self._known[key] = function(self, *arguments)
        return self._known[key]

    @cached_property
    def horizon(self) -> int:
        """A time beyond the end of any list schedule of any of the shops."""
        waiting = self.stage2.sum(0) // self.machines
        return int((self.stage1.sum(0) + waiting + self.stage2.amax(0)).max()) + 1


def rank(key: Tensor, real: Tensor) -> Tensor:
    """Row numbers by rising `key`, ties in order and rows that are not `real` last."""
    bits = (len(key) - 1).bit_length()
    if key.dtype == torch.float32:
        raw = (key + 0).view(torch.int32)  # whole numbers in the same order; -0 has become 0
        key = raw ^ ((raw >> 31) & (2**31 - 1))
    if key.is_cpu and not key.is_floating_point():
        least, most = map(int, key.aminmax())
        if most - least < 2 ** (61 - bits):
            # With the row in its low bits, numpy's vector sort is 20 times faster than argsort.
            packed = torch.where(real, key.long() - least, most - least + 1) << bits
            rows = packed.add_(torch.arange(len(key))[:, None]).T.contiguous()
            rows.numpy().sort()
            return rows.bitwise_and_(2**bits - 1).T.contiguous()
    last = torch.inf if key.is_floating_point() else torch.iinfo(key.dtype).max
    return key.T.contiguous().masked_fill(~real.T, last).argsort(stable=True).T.contiguous()


def shapes(shops: Sequence[FlowShopProblem]) -> tuple[Integers, Integers]:
    """Each shop's number of jobs, and of machines that can get one."""
    sizes = np.array([len(shop.jobs) for shop in shops], dtype=np.int64)
    return sizes, np.minimum(np.array([shop.machines for shop in shops], dtype=np.int64), sizes)


def in_chunks[Outcome](
    work: Callable[[ShopBatch], Outcome],
    shops: Sequence[FlowShopProblem],
    device: torch.device,
    copies: int = 1,
) -> Iterator[tuple[Integers, Outcome]]:
    """Each chunk's indices into `shops`, with what `work` makes of it. They keep their order.

    Chunks are smaller by the `copies` of each shop that `work` holds at once.
    """

    @torch.inference_mode()
    def process(members: Integers) -> Outcome:
        batch = ShopBatch.of([shops[index] for index in members.tolist()], device)
        return work(replace(batch, members=members))

    sizes, machines = shapes(shops)
    bands = np.log2(machines + 2).astype(int) // 3  # 1 to 5 machines, 6 to 61, and so on
    if device.type == "cpu":  # with enough shops, padding costs more than a chunk's own steps do
        plenty = np.bincount(machines, sizes)[machines] * copies >= _OWN_CHUNK_JOBS
        bands = np.where(plenty, -machines, bands)
    depth = np.maximum(machines, 5)  # with fewer machines, the job lists take the memory
    groups = alike_chunks(bands, sizes, depth, CHUNK_CELLS[device.type] // copies)
    return zip(groups, map_on_cores(process, groups, device), strict=True)


def narrowest(bound: int) -> torch.dtype:
    """The narrowest integer type that holds ±`bound`. Half the bytes is about twice the speed."""
    return next(t for t in (torch.int16, torch.int32, torch.int64) if bound <= torch.iinfo(t).max)
