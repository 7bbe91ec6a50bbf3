"""The shipped policies on the neural papers' FFSP, on plants that they have not seen, and at scale.

Usage: python benchmarks/policies.py [PART ...] [FOLDER_OF_PUBLIC_DATA]
The parts are ffsp, speed, plants, scale and selector.
"""

import sys
import time
from pathlib import Path

import torch
from factories import factories

import hybrid_sched as hs

SEED, SHOPS, JOBS, SAMPLES = 2027, 1000, (20, 50, 100), 128
SEARCH_STEPS = 50


def solved(shops, method="policy", **settings):
    """Each shop's objective, and the seconds for all."""
    start = time.perf_counter()
    results = hs.solve(shops, method, **settings)
    costs = torch.tensor([result.objective for result in results], dtype=torch.float64)
    return costs, time.perf_counter() - start


def with_error(costs):
    return f"{costs.mean():.2f} ± {costs.std() / len(costs) ** 0.5:.2f}"


def row(*cells):
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def ffsp_methods():
    """Each one's title, and its settings for `solve`."""
    general, own = (hs.create_model(name, True) for name in ("shop_policy", "ffsp_policy"))
    return {
        f"`ffsp_policy`, {SAMPLES} samples": {"model": own, "samples": SAMPLES},
        "`ffsp_policy`, one pass": {"model": own},
        "`shop_policy`, one pass": {"model": general},
        "`atc`, the best rule": {"method": "atc"},
    }


def ffsp(data):
    sets = {f"{jobs} jobs": hs.generate_shops("ffsp", SHOPS, jobs, seed=SEED) for jobs in JOBS}
    if data is not None:
        sets = {"`ffsp20.csv`": hs.load_shops(data / "ffsp20.csv", "ffsp")} | sets
    row("Method", *sets)
    for title, settings in ffsp_methods().items():
        row(title, *(with_error(solved(shops, **settings)[0]) for shops in sets.values()))


def speed(_):
    """Milliseconds a shop in a list, through `solve`. Sampling is timed on a shorter list."""
    row("Milliseconds a shop", *(f"{jobs} jobs" for jobs in JOBS))
    for title, settings in ffsp_methods().items():
        count = 16 if "samples" in settings else SHOPS
        sets = (hs.generate_shops("ffsp", count, jobs, seed=SEED) for jobs in JOBS)
        row(title, *(f"{solved(shops, **settings)[1] / count * 1000:,.3g}" for shops in sets))
    for jobs in (100, 500, 2000):
        shops = hs.generate_shops("ffsp", 1, jobs, seed=SEED)
        cells = (f"{name} {solved(shops, name)[1]:.3g} s" for name in ("policy", "atc"))
        row(f"One shop of {jobs:,} jobs", *cells)


def against_the_rules(title, shops, objective):
    """The best single rule is the best on these very shops."""
    rules, (policy, took) = hs.label(shops, objective=objective), solved(shops, objective=objective)
    best = int(rules.mean(dim=0).argmin())
    base = rules[:, best].mean()
    search, _ = solved(shops, "search", objective=objective, iterations=SEARCH_STEPS)
    means = [costs.mean() for costs in (policy, rules.amin(dim=1), search)]
    changes = [f"{mean / base - 1:+.1%}" if base else f"{mean:,.1f}" for mean in means]
    if base and len(shops) > 1:
        changes[0] += f" ± {(policy - rules[:, best]).std() / len(shops) ** 0.5 / base:.1%}"
    rule = f"`{hs.DISPATCH_RULES[best]}` {base:,.1f}"
    row(title, f"`{objective}`", rule, *changes, f"{took:.3g} s")


def plants(data):
    row(
        "Shops", "Objective", "Best single rule", "Policy", "Best of all", "Search", "Policy's time"
    )
    unseen = factories(200, 40, SEED)
    for objective in hs.OBJECTIVES:
        against_the_rules("200 factories of 40 jobs", unseen, objective)
    sets = {"200 `plant`s of 40 jobs": hs.generate_shops("plant", 200, 40, seed=SEED)}
    if data is not None:
        sets["4 circuit board books"] = hs.load_shops(
            data / "plants/circuit_boards.xlsx", "circuit_boards"
        )
        sets["The steel shop"] = [hs.Shop.read(data / "plants/steel_pt.csv", "steel")]
    for title, shops in sets.items():
        for objective in ("makespan", "tardiness"):
            against_the_rules(title, shops, objective)


def scale(_):
    """The largest training shop has 80 jobs."""
    against_the_rules(
        "10 FFSP shops of 1,000 jobs", hs.generate_shops("ffsp", 10, 1000, seed=SEED), "makespan"
    )
    for objective in ("makespan", "tardiness"):
        against_the_rules("10 factories of 800 jobs", factories(10, 800, SEED), objective)


def selector(_):
    """The share of the gap from the single best rule to the best of all that it closes."""
    model = hs.create_model("shop_selector", pretrained=True)
    sets = {
        "varied": hs.generate_shops("varied", 400, 30, seed=SEED),
        "factories": factories(200, 40, SEED),
    }
    objectives = "makespan", "tardiness", "flow_time"
    row("Shops", *(f"`{name}`" for name in objectives))
    for title, shops in sets.items():
        cells = []
        for objective in objectives:
            costs, picks = (
                hs.label(shops, objective=objective),
                model.select_rules(shops, objective),
            )
            picked = costs[range(len(shops)), list(map(hs.DISPATCH_RULES.index, picks))].mean()
            single, oracle = costs.mean(dim=0).min(), costs.amin(dim=1).mean()
            cells.append(f"{(single - picked) / (single - oracle):.2f}")
        row(title, *cells)


if __name__ == "__main__":
    parts = {part.__name__: part for part in (ffsp, speed, plants, scale, selector)}
    folders = [Path(word) for word in sys.argv[1:] if word not in parts]
    hs.solve(hs.generate_shops("ffsp", 2), "policy")  # imports and compiling are not timed
    for name in [word for word in sys.argv[1:] if word in parts] or parts:
        parts[name](folders[0] if folders else None)
        print()
