"""What a dispatch policy sees of a shop before it starts.

Every input is a bounded ratio, so it means the same in any unit of time and at any size.
"""

from typing import NamedTuple

import torch
from torch import Tensor

from hybrid_sched.flowshop.batch import ShopBatch
from hybrid_sched.flowshop.lists import emdd, moore, on_one_machine

JOB_INPUTS, SHOP_INPUTS = 7, 6


class Outlook(NamedTuple):
    jobs: Tensor  # [JOB_INPUTS, jobs, shops]
    shop: Tensor  # [SHOP_INPUTS, shops]
    pace: Tensor  # [shops]: a mean job's first-stage time plus its share of the second stage
    latest: Tensor  # [jobs, shops]: d − b, in paces
    steps: Tensor  # [3, shops]: a short, a long and a last move in the list, in paces


def outlook(shops: ShopBatch) -> Outlook:
    real, m = shops.real.float(), shops.machines.float()
    a, b, n = shops.stage1.float(), shops.stage2.float(), real.sum(0)
    work1, work2 = a.sum(0), b.sum(0)
    due = torch.minimum(shops.due.float().clamp_(min=0), work1 + work2)
    pace = ((work1 + work2 / m) / n).clamp_(min=1e-9)
    a, b, due = a.div_(pace), b.div_(pace), due.div_(pace)
    stay, last, mean = work2 / n / pace + 0.1, due.amax(0), due.sum(0) / n
    spread = ((due - mean).abs_() * real).sum(0) / n + stay
    first, both = moore(shops).float(), _moore_on_both(shops).float()
    load1, load2 = (a * first).sum(0), (b * first).sum(0) / m
    jobs = [
        (2 * a - 1).clamp_(max=4),
        (b * (2 / m) - 1).clamp_(max=4),
        ((due - mean) / spread).clamp_(-3, 3),
        ((due - last) / (2 * stay)).clamp_(min=-20).exp_(),
        ((a + b - due) / (3 * stay)).clamp_(-20, 0.5).exp_(),
        2 * first - 1,
        2 * both - 1,
    ]
    shop = [
        (5 * (load1 - load2) / (load1 + load2 + 1)).tanh(),
        ((last - load1) / stay - 1).tanh(),
        ((last - load2) / stay - 1).tanh(),
        4 * (first.sum(0) / n - 0.75),
        2 / m - 1,
        2 * stay / spread - 1,
    ]
    steps = torch.stack([stay, last.sqrt(), last + stay])
    return Outlook(torch.stack(jobs), torch.stack(shop), pace, due - b, steps)


def _moore_on_both(shops: ShopBatch) -> Tensor:
    """The jobs that Moore's algorithm keeps when one machine stands for both stages at once."""
    m, b, work = shops.machines, shops.stage2, shops.stage2.sum(0)
    due = torch.minimum(shops.due.clamp(min=0), shops.stage1.sum(0) + work)
    times, run_out = (shops.stage1 * m + b).float(), work.float() * m / (2 * shops.real.sum(0))
    # Twelve bits a time are plenty for a hint, and keep the arithmetic narrow.
    coarse = times.amax(0).clamp(min=1) / 4096
    limits = ((2 * due - b).float() * m - run_out) / coarse
    return on_one_machine(shops.ranked(emdd), (times / coarse).long(), limits.long(), shops.real)
