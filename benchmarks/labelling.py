"""`hs.label` beside the scalar Numba baseline. Usage: python benchmarks/labelling.py [device]"""

import sys
from functools import partial
from unittest.mock import patch

import scalar
import torch
from timing import medians, peak_gigabytes, seconds
from torch.utils._python_dispatch import TorchDispatchMode

import hybrid_sched as hs

CASES = {
    "1 shop of 50 jobs": lambda: hs.generate(1, seed=11, jobs=50)[35:36],
    "600 of the suite": lambda: hs.generate(1, seed=11),
    "6,000 of the suite": lambda: hs.generate(10, seed=11),
    "60,000 of the suite": lambda: hs.generate(100, seed=11),
    "60 of 1,000 jobs": lambda: hs.generate(1, seed=11, jobs=1000),
}
WAITS = ("nonzero", "item", "_local_scalar_dense", "is_nonzero", "equal")


class Counter(TorchDispatchMode):
    """Counts the operations that compute, and those whose result the host must wait for."""

    operations = syncs = 0

    def __torch_dispatch__(self, func, types, args=(), kwargs=None):
        self.operations += not func.is_view
        self.syncs += func.overloadpacket.__name__ in WAITS
        return func(*args, **kwargs or {})


def count_operations(shops):
    counter, tolist = Counter(), torch.Tensor.tolist

    def counted(tensor):  # on a CPU, it is no operation of torch's
        counter.syncs += 1
        return tolist(tensor)

    with counter, patch.object(torch.Tensor, "tolist", counted):
        hs.label(shops)
    print(f"\n{len(shops)} shops take {counter.operations:,} operations and {counter.syncs} syncs.")


def one_long_shop():
    shops = hs.generate(1, seed=11, jobs=2000, machines=3, due_from=0.2, due_to=0.4)
    hs.solve(hs.generate(1, jobs=10), method="selector")  # compile
    for kind, shop in zip(("non-dominant", "dominant"), shops, strict=True):
        took = seconds(partial(hs.solve, shop, method="selector"))
        print(f"The selector on one {kind} shop of 2,000 jobs: {took:.1f} s")


def compare(shops, device):
    labels = {}

    def measure(name, label):
        return seconds(lambda: labels.update({name: label(shops)}))

    rivals = {"ours": lambda shops: hs.label(shops, device=device).cpu(), "scalar": scalar.label}
    times = medians({name: partial(measure, name, label) for name, label in rivals.items()}, 3)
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
    count_operations(CASES["600 of the suite"]())
    one_long_shop()
