"""What every selector has: its algorithms, a way to be trained, and `select`."""

from collections.abc import Callable, Iterable, Iterator
from copy import deepcopy
from dataclasses import replace
from functools import partial
from os import PathLike
from typing import Any, ClassVar, Self

import torch
from torch import Tensor, nn
from torch.optim import Optimizer

from hybrid_sched.compute import evaluating, one_thread
from hybrid_sched.env.features import SHOP_FEATURES
from hybrid_sched.errors import InputError, seed_number
from hybrid_sched.flowshop.features import FEATURES, are_shop_features
from hybrid_sched.flowshop.names import HEURISTICS, spelled_out
from hybrid_sched.labelling import features
from hybrid_sched.nn.loss import Loss, minimise
from hybrid_sched.optim import GeneticAlgorithm
from hybrid_sched.optim.plan import Plan
from hybrid_sched.selection.columns import Columns, opened
from hybrid_sched.selection.sketch import sketch
from hybrid_sched.selection.table import SelectionTable
from hybrid_sched.selection.tasks import joined

_ROWS = 2048
"""Scored at once, which bounds the memory."""

ROWS_A_TUNING_STEP, FEWEST_TUNING_STEPS = 8, 10
"""With more steps than this, fine-tuning began to learn a few hundred shops by heart."""

TRIAL_FOLDS = 3
"""The parts of a table that are held out in turn, to see whether training further pays."""


def tuning_steps(rows: int) -> int:
    """The small steps that fine-tuning takes on so many `rows`."""
    return max(rows // ROWS_A_TUNING_STEP, FEWEST_TUNING_STEPS)


class Selector(nn.Module):
    """Maps features [instances, features] to scores [instances, algorithms]; the highest is picked.

    A subclass needs only `forward`. One that is trained in several phases, or with a loss of its
    own, also overrides `stages` and `objective`.

    Args:
        algorithms: The names to choose among.
        feature_names: The names of the inputs.
        settings: A subclass's own arguments, which are stored with the model.

    Attributes:
        settings: The arguments that rebuild the model, as plain values.
        plan: How `fit` and `fit_table` train it, unless told otherwise.
        tuning_rate: Adam's learning rate for fine-tuning a trained model, if it has one.
        takes_doubles: Whether `forward` takes features in any precision, and not only its own.
    """

    trained: Tensor
    plan: ClassVar[Plan] = Plan(GeneticAlgorithm, "generations", 1000)
    tuning_rate: ClassVar[float | None] = None
    takes_doubles: ClassVar[bool] = False

    def __init__(
        self,
        algorithms: Iterable[str] = HEURISTICS,
        feature_names: Iterable[str] = FEATURES,
        **settings: Any,
    ) -> None:
        super().__init__()
        self.feature_names, self.seed = tuple(feature_names), 0
        self.algorithms = tuple(map(spelled_out if self.for_flow_shops else str, algorithms))
        if isinstance(algorithms, str) or not 2 <= len(set(self.algorithms)) == len(
            self.algorithms
        ):
            raise InputError(
                f"A selector needs a list of two or more different algorithms, not {algorithms!r}."
            )
        names = {"algorithms": list(self.algorithms), "feature_names": list(self.feature_names)}
        self.settings: dict[str, Any] = names | settings
        self.register_buffer("trained", torch.tensor(False))

    @property
    def for_flow_shops(self) -> bool:
        """Whether its features are those of flow shops, and not a user's own."""
        return are_shop_features(self.feature_names)

    @property
    def for_general_shops(self) -> bool:
        """Whether its features are those of `Shop`s."""
        return self.feature_names == SHOP_FEATURES

    def adapt(self, table: SelectionTable, seed: int = 0) -> None:
        """Before training, take from the data whatever no optimizer finds, such as input scales.

        Args:
            table: The training rows.
            seed: It is kept, for any random choices of the loss.
        """
        self.seed = seed

    def stages(self) -> dict[str, nn.Module]:
        """The part of the network that each phase trains, in training order."""
        return {"network": self}

    def objective(self, phase: str, table: SelectionTable) -> Loss:
        """The loss that trains a part of the network. By default it rewards a likely best pick.

        Args:
            phase: A key of `stages()`.
            table: The training rows, on the model's device.

        Returns:
            A `Loss` that holds the part, and whose call gives the scalar to minimise.
        """
        return _Surprise(self, table)

    def stage_scores(self, phase: str, inputs: Tensor) -> Tensor:
        """Scores for `inputs` from the parts up to and including `phase`, to follow progress."""
        scores: Tensor = self(inputs)
        return scores

    @torch.no_grad()
    def picks(self, inputs: Tensor, phase: str | None = None) -> Tensor:
        """The algorithm's number for each row of `inputs`, as of a `phase` or the last one."""
        phase, parts = phase or list(self.stages())[-1], self.as_inputs(inputs).split(_ROWS)
        with evaluating(self), one_thread():
            return torch.cat([self.stage_scores(phase, part).argmax(dim=1) for part in parts])

    def as_inputs(self, features: Tensor) -> Tensor:
        """The `features` on the model's device, and in its precision if it needs that."""
        own = next(self.parameters(), self.trained.float())
        return features.to(own.device) if self.takes_doubles else features.to(own)

    def fit(self, features: Any, costs: Any, maximize: bool = False, seed: int = 0) -> Self:
        """Learn afresh from two tables: DataFrames indexed by id, or files with the ids first.

        Args:
            features: A column for each feature. One of words, or of the dtype `category`, is
                categorical.
            costs: A column for each algorithm.
            maximize: Whether higher values are better.
            seed: It decides the first weights and the minibatches.

        Returns:
            The selector itself, now with those tables' features and algorithms.

        Raises:
            InputError: If an id is in only one table, a cost is missing, or a cell is no number.

        Example:
            >>> import hybrid_sched as hs
            >>> import pandas as pd
            >>> features = pd.DataFrame({"size": range(40)})
            >>> costs = pd.DataFrame({"exact": features["size"] ** 2, "greedy": 400})
            >>> model = hs.create_model("tabular_selector").fit(features, costs)
            >>> model.select(pd.DataFrame({"size": [3, 35]}))
            ['exact', 'greedy']
        """
        inputs = Columns.of_features(opened(features, "features"))
        table = joined(inputs, Columns.of_numbers(opened(costs, "costs")), maximize)
        names = {"algorithms": table.algorithms, "feature_names": table.feature_names}
        with torch.random.fork_rng(devices=[]):
            torch.default_generator.manual_seed(seed_number("seed", seed))
            fresh = type(self)(**self.settings | names).to(self.trained.device)
            train = fresh.trainer(self.plan, seed)
        with one_thread():
            vars(self).update(vars(train(table)))
        return self

    def fit_table(
        self,
        table: SelectionTable,
        steps: int | None = None,
        optimizer: Callable[[Iterator[nn.Parameter]], Optimizer] | None = None,
    ) -> Self:
        """Train from the present weights, without Lightning.

        A model that is trained already is fine-tuned. If it has a `tuning_rate`, that takes a few
        small steps. Any other follows its `plan`, but by default only if a trial on held-out rows
        shows a gain; otherwise it stays as it is.

        Args:
            table: The training rows, as from `labelled_table`.
            steps: Generations or gradient steps for each phase; by default those of `plan`.
            optimizer: What makes an optimizer from parameters; by default that of `plan`.

        Returns:
            The selector itself.

        Raises:
            InputError: If the table's features or algorithms are not the model's.
        """
        self.check_table(table)
        plan, tunes = self.plan, bool(self.trained) and optimizer is None
        if optimizer is not None:
            plan = Plan(optimizer, "steps", plan.steps)
        elif tunes and self.tuning_rate is not None:
            few = min(tuning_steps(len(table)), plan.steps)
            plan = Plan(partial(torch.optim.Adam, lr=self.tuning_rate), "steps", few)
        elif tunes and steps is None and not self._would_gain(table):
            return self
        with one_thread():
            return self.trainer(plan if steps is None else replace(plan, steps=steps))(table)

    def trainer(self, plan: Plan, seed: int = 0) -> Callable[[SelectionTable], Self]:
        """What trains it on a table by a `plan` and `seed`. Threads may run many at once."""
        optimizers = {
            phase: plan.optimizer(part.parameters()) for phase, part in self.stages().items()
        }

        def train(table: SelectionTable) -> Any:
            self.check_table(table)
            table = table.to(self.trained.device)
            self.adapt(table, seed)
            for phase, optimizer in optimizers.items():
                minimise(self.objective(phase, table), optimizer, plan, range(plan.steps))
            self.trained.fill_(True)
            earlier = getattr(self, "card", {}).get("trained_on", ())
            self.card = {"trained_on": sketch(table.features, earlier)}  # old scores no longer hold
            return self

        return train

    def _would_gain(self, table: SelectionTable) -> bool:
        """Whether training further lowers the cost of held-out rows by over its standard error."""
        if len(table) < TRIAL_FOLDS:
            return False
        fold = torch.randperm(len(table), generator=torch.Generator().manual_seed(0)) % TRIAL_FOLDS
        picks = self.picks(table.features).cpu()
        before = table.cost_of(picks)
        for number in range(TRIAL_FOLDS):
            trial = deepcopy(self).fit_table(table.rows(fold != number), self.plan.steps)
            picks[fold == number] = trial.picks(table.features[fold == number]).cpu()
        gain = before - table.cost_of(picks)
        return bool(gain.mean() > gain.std() / len(gain) ** 0.5)

    def check_table(self, table: SelectionTable) -> None:
        """Refuse a `table` whose columns are not this model's, in order."""
        for what in ("algorithms", "feature_names"):
            if (own := getattr(self, what)) != (given := getattr(table, what)):
                raise InputError(f"The model's {what} are {own}, but the table's are {given}.")

    def select(self, instances: Any) -> list[str]:
        """Name the algorithm to run on each instance.

        Args:
            instances: Shops; or a DataFrame or file with a row each, and named features.

        Returns:
            The names, in the instances' order.

        Raises:
            InputError: If it is untrained, or a feature is missing.
        """
        return [self.algorithms[pick] for pick in self.picks(self.inputs_of(instances)).tolist()]

    def select_rules(self, shops: Iterable[Any], objective: str | None = None) -> list[str]:
        """Name the dispatch rule to run on each of the general `shops`, for that `objective`."""
        self.check_trained()
        if not self.for_general_shops:
            raise InputError("This selector was not trained on general shops, as shop_selector is.")
        picks = self.picks(features(shops, SHOP_FEATURES, objective))
        return [self.algorithms[pick] for pick in picks.tolist()]

    def check_trained(self) -> None:
        """Refuse to go on with the first, random weights."""
        if not self.trained:
            raise InputError(
                "This selector is untrained, so its picks would be arbitrary. "
                "Train it, or load a trained one with load_model."
            )

    def inputs_of(self, instances: Any) -> Tensor:
        """The features of the `instances`. A table's columns are found by name."""
        self.check_trained()
        if hasattr(instances, "columns") or isinstance(instances, str | PathLike):
            instances = Columns.for_model(instances, self.feature_names)
        if isinstance(instances, Columns):
            return torch.from_numpy(instances.values)
        if not (self.for_flow_shops or self.for_general_shops):
            raise InputError("This selector was fitted to a table, so give it a DataFrame or file.")
        return features(instances, self.feature_names)


class _Surprise(Loss):
    """Minus the log of the chance that a softmax of the scores picks a best algorithm."""

    def __init__(self, selector: Selector, table: SelectionTable) -> None:
        super().__init__()
        self.selector = selector
        self._features = selector.as_inputs(table.features)
        self._log_best = table.best.float().log()

    def forward(self) -> Tensor:
        scores: Tensor = self.selector(self._features)
        return -(scores.log_softmax(dim=1) + self._log_best).logsumexp(dim=1).mean()
