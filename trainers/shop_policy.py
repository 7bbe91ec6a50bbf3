"""Training any policy for the general shop, and testing it beside the rules and the search."""

import sys
from collections.abc import Mapping
from typing import Any

import torch
from torch import nn
from torch.utils.data import DataLoader

from hybrid_sched.compute import repeatable
from hybrid_sched.env.rollout import check_policy
from hybrid_sched.learning import Algorithm, ShopMix
from hybrid_sched.learning.comparison import Comparison, Scores
from hybrid_sched.learning.steps import train_step
from hybrid_sched.nn.loss import step_seed
from hybrid_sched.optim.plan import Plan
from hybrid_sched.selection.metrics import relative_cost
from hybrid_sched.selection.summaries import kinds_summary
from hybrid_sched.zoo.cards import own_record, write_policy_card

from .phased import PhasedModule
from .provenance import fingerprint, record_own_shops
from .run import Run
from .tools import section

CURVES = ("cost", "single_best_cost", "oracle_cost", "search_cost")


class ShopPolicyModule(PhasedModule):
    """A Lightning step is a step of the algorithm. Each device draws shops of its own."""

    def __init__(
        self, model: nn.Module, plan: Plan, algorithm: Algorithm, data: ShopMix, val: Comparison
    ) -> None:
        super().__init__(model, {"policy": model}, plan)
        self.algorithm, self.data, self.val = algorithm, data, val

    def train_dataloader(self) -> DataLoader[Any]:
        """It gives the steps' numbers, from which their shops follow."""
        return _loader(self.span)

    def val_dataloader(self) -> DataLoader[Any]:
        return _loader(range(1))

    def training_step(self, step: int) -> None:
        optimizer = self.trainer.optimizers[0]
        self.plan.set_rate(optimizer, step)
        number = step * self.trainer.world_size + self.global_rank
        torch.manual_seed(step_seed(self.seed, number))  # for any dropout, also after resuming
        with repeatable(self.device):  # each of DDP's processes has a switch of its own
            figures = train_step(
                self.model,
                optimizer,
                self.algorithm,
                self.data,
                number,
                self.seed,
                self.gradients,
            )
        named = {f"train/{name}": value for name, value in figures.items()}
        self.log_dict(named | {"step": step + 1.0}, on_step=True, on_epoch=False, batch_size=1)

    def validation_step(self, _: int) -> None:
        with self.in_full_precision():
            self.report("val", self.validated(self.phase))

    def validated(self, phase: str) -> Mapping[str, float]:
        return _figures(self.val.scores(self.val.costs(self.model, self.device)))


class ShopPolicyTask:
    """Creating the task checks its config; calling it does the work."""

    def __init__(self, config: Mapping[str, Any], resumed: Mapping[str, Any] | None = None) -> None:
        self.run = run = Run(config, resumed, shares_data=True)
        self.data = run.data(ShopMix, "data=ffsp, data=plants or data=mix")
        self.algorithm = run.built("algorithm", Algorithm, "an algorithm, such as reinforce")
        self.model = run.model(nn.Module)
        check_policy(self.model)
        self.data.split_own(seen=own_record(self.model))
        with section("optimizer"):
            self.algorithm.check(run.plan.optimizer(self.model.parameters()))

    def __call__(self) -> float:
        """Train, test and save. Returns the validation cost, as a share of the best rule's."""
        with self.run.started(fingerprint(self.data)):
            return self._train()

    def _train(self) -> float:
        run, model = self.run, self.model
        print("Running the rules and the search, to compare with", file=sys.stderr)
        val = Comparison(self.data.fixed("val"), run.device)
        charts = {name: ["Multiline", [f"val/{name}/{c}" for c in CURVES]] for name in val.kinds}
        for board in run.boards:
            board.add_custom_scalars({"val": charts})
        run.fit(ShopPolicyModule(model, run.plan, self.algorithm, self.data, val), watch="val/cost")

        test = Comparison(self.data.fixed("test"), run.device)
        scores = {
            split: shops.scores(shops.costs(model, run.device))
            for split, shops in {"val": val, "test": test}.items()
        }
        earlier = own_record(model)
        write_policy_card(model, run.config["command"], self.data.settings, scores["test"])
        record_own_shops(model, self.data, earlier)
        metrics = {
            f"{split}/{k}": v for split in scores for k, v in _figures(scores[split]).items()
        }
        run.finish(model, metrics)
        print(kinds_summary(scores["test"], "Test set"))
        print(run.closing_words)
        return metrics["val/cost"]


def _figures(scores: Scores) -> dict[str, float]:
    by_kind = {f"{name}/{curve}": kind[curve] for name, kind in scores.items() for curve in CURVES}
    return {"cost": relative_cost(scores)} | by_kind


def _loader(numbers: Any) -> DataLoader[Any]:
    return DataLoader(numbers, batch_size=None)
