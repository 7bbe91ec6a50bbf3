"""Training the RBF and Hopfield cascade on one assignment instance."""

from collections.abc import Mapping
from hashlib import sha256
from typing import Any

import torch

from hybrid_sched.assignment.batch import LoadBatch
from hybrid_sched.assignment.bounds import best_bound
from hybrid_sched.assignment.heuristics import min_min
from hybrid_sched.assignment.problem import AssignmentProblem
from hybrid_sched.assignment.results import checked_result
from hybrid_sched.budget import Budget
from hybrid_sched.io.text import text_table
from hybrid_sched.nn.hopfield.cascade import RBFHopfield
from hybrid_sched.nn.hopfield.training import CascadeCost
from hybrid_sched.nn.loss import Loss
from hybrid_sched.plot.shares import shares_chart

from .phased import PhasedModule
from .run import Run

MAX_LOAD_CURVES = 16


class CascadeModule(PhasedModule):
    model: RBFHopfield

    def __init__(
        self, model: RBFHopfield, problem: AssignmentProblem, batch: LoadBatch, run: Run
    ) -> None:
        super().__init__(model, {"cascade": model}, run.plan)
        self.problem, self.batch, self.run = problem, batch, run

    def loss(self) -> Loss:
        self.batch = self.batch.to(self.device)
        budget = Budget(self.plan.steps)
        return CascadeCost(self.model, self.batch, self.batch.prices(budget), budget, self.run.seed)

    @torch.no_grad()
    def after_steps(self) -> None:
        """Log the best assignment seen, and draw the soft state of the best restart."""
        model, problem, objective = self.model, self.problem, self.model.settings["objective"]
        loads = problem.loads(model.assignment())
        self.report("best", {"cost": problem.cost(model.assignment(), objective)})
        self.report(
            "load", {str(k): load for k, load in enumerate(loads[:MAX_LOAD_CURVES].tolist())}
        )
        shares = model.shares(model())
        leader = shares[self.batch.cost(self.batch.loads(shares), objective).argmin()]
        chart = shares_chart(leader.double().cpu().numpy(), loads, problem.ideal_load)
        for board in self.run.boards:
            board.add_figure("assignment", chart, self.steps_done, False)


class CascadeTask:
    """Creating the task checks its config; calling it does the work."""

    def __init__(self, config: Mapping[str, Any], resumed: Mapping[str, Any] | None = None) -> None:
        self.run = Run(config, resumed, validates=False)
        self.problem = self.run.data(AssignmentProblem, "data=table1, data=random or data=file")
        jobs, machines = self.problem.times.shape
        self.model = self.run.model(RBFHopfield, jobs=jobs, machines=machines)

    def __call__(self) -> float:
        """Train and save. Returns the cost of the best assignment."""
        times = self.problem.times.tobytes() + self.problem.busy_until.tobytes()
        with self.run.started(sha256(times).hexdigest()):
            return self._train()

    def _train(self) -> float:
        run, model, problem = self.run, self.model, self.problem
        objective, afresh = model.settings["objective"], run.config["init_from"] is None
        batch = model.prepare(problem, run.seed) if afresh else model.carry_on(problem)
        run.fit(CascadeModule(model, problem, batch, run), watch="best/cost")

        prices, machine = batch.prices(Budget())[0, :, 0].numpy(), model.assignment()
        bound = best_bound(problem, objective, prices)
        result = checked_result(problem, "rbf_hopfield", objective, machine, bound)
        loads = problem.loads(machine)
        baseline = problem.cost(min_min(problem), objective)
        scores = {"objective": result.objective, "bound": result.bound, "min_min": baseline}
        run.finish(model, scores | {"loads": loads.tolist(), "assignment": machine.tolist()})
        rows = zip(["Network", "Lower bound", "Min-Min"], scores.values(), strict=True)
        headings = [f"{len(problem):,} jobs on {len(loads):,} machines", objective]
        print(text_table(headings, [[name, f"{value:,.3f}"] for name, value in rows]))
        print(f"\nLoads: {', '.join(f'{load:.10g}' for load in loads)}\nSaved in {run.folder}")
        return result.objective
