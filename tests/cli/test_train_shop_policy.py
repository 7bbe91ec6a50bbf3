import json
import sys
from pathlib import Path

import pandas as pd
import pytest
import torch
from hybrid_sched.trainers.callbacks import Reports
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

import hybrid_sched as hs
from hybrid_sched.zoo import registry

SHOPS = ["data=plants", "data.jobs=6", "data.stages=2", "data.test=5"]
SMALL = ["experiment=shop_policy", *SHOPS, "data.validation=4", "algorithm.operations=36"]
ALGORITHMS = {
    "reinforce": ["optimizer.steps=4", "algorithm.updates=2"],
    "imitation": ["optimizer.steps=4", "algorithm.updates=2", "algorithm.iterations=1"],
    "self_imitation": ["optimizer.steps=4", "algorithm.updates=2"],
    "evolution": ["optimizer.generations=4", "optimizer.population=4"],
}

OWN_POLICY = """
import hybrid_sched as hs
from hybrid_sched.env import PAIR_INPUTS
from torch import nn

@hs.register_model("own_policy")
class Own(nn.Sequential):
    shortlist = 5

    def __init__(self, width=4):
        super().__init__(nn.Linear(len(PAIR_INPUTS), width), nn.Dropout(0.1), nn.Linear(width, 1))

    def forward(self, seen):
        assert seen.mask.shape[1] <= 5
        return super().forward(seen.pairs)[..., 0]
"""


def weights(folder):
    return hs.load_model(folder).state_dict()


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_an_interrupted_run_resumes_to_the_same_weights(cli, monkeypatch, algorithm, device):
    words = ["train", *SMALL, f"algorithm={algorithm}", *ALGORITHMS[algorithm], "reports=2"]
    assert cli(*words, f"device={device}", "out=whole")[0] == 0
    save = Reports.on_train_epoch_end

    def save_and_stop(*arguments):
        save(*arguments)
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(Reports, "on_train_epoch_end", save_and_stop)
        assert cli(*words, f"device={device}", "out=broken")[0] == 130
    halfway = torch.load("broken/checkpoints/last.ckpt", "cpu")["state_dict"]["model.score.weight"]
    assert cli("train", "resume=broken")[0] == 0
    torch.testing.assert_close(weights("broken"), weights("whole"), rtol=0, atol=0)
    last, resumed = (
        torch.load(f"{run}/checkpoints/last.ckpt", "cpu")["ends"]["policy"]["weights"][
            "model.score.weight"
        ]
        for run in ("whole", "broken")
    )
    assert torch.equal(resumed, last)
    assert not torch.equal(halfway, last)


def test_a_run_logs_each_step_and_validates_against_the_rules_and_the_search(cli):
    status, out, _ = cli("train", *SMALL, *ALGORITHMS["reinforce"], "reports=2", "out=run")
    events = EventAccumulator("run").Reload()
    assert [event.step for event in events.Scalars("train/loss")] == [1, 2, 3, 4]
    for curve in ("cost", "single_best_cost", "search_cost"):
        assert [event.step for event in events.Scalars(f"val/plant/{curve}")][:2] == [2, 4]
    metrics = json.loads(Path("run/metrics.json").read_text())
    assert (status, f"{metrics['test/plant/cost']:,.2f}" in out) == (0, True)
    assert "Retrain: hybrid-sched train experiment=shop_policy" in cli("models", "run")[1]

    scores = json.loads(cli("evaluate", "run", *SHOPS, "out=costs.csv", "--json")[1])
    assert scores["kinds"]["plant"]["cost"] == metrics["test/plant/cost"]
    assert pd.read_csv("costs.csv")["cost"].mean() == pytest.approx(metrics["test/plant/cost"])
    assert "algorithm.samples=16, not 8" in cli("train", "resume=run", "algorithm.samples=8")[2]


def test_two_devices_train_on_more_shops_than_one(cli):
    words = ["train", *SMALL, *ALGORITHMS["reinforce"], "reports=1"]
    assert (cli(*words, "out=one")[0], cli(*words, "devices=2", "out=two")[0]) == (0, 0)
    one, two = (weights(folder)["score.weight"] for folder in ("one", "two"))
    assert two.any()
    assert not torch.equal(one, two)


@pytest.mark.parametrize("algorithm", ["reinforce", "evolution"])
def test_a_users_own_policy_works_everywhere(cli, monkeypatch, tmp_path, algorithm):
    monkeypatch.setattr(registry, "_MODELS", dict(registry._MODELS))
    monkeypatch.delitem(sys.modules, "own_policies", raising=False)
    monkeypatch.syspath_prepend(tmp_path)
    Path("own_policies.py").write_text(OWN_POLICY)
    Path("conf/model").mkdir(parents=True)
    Path("conf/model/own.yaml").write_text("name: own_policy\nwidth: 3\n")
    words = [*SMALL, f"algorithm={algorithm}", *ALGORITHMS[algorithm], "model=own", "reports=1"]
    status, trained, _ = cli(
        "train", "--config-dir", "conf", *words, "imports=[own_policies]", "out=run"
    )
    evaluated = cli("evaluate", "run", *SHOPS, "imports=own_policies")[1]
    assert (status, evaluated.splitlines()[1] in trained) == (0, True)
    (shop,) = hs.generate_shops("plant", jobs=7)
    one, many = (hs.solve(shop, "policy", model=hs.load_model("run"), samples=n) for n in (1, 30))
    assert many.scores != one.scores
    assert many.objective <= one.objective


@pytest.mark.parametrize(
    "model",
    [["optimizer.steps=300"], ["model=two_tier", "optimizer=adam", "optimizer.steps=60"]],
    ids=["ours", "paper"],
)
def test_a_selector_learns_which_rule_suits_an_objective(cli, model):
    kinds = "+data.kinds={flow:{objective:flow_time},span:{objective:makespan}}"
    shops = ["data=plants", kinds, "data.family=identical", "data.jobs=12", "data.stages=1"]
    shops.append("data.objective=null")
    words = ["experiment=shop_selector", *model]
    status, out, _ = cli("train", *words, *shops, "data.train=900", "data.test=30", "out=run")
    assert (status, "of the gap" in out) == (0, True)
    scores = json.loads(cli("evaluate", "run", *shops, "data.test=30", "--json")[1])
    assert scores["gap_closed"] > 0.6  # one that ignored the objective would close about none
    (shop,) = hs.generate_shops("identical", jobs=12, stages=1, machines=3)
    result = hs.solve(shop, "selector", model=hs.load_model("run"), objective="flow_time")
    assert result.objective == hs.solve(shop, "spt", objective="flow_time").objective


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["optimizer=es"], "algorithm=evolution"),
        (["algorithm=evolution", "devices=2"], "one device"),
        (["algorithm=imitate"], "Did you mean 'imitation'"),
        (["algorithm.sample=3"], "Did you mean 'algorithm.samples'"),
        (["model=dispatch_policy"], "must be a policy"),
        (["data=suite"], "data=ffsp"),
    ],
)
def test_wrong_settings_are_refused_before_any_work(cli, words, message):
    status, _, error = cli("train", "experiment=shop_policy", *words, "out=run")
    assert (status, message in error, Path("run").exists()) == (2, True, False)


def test_a_stored_run_cannot_name_an_algorithm_of_its_own(cli):
    cli("train", *SMALL, *ALGORITHMS["reinforce"], "reports=1", "out=run")
    _, body = Path("run/config.yaml").read_text().split("\n", 1)
    Path("run/config.yaml").write_text(
        body.replace("hybrid_sched.learning.Reinforce", "builtins.print")
    )
    status, _, error = cli("train", "resume=run")
    assert (status, "algorithm._target_=builtins.print" in error) == (2, True)
