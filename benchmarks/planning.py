"""`hybrid-sched solve` as a planner runs it, and reading long files beside pandas."""

import subprocess
import sys
import tempfile
from datetime import datetime, timedelta
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from timing import medians, seconds

import hybrid_sched as hs

START = datetime(2027, 3, 1)
DATES = {"unit": "minutes", "start": START, "calendar": {"hours": "06:00-22:00"}}


def orders(jobs):
    random = np.random.default_rng(0)
    minutes = random.integers(0, 50 * jobs, jobs).tolist()
    return pd.DataFrame(
        {
            "job": [f"A{number:06}" for number in range(jobs)],
            "stage1": random.integers(10, 1000, jobs) / 10,
            "stage2": random.integers(10, 3000, jobs) / 10,
            "due": [START + timedelta(minutes=count) for count in minutes],
        }
    )


def command(*words):
    call = [sys.executable, "-m", "hybrid_sched", *map(str, words)]
    return partial(seconds, partial(subprocess.run, call, check=True, capture_output=True))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for jobs in (100, 100_000):
            orders(jobs).to_csv(folder / f"{jobs}.csv", index=False)
            orders(jobs).to_excel(folder / f"{jobs}.xlsx", index=False)
        fixed = "machines=3", "unit=minutes", "start=2027-03-01", "iterations=1", "overwrite=true"
        measures = {"`solve --help`": command("solve", "--help")}
        for kind, pandas in {"csv": pd.read_csv, "xlsx": pd.read_excel}.items():
            words = "solve", "flowshop", folder / f"100.{kind}", *fixed, f"out={folder}/plan.{kind}"
            measures[f"100 jobs, {kind} in and out"] = command(*words)
            measures[f"The same from {kind}, with a chart"] = command(
                *words, f"gantt={folder}/p.png"
            )
            long = folder / f"100000.{kind}"
            read = partial(hs.FlowShopProblem.read, long, 3, **DATES)
            measures[f"Reading 100,000 jobs, {kind}"] = partial(seconds, read)
            measures[f"pandas on that {kind} file"] = partial(seconds, partial(pandas, long))
        print("| Work | Seconds |\n| --- | --- |")
        for title, took in medians(measures, rounds=5).items():
            print(f"| {title} | {took:.2f} |")
