"""Learning to repeat good schedules: the search's, or the best of the policy's own samples."""

from dataclasses import dataclass
from typing import Any, cast

import numpy as np
import torch
from torch import Tensor, nn

from hybrid_sched.env import Observation, ShopEnv, State
from hybrid_sched.env.replay import operations_in_turn
from hybrid_sched.env.rollout import MAX_SAMPLES, shortlist_size
from hybrid_sched.errors import whole_number
from hybrid_sched.learning.decisions import Decisions, Descent, sample_episodes
from hybrid_sched.shop.timing import NONE
from hybrid_sched.solver import solve


@dataclass(frozen=True, kw_only=True)
class Imitation(Descent):
    """Follows the search's schedules, and learns to name each one's next operation at a stage.

    Args:
        operations: About how many there are in a batch's shops.
        batches: The batches in a step, each of its own kind and size.
        updates: The optimizer's steps in a step, each on an equal part of the decisions.
        iterations: The search's steps for each shop.
    """

    iterations: int = 10

    def __post_init__(self) -> None:
        super().__post_init__()
        whole_number("iterations", self.iterations)

    def record(
        self, policy: nn.Module, env: ShopEnv, generator: torch.Generator
    ) -> tuple[Decisions, Tensor]:
        """The search's decisions in `env` that the `policy` can see. It needs no `generator`."""
        teacher, state, recorded = _Teacher(env, self.iterations), env.reset(), []
        for _ in range(env.steps):
            seen = env.observe(state, shortlist_size(policy))
            action = teacher.action(state, seen)
            listed, choice = ((seen.actions == action[:, None]) & seen.mask).max(dim=1)
            weight = torch.ones_like(choice, dtype=torch.float32)
            made = Decisions(seen, choice, torch.zeros_like(weight), weight)
            recorded.append(made.rows((listed & ~state.done).nonzero()[:, 0]))
            state, _ = env.step(state, action)
        return Decisions.joined(recorded), state.cost


@dataclass(frozen=True, kw_only=True)
class SelfImitation(Descent):
    """Samples each shop many times, and learns to repeat the best passes (Corsini et al. 2024).

    Args:
        operations: About how many there are in a batch's shops.
        batches: The batches in a step, each of its own kind and size.
        updates: The optimizer's steps in a step, each on an equal part of the decisions.
        samples: The passes over each shop.
    """

    samples: int = 16

    def __post_init__(self) -> None:
        super().__post_init__()
        whole_number("samples", self.samples, least=2, most=MAX_SAMPLES)

    def record(
        self, policy: nn.Module, env: ShopEnv, generator: torch.Generator
    ) -> tuple[Decisions, Tensor]:
        """The decisions of the `policy`'s best passes in `env`, as drawn by the `generator`."""
        decisions, episode, costs = sample_episodes(env, policy, self.samples, generator)
        best = costs == costs.amin(dim=1, keepdim=True)
        weight = (best / best.sum(dim=1, keepdim=True)).flatten()[episode]
        return decisions._replace(weight=weight).rows(weight.nonzero()[:, 0]), costs


class _Teacher:
    """It knows a schedule for each shop, as a machine and a turn for each operation."""

    def __init__(self, env: ShopEnv, iterations: int) -> None:
        self._jobs, self._none = env.jobs, env.steps
        machine, turn = np.full((2, len(env.shops), env.stages, env.jobs), self._none)
        results = solve(
            cast(Any, env.shops), "search", objective=env.objective, iterations=iterations
        )
        for number, result in enumerate(results):
            stage, job = operations_in_turn(result)
            machine[number, stage, job] = result.machine[stage, job]
            turn[number, stage, job] = np.arange(len(job))
        self._machine, self._turn = (torch.from_numpy(t).to(env.device) for t in (machine, turn))

    def action(self, state: State, seen: Observation) -> Tensor:
        """The next operation of the stage that is `seen`, if its job is there; or the very next."""
        turns = self._turn.masked_fill(state.machine != NONE, self._none)
        rows, last_stage = state.shop, turns.shape[1] - 1
        stage = state.stage[rows, seen.actions[:, 0] % self._jobs].clamp(max=last_stage)
        job = turns[rows, stage].argmin(dim=1)
        stage = torch.where(state.stage[rows, job] == stage, stage, turns.amin(dim=2).argmin(dim=1))
        job = turns[rows, stage].argmin(dim=1)
        return self._machine[rows, stage, job] * self._jobs + job
