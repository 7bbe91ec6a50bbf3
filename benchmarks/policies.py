"""The shipped policies on the neural papers' FFSP, on plants that they have not seen, and at scale.

Usage: python benchmarks/policies.py [ffsp|plants|scale|selector] [FOLDER_OF_PUBLIC_DATA]
"""

import sys
import time
from pathlib import Path

import torch
from factories import factories

import hybrid_sched as hs

SEED, SHOPS, SAMPLES = 2027, 1000, 128


def solved(shops, method="policy", **settings):
    """Each shop's objective, and the seconds for all."""
    start = time.perf_counter()
    results = hs.solve(shops, method, **settings)
    costs = torch.tensor([result.objective for result in results], dtype=torch.float64)
    return costs, time.perf_counter() - start


def with_error(costs, took):
    return f"{costs.mean():.2f} ± {costs.std() / len(costs) ** 0.5:.2f}, {took:,.3g} s"


def row(*cells):
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def ffsp(data):
    sets = {
        f"{jobs} jobs": hs.generate_shops("ffsp", SHOPS, jobs, seed=SEED) for jobs in (20, 50, 100)
    }
    if data is not None:
        sets = {"`ffsp20.csv`": hs.load_shops(data / "ffsp20.csv", "ffsp")} | sets
    row("Method", *sets)
    row("`spt`, the best rule", *(with_error(*solved(shops, "spt")) for shops in sets.values()))
    for name, samples in [("shop_policy", 1), ("ffsp_policy", 1), ("ffsp_policy", SAMPLES)]:
        model = hs.create_model(name, pretrained=True)
        cells = (
            with_error(*solved(shops, model=model, samples=samples)) for shops in sets.values()
        )
        row(f"`{name}`, " + ("one pass" if samples == 1 else f"{samples} samples"), *cells)


def against_the_rules(title, shops, objective):
    """The best single rule is the best on these very shops."""
    rules, (policy, took) = hs.label(shops, objective=objective), solved(shops, objective=objective)
    best = int(rules.mean(dim=0).argmin())
    base, search = (
        rules[:, best].mean(),
        solved(shops, "search", objective=objective, iterations=50)[0],
    )
    error = (policy - rules[:, best]).std() / len(shops) ** 0.5 / base if len(shops) > 1 else 0
    changes = [f"{costs.mean() / base - 1:+.1%}" for costs in (policy, rules.amin(dim=1), search)]
    changes[0] += f" ± {error:.1%}" * (len(shops) > 1)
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
    for jobs in (20, 100, 500, 1000, 2000):
        shops = hs.generate_shops("ffsp", 1, jobs, seed=SEED)
        row(
            f"One shop of {jobs:,} jobs",
            *(f"{solved(shops, name)[1]:.3g} s" for name in ("policy", "spt")),
        )


def selector(_):
    """The gap from the single best rule to the best of all that is closed, by the mean objective."""
    model = hs.create_model("shop_selector", pretrained=True)
    sets = {
        "varied": hs.generate_shops("varied", 400, 30, seed=SEED),
        "factories": factories(200, 40, SEED),
    }
    row("Shops", *(f"`{name}`" for name in hs.OBJECTIVES))
    for title, shops in sets.items():
        cells = []
        for objective in hs.OBJECTIVES:
            costs, picks = (
                hs.label(shops, objective=objective),
                model.select_rules(shops, objective),
            )
            picked = costs[range(len(shops)), list(map(hs.DISPATCH_RULES.index, picks))].mean()
            single, oracle = costs.mean(dim=0).min(), costs.amin(dim=1).mean()
            cells.append(f"{(single - picked) / (single - oracle):.2f}")
        row(title, *cells)


if __name__ == "__main__":
    parts = {part.__name__: part for part in (ffsp, plants, scale, selector)}
    folders = [Path(word) for word in sys.argv[1:] if word not in parts]
    hs.solve(hs.generate_shops("ffsp", 2), "policy")  # imports and compiling are not timed
    for name in [word for word in sys.argv[1:] if word in parts] or parts:
        parts[name](folders[0] if folders else None)
        print()
