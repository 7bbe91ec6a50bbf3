"""What every selector has: its algorithms, a way to be trained, and `select`."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any, Self

import torch
from torch import Tensor, nn
from torch.optim import Optimizer

from hybrid_sched.compute import evaluating, one_thread
from hybrid_sched.errors import InputError
from hybrid_sched.flowshop.features import FEATURES, features
from hybrid_sched.flowshop.names import HEURISTICS, spelled_out
from hybrid_sched.flowshop.problem import FlowShopProblem
from hybrid_sched.nn.objective import Objective, minimise
from hybrid_sched.optim import GeneticAlgorithm
from hybrid_sched.selection.sketch import sketch
from hybrid_sched.selection.table import SelectionTable


class Selector(nn.Module):
    """Maps features [instances, features] to scores [instances, algorithms]; the highest is picked.

    A subclass needs only `forward`. One that is trained in several stages, or with a loss of its
    own, also overrides `stages` and `objective`.

    Attributes:
        settings: The arguments that rebuild the model, as plain values.
    """

    trained: Tensor

    def __init__(
        self,
        algorithms: Iterable[str] = HEURISTICS,
        feature_names: Iterable[str] = FEATURES,
        **settings: Any,
    ) -> None:
        super().__init__()
        self.algorithms = tuple(spelled_out(name) for name in algorithms)
        self.feature_names = tuple(feature_names)
        if isinstance(algorithms, str) or not 2 <= len(set(self.algorithms)) == len(
            self.algorithms
        ):
            raise InputError(
                f"A selector needs a list of two or more different algorithms, not {algorithms!r}."
            )
        names = {"algorithms": list(self.algorithms), "feature_names": list(self.feature_names)}
        self.settings: dict[str, Any] = names | settings
        self.register_buffer("trained", torch.tensor(False))

    def stages(self) -> dict[str, nn.Module]:
        """The part of the network that each stage trains, in training order."""
        return {"network": self}

    def objective(self, stage: str, table: SelectionTable) -> Objective:
        """The loss that trains a stage's part on `table`."""
        return _Surprise(self, table)

    def stage_scores(self, stage: str, inputs: Tensor) -> Tensor:
        """Scores from the parts up to and including `stage`, to follow its progress."""
        scores: Tensor = self(inputs)
        return scores

    @torch.no_grad()
    def picks(self, inputs: Tensor, stage: str | None = None) -> Tensor:
        """The number of the algorithm for each row of features: [instances]."""
        inputs = inputs.to(next(self.parameters(), self.trained.float()))
        with evaluating(self):
            return self.stage_scores(stage or list(self.stages())[-1], inputs).argmax(dim=1)

    def fit_table(
        self,
        table: SelectionTable,
        steps: int = 1000,
        optimizer: Callable[[Iterator[nn.Parameter]], Optimizer] = GeneticAlgorithm,
    ) -> Self:
        """Train each stage for `steps` generations or gradient steps, without Lightning."""
        self.check_table(table)
        table = table.to(self.trained.device)
        with one_thread():
            for stage, part in self.stages().items():
                minimise(self.objective(stage, table), optimizer(part.parameters()), steps)
        self.trained.fill_(True)
        earlier = getattr(self, "card", {}).get("trained_on", ())
        self.card = {"trained_on": sketch(table.features, earlier)}  # any old scores no longer hold
        return self

    def check_table(self, table: SelectionTable) -> None:
        """Refuse a table whose columns are not this model's, in order."""
        for what in ("algorithms", "feature_names"):
            if (own := getattr(self, what)) != (given := getattr(table, what)):
                raise InputError(f"The model's {what} are {own}, but the table's are {given}.")

    def select(self, shops: Iterable[FlowShopProblem]) -> list[str]:
        """The name of the algorithm to run on each shop."""
        if not self.trained:
            raise InputError(
                "This selector is untrained, so its picks would be arbitrary. "
                "Train it, or load a trained one with load_model."
            )
        return [self.algorithms[pick] for pick in self.picks(features(shops)).tolist()]


class _Surprise(Objective):
    """Minus the log of the chance that a softmax of the scores picks a best algorithm."""

    def __init__(self, selector: Selector, table: SelectionTable) -> None:
        super().__init__()
        self.selector = selector
        self._features, self._log_best = table.features, table.best.float().log()

    def forward(self) -> Tensor:
        scores: Tensor = self.selector(self._features)
        return -(scores.log_softmax(dim=1) + self._log_best).logsumexp(dim=1).mean()
