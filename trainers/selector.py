"""Training and testing a selector."""

import sys
from collections.abc import Mapping
from typing import Any

from hybrid_sched.flowshop.dataset import SuiteSplits
from hybrid_sched.nn import Selector
from hybrid_sched.nn.objective import Objective
from hybrid_sched.optim.plan import Plan
from hybrid_sched.plot.picks import picks_chart
from hybrid_sched.selection.metrics import score, summary
from hybrid_sched.selection.table import SelectionTable
from hybrid_sched.zoo.cards import write_card

from .data import WholeBatches
from .run import Run
from .staged import StagedModule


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
        self.data = self.run.data(SuiteSplits, "data=suite")
        algorithms, names = list(self.data.algorithms), list(self.data.feature_names)
        self.model = self.run.model(Selector, algorithms=algorithms, feature_names=names)

    def __call__(self) -> float:
        """Train, test and save. Returns the mean cost on the validation set."""
        run, model = self.run, self.model
        print("Generating and labelling flow shops", file=sys.stderr)
        tables = self.data.tables(run.device)
        run.start()
        single_best = tables["train"].single_best
        data = WholeBatches(tables["train"], tables["val"])
        run.fit(SelectorModule(model, run.plan, single_best), data, watch="val/hit_rate")
        model.trained.fill_(True)

        picks = {split: model.picks(table.features).cpu() for split, table in tables.items()}
        scores = {split: score(tables[split], picks[split], single_best) for split in picks}
        metrics = {
            f"{split}/{name}": scores[split][name] for split in scores for name in scores[split]
        }
        test, baseline = tables["test"], model.algorithms[single_best]
        chart = picks_chart(test.algorithms, picks["test"].numpy(), test.best.numpy())
        run.logger.experiment.add_figure("test/picks", chart, close=False)
        write_card(model, tables, scores["test"], run.config["data"], run.config["command"])
        run.finish(model, metrics | {"single_best": baseline})
        print(summary(scores["test"], f"Test set, {len(test):,} flow shops", baseline))
        print(f"\nSaved in {run.folder}")
        return scores["val"]["cost"]
