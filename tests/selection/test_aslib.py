import json
from pathlib import Path

import pytest
import torch

import hybrid_sched as hs
from hybrid_sched.selection.aslib import read_scenario

STEPS = """
performance_measures: [runtime]
maximize: [no]
performance_type: [runtime]
algorithm_cutoff_time: 10
default_steps: [probe]
feature_steps:
  basic: {provides: [size, kind]}
  probe: {provides: [depth], requires: [basic]}
  slow: {provides: width}
"""


def metrics():
    return json.loads(Path("run/metrics.json").read_text())


def write_arff(folder, name, columns, *rows):
    head = [f"@ATTRIBUTE {column} STRING" for column in ("instance_id", "repetition", *columns)]
    (folder / f"{name}.arff").write_text("\n".join(["% note", *head, "@DATA", *rows]))


@pytest.fixture
def scenario(tmp_path):
    """It has no cv.arff. x takes 8 on a to d and fails on e; y fails on a, and else takes 1."""
    (tmp_path / "description.txt").write_text(STEPS)
    runs = [f"{name},1,x,8,{'crash' if name == 'e' else 'ok'}" for name in "abcde"]
    runs += [f"{name},1,y,{'?,timeout' if name == 'a' else '1,ok'}" for name in "abcde"]
    write_arff(tmp_path, "algorithm_runs", ["algorithm", "runtime", "runstatus"], *runs)
    values = ["a,1,1,sat,2,0", "a,2,1,sat,4,0", "a,3,1,csp,?,0", "b,1,20,csp,5,0", "c,1,300,?,9,0"]
    values += ["d,1,4000,sat,30,0", "e,1,50000,csp,70,0"]
    write_arff(tmp_path, "feature_values", ["size", "kind", "depth", "width"], *values)
    steps = ["basic", "probe", "slow"]
    costs = ["a,1,1,0,50", "a,2,1,1,50", "b,1,1,2,50", "c,1,1,?,50", "d,1,0,0,0", "e,1,0,0,0"]
    write_arff(tmp_path, "feature_costs", steps, *costs)
    states = ["c,1,presolved,unknown,unknown", "d,1,ok,ok,presolved"]
    write_arff(tmp_path, "feature_runstatus", steps, *states)
    return tmp_path


def test_default_steps_decide_the_features_and_what_they_cost(scenario):
    read = read_scenario(scenario)
    assert read.table.feature_names == ("size", "kind=csp", "kind=sat", "depth")
    assert read.table.features[0].tolist() == [1, 0, 1, 3]
    assert read.table.features[2, 1:3].isnan().all()
    assert read.table.costs.tolist() == [[8, 100], [8, 1], [8, 1], [8, 1], [100, 1]]
    assert read.standard.tolist() == [[9.5, 100], [100, 4], [1, 1], [8, 1], [100, 1]]
    assert read.standard_scores(torch.tensor([0, 1, 1, 1, 1])) == pytest.approx(
        {"cost": 3.3, "single_best_cost": 20.8, "oracle_cost": 2.4, "gap_closed": 17.5 / 18.4}
    )
    assert read_scenario(scenario, "all").standard[[0, 3]].tolist() == [[100, 100], [0, 0]]
    assert read_scenario(scenario, ["slow"]).table.feature_names == ("width",)
    with pytest.raises(hs.InputError, match="Did you mean 'probe'"):
        read_scenario(scenario, ["prob"])


@pytest.mark.parametrize("line", ["", "algorithm_cutoff_time: '?'"])
def test_without_a_cutoff_the_longest_good_run_stands_for_it(scenario, line):
    (scenario / "description.txt").write_text(STEPS.replace("algorithm_cutoff_time: 10", line))
    assert read_scenario(scenario).table.costs[0].tolist() == [8, 80]


def test_train_reports_the_standard_score_beside_ours(cli, scenario):
    words = "experiment=aslib", f"data.path={scenario}", "optimizer.steps=2", "model.trees=4"
    output = cli("train", *words, "out=run")[1]
    assert metrics()["standard/single_best_cost"] == pytest.approx(20.8)
    assert metrics()["standard/cost"] != metrics()["test/cost"]
    assert f"for the features: {metrics()['standard/cost']:g}," in output
    assert output.splitlines()[-4] in cli("models", "run")[1]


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
    (tmp_path / "description.txt").write_text(
        "performance_measures: [runtime]\nmaximize: [no]\nperformance_type: [runtime]\n"
        "algorithm_cutoff_time: 10"
    )
    runs = ["'a,b',1,x,2,ok", "'a,b',2,x,4,ok", "'a,b',1,y,1,crash", "07,1,x,11,ok", "07,1,y,0,ok"]
    write_arff(tmp_path, "algorithm_runs", ["algorithm", "runtime", "runstatus"], *runs)
    write_arff(tmp_path, "feature_values", ["'clause count'"], "'a,b',1,?", "07,1,5")
    write_arff(tmp_path, "cv", ["fold"], "'a,b',1,1", "07,1,2", "07,2,1")
    scenario = read_scenario(tmp_path)
    assert scenario.table.costs.tolist() == [[100, 0], [3, 100]]
    assert (scenario.table.feature_names, scenario.fold.tolist()) == (("clause count",), [1, 0])
