"""The trained selectors behind the report: each recipe, for each seed."""

import pickle
import time
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import torch
from pandas import DataFrame
from tqdm import tqdm

from hybrid_sched.executors import Local
from hybrid_sched.flowshop.dataset import SuiteSplits
from hybrid_sched.nn import Selector
from hybrid_sched.optim.plan import Plan
from hybrid_sched.selection.table import SelectionTable
from hybrid_sched.zoo.registry import build

Settings = Mapping[str, Any]


@dataclass(frozen=True)
class Trial:
    """One trained selector. `train` and `test` hold the heuristics that it chooses among."""

    model: Selector
    train: SelectionTable
    test: SelectionTable
    seconds: float
    error: float  # of the first tier, on the training half


def run_trials(
    recipes: Mapping[tuple[str, str], Settings], replicates: int, seeds: Sequence[int]
) -> dict[tuple[str, str], list[Trial]]:
    """Train each recipe, a `train` config, once a seed. A seed has its own suite."""
    trials: dict[tuple[str, str], list[Trial]] = {key: [] for key in recipes}
    suites = {
        seed: SuiteSplits(seed, replicates, validation_replicates=1).tables() for seed in seeds
    }
    tasks = [(key, recipes[key], suites[seed], seed) for seed in seeds for key in recipes]
    done = Local()(_trial, tasks, torch.device("cpu"))
    for (key, *_), trial in tqdm(done, total=len(tasks), desc="Selectors", unit=" runs"):
        trials[key].append(pickle.loads(trial))
    return trials


def _trial(task: tuple[Any, Settings, Mapping[str, SelectionTable], int], device: str) -> bytes:
    """A pickled `Trial`. As tensors, each would keep a file of shared memory open."""
    _, recipe, tables, seed = task
    data, settings = recipe["data"], dict(recipe["model"])
    names = SuiteSplits(heuristics=data["heuristics"], exclude=data["exclude"]).algorithms
    train, test = tables["train"].among(names), tables["test"].among(names)
    torch.manual_seed(seed)
    model = build(settings.pop("name"), algorithms=names, **settings)
    plan = Plan.of(recipe["optimizer"])
    assert isinstance(model, Selector)
    torch.manual_seed(seed)  # for the optimizers, as `train` does
    start = time.perf_counter()
    model.fit_table(train, plan.steps, plan.optimizer)
    seconds = time.perf_counter() - start
    error = model.objective("tier1", train)().item()
    return pickle.dumps(Trial(model, train, test, seconds, error))


def outcomes(trials: Iterable[Trial], split: str = "test", phase: str | None = None) -> DataFrame:
    """A row an instance and trial, with % tardy under every heuristic and the selector."""
    frames = []
    for number, trial in enumerate(trials):
        table: SelectionTable = getattr(trial, split)
        costs, picks = 100 * table.costs.numpy(), trial.model.picks(table.features, phase).numpy()
        frame = DataFrame(costs, columns=table.algorithms)
        frame["selector"] = costs[np.arange(len(costs)), picks]
        frame["best of all"] = costs.min(axis=1)
        frame["single best"] = costs[:, trial.train.single_best]
        frame["winners"] = table.best.sum(1).numpy()
        frame[["jobs", "machines"]] = table.features[:, :2].long().numpy()
        # The generator gives all the non-dominant shops first.
        frame["class"] = np.where(frame.index < len(frame) / 2, "non_dominant", "dominant")
        frames.append(frame.assign(trial=number))
    return pd.concat(frames, ignore_index=True)
