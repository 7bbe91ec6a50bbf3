"""The best weights, and Lightning's callbacks, loggers and Trainer."""

import json
import os
import socket
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest
import torch
from hybrid_sched.trainers import folder, phased
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator
from tensorboard.plugins.hparams.metadata import parse_session_start_info_plugin_data

import hybrid_sched as hs

SMALL = ["data.replicates=2", "data.validation_replicates=2", "data.jobs=[10,20]"]
UNSTEADY = [*SMALL, "optimizer=adam", "optimizer.lr=1", "optimizer.steps=20", "reports=10"]
"""At this rate, the validation cost goes up and down."""

POLICY = (
    "experiment=ffsp_policy ~data.kinds data.jobs=4 data.validation=2 data.test=2 "
    "algorithm.operations=24 algorithm.updates=2 algorithm.samples=2 optimizer.steps=2"
)
RECORDER = """
import json, pathlib
from lightning.pytorch.loggers import Logger

class Recorder(Logger):
    name, version = "recorder", 0

    def __init__(self, file):
        self.file, self.seen = pathlib.Path(file), {}

    def log_metrics(self, metrics, step=None):
        self.seen |= metrics

    def log_hyperparams(self, params):
        self.seen |= params

    def finalize(self, status):
        self.file.write_text(json.dumps(self.seen))
"""


def metrics(run):
    return json.loads(Path(run, "metrics.json").read_text())


def curve(run, name="val/cost"):
    table = pd.concat(map(pd.read_csv, sorted(Path(run).glob("csv/*/metrics.csv"))))
    return table.set_index("step")[name].dropna()


def weights(run):
    return hs.load_model(run).state_dict()


@pytest.mark.parametrize(("figure", "best"), [("val/cost", min), ("val/hit_rate", max)])
def test_the_saved_model_is_the_best_on_validation(cli, figure, best):
    words = "train", "experiment=one_tier", "model.output_layer=searched", *UNSTEADY
    output = cli(*words, f"keep_best={figure}", "out=best")[1]
    cli(*words, "keep_best=null", "out=last")
    values = curve("best", figure)
    assert best(values) != values.iloc[-1]
    assert metrics("best")[figure] == pytest.approx(best(values))
    assert metrics("last")[figure] == pytest.approx(values.iloc[-1])
    assert f"those of step {values[values == best(values)].index[-1]}," in output


def test_the_second_tier_builds_on_the_best_first(cli):
    words = "train", "model.output_layer=searched", *UNSTEADY
    cli(*words, "out=two")
    first_tier = folder.stored_checkpoint(Path("two"))["best"]["tier1"]
    assert first_tier["step"] == curve("two").loc[:20][::-1].idxmin() < 20
    name = "first.hidden.weight"
    assert torch.equal(weights("two")[name], first_tier["weights"][name])


def test_training_further_never_saves_a_worse_model(cli):
    start = "experiment=flowshop_selector", "init_from=flowshop_selector", "data.varied=[]"
    output = cli("train", *start, *UNSTEADY, "optimizer.lr=0.1", "out=run")[1]
    assert "the model is unchanged" in output
    shipped = hs.create_model("flowshop_selector", pretrained=True)
    torch.testing.assert_close(weights("run"), shipped.state_dict(), rtol=0, atol=0)


def test_early_stopping_ends_each_tier_and_resumes_alike(cli, monkeypatch):
    never_better = "callbacks=early_stopping", "callbacks.early_stopping.min_delta=1"
    words, minimise = ["train", *UNSTEADY, *never_better], phased.minimise
    cli(*words, "out=whole")
    assert list(curve("whole").index) == [2, 4, 6, 8, 22, 24, 26, 28]

    def interrupted(loss, optimizer, plan, steps, backward):
        if steps.start == 4:
            raise KeyboardInterrupt
        return minimise(loss, optimizer, plan, steps, backward)

    with monkeypatch.context() as patch:
        patch.setattr(phased, "minimise", interrupted)
        assert cli(*words, "out=broken")[0] == 130
    for _ in range(2):  # the second time, nothing is left to do
        assert cli("train", "resume=broken")[0] == 0
        assert curve("broken").equals(curve("whole"))
        torch.testing.assert_close(weights("broken"), weights("whole"), rtol=0, atol=0)


@pytest.mark.parametrize(
    ("stop", "going_on"),
    [
        ("callbacks=early_stopping callbacks.early_stopping.min_delta=1", "callbacks=none"),
        ("trainer.max_time={microseconds:1}", "trainer.max_time=null"),
    ],
)
def test_a_run_that_was_stopped_early_can_go_on_to_its_end(cli, stop, going_on):
    cli("train", *UNSTEADY, "out=whole")
    assert "tier1 stopped early" in cli("train", *UNSTEADY, *stop.split(), "out=stopped")[1]
    assert "stopped early" not in cli("train", "resume=stopped", going_on)[1]
    torch.testing.assert_close(weights("stopped"), weights("whole"), rtol=0, atol=0)


def test_any_logger_gets_the_curves_and_the_settings(cli, monkeypatch):
    Path("own_logger.py").write_text(RECORDER)
    monkeypatch.syspath_prepend(Path.cwd())
    own = "+logger.mine._target_=own_logger.Recorder", "+logger.mine.file=seen.json"
    cli("train", *UNSTEADY, *own, "out=run")
    seen = json.loads(Path("seen.json").read_text())
    assert seen["val/cost"] == pytest.approx(curve("run").iloc[-1])
    assert seen["final/test/cost"] == metrics("run")["test/cost"]

    events = EventAccumulator("run").Reload()
    assert [event.value for event in events.Scalars("tier1/loss")] == pytest.approx(
        list(curve("run", "tier1/loss"))
    )
    content = events.PluginTagToContent("hparams")["_hparams_/session_start_info"]
    shown = parse_session_start_info_plugin_data(content).hparams
    assert shown["optimizer/name"].string_value == seen["optimizer/name"] == "Adam"
    assert shown["data/jobs"].string_value == "[10, 20]"

    assert "logger.mine._target_=own_logger.Recorder" in cli("train", "resume=run")[2]
    assert cli("train", "resume=run", "logger=none")[0] == 0


def test_a_stored_logger_may_not_write_elsewhere(cli):
    cli("train", *UNSTEADY, "logger=csv", "+logger.csv.save_dir=elsewhere", "out=run")
    assert not list(Path("run").glob("events*"))
    assert "If you trust it" in cli("train", "resume=run")[2]


@pytest.mark.parametrize("by", ["norm", "value"])
def test_clipping_limits_each_step(cli, by):
    plain = "optimizer=adam optimizer._target_=torch.optim.SGD optimizer.lr=1 optimizer.steps=1"
    words = "train", *SMALL, "experiment=one_tier", *plain.split()
    cli(*words, "optimizer.lr=0", "out=start")
    cli(*words, "trainer.gradient_clip_val=1e-4", f"trainer.gradient_clip_algorithm={by}", "out=a")
    names = "first.hidden.weight", "first.hidden.bias"
    moved = torch.cat([(weights("a")[name] - weights("start")[name]).flatten() for name in names])
    assert moved.norm(2 if by == "norm" else torch.inf) == pytest.approx(1e-4, rel=0.01)


@pytest.mark.parametrize("precision", ["64-true", "bf16-mixed"])
def test_another_precision_trains_about_as_well(cli, precision, device):
    words = "train", "experiment=flowshop_selector", *SMALL, "data.varied=[]", f"device={device}"
    cli(*words, "optimizer.steps=40", "out=usual")
    cli(*words, "optimizer.steps=40", f"trainer.precision={precision}", "out=other")
    usual, other = (curve(run, "network/loss").iloc[-1] for run in ("usual", "other"))
    assert usual != other == pytest.approx(usual, abs=0.05)
    kind = torch.float64 if precision == "64-true" else torch.float32
    assert next(hs.load_model("other").parameters()).dtype == kind


@pytest.mark.parametrize("words", [" ".join([*SMALL, "optimizer.generations=4"]), POLICY])
@pytest.mark.parametrize("precision", ["64", "bf16"])
def test_the_curves_are_of_the_saved_model_in_any_precision(cli, words, precision):
    assert cli("train", *words.split(), f"trainer.precision={precision}", "out=run")[0] == 0
    last_phase = curve("run").iloc[len(curve("run")) // 2 if words != POLICY else 0 :]
    assert metrics("run")["val/cost"] == pytest.approx(last_phase.min())


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("trainer.precision=16-mixed", "bf16-mixed"),
        ("+trainer.max_epochs=3", "optimizer.steps="),
        ("+trainer.presicion=64", "Did you mean 'precision'"),
        ("trainer.gradient_clip_val=1", "none to clip"),
        ("trainer.num_nodes=2 optimizer=adam", "MASTER_ADDR"),
        ("+logger.mine._target_=torch.nn.Identity", "Lightning Logger"),
        ("+callbacks.mine._target_=nowhere.Mine", "Cannot import"),
        ("callbacks=early_stopping +callbacks.early_stopping.patiense=1", "patiense"),
        ("trainer.max_time='00:00:00:00'", "more than 0"),
        ("keep_best=test/cost", "val/cost"),
    ],
)
def test_a_wrong_tool_is_refused_before_any_work(cli, words, message):
    status, _, error = cli("train", *words.split(), "out=run")
    assert (status, message in error, Path("run").exists()) == (2, True, False)


def test_a_figure_that_is_never_logged_is_named(cli):
    status, _, error = cli("train", "experiment=rbf_hopfield", "callbacks=early_stopping")
    assert (status, "best/cost" in error, Path("runs").exists()) == (2, True, False)
    watch = "callbacks=early_stopping", "callbacks.early_stopping.monitor=val/cots"
    assert "Did you mean 'val/cost'" in cli("train", *UNSTEADY, *watch)[2]


def test_the_trainer_presets_set_the_devices(cli):
    shown = cli("train", "trainer=ddp", "trainer.precision=64", "--cfg")[1]
    assert {"device: cuda", "devices: 2", "  precision: 64"} <= set(shown.splitlines())


def test_two_nodes_train_like_one(cli):
    words = ["train", *SMALL, "experiment=one_tier", "model.output_layer=searched"]
    words += ["optimizer=adam", "optimizer.steps=8", "reports=2"]
    with socket.create_server(("127.0.0.1", 0)) as free:
        meeting = {"MASTER_ADDR": "127.0.0.1", "MASTER_PORT": str(free.getsockname()[1])}
    call = [sys.executable, "-m", "hybrid_sched", *words, "trainer.num_nodes=2", "out=two"]
    nodes = [subprocess.Popen(call, env=os.environ | meeting | {"NODE_RANK": n}) for n in "01"]
    try:
        cli(*words, "out=one")
        assert [node.wait(300) for node in nodes] == [0, 0]
    finally:
        for node in nodes:
            node.kill()
    torch.testing.assert_close(weights("two"), weights("one"), rtol=0, atol=1e-3)


def test_a_sweep_ends_with_a_table_of_its_runs(cli):
    swept = "model.hidden=2,3", "optimizer=ga,paper_ga"
    output = cli("train", "-m", *SMALL, "optimizer.generations=2", *swept, "out=sweep")[1]
    table = pd.read_csv("sweep/sweep.csv", index_col="run")
    assert table["optimizer"].tolist() == ["ga", "paper_ga"] * 2
    for run, row in table.iterrows():
        assert row["model.hidden"] == hs.load_model(f"sweep/{run}").settings["hidden"]
        assert row["test/cost"] == pytest.approx(metrics(f"sweep/{run}")["test/cost"])
    assert f"{table['val/cost'][3]:.5f}" in output.splitlines()[-3]
