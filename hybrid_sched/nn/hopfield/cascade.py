"""Cui and Shin's system: an RBF network sets the initial state of a Hopfield network.

It is trained on the one instance that it solves, and the best assignment seen is the answer.
"""

import math
from typing import Any

import torch
from numpy.typing import ArrayLike
from torch import Tensor, nn

from hybrid_sched.arrays import Floats, Integers, as_floats
from hybrid_sched.assignment.batch import LoadBatch
from hybrid_sched.assignment.problem import OBJECTIVES, AssignmentProblem
from hybrid_sched.budget import Budget
from hybrid_sched.errors import InputError, choice, whole_number
from hybrid_sched.nn.hopfield.layer import BARRED, BIAS, HopfieldLayer
from hybrid_sched.nn.hopfield.rbf import RBFLayer

MAX_MACHINES = 128
MAX_WEIGHTS = 2**24
"""Limit on restarts × jobs × hidden units."""

RESTARTS, RESTART_WEIGHTS = 128, 2**15
"""The most restarts by default, and the most restarts × jobs × hidden units."""

STATE_SCALE = 0.2
"""Initial states are the RBF outputs times this, since the steep logistic magnifies them."""

INPUT_JITTER = 0.3
"""Fixed noise on the standardised inputs. Without it, like machines get the same outputs."""

PRICE_TEMPERATURE, LEAST_ODDS = 0.03, 12.0
"""From prices, a machine's odds fall by e when it costs this share of a typical job more. Its log
odds stay within the second figure of the best's, where gradients still reach it."""

TIE_BREAK = 1e-3
"""The weight of preferences beside the cost, in choosing the best assignment seen."""


def checked_size(
    jobs: int, machines: int, hidden: int | None, restarts: int | None
) -> tuple[int, int]:
    """The numbers of hidden units and of restarts, as given or by default, within the limits."""
    hidden = 2 * machines if hidden is None else whole_number("hidden", hidden)
    if restarts is None:
        restarts = max(1, min(RESTARTS, RESTART_WEIGHTS // (jobs * hidden)))
    restarts = whole_number("restarts", restarts)
    if machines > MAX_MACHINES or restarts * jobs * max(hidden, machines) > MAX_WEIGHTS:
        raise InputError(
            f"rbf_hopfield takes up to {MAX_MACHINES} machines, and restarts × jobs × hidden "
            f"up to {MAX_WEIGHTS:,}. Use hopfield for an instance of this size."
        )
    return hidden, restarts


def checked_preference(preference: ArrayLike | None, jobs: int, machines: int) -> Floats | None:
    """The preferences as a table of that shape, if any are given."""
    if preference is None:
        return None
    table = as_floats("preference", preference, ndim=2)
    if table.shape != (jobs, machines) or not ((table >= 0) & (table <= 1)).all():
        raise InputError(f"preference must be {jobs} jobs × {machines} machines, each from 0 to 1.")
    return table


class RBFHopfield(nn.Module):
    """The cascade, for instances of one shape; the defaults are that of the paper's Table 1.

    Args:
        jobs: The instance's jobs.
        machines: Its machines.
        objective: `makespan` or `balance`.
        hidden: RBF units. The paper has one a job. The default, two a machine, can express any
            assignment too, with far fewer weights.
        restarts: Independent networks, as a batch axis.
    """

    inputs: Tensor  # [machines, jobs]
    external: Tensor  # [machines, jobs]: I of Eq. 9
    best_state: Tensor  # [machines, jobs]: each job's highest unit is its best machine so far
    best_cost: Tensor
    steps_done: Tensor

    def __init__(
        self,
        jobs: int = 15,
        machines: int = 3,
        objective: str = "makespan",
        hidden: int | None = None,
        restarts: int | None = None,
    ) -> None:
        super().__init__()
        jobs, machines = whole_number("jobs", jobs), whole_number("machines", machines)
        hidden, restarts = checked_size(jobs, machines, hidden, restarts)
        self.settings: dict[str, Any] = {
            "jobs": jobs,
            "machines": machines,
            "objective": choice("objective", objective, OBJECTIVES),
            "hidden": hidden,
            "restarts": restarts,
        }
        self.rbf = RBFLayer(jobs, hidden, jobs, batch=(restarts,), standardised=True)
        self.hopfield = HopfieldLayer(machines)
        for name in ("inputs", "external", "best_state"):
            self.register_buffer(name, torch.zeros(machines, jobs))
        self.register_buffer("best_cost", torch.tensor(math.inf))
        self.register_buffer("steps_done", torch.tensor(0))

    @torch.no_grad()
    def prepare(
        self, problem: AssignmentProblem, seed: int = 0, preference: ArrayLike | None = None
    ) -> LoadBatch:
        """Start afresh on an instance, with each hidden unit centred near one machine's times.

        Args:
            problem: The instance, which must have the cascade's shape.
            seed: It decides the first weights.
            preference: Jobs × machines, from 0 to 1. It tilts the Hopfield network's competition.

        Returns:
            The instance as tensors, for `remember` and the loss.

        Raises:
            InputError: If a shape is wrong, or a preference is out of range.
        """
        machines, jobs = self.inputs.shape
        if problem.times.shape != (jobs, machines):
            raise InputError(
                f"times must be {jobs} jobs × {machines} machines, not {problem.times.shape}."
            )
        liking = checked_preference(preference, jobs, machines)
        batch, random = self._begin(problem, liking), torch.Generator().manual_seed(seed)

        def noise(like: Tensor) -> Tensor:
            return torch.randn(like.shape, generator=random).to(like)

        logs = (batch.times[0] + 0.1).log()
        standard = (logs - logs.mean()) / (logs.std(correction=0) + 1e-6)
        self.inputs.copy_(standard + INPUT_JITTER * noise(logs))

        apart = (
            torch.cdist(self.inputs, self.inputs).fill_diagonal_(2 * math.sqrt(jobs)).amin(dim=1)
        )
        home = torch.arange(self.settings["hidden"], device=apart.device) % machines
        offsets = noise(self.rbf.centres) * apart[home] / (10 * math.sqrt(jobs))
        self.rbf.centres.copy_(self.inputs[home].T + offsets)
        # At this width, all the other machines together excite a unit less than half as much.
        self.rbf.log_widths.copy_((apart[home] / math.sqrt(2 * math.log(2 * machines))).log())
        self.rbf.weights.copy_(0.1 * noise(self.rbf.weights))
        return batch

    @torch.no_grad()
    def carry_on(self, problem: AssignmentProblem) -> LoadBatch:
        """Keep the weights, and the best state seen, to train on `problem`."""
        batch = self._begin(problem)
        self.remember(torch.where(self.external > 0, self.best_state, 10 * BARRED)[None], batch)
        return batch

    @torch.no_grad()
    def follow_prices(self, batch: LoadBatch, prices: Tensor) -> None:
        """Make the first restart lean to each job's cheapest machines in `batch` at `prices`.

        From random weights, a large instance takes hundreds of steps to get that far.
        """
        cost = batch.priced(prices)[0]
        extra = (cost - cost.amin(dim=0)) / (cost.amin(dim=0).mean() + 1e-12)
        odds = (-extra / PRICE_TEMPERATURE).clamp(min=-LEAST_ODDS)
        wanted = odds / (self.hopfield.gain * STATE_SCALE)
        excited = self.rbf.hidden(self.inputs)[0]
        self.rbf.weights[0].mul_(PRICE_TEMPERATURE).add_(torch.linalg.pinv(excited) @ wanted)

    def forward(self, noise: Tensor | float = 0.0) -> Tensor:
        """The unsettled state, after `noise` on its start: [restarts, machines, jobs]."""
        start = torch.where(
            self.external > 0, STATE_SCALE * self.rbf(self.inputs) + noise, 10 * BARRED
        )
        state: Tensor = self.hopfield(start, self.external)
        return state

    def shares(self, state: Tensor) -> Tensor:
        """Each job's split over the machines in a `state`: its outputs' odds, normalised."""
        return (self.hopfield.gain * state).softmax(dim=-2)

    @torch.no_grad()
    def remember(self, states: Tensor, batch: LoadBatch, budget: Budget | None = None) -> Tensor:
        """The machines of the best `states` [count, machines, jobs] on `batch`, kept if a record.

        With preferences the states must settle first, which a `budget` may cut short.
        """
        tilt = (self.external - BIAS).clamp(min=0)
        # Under equal inputs a job's units keep their order, so the highest is already the winner.
        if tilted := tilt.any():
            states = self.hopfield.settle(states, self.external, budget=budget)
        winners = states.max(dim=-2).indices
        costs = batch.hard_cost(winners[:, None, None], self.settings["objective"])[:, 0]
        if tilted:
            costs -= TIE_BREAK * tilt.gather(0, winners).mean(dim=1)
        cost, index = costs.min(dim=0)
        if cost < self.best_cost:
            self.best_cost.copy_(cost)
            self.best_state.copy_(states[index])
        return winners[index]

    def assignment(self) -> Integers:
        """Each job's machine in the best assignment seen."""
        if not self.best_cost.isfinite():
            raise InputError("This network has not been trained on an instance yet.")
        return self.best_state.argmax(dim=0).cpu().numpy()

    def _begin(self, problem: AssignmentProblem, preference: Floats | None = None) -> LoadBatch:
        """Set the external inputs for `problem`, and clear the record and the count of steps."""
        batch = LoadBatch.of([problem], self.inputs.device)
        tilt = None if preference is None else batch.times.new_tensor(preference.T)
        self.external.copy_(self.hopfield.external_inputs(batch.barred[0] == 0, tilt))
        self.best_cost.fill_(math.inf)
        self.steps_done.zero_()
        return batch
