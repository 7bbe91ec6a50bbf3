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
from hybrid_sched.selection.metrics import score
from hybrid_sched.selection.summaries import table_summary
from hybrid_sched.selection.table import SelectionTable
from hybrid_sched.selection.tasks import FoldedTable
from hybrid_sched.zoo.cards import write_card

from .phased import PhasedModule
from .run import Run

QUARTER_SEED = 0x9E3779B9
"""Unlike any `data.seed` that is typed, so that the validation rows are no fold."""

_SIGNED = ("cost", "single_best_cost", "oracle_cost")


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
        data, folds = self.data, [self.data.fold == number for number in self.data.fold.unique()]
        random = torch.Generator().manual_seed(QUARTER_SEED)
        groups = int(data.group.max()) + 1
        quarter = (torch.randperm(groups, generator=random) % 4 == 0)[data.group]
        print(f"Cross-validating on {len(folds)} folds", file=sys.stderr)
        *tested, validated = held_out_picks(model, table, [*folds, quarter], run.plan, run.seed)
        in_order = torch.cat([fold.nonzero()[:, 0] for fold in folds]).argsort()
        picks, single_best = torch.cat(tested, dim=1)[:, in_order]
        splits = {
            "test": self._as_given(data.scores(picks, single_best, interval=True)),
            "val": self._as_given(data.rows(quarter).scores(*validated)),
        }
        about = {"folds": len(folds), "maximize": data.maximize, "groups": groups}
        about["single_best_varies"] = bool((single_best != table.single_best).any())
        if data.standard is not None:
            splits["standard"] = self._as_given(data.standard_scores(picks))

        model.adapt(table.to(run.device), run.seed)
        run.fit(TableModule(model, run.plan, table), watch="train/gap_closed")
        model.trained.fill_(True)
        baseline, card = (
            table.algorithms[table.single_best],
            about | {"standard": splits.get("standard")},
        )
        write_card(
            model, run.config["command"], card, {"rows": len(table)}, baseline, splits["test"]
        )
        metrics = {f"{s}/{k}": v for s, scores in splits.items() for k, v in scores.items()}
        run.finish(model, metrics | {"single_best": baseline} | about)
        print(table_summary(splits["test"], len(table), baseline, card))
        print(f"\nFitted to all the rows, and saved in {run.folder}")
        return self._as_given(splits["val"])["cost"]

    def _as_given(self, scores: Mapping[str, float]) -> dict[str, float]:
        """With the user's own sign; and applied to that, with ours again."""
        sign = -1 if self.data.maximize else 1
        return {k: sign * v if k in _SIGNED else v for k, v in scores.items()}
