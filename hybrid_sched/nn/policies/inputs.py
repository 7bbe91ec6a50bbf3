"""What the dispatch policy sees of a shop before it starts.

Times are measured in *paces*: a mean job's first-stage time plus its share of the second stage.
Every input is then a bounded ratio, so it means the same in any unit of time and at any size. Each
is shifted and scaled to run from about −1 to 1 on the paper's shops, and is cut off where more
would say nothing new. The shipped weights depend on these figures and on the inputs' order.
"""

from typing import NamedTuple

import torch
from torch import Tensor

from hybrid_sched.flowshop.lists import emdd, moore
from hybrid_sched.flowshop.simulator.batch import ShopBatch
from hybrid_sched.flowshop.simulator.moore import both_stages_as_one, on_one_machine

JOB_INPUTS, SHOP_INPUTS = 7, 6

_LONGEST, _FARTHEST = 4, 3
"""Where a job's size, and its due date's distance from the mean, are cut off."""

_FADED = -20
"""The exponential of this is as good as 0. Far below it come subnormal floats, which are slow."""

_USUAL_SHARE_KEPT = 0.75
"""About the share of the jobs that Moore's algorithm keeps in the paper's shops."""

_COARSE_STEPS = 4096
"""Twelve bits a time are plenty for a hint, and keep the arithmetic narrow."""


class PolicyInputs(NamedTuple):
    jobs: Tensor  # [JOB_INPUTS, jobs, shops]
    shop: Tensor  # [SHOP_INPUTS, shops]
    pace: Tensor  # [shops], in ticks
    latest: Tensor  # [jobs, shops]: when a job must leave the first stage, in paces
    moves: Tensor  # [3, shops]: a short move in the list, a long one and one to the end, in paces


class _Paced(NamedTuple):
    """A batch in paces. The first five are [jobs, shops], and the others [shops]."""

    stage1: Tensor
    stage2: Tensor
    due: Tensor
    kept_by_first: Tensor  # 1 if Moore's algorithm keeps the job on the first stage
    kept_by_both: Tensor  # and on one machine that stands for both
    jobs: Tensor
    machines: Tensor
    stay: Tensor  # a mean job's time in the second stage
    last_due: Tensor
    mean_due: Tensor
    due_spread: Tensor


def policy_inputs(shops: ShopBatch) -> PolicyInputs:
    """The inputs for each job and each shop, and the scales of the policy's moves."""
    pace, paced = _in_paces(shops)
    moves = torch.stack([paced.stay, paced.last_due.sqrt(), paced.last_due + paced.stay])
    latest = paced.due - paced.stage2
    return PolicyInputs(_of_jobs(paced), _of_shop(paced), pace, latest, moves)


def _of_jobs(shop: _Paced) -> Tensor:
    # With balanced stages, a mean job has half a pace at each.
    first_size = (2 * shop.stage1 - 1).clamp_(max=_LONGEST)
    second_size = (shop.stage2 * (2 / shop.machines) - 1).clamp_(max=_LONGEST)
    due_place = ((shop.due - shop.mean_due) / shop.due_spread).clamp_(-_FARTHEST, _FARTHEST)
    # The machines run out at the end and start up at the beginning, so jobs there are special.
    # Each of these two is 1 at its end of the schedule, and fades within a few stays.
    near_end = ((shop.due - shop.last_due) / (2 * shop.stay)).clamp_(min=_FADED).exp_()
    slack = shop.due - (shop.stage1 + shop.stage2)
    near_start = (-slack / (3 * shop.stay)).clamp_(_FADED, 0.5).exp_()
    kept = 2 * shop.kept_by_first - 1, 2 * shop.kept_by_both - 1
    return torch.stack([first_size, second_size, due_place, near_end, near_start, *kept])


def _of_shop(shop: _Paced) -> Tensor:
    first_load = (shop.stage1 * shop.kept_by_first).sum(0)
    second_load = (shop.stage2 * shop.kept_by_first).sum(0) / shop.machines
    # A stage with half as much work again as the other is clearly the bottleneck: tanh(1).
    bottleneck = (5 * (first_load - second_load) / (first_load + second_load + 1)).tanh()
    first_room = ((shop.last_due - first_load) / shop.stay - 1).tanh()
    second_room = ((shop.last_due - second_load) / shop.stay - 1).tanh()
    share_kept = 4 * (shop.kept_by_first.sum(0) / shop.jobs - _USUAL_SHARE_KEPT)
    few_machines = 2 / shop.machines - 1
    due_together = 2 * shop.stay / shop.due_spread - 1
    return torch.stack(
        [bottleneck, first_room, second_room, share_kept, few_machines, due_together]
    )


def _in_paces(shops: ShopBatch) -> tuple[Tensor, _Paced]:
    real, machines = shops.real.float(), shops.machines.float()
    stage1, stage2, jobs = shops.stage1.float(), shops.stage2.float(), real.sum(0)
    first_work, second_work = stage1.sum(0), stage2.sum(0)
    pace = ((first_work + second_work / machines) / jobs).clamp_(min=1e-9)
    # A due date before 0, or after all the work, says no more than one at that point.
    due_ticks = torch.minimum(shops.due.clamp(min=0), shops.stage1.sum(0) + shops.stage2.sum(0))
    due = due_ticks.float().div_(pace)
    stay = second_work / jobs / pace + 0.1  # never 0, since it divides
    mean_due = due.sum(0) / jobs
    return pace, _Paced(
        stage1=stage1.div_(pace),
        stage2=stage2.div_(pace),
        due=due,
        kept_by_first=moore(shops).float(),
        kept_by_both=_kept_by_both(shops, due_ticks).float(),
        jobs=jobs,
        machines=machines,
        stay=stay,
        last_due=due.amax(0),
        mean_due=mean_due,
        due_spread=((due - mean_due).abs_() * real).sum(0) / jobs + stay,
    )


def _kept_by_both(shops: ShopBatch, due: Tensor) -> Tensor:
    times, limits = both_stages_as_one(shops, due, torch.float32)
    step = times.amax(0).clamp(min=1) / _COARSE_STEPS
    coarse = (times / step).long(), (limits / step).long()
    return on_one_machine(shops.ranked(emdd), *coarse, shops.real)
