import json
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import torch

import hybrid_sched as hs
from hybrid_sched.nn.selectors.forest import Forest
from hybrid_sched.nn.selectors.trees import grow_trees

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


def walk(tree, row):
    node = 0
    while tree.left[node] >= 0:
        node = (tree.left if row[tree.feature[node]] <= tree.threshold[node] else tree.right)[node]
    return tree.values[(tree.left[:node] < 0).sum()]


@pytest.mark.parametrize("count", [1, 2, 30])
def test_a_forest_adds_up_its_trees_and_learns_a_step(count, device):
    x, new = np.random.default_rng(0).random((2, 300, 5), np.float32)
    costs = np.column_stack([x[:, 0] > 0.5, x[:, 0] <= 0.5, np.ones(300)])
    trees, forest = grow_trees(count, x, costs, costs, costs, seed=0), Forest(count).to(device)
    forest.hold(trees, weight=2)
    found = forest(torch.from_numpy(new).to(device)).cpu().numpy()
    expected = [2 * sum(walk(tree, row) for tree in trees) for row in new]
    np.testing.assert_allclose(found, expected, atol=1e-5)
    assert (found.argmin(axis=1) == (new[:, 0] > 0.5)).mean() > (0.95 if count == 30 else 0.7)
