"""The frozen suite, and public instances with their published values."""

import csv
import json
from pathlib import Path

import numpy as np

import hybrid_sched as hs

SUITE = Path(__file__).parents[1] / "datasets" / "flowshop_suite.jsonl"
PUBLISHED = {
    "braun": ("best_known.csv", "braun", "lp_bound"),
    "fanjul": ("optima.csv", "fanjul", "optimum"),
    "identical": ("optima.csv", "pcmax", "optimum"),
}


def suite():
    """Each shop by name, with its bound."""
    return {
        row["name"]: (
            hs.FlowShopProblem(row["stage1"], row["stage2"], row["due"], row["machines"]),
            row["bound"],
        )
        for row in map(json.loads, SUITE.read_text().splitlines())
    }


def published(data, family):
    """A family's problems, and their LP bounds or optima."""
    listing, format, column = PUBLISHED[family]
    rows = _rows(data / family / listing)
    suffix = "" if family == "braun" else ".txt"
    paths = [data / family / (row["instance"].removesuffix(suffix) + suffix) for row in rows]
    problems = [hs.AssignmentProblem.read(path, format) for path in paths]
    return problems, np.array([float(row[column]) for row in rows])


def orlib(data, weighted):
    """Single-machine instances as shops with no second stage, and their optima."""
    shops, rows = [], _rows(data / "orlib_wt" / "optima.csv")
    for row in rows:
        numbers = np.array((data / "orlib_wt" / f"{row['set']}.txt").read_text().split(), int)
        time, weight, due = numbers.reshape(125, 3, -1)[int(row["index"]) - 1]
        shops.append(hs.FlowShopProblem(time, 0 * time, due, 1, weight if weighted else None))
    column = "min_weighted_tardy" if weighted else "min_tardy_jobs"
    return shops, np.array([float(row[column]) for row in rows])


def _rows(path):
    return list(csv.DictReader(path.read_text().splitlines()))
