"""`hs.label` beside the scalar Numba baseline. Usage: python benchmarks/labelling.py [device]"""

import sys
from functools import partial

import scalar
from timing import medians, peak_gigabytes, seconds

import hybrid_sched as hs

CASES = {
    "1 shop of 50 jobs": lambda: hs.generate(1, seed=11, jobs=50)[35:36],
    "600 of the suite": lambda: hs.generate(1, seed=11),
    "6,000 of the suite": lambda: hs.generate(10, seed=11),
    "60,000 of the suite": lambda: hs.generate(100, seed=11),
    "60 of 1,000 jobs": lambda: hs.generate(1, seed=11, jobs=1000),
}


def compare(shops, device):
    labels = {}

    def measure(name, label):
        return seconds(lambda: labels.update({name: label(shops)}))

    rivals = {"ours": lambda shops: hs.label(shops, device=device).cpu(), "scalar": scalar.label}
    times = medians({name: partial(measure, name, label) for name, label in rivals.items()}, 5)
    assert labels["ours"].tolist() == labels["scalar"].tolist()
    return times["ours"], times["scalar"]


if __name__ == "__main__":
    device = sys.argv[1] if sys.argv[1:] else "cpu"
    scalar.label(hs.generate(1, jobs=10))  # compile
    print(
        "| Input | `hs.label` | Numba, one core | Ratio | Peak memory so far |\n"
        + "| --- " * 5
        + "|"
    )
    for name, make in CASES.items():
        ours, theirs = compare(make(), device)
        print(
            f"| {name} | {ours:.3g} s | {theirs:.3g} s | {theirs / ours:.2g}× "
            f"| {peak_gigabytes():.1f} GB |"
        )
