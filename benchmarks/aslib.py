"""tabular_selector beside a random forest and ASF, on each scenario's own folds.

All get every feature, and pay nothing for them. Each is timed over the ten folds on all the cores,
without start-up. The last columns are for `hybrid-sched train experiment=aslib` as it comes.

Usage: python benchmarks/aslib.py FOLDER_OF_PUBLIC_DATA
"""

import sys
import time
from functools import partial
from pathlib import Path
from unittest.mock import MagicMock

import numpy as np
import pandas as pd
import torch
from joblib import Parallel, delayed
from sklearn.ensemble import RandomForestRegressor
from sklearn.impute import SimpleImputer
from timing import train

import hybrid_sched as hs
from hybrid_sched.budget import cores
from hybrid_sched.nn.selectors.validation import held_out_picks
from hybrid_sched.selection.aslib import read_scenario
from hybrid_sched.selection.metrics import score

SEEDS = range(3)


def forest(x, costs, new, seed):
    targets = np.log10(costs + 1e-6) if costs.min() >= 0 else costs
    trees = RandomForestRegressor(100, max_features="sqrt", random_state=seed)
    return trees.fit(x, targets).predict(new).argmin(axis=1)


def asf(x, costs, new, seed):
    """Its performance model: a forest for each algorithm."""
    # ASF imports scikit-survival for another model, and that needs an older scikit-learn.
    for unused in ("sksurv", "sksurv.ensemble", "sksurv.util"):
        sys.modules.setdefault(unused, MagicMock())
    from asf.selectors import PerformanceModel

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
    data, start = read_scenario(folder, steps="all"), time.perf_counter()
    x, costs, fold = data.table.features.numpy(), data.table.costs.numpy(), data.fold.numpy()
    tasks = (delayed(one_fold)(peer, x, costs, fold == k, seed) for k in np.unique(fold))
    picks = torch.from_numpy(np.hstack(Parallel(cores())(tasks)))
    gap = score(data.table.rows(data.fold.argsort(stable=True)), *picks)["gap_closed"]
    return gap, time.perf_counter() - start


def ours(folder, seed):
    data, start = read_scenario(folder, steps="all"), time.perf_counter()
    torch.manual_seed(seed)
    names = {"algorithms": data.table.algorithms, "feature_names": data.table.feature_names}
    model = hs.create_model("tabular_selector", **names)
    folds = [data.fold == number for number in data.fold.unique()]
    picks = torch.cat(held_out_picks(model, data.table, folds, model.plan, seed), dim=1)
    gap = score(data.table.rows(data.fold.argsort(stable=True)), *picks)["gap_closed"]
    return gap, time.perf_counter() - start


if __name__ == "__main__":
    titles = "`tabular_selector` | Random forest | ASF | Standard PAR10 | Its gap closed | Command"
    print(f"| Scenario | {titles} |\n" + "| --- " * 7 + "|")
    rivals, rows = (ours, partial(theirs, forest), partial(theirs, asf)), []
    folders = sorted(path.parent for path in Path(sys.argv[1]).glob("aslib/*/cv.arff"))
    for rival in rivals:  # so that imports and the workers' start are not timed
        rival(folders[1], 0)
    for folder in folders:
        rows.append(np.mean([[rival(folder, seed) for rival in rivals] for seed in SEEDS], axis=0))
        cells = (f"{gap:.2f} in {took:.1f} s |" for gap, took in rows[-1])
        took, metrics = train("experiment=aslib", f"data.path={folder}")
        standard = f"{metrics['standard/cost']:,.5g} | {metrics['standard/gap_closed']:.2f}"
        print(f"| {folder.name} |", *cells, f"{standard} | {took:.0f} s |", flush=True)
    print("| Mean |", *(f"{gap:.3f} in {took:.1f} s |" for gap, took in np.mean(rows, axis=0)))
