"""Fine-tuning on a few shops of one kind, and reading a stored dataset through a DataLoader."""

import subprocess
import sys
import tempfile
from functools import partial
from itertools import islice

import torch
from learned import family
from timing import medians, seconds
from torch.utils.data import DataLoader

import hybrid_sched as hs
from hybrid_sched.flowshop.dataset import labelled_table

TRAINING, TEST, BATCH, BATCHES = 300, 3000, 256, 100
FAMILIES = {
    "Like the paper's": {},
    "Log-normal times": {"sigma": 1},
    "Correlated stages": {"correlated": True},
    "25 to 40 machines": {"machines": (25, 41)},
}


def hit_rate(model, table):
    return float(table.best[range(len(table)), model.picks(table.features)].float().mean())


def fine_tuning():
    names = "flowshop_selector", "two_tier_selector"
    print("| Shops | " + " | ".join(f"`{name}`" for name in names) + " |\n" + "| --- " * 3 + "|")
    for title, settings in FAMILIES.items():
        shops, cells = family(TRAINING + TEST, **settings), []
        tardy = hs.label(shops)
        for name in names:
            torch.manual_seed(0)
            model = hs.create_model(name, pretrained=True)
            table = labelled_table(shops, feature_names=model.feature_names, tardy=tardy)
            train, test = table.rows(slice(TRAINING)), table.rows(slice(TRAINING, None))
            before = hit_rate(model, test)
            cells.append(f"{before:.1%} to {hit_rate(model.fit_table(train), test):.1%} |")
        print(f"| {title} |", *cells, flush=True)


def batch_seconds(dataset, shuffle, workers):
    batches = iter(DataLoader(dataset, BATCH, shuffle, num_workers=workers))
    next(batches)  # the workers have started, and the order is drawn
    return seconds(lambda: [len(batch) for batch in islice(batches, BATCHES)]) / BATCHES


def loading():
    with tempfile.TemporaryDirectory() as folder:
        command = "hybrid_sched", "generate", f"out={folder}", "data.replicates=417"
        subprocess.run([sys.executable, "-m", *command], check=True, capture_output=True)
        dataset = hs.load_dataset(folder)
        print("\n| Workers | In order | Shuffled | Ratio |\n" + "| --- " * 4 + "|")
        for workers in (0, 2):
            ways = {way: partial(batch_seconds, dataset, way, workers) for way in (False, True)}
            ordered, shuffled = (1000 * took for took in medians(ways, 5).values())
            print(
                f"| {workers} | {ordered:.1f} ms | {shuffled:.1f} ms | {shuffled / ordered:.1f}× |"
            )


if __name__ == "__main__":
    fine_tuning()
    loading()
