"""tabular_selector beside a random forest and ASF, on each scenario's own folds.

Usage: python benchmarks/aslib.py FOLDER_OF_PUBLIC_DATA
"""

import sys
import time
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import torch
from asf.selectors import PerformanceModel
from joblib import Parallel, delayed
from sklearn.ensemble import RandomForestRegressor
from sklearn.impute import SimpleImputer
from timing import train

from hybrid_sched.budget import cores
from hybrid_sched.selection.aslib import read_scenario
from hybrid_sched.selection.metrics import score

SEEDS = range(3)


def forest(x, costs, new, seed):
    targets = np.log10(costs + 1e-6) if costs.min() >= 0 else costs
    trees = RandomForestRegressor(100, max_features="sqrt", random_state=seed)
    return trees.fit(x, targets).predict(new).argmin(axis=1)


def asf(x, costs, new, seed):
    """Its performance model: a forest for each algorithm."""
    trees = partial(RandomForestRegressor, 50, max_features="sqrt", random_state=seed)
    model = PerformanceModel(trees, normalize="log" if costs.min() >= 0 else None)
    model.fit(*(pd.DataFrame(table).rename(columns=str) for table in (x, costs)))
    plans = model.predict(pd.DataFrame(new).rename(columns=str))
    return np.array([int(plans[row][0][0]) for row in range(len(new))])


def one_fold(peer, x, costs, test, seed):
    filled = SimpleImputer(strategy="median").fit(x[~test]).transform(x)
    picks = peer(filled[~test], costs[~test], filled[test], seed)
    return np.stack([picks, np.full_like(picks, costs[~test].mean(axis=0).argmin())])


def theirs(peer, folder, seed):
    start, data = time.perf_counter(), read_scenario(folder)
    x, costs, fold = data.table.features.numpy(), data.table.costs.numpy(), data.fold.numpy()
    tasks = (delayed(one_fold)(peer, x, costs, fold == k, seed) for k in np.unique(fold))
    picks = torch.from_numpy(np.hstack(Parallel(cores())(tasks)))
    gap = score(data.table.rows(data.fold.argsort(stable=True)), *picks)["gap_closed"]
    return gap, time.perf_counter() - start


def ours(folder, seed):
    took, metrics = train("experiment=aslib", f"data.path={folder}", f"seed={seed}")
    return metrics["test/gap_closed"], took


if __name__ == "__main__":
    print("| Scenario | `tabular_selector` | Random forest | ASF |\n" + "| --- " * 4 + "|")
    rivals, rows = (ours, partial(theirs, forest), partial(theirs, asf)), []
    for folder in sorted(path.parent for path in Path(sys.argv[1]).glob("aslib/*/cv.arff")):
        rows.append(np.mean([[rival(folder, seed) for rival in rivals] for seed in SEEDS], axis=0))
        cells = (f"{gap:.2f} in {took:.0f} s |" for gap, took in rows[-1])
        print(f"| {folder.name} |", *cells, flush=True)
    print("| Mean |", *(f"{gap:.3f} |" for gap, _ in np.mean(rows, axis=0)))
