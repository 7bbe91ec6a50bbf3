"""Each experiment from the command line: its time, and its model on 30,000 fresh shops."""

import statistics

from timing import medians, seconds, train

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
        f"| {mean['single_best_cost']:.2%} | {mean['oracle_cost']:.2%} "
        f"| {statistics.median(took for took, _ in runs):.1f} s |"
    )


if __name__ == "__main__":
    fresh = hs.generate(replicates=50, seed=2027)
    print("| Run | Hit rate | Single best | Tardy | Single best | Best of all | Whole command |")
    print("| --- " * 7 + "|")
    for override in RUNS:
        print(row(override, fresh), flush=True)

    shops, model = (
        hs.generate(replicates=167),
        hs.create_model("two_tier_selector", pretrained=True),
    )
    took = medians({"select": lambda: seconds(lambda: model.select(shops))}, rounds=5)["select"]
    print(f"\nThe pretrained selector picks for {len(shops):,} shops in {took:.2f} s")
