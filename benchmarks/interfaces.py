"""Each feature from Python and from the command line, at its usual size and at ten times that.

Usage: python benchmarks/interfaces.py [WORD]    (only the features whose title has that word)
"""

import sys
import tempfile
from contextlib import chdir
from pathlib import Path

import numpy as np
import pandas as pd
from factories import factories
from planning import SETTINGS, command, operations
from timing import seconds

import hybrid_sched as hs
from hybrid_sched.flowshop.dataset import labelled_table

SEED = 419


def plant(jobs):
    operations(jobs).to_csv("book.csv", index=False)
    Path("plant.yaml").write_text(SETTINGS)
    return (
        lambda: hs.solve(hs.Shop.read("book.csv", settings="plant.yaml")).save("first.xlsx"),
        "solve shop book.csv settings=plant.yaml out=plan.xlsx",
    )


def replanning(jobs):
    plant(jobs)[0]()
    later = {"settings": "plant.yaml", "previous": "first.xlsx", "start": "2027-03-09T11:00"}
    return (
        lambda: hs.solve(hs.Shop.read("book.csv", **later)).save("next.xlsx"),
        "solve shop book.csv out=plan.xlsx " + " ".join(f"{k}={v}" for k, v in later.items()),
    )


def one_by_policy(jobs):
    hs.save_shops(factories(1, jobs, SEED), "shop.jsonl")
    return (
        lambda: hs.solve(hs.Shop.read("shop.jsonl"), "policy").bound,
        "solve shop shop.jsonl method=policy",
    )


def assignment(jobs):
    times = hs.generate_assignments(1, jobs, 16, "machine_correlated", SEED)[0].times
    pd.DataFrame(times).add_prefix("Machine ").rename_axis("job").to_csv("times.csv")
    return lambda: hs.solve(hs.AssignmentProblem.read("times.csv")), "solve assignment times.csv"


def many_plants(count):
    hs.save_shops(factories(count, 30, SEED), "plants.jsonl")

    def compare():
        shops = hs.load_shops("plants.jsonl")
        return hs.solve(shops, "atc"), hs.solve(shops, "policy")

    return compare, "evaluate atc shop_policy data.path=plants.jsonl"


def labelling(count):
    return (
        lambda: hs.label(hs.generate(count // 600, SEED)),
        f"generate out=shops data.replicates={count // 600} data.seed={SEED}",
    )


def training(count):
    def train():
        table = labelled_table(hs.generate(count // 600, SEED))
        hs.create_model("two_tier_selector").fit_table(table.rows(slice(0, None, 2)), 2000)

    return train, f"train data.replicates={count // 600} data.seed={SEED}"


def fine_tuning(count):
    hs.save_shops(hs.generate(count // 20, SEED, jobs=40, machines=4), "shops.jsonl")

    def tune():
        model = hs.create_model("flowshop_selector", pretrained=True)
        shops = hs.load_shops("shops.jsonl")
        model.fit_table(labelled_table(shops, feature_names=model.feature_names))

    return tune, "train init_from=flowshop_selector data.path=shops.jsonl"


def job_files(count):
    Path("weeks").mkdir()
    for number, shop in enumerate(hs.generate(count // 20, SEED, jobs=40, machines=4)):
        columns = {"stage1": shop.stage1, "stage2": shop.stage2, "due": shop.due}
        pd.DataFrame(columns).rename_axis("job").to_csv(f"weeks/{number}.csv")

    def select():
        shops = [hs.FlowShopProblem.read(path, 4) for path in Path("weeks").iterdir()]
        return hs.solve(shops, "selector")

    return select, "evaluate flowshop_selector data.path=weeks data.machines=4"


def tables(rows):
    random = np.random.default_rng(SEED)
    features = random.lognormal(size=(rows, 30))
    costs = np.exp(np.log(features[:, :6]) + random.normal(size=(rows, 6)))
    for name, values in {"features": features, "costs": costs}.items():
        pd.DataFrame(values).add_prefix(name[0]).rename_axis("id").to_csv(f"{name}.csv")
    return (
        lambda: hs.create_model("tabular_selector").fit("features.csv", "costs.csv"),
        "train experiment=tabular data.features=features.csv data.costs=costs.csv",
    )


def selecting(rows):
    hs.save_model(model := tables(1000)[0](), "model.safetensors")
    tables(rows)
    return lambda: model.select("features.csv"), "select model.safetensors features.csv"


FEATURES = {
    "Plan a plant of {} jobs": (plant, 100),
    "Replan those {} jobs": (replanning, 100),
    "Assign {} jobs to 16 machines": (assignment, 500),
    "One plant of {} jobs by the policy": (one_by_policy, 50),
    "A rule and the policy on {} plants": (many_plants, 100),
    "Generate and label {} flow shops": (labelling, 6000),
    "Train the two-tier selector on a suite of {}": (training, 6000),
    "Fine-tune on {} shops in JSON lines": (fine_tuning, 300),
    "Run a selector on {} job files": (job_files, 100),
    "Fit a table of {} rows; the command also cross-validates": (tables, 1000),
    "Select for {} rows": (selecting, 10_000),
}


def measure(prepare, size):
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        call, words = prepare(size)
        return seconds(call), command(*words.split())()


if __name__ == "__main__":
    print("| Work | Python | Ten times | Command | Ten times |\n" + "| --- " * 5 + "|")
    for title, (prepare, size) in FEATURES.items():
        if all(word in title for word in sys.argv[1:]):
            measure(prepare, size)  # so that nothing is compiled or imported while it is timed
            usual, large = measure(prepare, size), measure(prepare, 10 * size)
            cells = (f"{took:.1f} s |" for pair in zip(usual, large, strict=True) for took in pair)
            print(f"| {title.format(f'{size:,}')} |", *cells, flush=True)
