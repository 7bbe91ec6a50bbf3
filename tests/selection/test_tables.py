import json
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import torch

import hybrid_sched as hs
from hybrid_sched.nn.selectors.forest import Forest
from hybrid_sched.selection.aslib import read_scenario

TRAIN = ["train", "experiment=tabular", "data.features=f.csv", "data.costs=c.csv", "out=run"]
QUICK = [*TRAIN, "data.folds=3", "reports=2"]


def tables(rows=160, seed=0):
    """`fast` wins on small instances, `exact` on large ones, and `safe` where size is unknown."""
    random, ids = np.random.default_rng(seed), [f"{number:03}" for number in range(rows)]
    size = np.where(random.random(rows) < 0.2, np.nan, 10.0 ** random.uniform(100, 200, rows))
    features = {"noise": random.random(rows), "size": size, "fixed": 7, "never": np.nan}
    wins = {"fast": size < 1e150, "exact": size >= 1e150, "safe": np.isnan(size)}
    costs = {
        name: np.where(best, 1, 50) * random.uniform(1, 2, rows) for name, best in wins.items()
    }
    return pd.DataFrame(features, ids), pd.DataFrame(costs, ids)


@pytest.fixture
def files(cli):
    features, costs = tables()
    features.to_csv("f.csv", index_label="id")
    costs[::-1].to_csv("c.csv", sep=";", decimal=",", index_label="instance")
    return features, costs


def metrics():
    return json.loads(Path("run/metrics.json").read_text())


@pytest.mark.parametrize("maximize", [False, True])
def test_fit_joins_by_id_and_select_matches_by_name(maximize, tmp_path, device):
    (features, costs), (new, truth) = tables(), tables(seed=1)
    model = hs.create_model("tabular_selector").to(device)
    model.fit(features, 100 - costs[::-1] if maximize else costs[::-1], maximize)
    picks = model.select(new[new.columns[::-1]].assign(note="text"))
    assert (picks == truth.idxmin(axis=1)).mean() > 0.93
    hs.save_model(model, tmp_path / "m")
    assert hs.load_model(tmp_path / "m").select(new) == picks


def test_train_then_select(cli, files):
    status, output, _ = cli(*QUICK, "optimizer.steps=100")
    assert (status, "The selector beats the single best" in output) == (0, True)
    assert 0.8 < metrics()["test/gap_closed_low"] <= metrics()["test/gap_closed"] <= 1
    assert metrics()["test/oracle_cost"] == pytest.approx(files[1].min(axis=1).mean())
    Path("new.csv").write_text("name,Size,never,fixed,noise\n007,1e110,,7,0\n=A1,NA,1,8,0\n")
    assert cli("select", "run", "new.csv")[1] == "id,algorithm\n007,fast\n'=A1,safe\n"
    assert cli("select", "run", "new.csv", "out=new.csv", "overwrite=true")[0] == 2
    assert "Gap closed" in cli("models", "run")[1]
    Path("new.csv").write_text("name,size\nA,1\n")
    assert "no column 'noise'" in cli("select", "run", "new.csv")[2]


@pytest.mark.parametrize("model", ["one_tier", "two_tier"])
def test_the_papers_networks_and_the_ga_work_on_tables(cli, files, model):
    (100 - files[1]).to_csv("c.csv")
    words = f"model={model}", "optimizer=ga", "optimizer.generations=150", "data.maximize=true"
    assert cli(*QUICK, *words)[0] == 0
    assert metrics()["test/gap_closed"] > 0.4
    assert metrics()["test/oracle_cost"] == pytest.approx(100 - files[1].min(axis=1).mean())


def test_held_out_rows_do_not_leak(cli, files):
    files[1].apply(np.random.default_rng(0).permutation).to_csv("c.csv")
    assert "The selector beats" not in cli(*QUICK, "optimizer.steps=100")[1]
    assert metrics()["test/gap_closed"] < 0.2


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda costs: costs.drop("042"), "'042', which c.csv lacks"),
        (lambda costs: costs.mask(costs.eq(costs.at["042", "safe"])), "'safe' on '042' is missing"),
        (lambda costs: costs.rename({"042": "041"}), "row 44.*duplicate"),
        (lambda costs: costs.assign(safe="timeout"), "row 2, column 'safe'"),
        (lambda costs: costs[["safe"]], "two or more"),
    ],
)
def test_a_bad_table_is_named_before_any_work(cli, files, change, message):
    change(files[1]).to_csv("c.csv", index_label="id")
    status, _, error = cli(*QUICK)
    assert (status, Path("run").exists()) == (2, False)
    assert re.search(message, error)


def test_resuming_follows_moved_tables_and_refuses_changed_ones(cli, files):
    cli(*QUICK, "optimizer.steps=2")
    Path("c.csv").rename("moved.csv")
    assert cli("train", "resume=run", "data.costs=moved.csv")[0] == 0
    (files[1] + 1).to_csv("moved.csv")
    assert "data has changed" in cli("train", "resume=run")[2]


@pytest.mark.parametrize("feature", [7, np.nan])
def test_one_useless_feature_gives_the_single_best(cli, feature):
    pd.DataFrame({"size": [feature] * 8}).to_csv("f.csv")
    pd.DataFrame({"a": [1] * 8, "b": 0}).to_csv("c.csv")
    assert "does not beat the single best. Always run b" in cli(*QUICK, "optimizer.steps=9")[1]


def test_a_forest_recalls_its_rows_and_learns_a_step():
    random = torch.Generator().manual_seed(0)
    x, new = torch.rand(2, 300, 5, generator=random)
    y, forest = torch.stack([x[:, 0] > 0.5, x[:, 1] > 0.5], dim=1).float(), Forest(30)
    forest.grow(x, y, y, seed=0)
    torch.testing.assert_close(forest(x), y)
    assert ((forest(new) > 0.5) == (new[:, :2] > 0.5)).float().mean() > 0.95


@pytest.mark.parametrize(
    ("name", "single_best", "oracle"),
    [
        ("CPMP-2015", 7002.9, 227.6),
        ("MIP-2016", 3007.9, 281.5),
        ("SAT11-HAND", 26188.1, 13360.7),
        ("OPENML-WEKA-2017", 0.8557, 0.8757),
    ],
)
def test_aslib_gives_the_published_baselines(cli, shared_data, name, single_best, oracle):
    words = "optimizer.steps=1", "model.trees=0", f"data.path={shared_data / 'aslib' / name}"
    assert cli("train", "experiment=aslib", "out=run", *words)[0] == 0
    found = [metrics()[f"test/{key}_cost"] for key in ("single_best", "oracle")]
    assert found == pytest.approx([single_best, oracle], rel=3e-4)


def test_a_scenario_with_quotes_repeats_and_failures(tmp_path):
    def arff(name, columns, *rows):
        head = [f"@ATTRIBUTE {column} STRING" for column in ("instance_id", "repetition", *columns)]
        (tmp_path / f"{name}.arff").write_text("\n".join(["% note", *head, "@DATA", *rows]))

    (tmp_path / "description.txt").write_text(
        "performance_measures: [runtime]\nmaximize: [no]\nperformance_type: [runtime]\n"
        "algorithm_cutoff_time: 10"
    )
    runs = ["'a,b',1,x,2,ok", "'a,b',2,x,4,ok", "'a,b',1,y,1,crash", "07,1,x,11,ok", "07,1,y,0,ok"]
    arff("algorithm_runs", ["algorithm", "runtime", "runstatus"], *runs)
    arff("feature_values", ["'clause count'"], "'a,b',1,?", "07,1,5")
    arff("cv", ["fold"], "'a,b',1,1", "07,1,2", "07,2,1")
    scenario = read_scenario(tmp_path)
    assert scenario.table.costs.tolist() == [[100, 0], [3, 100]]
    assert (scenario.table.feature_names, scenario.fold.tolist()) == (("clause count",), [1, 0])
