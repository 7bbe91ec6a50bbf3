"""The two Hopfield networks beside their baselines.

Usage: python benchmarks/assignment.py [FOLDER_OF_PUBLIC_DATA]
"""

import sys
from pathlib import Path

import numpy as np
import torch
from instances import published
from timing import medians, seconds

import hybrid_sched as hs
from hybrid_sched.assignment.generator import KINDS
from hybrid_sched.assignment.sources import table1
from hybrid_sched.methods.networks import TRAINING_STEPS

SEED = 2027
NOISE_LEVELS = (0.05, 0.1, 0.2, 0.4, 0.8)


def objectives(problems, method, **settings):
    return np.array([result.objective for result in hs.solve(problems, method, **settings)])


def sampled(problem, evaluations, noise):
    """The best of many assignments that put each job on its fastest machine, seen with noise."""
    times = torch.tensor(problem.times, dtype=torch.float32)
    seen = times.log() + noise * torch.randn(evaluations, *times.shape)
    chosen = torch.zeros_like(seen).scatter_(2, seen.argmin(dim=2, keepdim=True), 1)
    return (chosen * times).sum(dim=1).amax(dim=1).min().item()


@torch.no_grad()
def untrained(problem):
    """The best of as many fresh cascades as training takes steps."""
    cascade, best = hs.create_model("rbf_hopfield", jobs=50, machines=5), np.inf
    for seed in range(TRAINING_STEPS):
        batch = cascade.prepare(problem, seed)
        best = min(best, problem.loads(cascade.remember(cascade(), batch).numpy()).max())
    return best


def small_instances():
    print("| 50 × 5 | `hopfield` | `rbf_hopfield` | Sufferage | Sampling | Untrained | Bound |")
    print("| --- " * 7 + "|")
    restarts = hs.create_model("rbf_hopfield", jobs=50, machines=5).settings["restarts"]
    for kind in KINDS:
        problems = hs.generate_assignments(20, kind=kind, seed=SEED)
        annealed = hs.solve(problems, "hopfield")
        samples = [
            [sampled(each, restarts * TRAINING_STEPS, noise) for each in problems]
            for noise in NOISE_LEVELS
        ]
        columns = [
            [result.objective for result in annealed],
            objectives(problems, "rbf_hopfield"),
            objectives(problems, "sufferage"),
            min(samples, key=np.mean),
            [untrained(each) for each in problems],
            [result.bound for result in annealed],
        ]
        greedy = objectives(problems, "min_min").mean()
        print(f"| `{kind}` |", *(f"{np.mean(c) / greedy - 1:+.1%} |" for c in columns), flush=True)


def table_1():
    costs = [
        hs.solve(table1(), "rbf_hopfield", objective="balance", seed=SEED + k) for k in range(20)
    ]
    print(f"\nTable 1: the optimum on {sum(each.objective == 17.5 for each in costs)} seeds of 20")


def batching():
    problems, found = hs.generate_assignments(1000, seed=SEED), {}
    ways = {
        "batch": lambda: objectives(problems, "hopfield"),
        "single": lambda: np.array([objectives([each], "hopfield")[0] for each in problems[:200]]),
    }
    took = medians(
        {
            name: lambda name=name: seconds(lambda: found.update({name: ways[name]()}))
            for name in ways
        },
        rounds=3,
    )
    print(
        f"\n1,000 instances: {took['batch']:.1f} s in one call, {5 * took['single']:.0f} s one by "
        f"one (from 200): {5 * took['single'] / took['batch']:.0f}×. Mean makespans of those 200: "
        f"{found['batch'][:200].mean():.2f} and {found['single'].mean():.2f}"
    )


def braun(data):
    problems, lp = published(data, "braun")
    print("\n| Braun | Over the LP bound | Seconds each | Bound under the LP's, at worst |")
    print("| --- " * 4 + "|")
    for method, limit in [
        ("hopfield", 1),
        ("hopfield", None),
        ("rbf_hopfield", 1),
        ("sufferage", None),
        ("min_min", None),
    ]:
        results = []
        took = seconds(
            lambda m=method, t=limit, r=results: r.extend(
                hs.solve(p, m, time_limit=t) for p in problems
            )
        )
        gap = np.mean([result.objective for result in results] / lp) - 1
        slack = 1 - np.min([result.bound for result in results] / lp)
        print(f"| `{method}` | {gap:.2%} | {took / len(lp):.2f} | {slack:.4%} |")


if __name__ == "__main__":
    torch.manual_seed(SEED)
    small_instances()
    table_1()
    batching()
    if sys.argv[1:]:
        braun(Path(sys.argv[1]))
