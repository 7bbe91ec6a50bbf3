"""Each experiment from the command line: its model on 30,000 fresh shops."""

import statistics

from timing import train

import hybrid_sched as hs
from hybrid_sched.flowshop.dataset import labelled_table
from hybrid_sched.selection.metrics import score

RUNS = [
    "experiment=two_tier",
    "optimizer=adam",
    "experiment=one_tier",
    "experiment=paper",
    "experiment=paper_all_weights",
    "experiment=reduced",
    "experiment=without_best",
]
SEEDS = range(5)


def load(folder):
    return hs.load_model(folder / "model.safetensors")


def row(override, shops):
    runs = [train(override, f"seed={seed}", f"data.seed={seed}", inspect=load) for seed in SEEDS]
    table = labelled_table(shops, runs[0][1].algorithms)
    scores = [score(table, model.picks(table.features), table.single_best) for _, model in runs]
    mean = {name: statistics.mean(each[name] for each in scores) for name in scores[0]}
    hits = [each["hit_rate"] for each in scores]
    return (
        f"| `{override}` | {mean['hit_rate']:.1%} ({min(hits):.1%} to {max(hits):.1%}) "
        f"| {mean['single_best_hit_rate']:.1%} | {mean['cost']:.2%} "
        f"| {mean['single_best_cost']:.2%} | {mean['oracle_cost']:.2%} |"
    )


if __name__ == "__main__":
    fresh = hs.generate(replicates=50, seed=2027)
    print("| Run | Hit rate | Single best | Tardy | Single best | Best of all |")
    print("| --- " * 6 + "|")
    for override in RUNS:
        print(row(override, fresh), flush=True)
