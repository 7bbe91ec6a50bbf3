"""Cross-validating a selector on a user's tables, then fitting it to all their rows."""

import sys
from collections.abc import Mapping
from typing import Any

import torch

from hybrid_sched.errors import InputError
from hybrid_sched.nn import Selector
from hybrid_sched.nn.loss import Loss
from hybrid_sched.nn.selectors.validation import held_out_picks
from hybrid_sched.optim.plan import Plan
from hybrid_sched.selection.metrics import gap_interval, score
from hybrid_sched.selection.summaries import table_summary
from hybrid_sched.selection.table import SelectionTable
from hybrid_sched.selection.tasks import FoldedTable
from hybrid_sched.zoo.cards import write_card

from .phased import PhasedModule
from .run import Run

QUARTER_SEED = 0x9E3779B9
"""Unlike any `data.seed` that is typed, so that the validation rows are no fold."""


class TableModule(PhasedModule):
    model: Selector

    def __init__(self, model: Selector, plan: Plan, table: SelectionTable) -> None:
        super().__init__(model, model.stages(), plan)
        self.table = table

    def loss(self) -> Loss:
        return self.model.objective(self.phase, self.table.to(self.device))

    def after_steps(self) -> None:
        table = self.table.rows(slice(None, None, 1 + len(self.table) // 500))
        picks = self.model.picks(table.features, self.phase).cpu()
        self.report("train", score(table, picks, self.table.single_best))


class TabularTask:
    """Creating the task checks its config and reads the tables; calling it does the work."""

    def __init__(self, config: Mapping[str, Any], resumed: Mapping[str, Any] | None = None) -> None:
        self.run = Run(config, resumed, validates=False)
        if config["init_from"] is not None:
            raise InputError("init_from= may have seen the rows that test it, so tables refuse it.")
        self.data = self.run.data(FoldedTable, "data=tables or data=aslib")
        algorithms, names = list(self.data.table.algorithms), list(self.data.table.feature_names)
        self.model = self.run.model(Selector, algorithms=algorithms, feature_names=names)

    def __call__(self) -> float:
        """Returns the mean cost on a quarter of the rows, drawn apart from the folds."""
        with self.run.started(self.data.table.fingerprint()):
            return self._train()

    def _train(self) -> float:
        run, model, table = self.run, self.model.to(self.run.device), self.data.table
        folds = [self.data.fold == number for number in self.data.fold.unique()]
        quarter = (
            torch.randperm(len(table), generator=torch.Generator().manual_seed(QUARTER_SEED)) % 4
            == 0
        )
        print(f"Cross-validating on {len(folds)} folds", file=sys.stderr)
        *tested, validated = held_out_picks(model, table, [*folds, quarter], run.plan, run.seed)
        pooled = table.rows(torch.cat([fold.nonzero()[:, 0] for fold in folds]))
        picks = torch.cat(tested, dim=1)
        test, val = score(pooled, *picks), score(table.rows(quarter), *validated)
        test["gap_closed_low"], test["gap_closed_high"] = gap_interval(pooled, *picks)

        model.adapt(table.to(run.device), run.seed)
        run.fit(TableModule(model, run.plan, table), watch="train/gap_closed")
        model.trained.fill_(True)
        shown, baseline = self._as_given(test), table.algorithms[table.single_best]
        about: dict[str, Any] = {"folds": len(folds), "maximize": self.data.maximize}
        write_card(model, run.config["command"], about, {"rows": len(table)}, baseline, shown)
        splits = {"test": shown, "val": self._as_given(val)}
        metrics = {f"{s}/{k}": v for s, scores in splits.items() for k, v in scores.items()}
        run.finish(model, metrics | {"single_best": baseline, "maximize": self.data.maximize})
        print(table_summary(shown, len(table), baseline, **about))
        print(f"\nFitted to all the rows, and saved in {run.folder}")
        return val["cost"]

    def _as_given(self, scores: Mapping[str, float]) -> dict[str, float]:
        """With the user's own sign."""
        sign = -1 if self.data.maximize else 1
        return {k: sign * v if k.endswith("cost") else v for k, v in scores.items()}
