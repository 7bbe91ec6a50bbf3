"""Training and testing a selector for flow shops, or for general ones."""

import sys
from collections.abc import Mapping
from dataclasses import replace
from typing import Any, cast

from hybrid_sched.flowshop.dataset import SuiteSplits
from hybrid_sched.learning import LabelledMix
from hybrid_sched.nn import Selector
from hybrid_sched.nn.loss import Loss
from hybrid_sched.optim.plan import Plan
from hybrid_sched.plot.picks import picks_chart
from hybrid_sched.selection.metrics import Tally, score
from hybrid_sched.selection.sketch import sketch
from hybrid_sched.selection.summaries import rules_summary, summary
from hybrid_sched.zoo.cards import card_of, own_record, write_card

from .phased import PhasedModule
from .provenance import fingerprint, record_own_shops
from .run import Run

Splits = SuiteSplits | LabelledMix


class SelectorModule(PhasedModule):
    """On several devices, each takes its share of the rows, and their gradients are averaged."""

    model: Selector

    def __init__(self, model: Selector, plan: Plan, data: Splits, single_best: int) -> None:
        super().__init__(model, model.stages(), plan)
        self.data, self.single_best, self.streams = data, single_best, data.windows > 1

    def loss(self) -> Loss:
        turn = self.span.start * self.plan.reports // self.plan.steps
        self._table = self.data.window(turn).to(self.device)
        own = slice(self.global_rank, None, self.trainer.world_size)
        return self.model.objective(self.phase, self._table.rows(own))

    def after_steps(self) -> None:
        if self.trainer.world_size > 1:  # solved weights must follow from all the rows
            self.model.objective(self.phase, self._table).finish()

    def validated(self, phase: str) -> Mapping[str, float]:
        table = self.data.tables()["val"]
        return score(table, self.model.picks(table.features, phase).cpu(), self.single_best)


class SelectorTask:
    """Creating the task checks its config; calling it does the work."""

    def __init__(self, config: Mapping[str, Any], resumed: Mapping[str, Any] | None = None) -> None:
        self.run = Run(config, resumed, shares_data=True)
        self.data: Splits = self.run.data(cast(Any, Splits), "data=suite")
        algorithms, names = list(self.data.algorithms), list(self.data.feature_names)
        self.model = self.run.model(Selector, algorithms=algorithms, feature_names=names)
        self.data.split_own(seen=own_record(self.model))
        self.run.plan_for(self.data.training_shops)

    def __call__(self) -> float:
        """Train, test and save. Returns the mean cost on the validation set."""
        with self.run.started(fingerprint(self.data)):
            return self._train()

    def _train(self) -> float:
        run, model, data = self.run, self.model, self.data
        print("Preparing the shops", file=sys.stderr)
        data.tables(run.device)
        single_best = self._adapt()
        reports = min(max(run.plan.reports, data.windows), run.plan.steps)  # a turn for each window
        module = SelectorModule(model, replace(run.plan, reports=reports), data, single_best)
        run.fit(module, watch="val/hit_rate")
        model.trained.fill_(True)

        tallies = {split: Tally(single_best) for split in ("train", "val", "test")}
        seen = card_of(model).get("trained_on", [])
        for split, tally in tallies.items():
            for table in data.parts(split):
                tally.add(table, model.picks(table.features).cpu())
                seen = sketch(table.features, seen) if split == "train" else seen
        test, baseline = tallies["test"], model.algorithms[single_best]
        chart = picks_chart(model.algorithms, *test.by_algorithm())
        for board in run.boards:
            board.add_figure("test/picks", chart, close=False)
        counts = {split: tally.count for split, tally in tallies.items()}
        earlier = own_record(model)
        write_card(
            model, run.config["command"], data.settings, counts, baseline, test.scores(), seen
        )
        record_own_shops(model, data, earlier)
        metrics = {f"{s}/{k}": v for s, tally in tallies.items() for k, v in tally.scores().items()}
        run.finish(model, metrics | {"single_best": baseline})
        if model.for_general_shops:
            print(rules_summary(test.scores(), f"Test set, {test.count:,} shops", baseline))
        else:
            print(summary(test.scores(), f"Test set, {test.count:,} flow shops", baseline))
        print(run.closing_words)
        return metrics["val/cost"]

    def _adapt(self) -> int:
        """Fit the model's scales to the first window, and return the single best there."""
        table = self.data.window(0)
        self.model.adapt(table, self.run.seed)
        return table.single_best
