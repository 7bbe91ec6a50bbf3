"""The selector for flow shops that works from their profile."""

from collections.abc import Iterable
from functools import partial
from typing import Any

import torch
from torch import Tensor, nn

from hybrid_sched.compute import one_thread
from hybrid_sched.errors import InputError, real_number, whole_number
from hybrid_sched.flowshop.names import HEURISTICS
from hybrid_sched.flowshop.profile import PROFILE
from hybrid_sched.nn.loss import Loss, Sampled
from hybrid_sched.nn.selectors.base import Selector
from hybrid_sched.nn.selectors.scaler import FeatureScaler
from hybrid_sched.optim.plan import Plan
from hybrid_sched.selection.table import SelectionTable

EFFORT = {"list": 0.0, "skip": 0.0, "longest": 0.6, "critical": 2.0, "makespan": 1.0}
"""What a rule adds to the time of a mixed batch, beside `makespan`. Any other counts as 1."""

PRICED_JOBS = 100
"""In a shop of this many jobs or more, a `time_weight` of 1 gives up one job to save an effort of
1. In a smaller one the price falls with the cube of its size, as the effort does."""

MAX_REGRET = 4
"""In jobs. How much worse than that a heuristic is does not matter to the choice."""

BATCH = 1024


class FlowShopSelector(Selector):
    """Predicts each heuristic's *regret*, the tardy jobs that it leaves beyond the best's.

    Args:
        algorithms: The names to choose among.
        feature_names: The names of the inputs.
        hidden: Units in each of two hidden layers.
        time_weight: How much a cheaper heuristic is preferred; see `PRICED_JOBS`.
    """

    plan = Plan(partial(torch.optim.AdamW, lr=0.01, weight_decay=0.03), "steps", 4000, decay=True)
    tuning_rate = 1e-4
    adjustable = ("time_weight",)

    def __init__(
        self,
        algorithms: Iterable[str] = HEURISTICS,
        feature_names: Iterable[str] = PROFILE,
        hidden: int = 128,
        time_weight: float = 0.0,
    ) -> None:
        width = whole_number("hidden", hidden, most=4096)
        time_weight = real_number("time_weight", time_weight)
        super().__init__(algorithms, feature_names, hidden=width, time_weight=time_weight)
        if self.feature_names != PROFILE:
            raise InputError(
                "flowshop_selector needs the profile of flow shops: data.profile=true."
            )
        self.scaler = FeatureScaler(len(PROFILE))
        self.layers = nn.Sequential(
            *(nn.Linear(len(PROFILE), width), nn.SiLU(), nn.Linear(width, width), nn.SiLU()),
            nn.Linear(width, len(self.algorithms)),
        )

    def forward(self, inputs: Tensor, time_weight: float | None = None) -> Tensor:
        """For `inputs`, minus the expected regret and the effort at its `time_weight`, in jobs."""
        weight = self.settings["time_weight"] if time_weight is None else time_weight
        effort = inputs.new_tensor([EFFORT.get(a.rpartition("-")[2], 1) for a in self.algorithms])
        regret: Tensor = self.layers(self.scaler(inputs)).exp()
        size = (_log_jobs(inputs).exp() / PRICED_JOBS).clamp(max=1) ** 3
        price = real_number("time_weight", weight) * size
        return -regret - price.clamp(max=MAX_REGRET / 2) * effort  # larger regrets all look alike

    @torch.no_grad()
    def select(self, instances: Any, time_weight: float | None = None) -> list[str]:
        """Name the algorithm to run on each instance.

        Args:
            instances: Flow shops; or a DataFrame or file with a row each, and named features.
            time_weight: It stands in for the model's own.

        Returns:
            The names, in the instances' order.

        Raises:
            InputError: If it is untrained, or a feature is missing.
        """
        inputs = self.as_inputs(self.inputs_of(instances))
        with one_thread():
            picks = self(inputs, time_weight).argmax(dim=1)
        return [self.algorithms[pick] for pick in picks.tolist()]

    def adapt(self, table: SelectionTable, seed: int = 0) -> None:
        """Keep the `seed`, and take the input scales from the `table` if it is untrained."""
        super().adapt(table, seed)
        if not self.trained:
            self.scaler.fit(table.features)

    def objective(self, phase: str, table: SelectionTable) -> Loss:
        """The Poisson loss of the regrets in the `table`. There is only one `phase`."""
        return _Regret(self, table)


class _Regret(Sampled):
    """The Poisson loss. Its optimum is the mean regret, and it is sharpest where that is small."""

    def __init__(self, selector: FlowShopSelector, table: SelectionTable) -> None:
        super().__init__(selector.seed)
        self.layers, self._inputs = selector.layers, selector.scaler(table.features)
        regrets = table.regrets * _log_jobs(table.features).exp()
        self._regrets = regrets.round().clamp(max=MAX_REGRET).to(self._inputs)
        self.at(0)

    def draw(self, random: torch.Generator) -> None:
        self._rows = torch.randint(len(self._inputs), (BATCH,), generator=random)

    def forward(self) -> Tensor:
        log_regret: Tensor = self.layers(self._inputs[self._rows])
        return (log_regret.exp() - self._regrets[self._rows] * log_regret).mean()


def _log_jobs(inputs: Tensor) -> Tensor:
    return inputs[:, PROFILE.index("log_jobs"), None]
