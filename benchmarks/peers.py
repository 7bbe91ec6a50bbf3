"""Both problems in general solvers. Each function gives its best objective, or inf for none.

OR-Tools and highspy each bring a HiGHS of their own, so every call has its own process. Building
the model does not count against a peer's time.
"""

import math
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import numpy as np

from hybrid_sched.budget import cores

CENTS = 100
"""CP-SAT needs whole numbers, and the Braun times have two decimals that matter."""


def run(peer, problem, seconds):
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(peer, problem, seconds).result()


def shop_cp_sat(shop, seconds):
    """Only on-time jobs are placed, and the second stage is one resource of several units."""
    from ortools.sat.python import cp_model

    model, first, second, on_time = cp_model.CpModel(), [], [], []
    for a, b, d in shop.ticks.T.tolist():
        if a + b <= d:
            on_time.append(model.new_bool_var(""))
            starts = model.new_int_var(0, d - a - b, ""), model.new_int_var(a, d - b, "")
            model.add(starts[1] >= starts[0] + a)
            for stage, start, time in zip((first, second), starts, (a, b), strict=True):
                stage.append(
                    model.new_optional_fixed_size_interval_var(start, time, on_time[-1], "")
                )
    model.add_no_overlap(first)
    model.add_cumulative(second, [1] * len(second), shop.machines)
    model.minimize(len(shop) - sum(on_time))
    solver = _cp_sat(model, seconds)
    return solver.objective_value if solver else math.inf


def shop_pyjobshop(shop, seconds):
    from pyjobshop import Model

    model = Model()
    stages = model.add_machine(), model.add_renewable(shop.machines)
    for a, b, d in shop.ticks.T.tolist():
        job = model.add_job(due_date=d)
        first, second = model.add_task(job), model.add_task(job)
        model.add_mode(first, stages[0], a)
        model.add_mode(second, stages[1], b, demands=1)
        model.add_end_before_start(first, second)
    model.set_objective(weight_tardy_jobs=1)
    return model.solve(time_limit=seconds, display=False, num_workers=cores()).objective


def load_cp_sat(load, seconds):
    from ortools.sat.python import cp_model

    model, times = cp_model.CpModel(), np.rint(load.times * CENTS).astype(int)
    chosen = np.array([[model.new_bool_var("") for _ in row] for row in times])
    makespan = model.new_int_var(0, int(times.min(axis=1).sum()), "")
    for row in chosen:
        model.add_exactly_one(row.tolist())
    for column, time in zip(chosen.T, times.T, strict=True):
        model.add(cp_model.LinearExpr.weighted_sum(column.tolist(), time.tolist()) <= makespan)
    model.minimize(makespan)
    solver = _cp_sat(model, seconds)
    return _makespan(load, np.vectorize(solver.value)(chosen)) if solver else math.inf


def load_highs(load, seconds):
    import highspy

    model, times = highspy.Highs(), load.times / load.least.mean()
    model.silent()
    for name, value in {
        "time_limit": float(seconds),
        "threads": cores(),
        "mip_rel_gap": 0.0,
    }.items():
        model.setOptionValue(name, value)
    chosen, makespan = model.addBinaries(*times.shape), model.addVariable()
    model.addConstrs(model.qsum(row) == 1 for row in chosen)
    model.addConstrs(model.qsum(column) <= makespan for column in (chosen * times).T)
    model.minimize(makespan)
    return _makespan(load, model.vals(chosen)) if model.getSolution().value_valid else math.inf


def load_pyjobshop(load, seconds):
    from pyjobshop import Model

    model = Model()
    machines = [model.add_machine() for _ in load.machines]
    for row in np.rint(load.times * CENTS).astype(int).tolist():
        task = model.add_task()
        for machine, time in zip(machines, row, strict=True):
            model.add_mode(task, machine, time)
    return model.solve(time_limit=seconds, display=False, num_workers=cores()).objective / CENTS


def _cp_sat(model, seconds):
    from ortools.sat.python import cp_model

    solver = cp_model.CpSolver()
    solver.parameters.max_time_in_seconds, solver.parameters.num_workers = seconds, cores()
    return solver if solver.solve(model) in (cp_model.OPTIMAL, cp_model.FEASIBLE) else None


def _makespan(load, chosen):
    return load.loads(chosen.argmax(axis=1)).max()


FLOW_SHOP = {"CP-SAT": shop_cp_sat, "PyJobShop": shop_pyjobshop}
ASSIGNMENT = {"CP-SAT": load_cp_sat, "PyJobShop": load_pyjobshop, "HiGHS": load_highs}
