"""Timing that the benchmarks share: rivals take turns, and medians are compared."""

import json
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path


def seconds(work):
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def medians(measures, rounds):
    """The median of each measure, taken in turns so that noise falls on all alike."""
    taken = [[measure() for measure in measures.values()] for _ in range(rounds)]
    return dict(zip(measures, map(statistics.median, zip(*taken, strict=True)), strict=True))


def peak_gigabytes():
    """The most memory that this process has held."""
    unit = 1 if sys.platform == "darwin" else 1024
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit / 1e9


def train(*overrides, inspect=lambda folder: json.loads((folder / "metrics.json").read_text())):
    """Run `hybrid-sched train` as a user would; its seconds, and `inspect` of its folder."""
    with tempfile.TemporaryDirectory() as folder:
        command = [sys.executable, "-m", "hybrid_sched", "train", f"out={folder}", *overrides]
        took = seconds(lambda: subprocess.run(command, check=True, capture_output=True))
        return took, inspect(Path(folder))
