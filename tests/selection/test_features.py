"""Groups of rows, categorical features, and what features cost."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import hybrid_sched as hs
from hybrid_sched.selection.categories import level_of
from hybrid_sched.selection.families import families
from hybrid_sched.selection.tasks import from_files

TRAIN = ["train", "experiment=tabular", "data.features=f.csv", "data.costs=c.csv"]
QUICK = [*TRAIN, "data.folds=4", "optimizer.steps=5", "model.trees=24", "reports=1"]


def metrics(run="run"):
    return json.loads(Path(run, "metrics.json").read_text())


def copies(count, size, features, noise, random):
    family = np.arange(count).repeat(size)
    centres = random.normal(size=(count, features))[family]
    return family, centres + noise * random.normal(size=centres.shape)


def costs_where(winner, algorithms=2):
    return pd.DataFrame(np.where(np.arange(algorithms) == winner[:, None], 1, 11)).add_prefix("a")


def test_families_with_random_winners_do_not_pass_for_skill(cli):
    random = np.random.default_rng(0)
    family, features = copies(40, 8, 5, 0.01, random)
    pd.DataFrame(features).add_prefix("x").to_csv("f.csv")
    costs_where(random.integers(2, size=40)[family]).to_csv("c.csv")
    output = cli(*QUICK, "out=run")[1]
    assert ("form 40 groups" in output, "selector beats" in output) == (True, False)
    assert metrics()["test/gap_closed_low"] < 0 < metrics()["val/cost"] - 2
    cli(*QUICK, "data.groups=none", "out=leaky")
    assert metrics("leaky")["test/gap_closed"] > 0.9


@pytest.mark.parametrize(
    ("count", "size", "features", "noise"),
    [(40, 10, 4, 0), (200, 2, 6, 0.01), (8, 50, 5, 0.02), (30, 20, 60, 0.15), (20, 15, 2, 0.001)],
)
def test_each_family_is_found_whole(count, size, features, noise):
    family, values = copies(count, size, features, noise, np.random.default_rng(1))
    found = pd.Series(families(values))
    assert (found.groupby(family).nunique() == 1).all()
    assert found.nunique() >= 0.9 * count


@pytest.mark.parametrize("kind", ["scattered", "grid", "curve", "levels", "one"])
def test_rows_that_are_close_by_chance_form_no_large_families(kind):
    random = np.random.default_rng(2)
    along = random.random((600, 1))
    values = {
        "scattered": random.normal(size=(600, 8)),
        "grid": random.integers(5, size=(600, 2)) * 1.0,
        "curve": along ** np.arange(1, 9),
        "levels": np.hstack([along, np.eye(12)[random.integers(12, size=600)]]),
        "one": along,
    }[kind]
    assert np.median(np.bincount(found := families(values))[found]) <= 6


def test_groups_come_from_a_column_or_a_file(cli):
    features = pd.DataFrame({"size": range(30), "Plant": [f"P{row % 6}" for row in range(30)]})
    features.to_csv("f.csv")
    features["Plant"][::-1].to_csv("g.csv")
    costs_where(np.arange(30) % 2).to_csv("c.csv")
    by_column, by_file = (from_files("f.csv", "c.csv", groups=g) for g in ("plant", "g.csv"))
    assert by_column.table.feature_names == ("size",)
    assert by_column.fold.tolist() == by_file.fold.tolist()
    folds = pd.Series(by_column.fold).groupby(by_column.table.features[:, 0].numpy() % 6)
    assert (folds.nunique() == 1).all()
    assert "no column 'plnt'" in cli(*QUICK, "data.groups=plnt")[2]


@pytest.mark.parametrize("codes", [["red", "Light blue", "a=b"], [17, 5, 9]])
def test_a_categorical_feature_decides_the_pick(cli, codes):
    random = np.random.default_rng(0)
    kind = random.integers(3, size=90)
    features = pd.DataFrame({"kind": np.array(codes)[kind], "noise": random.random(90)})
    features.to_csv("f.csv")
    costs_where(kind, 3).to_csv("c.csv")
    assert cli(*QUICK, *["data.categorical=[kind]"] * (codes[0] == 17), "out=run")[0] == 0
    assert metrics()["test/gap_closed"] > 0.95
    new = pd.DataFrame({"noise": 0.5, "Kind": [str(code).upper() for code in codes] + ["4", ""]})
    new.to_csv("new.csv", sep=";", decimal=",")
    assert cli("select", "run", "new.csv")[1].splitlines()[1:4] == ["0,a0", "1,a1", "2,a2"]

    model = hs.create_model("tabular_selector", trees=24)
    model.fit(features.astype({"kind": "category"}), costs_where(kind, 3))
    assert model.feature_names == hs.load_model("run").feature_names
    assert model.select(new)[:3] == ["a0", "a1", "a2"]


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        (["1", "2", "3O", "4"] * 3, "row 4, column 'x'.*data.categorical"),
        (["1 kg", "2 kg"] * 6, "is not a number"),
        (list("abcdefghijkl"), "a text of its own"),
    ],
)
def test_slips_and_names_do_not_pass_for_categories(cli, cells, message):
    pd.DataFrame({"x": cells}).to_csv("f.csv")
    costs_where(np.arange(12) % 2).to_csv("c.csv")
    with pytest.raises(hs.InputError, match=message):
        from_files("f.csv", "c.csv")


@pytest.mark.parametrize("given", ["6", "seconds", "spent.csv"])
def test_dear_features_can_make_the_single_best_the_better_choice(cli, given):
    features = pd.DataFrame({"size": np.arange(40) % 2, "seconds": 6})
    features[["size", "seconds"] if given == "seconds" else ["size"]].to_csv("f.csv")
    pd.DataFrame({"reading": [1] * 40, "probing": 5}).to_csv("spent.csv")
    costs_where(np.arange(40) % 2).to_csv("c.csv")
    output = cli(*QUICK, f"data.feature_costs={given}", "data.folds=2", "out=run")[1]
    assert (metrics()["test/hit_rate"], metrics()["test/cost"]) == (1, 7)
    gap = metrics()["test/single_best_cost"] - 1
    assert metrics()["test/gap_closed"] == pytest.approx((gap - 6) / gap)
    assert "selector beats" not in output


def test_a_level_is_the_same_however_it_is_typed():
    spellings = ["Café noir", "CAFE\N{COMBINING ACUTE ACCENT}  NOIR", " café noir."]
    assert set(map(level_of, spellings)) == {"café noir"}


@pytest.mark.parametrize("extra", ["seed", "shift", "both"])
def test_a_column_that_varies_within_the_families_does_not_hide_them(extra):
    random = np.random.default_rng(3)
    family, values = copies(60, 4, 5, 0.005, random)
    columns = {"seed": random.random((240, 1)), "shift": np.eye(3)[random.integers(3, size=240)]}
    added = [column for name, column in columns.items() if extra in (name, "both")]
    found = pd.Series(families(np.hstack([values, *added])))
    assert (found.groupby(family).nunique() == 1).all()
    assert found.nunique() >= 55
