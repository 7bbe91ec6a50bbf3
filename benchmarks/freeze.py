"""Write the frozen flow-shop suite, with the best that 10 s of search finds for each shop."""

import json
from itertools import product

from instances import SUITE

import hybrid_sched as hs
from hybrid_sched.flowshop.generator import CLASSES

JOBS, MACHINES, WINDOWS = (20, 50, 100, 200, 500, 1000), (3, 5), ((0.2, 0.6), (0.4, 0.8), (0.2, 1))

if __name__ == "__main__":
    lines = []
    for seed, (jobs, kind, machines, (low, high)) in enumerate(
        product(JOBS, CLASSES, MACHINES, WINDOWS), start=9000
    ):
        settings = {"jobs": jobs, "classes": kind, "machines": machines}
        (shop,) = hs.generate(1, seed, due_from=low, due_to=high, **settings)
        result = hs.solve(shop, "search", time_limit=10)
        name = f"{kind}-n{jobs}-m{machines}-d{low * 100:.0f}-{high * 100:.0f}"
        row = {"name": name, "best": result.objective, "bound": result.bound, "machines": machines}
        row |= dict(zip(("stage1", "stage2", "due"), shop.ticks.tolist(), strict=True))
        row["order"] = result.start[0].argsort().tolist()
        lines.append(json.dumps(row, separators=(",", ":")) + "\n")
        print(name, result, flush=True)
    SUITE.write_text("".join(lines))
