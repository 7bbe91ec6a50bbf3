"""Assignment instances as tensors, for the networks."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import zip_longest
from typing import Self

import numpy as np
import torch
from torch import Tensor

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
        problems = [each.from_zero for each in problems]
        shape = len(problems), len(problems[0].machines), max(map(len, problems))
        times = np.zeros(shape, dtype=np.float32)
        units = np.array([_unit(each) for each in problems])
        for padded, problem, unit in zip(times, problems, units, strict=True):
            usable = problem.times <= problem.longest_useful
            padded[:, : len(problem)] = np.where(usable, problem.times, np.inf).T / unit
        busy = np.stack([each.busy_until for each in problems]) / units[:, None]
        ideal = np.array([each.ideal_load for each in problems]) / units
        whole, busy_, ideal_ = (
            torch.as_tensor(values, dtype=torch.float32, device=device)
            for values in (times, busy, ideal)
        )
        finite = whole.nan_to_num(posinf=0)
        return cls(finite, whole - finite, busy_[..., None], ideal_[:, None, None])

    def to(self, device: torch.device) -> Self:
        return type(self)(*(tensor.to(device) for tensor in vars(self).values()))

    def prices(self, budget: Budget) -> Tensor:
        """The equilibrium's, float64 [instances, machines, 1], in half the time at most."""
        times = (self.times + self.barred).mT.cpu().double().contiguous().numpy()
        busy = self.busy[..., 0].cpu().double().numpy()
        times.flags.writeable = busy.flags.writeable = False  # as the kernels' types say
        prices = np.full_like(busy, 1 / busy.shape[1])
        for _ in zip_longest(*map(refine, times, busy, prices)):
            if budget.spent > 0.5:
                break
        return torch.from_numpy(prices)[..., None].to(self.busy.device)

    def loads(self, shares: Tensor) -> Tensor:
        """[..., machines, 1], for each job's `shares` of the machines [..., machines, jobs]."""
        return (shares * self.times).sum(dim=-1, keepdim=True) + self.busy

    def hard_cost(self, machine: Tensor, objective: str) -> Tensor:
        """[...], for each job's `machine` [..., 1, jobs]."""
        shape = *machine.shape[:-3], *self.times.shape
        return self.cost(
            self.loads(self.times.new_zeros(shape).scatter_(-2, machine, 1)), objective
        )

    def cost(self, loads: Tensor, objective: str) -> Tensor:
        """[...], for `loads` [..., machines, 1]."""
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
        self.machine = batch.barred.argmin(dim=1)  # [instances, jobs]

    def offer(self, states: Tensor) -> None:
        """Consider each job on its highest state [restarts, instances, machines, jobs]."""
        machine = states.max(dim=-2, keepdim=True).indices
        cost, restart = self._batch.hard_cost(machine, self._objective).min(dim=0)
        better = cost < self.cost
        if better.any():
            winner = machine[restart, torch.arange(len(cost), device=cost.device), 0]
            self.machine = torch.where(better[:, None], winner, self.machine)
            self.cost = torch.minimum(cost, self.cost)
