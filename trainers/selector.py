"""Training and testing a selector."""

import sys
from collections.abc import Mapping
from typing import Any

import torch
from hydra.utils import instantiate

from hybrid_sched.errors import InputError
from hybrid_sched.nn import Selector
from hybrid_sched.nn.objective import Objective
from hybrid_sched.plot.picks import picks_chart
from hybrid_sched.selection.metrics import score, summary
from hybrid_sched.selection.table import SelectionTable
from hybrid_sched.zoo.registry import create_model

from .data import SuiteData
from .run import Run, section
from .staged import Plan, StagedModule


class SelectorModule(StagedModule):
    model: Selector

    def __init__(self, model: Selector, plan: Plan, single_best: int) -> None:
        super().__init__(model, model.stages(), plan)
        self.single_best = single_best

    def objective(self, batch: SelectionTable) -> Objective:
        return self.model.objective(self.stage, batch)

    def validation_step(self, batch: SelectionTable) -> None:
        picks = self.model.picks(batch.features, self.stage)
        self.report("val", score(batch, picks, self.single_best))


class SelectorTask:
    """Creating the task checks its config; calling it does the work."""

    def __init__(self, config: Mapping[str, Any], resume: bool = False) -> None:
        self.run = Run(config, resume)
        with section("data"):
            self.data: SuiteData = instantiate(config["data"], _partial_=True, _convert_="all")(
                device=self.run.device
            )
        torch.manual_seed(self.run.seed)
        with section("model"):
            columns = {"algorithms": self.data.algorithms, "feature_names": self.data.feature_names}
            model = create_model(**config["model"], **columns)
            if not isinstance(model, Selector):
                raise InputError(f"{type(model).__name__} is not a Selector.")
        self.model = model

    def __call__(self) -> float:
        """Train, test and save. Returns the mean cost on the validation set."""
        run, model, data = self.run, self.model, self.data
        print("Generating and labelling flow shops", file=sys.stderr)
        data.setup("fit")
        run.start()
        single_best = data.tables["train"].single_best
        run.fit(SelectorModule(model, run.plan, single_best), data, watch="val/hit_rate")
        model.trained.fill_(True)

        picks = {split: model.picks(table.features).cpu() for split, table in data.tables.items()}
        scores = {split: score(data.tables[split], picks[split], single_best) for split in picks}
        metrics = {
            f"{split}/{name}": scores[split][name] for split in scores for name in scores[split]
        }
        test, baseline = data.tables["test"], model.algorithms[single_best]
        chart = picks_chart(test.algorithms, picks["test"].numpy(), test.best.numpy())
        run.logger.experiment.add_figure("test/picks", chart, close=False)
        run.finish(model, metrics | {"single_best": baseline})
        print(summary(scores["test"], f"Test set, {len(test):,} flow shops", baseline))
        print(f"\nSaved in {run.folder}")
        return scores["val"]["cost"]
