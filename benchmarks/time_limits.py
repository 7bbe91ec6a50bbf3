"""How closely each method keeps its `time_limit`, once loaded, and what it has found by then."""

import time

import hybrid_sched as hs

SIZES = [(512, 16), (3000, 100), (20_000, 100), (80_000, 100)]
LIMITS = (0.1, 1, 3)
METHODS = ("search", "hopfield", "rbf_hopfield")

if __name__ == "__main__":
    for method in METHODS:
        hs.solve(hs.generate_assignments()[0], method, iterations=2)
    print("| Jobs × machines | Method |", *(f"{limit} s |" for limit in LIMITS))
    print("| --- " * (2 + len(LIMITS)) + "|")
    for jobs, machines in SIZES:
        (problem,) = hs.generate_assignments(1, jobs, machines, "machine_correlated", seed=2027)
        greedy = hs.solve(problem, "min_min").objective
        for method in METHODS:
            cells = []
            for limit in LIMITS:
                fresh, start = hs.AssignmentProblem(problem.times), time.perf_counter()
                found = hs.solve(fresh, method, time_limit=limit).objective
                cells.append(f"{time.perf_counter() - start:.2f} s, {found / greedy - 1:+.0%} |")
            print(f"| {jobs:,} × {machines} | `{method}` |", *cells, flush=True)
