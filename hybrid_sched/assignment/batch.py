"""Assignment instances as tensors, for the networks."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import zip_longest
from typing import Self

import numpy as np
import torch
from torch import Tensor

from hybrid_sched.arrays import blocks
from hybrid_sched.assignment.bounds import level
from hybrid_sched.assignment.prices import refine
from hybrid_sched.assignment.problem import AssignmentProblem
from hybrid_sched.budget import Budget
from hybrid_sched.compute import Device


@dataclass(frozen=True)
class LoadBatch:
    """Instances with the same number of machines, each in units of its own typical time.

    Shorter ones are padded with jobs of no time. Times are float32: they guide the networks,
    whose answers are then measured in the problem's own numbers.
    """

    times: Tensor  # [instances, machines, jobs]; 0 where forbidden or useless
    barred: Tensor  # [instances, machines, jobs]; inf there, otherwise 0
    busy: Tensor  # [instances, machines, 1]
    ideal: Tensor  # [instances, 1, 1]: P̄

    @classmethod
    def of(cls, problems: Sequence[AssignmentProblem], device: Device) -> Self:
        """Pad problems into one batch.

        Args:
            problems: They must have the same number of machines.
            device: Where the tensors go.

        Returns:
            The batch, with time counted from when each problem's first machine is free.
        """
        problems = [each.from_zero for each in problems]
        shape = len(problems), len(problems[0].machines), max(map(len, problems))
        times = np.zeros(shape, dtype=np.float32)
        units = np.array([_unit(each) for each in problems])
        for padded, problem, unit in zip(times, problems, units, strict=True):
            first = 0
            for block in blocks(problem.times):
                usable = np.where(block <= problem.longest_useful, block / unit, np.inf)
                padded[:, first : first + len(block)] = usable.T
                first += len(block)
        busy = np.stack([each.busy_until for each in problems]) / units[:, None]
        ideal = np.array([each.ideal_load for each in problems]) / units
        whole, busy_, ideal_ = (
            torch.as_tensor(values, dtype=torch.float32, device=device)
            for values in (times, busy, ideal)
        )
        finite = whole.nan_to_num(posinf=0)
        return cls(finite, whole - finite, busy_[..., None], ideal_[:, None, None])

    def to(self, device: torch.device) -> Self:
        """The same batch on that `device`."""
        return type(self)(*(tensor.to(device) for tensor in vars(self).values()))

    def prices(self, budget: Budget) -> Tensor:
        """The equilibrium's, float64 [instances, machines, 1], in half of the `budget` left."""
        busy = self.busy[..., 0].cpu().double().numpy()
        prices, halfway = np.full_like(busy, 1 / busy.shape[1]), (1 + budget.spent) / 2
        if halfway < 1:
            times = (self.times + self.barred).mT.cpu().contiguous().double().numpy()
            times.flags.writeable = busy.flags.writeable = False  # as the kernels' types say
            for _ in zip_longest(*map(refine, times, busy, prices, strict=True)):
                if budget.spent > halfway:
                    break
        return torch.from_numpy(prices)[..., None].to(self.busy.device)

    def priced(self, prices: Tensor) -> Tensor:
        """What each pair costs at those prices: [instances, machines, jobs]."""
        return torch.addcmul(self.barred, self.times, prices.to(self.times))

    def for_makespan(self, prices: Tensor) -> Self:
        """A batch whose largest load stands for this one's makespan, given its `prices`.

        A machine that is busy past the priced bound counts only if it gets a job. So it is taken
        to be free at the bound, and each job on it is charged the rest of the wait.
        """
        if not self.busy.any():
            return self
        work = self.priced(prices).amin(dim=1).sum(dim=1)
        arrays = (each.cpu().double().numpy() for each in (work, prices[..., 0], self.busy[..., 0]))
        bound = self.busy.new_tensor(list(map(level, *arrays, strict=True)))[:, None, None]
        # A charge as large as the bound deters as well as any, and keeps gradients moderate.
        charge = torch.minimum((self.busy - bound).clamp(min=0), bound)
        times = self.times + charge * (self.times > 0)
        return replace(self, times=times, busy=torch.minimum(self.busy, bound))

    def loads(self, shares: Tensor) -> Tensor:
        """[..., machines, 1], for each job's `shares` of the machines [..., machines, jobs]."""
        return (shares * self.times).sum(dim=-1, keepdim=True) + self.busy

    def hard_cost(self, machine: Tensor, objective: str) -> Tensor:
        """The `objective` [...], for each job's `machine` [..., 1, jobs]."""
        shape = *machine.shape[:-3], *self.times.shape
        work = self.times.new_zeros(shape).scatter_(-2, machine, 1).mul_(self.times).sum(-1, True)
        loads = work + self.busy
        return self.cost(loads * (work > 0) if objective == "makespan" else loads, objective)

    def cost(self, loads: Tensor, objective: str) -> Tensor:
        """The `objective` [...], for `loads` [..., machines, 1] that all count."""
        if objective == "makespan":
            return loads.amax(dim=(-2, -1))
        return (loads - self.ideal).square().sum(dim=(-2, -1)) / 2


def _unit(problem: AssignmentProblem) -> float:
    return float(problem.least.mean()) or 1.0


class BestSeen:
    """Each instance's cheapest assignment so far."""

    def __init__(self, batch: LoadBatch, objective: str) -> None:
        self._batch, self._objective = batch, objective
        self.cost = torch.full_like(batch.ideal[:, 0, 0], torch.inf)  # [instances]
        self.machine = torch.zeros_like(batch.times[:, 0], dtype=torch.int64)  # [instances, jobs]

    def offer(self, states: Tensor) -> None:
        """Consider each job on its highest state [restarts, instances, machines, jobs]."""
        machine = states.max(dim=-2, keepdim=True).indices
        cost, restart = self._batch.hard_cost(machine, self._objective).min(dim=0)
        better = cost < self.cost
        if better.any():
            winner = machine[restart, torch.arange(len(cost), device=cost.device), 0]
            self.machine = torch.where(better[:, None], winner, self.machine)
            self.cost = torch.minimum(cost, self.cost)
