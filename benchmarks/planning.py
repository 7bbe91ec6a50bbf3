"""`hybrid-sched solve` as a planner runs it, and reading long files beside pandas."""

import subprocess
import sys
import tempfile
from datetime import date, timedelta
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from timing import medians, seconds

import hybrid_sched as hs

STAGES = ["Cut", "Bend", "Weld", "Paint"]
SETTINGS = """
machines: 2,2,3,2
start: 2027-03-08
calendar: {hours: 06:00-22:00, weekdays: mon-fri}
hours.Weld: 06:00-18:00
changeover.Paint: 20min
overwrite: true
"""


def operations(jobs):
    """An export with a row an operation. Its due dates are too tight for all to be met."""
    random, count = np.random.default_rng(0), jobs * len(STAGES)
    days = random.integers(1, 2 + jobs // 20, jobs).tolist()
    of_jobs = {
        "Work order": [f"WO{number:06}" for number in range(jobs)],
        "Qty": 10 * random.integers(1, 9, jobs),
        "Colour": random.choice(["Red", "Blue", "White", "Black"], jobs),
        "Due date": [date(2027, 3, 8) + timedelta(days=each) for each in days],
    }
    of_operations = {
        "Work centre": STAGES * jobs,
        "Setup (min)": random.integers(5, 30, count),
        "Run (min/pc)": random.integers(30, 300, count) / 100,
    }
    repeated = {name: np.repeat(values, len(STAGES)) for name, values in of_jobs.items()}
    return pd.DataFrame(repeated | of_operations)


def command(*words):
    call = [sys.executable, "-m", "hybrid_sched", *map(str, words)]
    return partial(seconds, partial(subprocess.run, call, check=True, capture_output=True))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (settings := folder / "plant.yaml").write_text(SETTINGS)
        measures = {"`solve --help`": command("solve", "--help")}
        for kind, pandas in {"csv": pd.read_csv, "xlsx": pd.read_excel}.items():
            short, long, plan = (folder / f"{name}.{kind}" for name in ("short", "long", "plan"))
            for path, jobs in {short: 100, long: 25_000}.items():
                frame = operations(jobs)
                (frame.to_csv if kind == "csv" else frame.to_excel)(path, index=False)
            solve = partial(command, "solve", "shop", short, f"settings={settings}")
            solve(f"out={plan}")()  # compiles the search, and makes the plan to go on from
            measures[f"100 jobs, {kind} in and out"] = solve(f"out={folder}/out.{kind}")
            for chart in ("html", "png"):
                outputs = f"out={folder}/out.{kind}", f"gantt={folder}/chart.{chart}"
                measures[f"The same with a chart as {chart}, {kind}"] = solve(*outputs)
            later = f"previous={plan}", "start=2027-03-09T11:00", "freeze=4h"
            measures[f"Replanning, {kind}"] = solve(f"out={folder}/out.{kind}", *later)
            read = partial(hs.Shop.read, long, settings=settings)
            measures[f"Reading 100,000 operations, {kind}"] = partial(seconds, read)
            measures[f"pandas on that {kind} file"] = partial(seconds, partial(pandas, long))
        print("| Work | Seconds |\n| --- | --- |")
        for title, took in medians(measures, rounds=5).items():
            print(f"| {title} | {took:.2f} |")
