"""A mean-field Hopfield network whose jobs are coupled by machine loads and prices.

Each job holds a share of each machine. Its *field* on a machine is what that machine would cost
it, given the other jobs' shares. Jobs drift towards the softmax of their fields while the
temperature falls and the coupling grows, until each sits on one machine.
"""

import time
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn

from hybrid_sched.assignment.batch import BestSeen, LoadBatch
from hybrid_sched.assignment.problem import OBJECTIVES
from hybrid_sched.budget import Budget, pass_seconds
from hybrid_sched.errors import choice, whole_number

RESTARTS, MAX_RESTARTS = 3, 1024

HOT, COLD = 0.03, 0.002
"""First and last temperature, as shares of a typical job's priced time."""

MOVING, STRIDE = 0.3, 0.5
"""The largest share of the jobs that move in a step, and how far towards their softmax."""

HERDS = (2.0, 8.0, 0.7)
"""When a load changes by more jobs than this in a step, fewer jobs move in the next. Jobs with
like times otherwise swing between machines together. Restarts take these values in turn."""

JITTER = 0.001
"""Fixed relative noise on the times in the field, which breaks ties between like machines."""

SELF_EXCITATION = 0.02
"""A job's final pull towards the machines that it is on, which ends splits."""

READ_EVERY = 10

SETTING_UP, WINDING_UP = 12, 2
"""In the time that it takes to read off an assignment: about what is needed for a run of one step,
and what is needed after the last."""

_PARTS = 2**30
"""A job's shares are cut into this many parts, which fit in 32 bits."""


class Solution(NamedTuple):
    machine: Tensor  # [instances, jobs]
    prices: Tensor  # [instances, sets, machines]; each set gives a bound


class _Makespan:
    """A machine costs its price times the job's time, plus a penalty for any overload caused."""

    PENALTY, PRICE_RATE = 2.0, 0.008

    def __init__(self, batch: LoadBatch, prices: Tensor, times: Tensor, typical: Tensor) -> None:
        self._batch, self._jittered = batch, times
        self._weights, self._typical = prices.float(), typical

    def field(self, others: Tensor, loads: Tensor, size: Tensor, progress: float) -> Tensor:
        excess = loads - (self._weights * loads).sum(dim=-2, keepdim=True)
        raised = (excess / size).clamp_(-1, 1).mul_(self.PRICE_RATE).add_(1).mul_(self._weights)
        self._weights = (raised / raised.sum(dim=-2, keepdim=True)).clamp_(min=1e-9)
        overload = torch.minimum(others.add_(excess).clamp_(min=0), self._batch.times, out=others)
        cost = torch.add(self._jittered, overload, alpha=self.PENALTY * progress, out=others)
        return cost.mul_(self._weights / self._typical)


class _Balance:
    """A machine costs the rise in Eq. 12. Its price is its excess over P̄, slowly averaged."""

    COUPLING, PRICE_RATE = 0.5, 0.03

    def __init__(self, batch: LoadBatch, loads: Tensor, times: Tensor) -> None:
        self.prices, self._ideal, self._jittered = loads - batch.ideal, batch.ideal, times
        self._half = batch.times / 2

    def field(self, others: Tensor, loads: Tensor, size: Tensor, progress: float) -> Tensor:
        lag, coupling = loads - self._ideal - self.prices, self.COUPLING * progress
        self.prices = self.prices + self.PRICE_RATE * lag
        typical = self.prices.abs().mean(dim=-2, keepdim=True) + 0.5
        rate = others.sub_(self._half).mul_(coupling / typical)
        return rate.add_((self.prices + coupling * lag) / typical).mul_(self._jittered)


class HopfieldAnnealer(nn.Module):
    """The annealed network. It has no weights to train: they are the instance's times.

    Args:
        objective: `makespan` or `balance`.
        restarts: Independent runs for each instance, as one more batch axis.
    """

    def __init__(self, objective: str = "makespan", restarts: int = RESTARTS) -> None:
        super().__init__()
        self.settings: dict[str, Any] = {
            "objective": choice("objective", objective, OBJECTIVES),
            "restarts": whole_number("restarts", restarts, most=MAX_RESTARTS),
        }

    @torch.inference_mode()
    def forward(self, batch: LoadBatch, budget: Budget, seed: int = 0) -> Solution:
        """Anneal a batch of instances.

        Args:
            batch: As from `LoadBatch.of`.
            budget: The steps or seconds, over which the temperature falls.
            seed: It decides the noise.

        Returns:
            The best assignment seen for each instance, and prices that bound its optimum.
        """
        objective, restarts = self.settings["objective"], self.settings["restarts"]
        prices, best = batch.prices(budget), BestSeen(batch, objective)
        if objective == "makespan":
            batch = batch.for_makespan(prices)
        random, start = torch.Generator(batch.times.device).manual_seed(seed), time.perf_counter()
        priced = batch.priced(prices)[None]
        best.offer(_drawn(_first_shares(priced)[0], random))
        reading = restarts * pass_seconds(start, batch.times.numel())
        if budget.sparing(SETTING_UP * reading).spent >= 1:
            return Solution(best.machine, prices.mT)

        noise = batch.times.new_empty(restarts, *batch.times.shape).normal_(generator=random)
        times = noise.mul_(JITTER).add_(1).mul_(batch.times)

        shares, typical = _first_shares(times * prices.float() + batch.barred)
        own = shares * batch.times
        loads = own.sum(dim=-1, keepdim=True) + batch.busy
        # The time of a typical job on each machine, leaning to 1 where the machine has few.
        size = ((own * batch.times).sum(dim=-1, keepdim=True) + 1) / (loads - batch.busy + 1)
        energy: _Makespan | _Balance
        if objective == "makespan":
            energy = _Makespan(batch, prices, times, typical)
        else:
            energy = _Balance(batch, loads, times)

        herds = [HERDS[restart % len(HERDS)] for restart in range(restarts)]
        herd = size * size.new_tensor(herds).view(-1, 1, 1, 1)
        moving, dice = torch.full_like(typical, MOVING), torch.empty_like(own[..., :1, :])
        for step, progress in enumerate(budget.sparing(WINDING_UP * reading).progress()):
            if step % READ_EVERY == 0:
                best.offer(shares)
            field = energy.field(torch.sub(batch.times, own, out=own), loads, size, progress)
            field.add_(shares, alpha=-SELF_EXCITATION * progress).add_(batch.barred)
            target = field.mul_(-1 / (HOT * (COLD / HOT) ** progress)).softmax(dim=-2)
            moves = dice.uniform_(generator=random).lt_(moving).mul_(STRIDE)
            shares.lerp_(target.add_(1e-20), moves)  # not 0: subnormal numbers are slow
            before = loads
            loads = torch.mul(shares, batch.times, out=own).sum(dim=-1, keepdim=True) + batch.busy
            swung = (loads - before).abs_().gt_(herd).amax(dim=-2, keepdim=True)
            moving.mul_(1.02 - 0.22 * swung).clamp_(1e-4, MOVING)
        best.offer(shares)
        best.offer(_drawn(shares, random))
        if isinstance(energy, _Balance):
            prices = torch.cat([prices, *energy.prices], dim=-1)
        return Solution(best.machine, prices.mT)


def _first_shares(priced: Tensor) -> tuple[Tensor, Tensor]:
    """The softmax of the priced times at the first temperature, and a typical job's priced time."""
    typical = priced.amin(dim=-2, keepdim=True).mean(dim=-1, keepdim=True) + 1e-12
    return priced.div_(-HOT * typical).softmax(dim=-2), typical


def _drawn(shares: Tensor, random: torch.Generator) -> Tensor:
    """Each job on a machine drawn by its shares, as the highest of [..., machines, jobs].

    When there was no time to harden them, this keeps the loads that taking the largest would not.
    """
    dice = torch.empty_like(shares[..., :1, :]).uniform_(0.001, 0.999, generator=random)
    # On a GPU, a running sum of floats differs from run to run. One of whole numbers does not.
    running = (shares * _PARTS).int().cumsum(dim=-2, dtype=torch.int32)
    return running.ge_((dice * _PARTS).int())  # the first of equal maxima wins
