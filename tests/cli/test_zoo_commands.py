import json
import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest
import torch

import hybrid_sched as hs

SMALL = ["data.replicates=2", "data.jobs=[10,20]"]
ROOT = Path(__file__).parents[2]


def test_models_lists_scores_and_prints_cards(cli):
    card = hs.create_model("two_tier_selector", pretrained=True).card
    listing, text = cli("models")[1], cli("models", "two_tier_selector")[1]
    assert all(name in listing for name in hs.list_models())
    for key in ("hit_rate", "single_best_hit_rate"):
        assert f"{card['scores'][key]:.2%}" in listing
        assert f"{card['scores'][key]:.2%}" in text
    assert "Retrain: hybrid-sched train experiment=two_tier" in text


def test_a_cards_command_retrains_the_same_model(cli):
    cli("train", *SMALL, "optimizer.generations=5", "init_from=one_tier_selector", "out=a")
    first = hs.load_model("a/model.safetensors")
    cli(*shlex.split(first.card["command"])[1:], "out=b")
    assert Path("a/model.safetensors").read_bytes() == Path("b/model.safetensors").read_bytes()


def test_evaluate_writes_each_pick_and_cost(cli):
    words = ["evaluate", "two_tier_selector", *SMALL, "data.seed=9", "out=picks.csv", "--json"]
    status, output, error = cli(*words)
    shops, rows = hs.generate(2, seed=9, jobs=[10, 20]), pd.read_csv("picks.csv")
    assert (status, error) == (0, "")
    assert rows["pick"].tolist() == hs.create_model("two_tier_selector", True).select(shops)
    tardy = hs.label(shops)[range(len(shops)), [hs.HEURISTICS.index(name) for name in rows["pick"]]]
    assert (rows["cost"] * rows["jobs"]).tolist() == pytest.approx(tardy.tolist())
    assert json.loads(output)["cost"] == pytest.approx(rows["cost"].mean())
    assert cli(*words)[0] == 2
    assert cli(*words, "overwrite=true")[0] == 0


def test_evaluate_says_when_the_model_was_trained_on_the_data(cli):
    cli("train", *SMALL, "optimizer.generations=5", "out=a")
    cli("train", *SMALL, "optimizer.generations=5", "data.seed=1", "init_from=a", "out=b")
    for run, seed, seen in [("a", 0, True), ("a", 1, False), ("b", 0, True), ("b", 1, True)]:
        output = cli("evaluate", run, *SMALL, f"data.seed={seed}")[1]
        assert ("trained on about 50%" in output) == ("trained on" in output) == seen


@pytest.mark.parametrize("name", hs.list_models("*tier*", pretrained=True))
def test_a_pretrained_model_can_be_trained_further(cli, name):
    words = [
        "optimizer=adam",
        "optimizer.steps=1",
        "optimizer.lr=0.001",
        "keep_best=null",
        "out=run",
    ]
    assert cli("train", *SMALL, f"init_from={name}", *words)[0] == 0
    before, after = hs.create_model(name, pretrained=True), hs.load_model("run/model.safetensors")
    assert type(after) is type(before)
    assert torch.equal(after.scaler.scale, before.scaler.scale)
    assert 0 < (after.first.hidden.weight - before.first.hidden.weight).abs().max() < 0.002
    assert cli("train", "resume=run")[0] == 0


def test_a_cascade_can_be_trained_further_and_keeps_its_best(cli):
    words = ["train", "experiment=rbf_hopfield", "reports=1"]
    cli(*words, "optimizer.steps=100", "out=a")
    assert cli(*words, "optimizer.steps=1", "init_from=a", "out=b")[0] == 0
    first, second = (json.loads(Path(run, "metrics.json").read_text()) for run in "ab")
    assert second["objective"] <= first["objective"]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("evaluate two_teir_selector", "Did you mean 'two_tier_selector'"),
        ("evaluate missing.safetensors", "no model file"),
        ("evaluate hopfield", "no pretrained weights"),
        ("evaluate one_tier_selector out=no/picks.csv", "does not exist"),
        ("evaluate one_tier_selector out=model.safetensors", ".csv"),
        ("evaluate one_tier_selector data.sed=1", "Did you mean 'data.seed'"),
        ("evaluate one_tier_selector imports=no_such_package", "Cannot import"),
        ("train init_from=one_tier_selector experiment=reduced", "algorithms"),
        ("train init_from=one_tier_selector model.hidden=9", "own model settings"),
        ("reproduce", "out= needs a value"),
        ("reproduce out=r seeds=0", "seeds"),
        ("trian", "Did you mean 'train'"),
    ],
)
def test_a_mistake_gets_one_message(cli, words, message):
    status, output, error = cli(*words.split())
    assert (status, output, error.count("\n")) == (2, "", 1)
    assert message in error
    assert not list(Path().iterdir())


def test_a_researchers_own_model_from_outside_the_checkout(tmp_path):
    """The package and config are those that docs/zoo.md shows."""
    page = (ROOT / "docs/zoo.md").read_text(encoding="utf-8")
    for name, text in re.findall(r"```\w+\n# (my_\S+)\n(.*?)```", page, re.DOTALL):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)

    def command(*words, data=SMALL):
        return subprocess.run(
            [sys.executable, "-m", "hybrid_sched", *words, *data],
            cwd=tmp_path,
            env=os.environ | {"PYTHONPATH": str(tmp_path)},
            capture_output=True,
            text=True,
            check=False,
        )

    own = ["train", "--config-dir", "my_conf", "experiment=wide", "model.width=7"]
    assert command(*own, "optimizer.generations=5", "out=ga").returncode == 0
    assert command(*own, "optimizer=adam", "optimizer.steps=5", "out=adam").returncode == 0
    assert "Did you mean 'model.width'" in command(*own, "model.widht=3").stderr
    assert "imports=my_lab" in command("evaluate", "ga").stderr
    assert "Hit rate" in command("evaluate", "ga", "imports=my_lab").stdout

    card = command("models", "ga", "imports=my_lab", data=[]).stdout
    assert f"Retrain: hybrid-sched {' '.join(own)} optimizer" in card

    installed = tmp_path / "my_lab-1.dist-info"
    installed.mkdir()
    (installed / "METADATA").write_text("Name: my_lab\nVersion: 1\n")
    (installed / "entry_points.txt").write_text("[hybrid_sched.models]\nwide = my_lab:Wide\n")
    assert "Hit rate" in command("evaluate", "adam").stdout
