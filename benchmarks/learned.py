"""The pretrained flowshop_selector and dispatch_policy, on and off the paper's grid."""

from functools import partial

import numpy as np
import torch
from timing import medians, seconds

import hybrid_sched as hs
from hybrid_sched.flowshop.heuristics import label_picks

SEED, SINGLE_BEST = 2027, hs.HEURISTICS.index("all-emdd-makespan")
SELECTOR, POLICY = (
    hs.create_model(name, True) for name in ("flowshop_selector", "dispatch_policy")
)


def family(count, jobs=(10, 101), machines=(2, 6), sigma=0, correlated=False, ratio=(1, 1)):
    """Drawn here, apart from the generator of the models' training shops."""
    random, shops = np.random.default_rng(SEED), []
    for _ in range(count):
        n, m = random.integers(*jobs), random.integers(*machines)
        a, b = 50 * random.lognormal(0, sigma, (2, n)) if sigma else random.uniform(1, 100, (2, n))
        b = 0.7 * a + 0.3 * b if correlated else b
        a, b = np.ceil([a * np.exp(random.uniform(*np.log(ratio))), b * m])
        low, high = np.sort(random.choice([0.2, 0.4, 0.6, 0.8, 1], 2, replace=False))
        due = np.ceil(random.uniform(low, high, n) * max(a.sum(), b.sum() / m))
        shops.append(hs.FlowShopProblem(a, b, due, m))
    return shops


def quality(title, shops, search=False):
    tardy, jobs = hs.label(shops), hs.features(shops)[:, 0]
    picked = [
        tardy[range(len(shops)), list(map(hs.HEURISTICS.index, SELECTOR.select(shops, weight)))]
        for weight in (0, 1)
    ]
    counts = [tardy[:, SINGLE_BEST], tardy.amin(1), *picked, POLICY.label(shops)]
    counts.append(POLICY.label(shops, samples=20))
    shares = [float((count / jobs).mean()) for count in counts]
    print(f"| {title} |", *(f"{share:.2%} |" for share in shares), flush=True)
    if search:
        found = torch.tensor([r.objective for r in hs.solve(shops, "search", time_limit=0.1)])
        hits, gap = (picked[0] == counts[1]).float().mean(), shares[0] - shares[1]
        return (
            f"On the paper's suite the selector hits {hits:.2%} and closes "
            f"{(shares[0] - shares[2]) / gap:.2f} of the gap. "
            f"The search leaves {(found / jobs).mean():.2%}."
        )
    return None


def speed(shops):
    work = {
        "`hs.label`, all 20": lambda: hs.label(shops),
        "The single best alone": lambda: hs.label(shops, ["all-emdd-makespan"]),
        "`select`": lambda: SELECTOR.select(shops),
        "`select` and `label_picks`": lambda: label_picks(shops, SELECTOR.select(shops)),
        "The same with `time_weight=1`": lambda: label_picks(shops, SELECTOR.select(shops, 1)),
        "`hs.solve` by that selector": lambda: hs.solve(shops, "selector", time_weight=1),
        "`policy.label`": lambda: POLICY.label(shops),
        "`hs.solve` by the policy": lambda: hs.solve(shops, "policy"),
        "`policy.label`, 20 samples": lambda: POLICY.label(shops, samples=20),
    }
    measures = {name: partial(seconds, call) for name, call in work.items()}
    return medians(measures, rounds=7)


if __name__ == "__main__":
    print("| Shops | Single best | Best of 20 | Selector | `time_weight=1` | Policy | 20 samples |")
    print("| --- " * 7 + "|")
    headline = quality("The paper's suite, 30,000", hs.generate(50, SEED), search=True)
    quality("10 machines, 2,000", hs.generate(10, SEED, machines=10))
    quality("500 jobs, 120", hs.generate(2, SEED, jobs=500))
    quality("1,000 jobs, 60", hs.generate(1, SEED, jobs=1000))
    quality("Log-normal times, 2,000", family(2000, sigma=0.8))
    quality("Correlated stages, 2,000", family(2000, correlated=True))
    quality("Loads 0.5–2× apart, 2,000", family(2000, ratio=(0.5, 2)))
    quality("1–20 machines, 2,000", family(2000, machines=(1, 21)))
    quality("200–1,000 jobs, 100", family(100, jobs=(200, 1001), ratio=(0.7, 1.4)))
    print(f"\n{headline}\n\n| Work | 1 shop | 6,000 |\n" + "| --- " * 3 + "|")
    sizes = hs.generate(1, SEED, jobs=50)[:1], hs.generate(10, SEED)
    columns = list(map(speed, sizes))
    for name in columns[0]:
        cells = (f"{t[name]:.3g} s ({next(iter(t.values())) / t[name]:.1f}×) |" for t in columns)
        print(f"| {name} |", *cells)
