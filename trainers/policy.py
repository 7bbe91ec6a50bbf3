"""Evolving a dispatch policy, and testing it beside the 20 heuristics and the search."""

import sys
from collections.abc import Mapping, Sequence
from typing import Any

import torch

from hybrid_sched.compute import Device
from hybrid_sched.errors import InputError, whole_number
from hybrid_sched.flowshop.dataset import SuiteSplits, labelled_table
from hybrid_sched.flowshop.problem import FlowShopProblem
from hybrid_sched.nn import DispatchPolicy
from hybrid_sched.nn.loss import Loss
from hybrid_sched.nn.policies.training import TardyShare, tardy_shares
from hybrid_sched.selection.metrics import Tally
from hybrid_sched.selection.summaries import policy_summary
from hybrid_sched.solver import solve
from hybrid_sched.zoo.cards import own_record, write_card

from .phased import PhasedModule
from .provenance import fingerprint, record_own_shops
from .run import Run

SEARCH_STEPS = 100
CURVES = ("cost", "single_best_cost", "oracle_cost", "search_cost")

Shops = Sequence[FlowShopProblem]


class Baselines:
    """Some shops, with the shares of tardy jobs that a policy is measured against."""

    def __init__(self, shops: Shops, heuristics: Sequence[str], device: Device) -> None:
        self.shops, self.table = shops, labelled_table(shops, heuristics, device)
        found = solve(shops, "search", iterations=SEARCH_STEPS)
        self.search = float(torch.tensor([r.objective / len(r.problem) for r in found]).mean())

    def scores(self, model: DispatchPolicy, single_best: int) -> dict[str, float]:
        tally = Tally(single_best)
        tally.add_costs(self.table, tardy_shares(model, self.shops))
        return tally.scores() | {"search_cost": self.search}


class PolicyModule(PhasedModule):
    model: DispatchPolicy

    def __init__(self, model: DispatchPolicy, run: Run, train: Shops, val: Baselines) -> None:
        super().__init__(model, {"policy": model}, run.plan)
        self.shops, self.val, self.jobs = train, val, run.config["batch_jobs"]

    def loss(self) -> Loss:
        return TardyShare(self.model, self.shops, self.jobs, self.seed)

    def validated(self, phase: str) -> Mapping[str, float]:
        return self.val.scores(self.model, self.val.table.single_best)


class PolicyTask:
    """Creating the task checks its config; calling it does the work."""

    def __init__(self, config: Mapping[str, Any], resumed: Mapping[str, Any] | None = None) -> None:
        self.run = Run(config, resumed)
        if not self.run.evolves:
            raise InputError("A count of tardy jobs has no gradient. Use optimizer=es or ga.")
        whole_number("batch_jobs", config["batch_jobs"], most=10**7)
        self.data = self.run.data(SuiteSplits, "data=suite")
        if self.data.dataset is not None:
            raise InputError(
                "A policy needs no labels, and draws shops like those itself. Drop data.path=."
            )
        self.model = self.run.model(DispatchPolicy)
        self.data.split_own(seen=own_record(self.model))

    def __call__(self) -> float:
        """Train, test and save. Returns the share of tardy jobs on the validation set."""
        with self.run.started(fingerprint(self.data)):
            return self._train()

    def _train(self) -> float:
        run, model = self.run, self.model
        print("Running the heuristics and the search, to compare with", file=sys.stderr)
        shops = self.data.shops()
        val, test = (
            Baselines(shops[split], self.data.algorithms, run.device) for split in ("val", "test")
        )
        lines = [f"val/{name}" for name in CURVES]
        for board in run.boards:
            board.add_custom_scalars_multilinechart(lines, "val", "tardy share")
        run.fit(PolicyModule(model, run, shops["train"], val), watch="val/cost")
        model.trained.fill_(True)

        single_best = val.table.single_best
        scores = {"val": val.scores(model, single_best), "test": test.scores(model, single_best)}
        baseline, counts = val.table.algorithms[single_best], {s: len(shops[s]) for s in shops}
        earlier = own_record(model)
        write_card(
            model, run.config["command"], self.data.settings, counts, baseline, scores["test"]
        )
        record_own_shops(model, self.data, earlier)
        metrics = {f"{split}/{k}": v for split in scores for k, v in scores[split].items()}
        run.finish(model, metrics | {"single_best": baseline})
        print(policy_summary(scores["test"], f"Test set, {counts['test']:,} flow shops", baseline))
        print(run.closing_words)
        return metrics["val/cost"]
