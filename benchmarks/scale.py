"""Generating and training on up to a million shops: the time, and the memory of all processes.

Usage: python benchmarks/scale.py [DEVICE]
"""

import subprocess
import sys
import tempfile
import time
from contextlib import suppress

import psutil


def run(*words):
    """The command's seconds, and its processes' greatest total of resident gigabytes."""
    call, start, peak = [sys.executable, "-m", "hybrid_sched", *words], time.perf_counter(), 0
    process = psutil.Popen(call, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    while process.poll() is None:
        with suppress(psutil.Error):
            family = [process, *process.children(recursive=True)]
            peak = max(peak, sum(each.memory_info().rss for each in family))
        time.sleep(0.2)
    assert process.returncode == 0, call
    return f"{time.perf_counter() - start:.0f} s, {peak / 1e9:.1f} GB"


if __name__ == "__main__":
    device = f"device={sys.argv[1] if sys.argv[1:] else 'cpu'}"
    print("| Shops | `generate` | `train data.path=` |\n| --- | --- | --- |")
    for replicates in (417, 834, 1667):
        with tempfile.TemporaryDirectory() as folder:
            made = run("generate", f"out={folder}/shops", f"data.replicates={replicates}", device)
            used = run("train", f"data.path={folder}/shops", f"out={folder}/run", device)
            print(f"| {600 * replicates:,} | {made} | {used} |", flush=True)
