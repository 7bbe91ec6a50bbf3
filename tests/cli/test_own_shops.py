"""A user's own shops in train, evaluate and generate."""

import json
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import torch
from hybrid_sched.trainers import folder

import hybrid_sched as hs
from hybrid_sched.flowshop.dataset import SuiteSplits, labelled_table, shards
from hybrid_sched.learning import ShopMix

QUICK = ["optimizer.generations=3", "reports=1"]
SUITE = Path(__file__).parents[2] / "datasets" / "flowshop_suite.jsonl"


@pytest.fixture
def shops(cli):
    """Forty, in shops.jsonl and as job files in a folder. Their times are in tenths."""
    drawn = hs.generate(1, seed=3, jobs=[6, 9], machines=3)
    own = [hs.FlowShopProblem(s.stage1 / 10, s.stage2 / 10, s.due / 10, 3) for s in drawn]
    hs.save_shops(own, "shops.jsonl")
    Path("weeks").mkdir()
    for number, shop in enumerate(own):
        columns = {"stage1": shop.stage1, "stage2": shop.stage2, "due": shop.due}
        table = pd.DataFrame(columns, index=[f"J{job}" for job in shop.jobs])
        table.rename_axis("job").to_csv(f"weeks/week {number:02}.csv")
    Path("weeks/README.txt").write_text("Exported on Mondays.")
    Path("weeks/~$open.xlsx").write_text("locked")
    return own


def metrics(run):
    return json.loads(Path(run, "metrics.json").read_text())


def test_lines_job_files_and_a_dataset_of_them_train_the_same_model(cli, shops):
    assert cli("generate", "data.path=weeks", "data.machines=3", "out=stored")[0] == 0
    sources = ["shops.jsonl"], ["weeks", "data.machines=3"], ["stored"]
    for run, (path, *reading) in enumerate(sources):
        assert cli("train", f"data.path={path}", *reading, *QUICK, f"out={run}")[0] == 0
    assert metrics("0") == metrics("1") == metrics("2")
    card = cli("models", "1")[1]
    assert "Data: 40 shops from weeks;" in card
    assert "data.path=weeks data.read.machines=3" in card
    assert hs.load_model("0").card["instances"] == {"train": 28, "val": 6, "test": 6}


def test_the_split_follows_the_seed_and_not_the_order_and_keeps_copies_together(shops):
    hs.save_shops([*shops[::-1], *shops[:20]], "again.jsonl")
    first, again, other = (
        {name: set(part) for name, part in SuiteSplits(seed, path=path).shops().items()}
        for seed, path in [(0, "shops.jsonl"), (0, "again.jsonl"), (1, "shops.jsonl")]
    )
    assert first == again != other
    assert sum(map(len, first.values())) == len(set().union(*first.values())) == 40


def test_evaluate_leaves_out_the_shops_that_training_used(cli, shops):
    cli("train", "data.path=shops.jsonl", *QUICK, "out=run")
    words = "evaluate", "run", "data.path=weeks", "data.machines=3", "--json"
    _, output, note = cli(*words, "out=picks.csv")
    assert "34 of the 40 shops are left out" in note
    assert json.loads(output)["cost"] == pytest.approx(metrics("run")["test/cost"])
    for name, row in pd.read_csv("picks.csv", index_col="instance").iterrows():
        shop = shops[int(name.removeprefix("week ").removesuffix(".csv"))]
        assert row["cost"] == pytest.approx(hs.label([shop], [row["pick"]]).item() / len(shop))
    assert "40 flow shops" in cli(*words[:-1], "keep_seen=true")[1]

    cli("train", "init_from=run", "data.replicates=2", "data.jobs=[10]", *QUICK, "out=later")
    assert "34 of the 40" in cli("evaluate", "later", "data.path=shops.jsonl")[1]


def test_resuming_refuses_changed_shops(cli, shops):
    cli("train", "data.path=shops.jsonl", *QUICK, "out=run")
    shutil.move("shops.jsonl", "moved.jsonl")
    assert cli("train", "resume=run", "data.path=moved.jsonl")[0] == 0
    hs.save_shops(shops[1:], "moved.jsonl", overwrite=True)
    assert "The data has changed" in cli("train", "resume=run")[2]


def test_a_dataset_holds_the_shops_exactly_and_is_not_replaced_unasked(cli, shops, monkeypatch):
    monkeypatch.setattr(shards, "SHARD_JOBS", 100)
    shops.append(hs.FlowShopProblem([1 / 3, 2], [1, 5e9], [np.inf, -1], 2))
    hs.save_shops(shops, "more.jsonl")
    words = "generate", "executor.workers=1", "out=stored"
    assert "41 flow shops are in stored. Shards: 4" in cli(*words, "data.path=more.jsonl")[1]
    stored = hs.load_dataset("stored")
    assert list(stored) == stored[:] == shops
    assert torch.equal(stored.tardy, hs.label(shops))
    assert "of which 0 new" in cli(*words, "data.path=more.jsonl")[1]
    for other in (["data.path=shops.jsonl"], []):
        assert "of other shops" in cli(*words, *other)[2]


def test_the_frozen_suite_is_read_as_it_is(cli):
    lines = SUITE.read_text().splitlines()[:12]
    Path("some.jsonl").write_text("\n".join(lines))
    cli("evaluate", "all-edd-skip", "data.path=some.jsonl", "out=costs.csv")
    records = map(json.loads, lines)
    given = [hs.FlowShopProblem(r["stage1"], r["stage2"], r["due"], r["machines"]) for r in records]
    expected = labelled_table(given, ["all-edd-skip"]).costs[:, 0]
    assert pd.read_csv("costs.csv")["all-edd-skip"].tolist() == pytest.approx(expected.tolist())
    assert torch.equal(
        labelled_table(hs.load_shops("some.jsonl")).costs, labelled_table(given).costs
    )


@pytest.mark.parametrize(
    "words",
    [
        "experiment=shop_policy optimizer.steps=2 algorithm.operations=30 algorithm.updates=2",
        "experiment=shop_selector optimizer.steps=2",
    ],
)
def test_general_shops_train_the_general_models(cli, words):
    own = [*hs.generate_shops("plant", 7, 4, 2, 2), *hs.generate_shops("plant", 7, 8, 2, 2)]
    hs.save_shops(own, "plants.jsonl")
    assert cli("train", *words.split(), "data.path=plants.jsonl", "reports=1", "out=run")[0] == 0
    assert "14 shops from plants.jsonl; " in cli("models", "run")[1]
    scores = json.loads(cli("evaluate", "run", "data.path=plants.jsonl", "--json")[1])
    assert scores["cost"] == pytest.approx(metrics("run")["test/cost"])


def test_batches_of_own_shops_are_training_shops_of_like_size():
    own = [*hs.generate_shops("plant", 9, 4, 2, 2), *hs.generate_shops("plant", 9, 20, 2, 2)]
    mix = ShopMix(shops=own, objective="makespan")
    batches = [mix.batch(number, 80).shops for number in range(30)]
    assert all(len(set(map(len, batch))) == 1 for batch in batches)
    drawn = {id(shop) for batch in batches for shop in batch}
    assert drawn == set(map(id, mix.fixed("train")["own"].shops))
    assert not drawn & set(map(id, mix.fixed("test")["own"].shops))


def test_a_folder_may_hold_whole_plants(cli):
    for week in ("a", "b"):
        Path("plants", week).mkdir(parents=True)
        Path("plants", week, "jobs.csv").write_text(f"job,cut,sew\n{week},2,3\nz,{len(week)},4\n")
        Path("plants", week, "machines.csv").write_text("machine,stage\nC,cut\nS,sew\nT,sew\n")
    cli("evaluate", "fifo", "search", "data.path=plants", "out=costs.csv")
    costs = pd.read_csv("costs.csv", index_col="instance")
    assert costs["search"].to_dict() == {"a": 6, "b": 6}


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("train data.path=weeks", "data.read."),
        ("train data.path=nowhere", "no file or folder"),
        ("train data.path=shops.jsonl data.jobs=[10]", "is for generated shops"),
        ("train data.path=shops.jsonl data.machines=3", "is for job files"),
        ("train data.path=shops.jsonl data.split=[1,1]", "the shares to train"),
        ("train data.path=weeks/*00.csv data.machines=3", "at least three"),
        ("train data.path=plants.jsonl", "plants.jsonl:1: FlowShopProblem cannot hold"),
        ("generate data.path=plants.jsonl out=run", "cannot hold"),
        ("evaluate flowshop_selector data.path=weeks data.read.machnes=3", "'machines'"),
    ],
)
def test_bad_data_is_named(cli, shops, words, message):
    hs.save_shops(hs.generate_shops("plant", 3, 4, 2, 2), "plants.jsonl")
    status, _, error = cli(*words.split())
    assert (status, message in error, Path("runs").exists()) == (2, True, False)


def test_fine_tuning_finds_its_experiment_and_takes_steps_by_the_shops(cli):
    hs.save_shops(hs.generate(10, jobs=10, machines=3), "shops.jsonl")
    words = "train", "init_from=flowshop_selector", "data.path=shops.jsonl", "reports=2"
    assert cli(*words, "out=run")[0] == cli("train", "resume=run")[0] == 0
    used = folder.stored_config(Path("run"))["optimizer"]
    assert (used["steps"], used["lr"]) == (2 * (140 // 8), 1e-4)


def test_a_further_run_is_not_tested_on_what_its_start_was_trained_on(cli, shops):
    cli("train", "data.path=shops.jsonl", *QUICK, "out=first")
    cli("train", "init_from=first", "data.path=shops.jsonl", "data.seed=1", *QUICK, "out=second")
    assert metrics("second")["test/oracle_cost"] == pytest.approx(
        metrics("first")["test/oracle_cost"]
    )
    assert "34 of the 40" in cli("evaluate", "second", "data.path=shops.jsonl")[1]
