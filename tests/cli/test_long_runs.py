import json
import shutil
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest
import torch
from hybrid_sched.trainers import phased

import hybrid_sched as hs

SMALL = ["data.replicates=2", "data.validation_replicates=1", "data.jobs=[10,20]", "reports=3"]
TABLES = "experiment=tabular data.features=f.csv data.costs=f.csv data.folds=2 reports=3"
EXPERIMENTS = {
    "two_tier": [*SMALL, "optimizer.generations=7"],
    "flowshop": [
        "experiment=flowshop_selector",
        *SMALL,
        "data.varied=[[9,30]]",
        "optimizer.steps=7",
    ],
    "es": [
        "experiment=dispatch_policy",
        *SMALL,
        "data.longer=[30]",
        "data.varied=[[9,30]]",
        "data.correlated=[[9,30]]",
        "batch_jobs=99",
        "optimizer.generations=7",
    ],
    "tabular": [*TABLES.split(), "optimizer.steps=7"],
    "cascade": ["experiment=rbf_hopfield", "reports=3", "optimizer.steps=7"],
}
EXPERIMENTS["ga"] = [*EXPERIMENTS["es"], "optimizer=ga"]


def weights(folder):
    return hs.load_model(folder).state_dict()


def assert_same(one, other, atol=0):
    torch.testing.assert_close(weights(one), weights(other), rtol=0, atol=atol)


@pytest.mark.parametrize("name", EXPERIMENTS)
def test_every_experiment_resumes_to_the_same_weights(cli, monkeypatch, name, device):
    Path("f.csv").write_text("id,a,b\n" + "".join(f"r{k},{k % 3},{k % 5}\n" for k in range(20)))
    words, minimise = ["train", *EXPERIMENTS[name], f"device={device}"], phased.minimise
    assert cli(*words, "out=whole")[0] == 0

    def interrupted(loss, optimizer, plan, steps, backward):
        figures = minimise(loss, optimizer, plan, steps, backward)
        if steps.start:
            raise KeyboardInterrupt
        return figures

    with monkeypatch.context() as patch:
        patch.setattr(phased, "minimise", interrupted)
        assert cli(*words, "out=broken")[0] == 130
    assert cli("train", "resume=broken")[0] == 0
    assert_same("broken", "whole")


KILLED = """
import os, signal, sys
from hybrid_sched.cli import main

left, fsync = list(range(5)), os.fsync
os.fsync = lambda file: (left.pop(), fsync(file)) if left else os.kill(os.getpid(), signal.SIGKILL)
main(sys.argv[1:])
"""


def test_a_run_killed_while_it_writes_a_second_tier_checkpoint_resumes(cli):
    words = ["train", *EXPERIMENTS["two_tier"]]
    killed = subprocess.run([sys.executable, "-c", KILLED, *words, "out=broken"], check=False)
    assert (killed.returncode, len(list(Path("broken/checkpoints").iterdir()))) == (-9, 2)
    assert cli(*words, "resume=broken")[0] == cli(*words, "out=whole")[0] == 0
    assert_same("broken", "whole")
    assert [path.name for path in Path("broken/checkpoints").iterdir()] == ["last.ckpt"]


@pytest.mark.parametrize("length", ["optimizer.generations=", "optimizer=adam optimizer.steps="])
def test_a_run_made_longer_equals_one_that_always_was(cli, length):
    """The best weights would be chosen among other reports, so the last ones are compared."""
    cli("train", *SMALL, *f"{length}5".split(), "keep_best=null", "out=grown")
    cli("train", *SMALL, *f"{length}11".split(), "keep_best=null", "out=whole")
    assert cli("train", "resume=grown", f"{length.split()[-1]}11")[0] == 0
    assert_same("grown", "whole")


def test_any_other_change_is_refused(cli):
    cli("train", *EXPERIMENTS["two_tier"], "out=run")
    before = Path("run/config.yaml").read_text()
    for change, named in {
        "seed=1": "has seed=0",
        "optimizer.generations=6": "has optimizer.generations=7",
        "experiment=paper": "may only make it longer",
        "sed=1": "'sed'",
        "out=other": "its own folder",
    }.items():
        status, _, error = cli("train", "resume=run", change)
        assert (status, named in error) == (2, True)
    assert Path("run/config.yaml").read_text() == before
    Path("run/config.yaml").write_text(before.replace("population: 20", "population: 30"))
    assert "optimizer.population=20" in cli("train", "resume=run")[2]


def test_a_checkpoint_of_the_first_format_resumes(cli):
    """It was interrupted in the second tier."""
    shutil.copytree(Path(__file__).parent / "format_1" / "run", "run")
    stored = torch.load("run/checkpoints/last.ckpt", weights_only=True)["state_dict"]
    assert cli("train", "resume=run")[0] == 0
    assert torch.equal(weights("run")["first.hidden.weight"], stored["model.first.hidden.weight"])
    assert torch.load("run/checkpoints/last.ckpt", weights_only=True)["global_step"] == 14


def test_two_processes_train_like_one(cli):
    words = "train", *SMALL, "experiment=paper_all_weights", "optimizer=adam", "optimizer.steps=12"
    assert cli(*words, "out=one")[0] == cli(*words, "devices=2", "out=two")[0] == 0
    assert_same("one", "two", atol=1e-3)
    assert cli("train", "resume=one", longer := "optimizer.steps=40")[0] == 0
    assert cli("train", "resume=two", longer)[0] == 0
    assert_same("one", "two", atol=1e-3)
    assert "one device" in cli("train", "devices=2")[2]
    assert "one device" in cli("train", "experiment=rbf_hopfield", "devices=2")[2]


@pytest.mark.parametrize(
    ("launcher", "extra"), [("joblib", "joblib"), ("submitit_local", "submitit")]
)
def test_a_sweep_on_a_launcher(cli, launcher, extra):
    pytest.importorskip(f"hydra_plugins.hydra_{extra}_launcher")
    words = [
        *EXPERIMENTS["two_tier"],
        "model.hidden=2,3",
        f"hydra/launcher={launcher}",
        "out=sweep",
    ]
    subprocess.run([sys.executable, "-m", "hybrid_sched", "train", "-m", *words], check=True)
    assert [hs.load_model(f"sweep/{run}").settings["hidden"] for run in "01"] == [2, 3]
    cli("train", *EXPERIMENTS["two_tier"], "model.hidden=3", "out=alone")
    assert_same("sweep/1", "alone")
    alone = json.loads(Path("alone/metrics.json").read_text())
    assert pd.read_csv("sweep/sweep.csv")["test/cost"][1] == pytest.approx(alone["test/cost"])
