import json
from pathlib import Path

import pytest
import torch
from hybrid_sched.trainers import phased
from safetensors.torch import save
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

import hybrid_sched as hs

SMALL = ["data.replicates=2", "data.validation_replicates=1", "data.jobs=[10,20]", "reports=3"]
QUICK = [*SMALL, "optimizer.generations=7"]


def metrics(folder):
    return json.loads(Path(folder, "metrics.json").read_text())


def model_bytes(folder):
    return save(hs.load_model(Path(folder, "model.safetensors")).state_dict())


def test_the_default_run_beats_the_single_best_on_fresh_shops(cli):
    status, output, progress = cli("train")
    (folder,) = Path("runs/two_tier").iterdir()
    assert status == 0
    assert "Single best: all-emdd-makespan" in output
    assert f"{metrics(folder)['test/hit_rate']:.2%}" in output
    assert "generations" in progress

    model, fresh = hs.load_model(folder / "model.safetensors"), hs.generate(20, seed=99)
    tardy = hs.label(fresh)
    picks = torch.tensor([hs.HEURISTICS.index(name) for name in model.select(fresh)])
    picked, single, best = tardy[range(len(fresh)), picks], tardy[:, 7], tardy.amin(dim=1)
    assert ((picked == best).sum() - (single == best).sum()) / len(fresh) >= 0.015
    assert ((picked - single) / hs.features(fresh)[:, 0]).mean() < 0

    events = EventAccumulator(str(folder)).Reload()
    curves = ["tier1/fitness_mean", "tier2/population_spread", "val/hit_rate", "val/gap_closed"]
    assert set(curves) <= set(events.Tags()["scalars"])
    assert events.Tags()["images"] == ["test/picks"]
    assert events.PluginTagToContent("hparams")
    fitness = events.Scalars("tier1/fitness_best")
    assert fitness[-1].step == 2000
    assert fitness[-1].value < fitness[0].value


def test_the_scores_are_those_of_the_even_replicates(cli):
    cli("train", *QUICK, "data.replicates=3", "data.seed=4", "out=run")
    shops = hs.generate(3, seed=4, jobs=[10, 20])[1::3]
    names, tardy = hs.load_model("run/model.safetensors").select(shops), hs.label(shops)
    shares = [
        counts[hs.HEURISTICS.index(name)].item() / len(shop)
        for shop, name, counts in zip(shops, names, tardy, strict=True)
    ]
    assert metrics("run")["test/cost"] == pytest.approx(sum(shares) / len(shares))


def test_the_reduced_model_reaches_80_percent(cli):
    cli("train", "experiment=reduced", "optimizer.generations=500", "out=run")
    assert metrics("run")["test/hit_rate"] >= 0.8


@pytest.mark.parametrize(
    "optimizer", ["optimizer.generations=4", "optimizer=adam optimizer.steps=4"]
)
@pytest.mark.parametrize(
    ("experiment", "algorithms"), [("paper", 20), ("one_tier", 20), ("without_best", 19)]
)
def test_each_experiment_trains(cli, experiment, algorithms, optimizer, device):
    words = [f"experiment={experiment}", *SMALL, *optimizer.split(), f"device={device}", "out=run"]
    assert cli("train", *words)[0] == 0
    model = hs.load_model("run/model.safetensors")
    assert len(model.algorithms) == algorithms
    assert hasattr(model, "second") == (experiment != "one_tier")
    steps = torch.load("run/checkpoints/last.ckpt", weights_only=True)["global_step"]
    assert steps == 4 * len(model.stages())


def test_the_seed_decides_the_model(cli):
    for folder, seed in [("a", 0), ("b", 0), ("c", 1)]:
        cli("train", *QUICK, f"seed={seed}", f"out={folder}")
    assert model_bytes("a") == model_bytes("b") != model_bytes("c")
    assert metrics("a")["test/oracle_cost"] == metrics("c")["test/oracle_cost"]


@pytest.mark.parametrize("calls", [0, 2, 3, 5])
@pytest.mark.parametrize(
    "optimizer", ["optimizer.generations=7", "optimizer=adam optimizer.steps=7"]
)
def test_an_interrupted_run_resumes_to_the_same_model(cli, monkeypatch, calls, optimizer):
    words = ["train", *SMALL, *optimizer.split()]
    cli(*words, "out=whole")
    left, minimise = list(range(calls)), phased.minimise

    def interrupted(*arguments):
        if not left:
            raise KeyboardInterrupt
        left.pop()
        return minimise(*arguments)

    with monkeypatch.context() as patch:
        patch.setattr(phased, "minimise", interrupted)
        assert cli(*words, "out=broken")[0] == 130
    assert not Path("broken/model.safetensors").exists()
    assert cli("train", "resume=broken")[0] == 0
    assert model_bytes("broken") == model_bytes("whole")


def test_a_sweep_has_a_folder_a_run(cli):
    assert cli("train", "-m", *QUICK, "model.hidden=2,3", "out=a,b")[0] == 0
    models = [hs.load_model(f"a,b/{number}/model.safetensors") for number in range(2)]
    assert [model.settings["hidden"] for model in models] == [2, 3]


@pytest.mark.parametrize("folder", ["Prüfung (1), lr=3", "it's ${x}", "007"])
def test_any_folder_name_works_and_is_not_overwritten_unasked(cli, folder):
    assert cli("train", *QUICK, f"out={folder}")[0] == 0
    Path(folder, "notes.txt").write_text("mine")
    first = model_bytes(folder)
    status, _, message = cli("train", *QUICK, "seed=1", f"out={folder}")
    assert (status, model_bytes(folder)) == (2, first)
    assert "overwrite=true" in message
    assert cli("train", *QUICK, "seed=1", f"out={folder}", "overwrite=true")[0] == 0
    assert model_bytes(folder) != first
    assert Path(folder, "notes.txt").read_text() == "mine"


@pytest.mark.parametrize("out", [".", "events.out.tfevents.1"])
def test_other_peoples_logs_are_safe(cli, out):
    Path("events.out.tfevents.1").write_text("mine")
    status, _, error = cli("train", f"out={out}")
    assert (status, error.count("\n")) == (2, 1)
    assert Path("events.out.tfevents.1").read_text() == "mine"


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("optimizer.generatons=5", "Did you mean 'optimizer.generations'"),
        ("experimnt=paper", "Did you mean 'experiment'"),
        ("experiment=papr", "Did you mean 'paper'"),
        ("optimizer=sgd", "adam"),
        ("optimizer.generations=0", "generations"),
        ("optimizer.population=many", "population"),
        ("optimizer=adam optimizer.lr=-1", "learning rate"),
        ("optimizer._target_=torch.optim.LBFGS", "optimizer settings"),
        ("optimizer._target_=torch.optim.Adan", "Cannot import"),
        (
            "optimizer=adam optimizer._target_=torch.optim.SparseAdam ~optimizer.weight_decay",
            "dense",
        ),
        ("+seeed=3", "Did you mean 'seed'"),
        ("model.hidden=0", "hidden"),
        ("+model.depth=2", "depth"),
        ("data.replicates=1", "replicates"),
        ("data.replicates=1000000", "limit"),
        ("data.jobs=[9000]", "5,000"),
        ("data.heuristics=[all-edd-skip]", "two or more"),
        ("data.exclude=[fastest]", "Unknown heuristic"),
        ("seed=-1", "seed"),
        ("device=cuda:99", "device=cpu"),
        ("device=gpu", "cpu, cuda"),
        ("seed=1,2", "-m"),
        ("seed=(", "Cannot read"),
        ("paper", "key=value"),
        ("-m model.hidden=4,0", "hidden"),
        ("resume=nowhere", "not a run folder"),
    ],
)
def test_a_mistake_gets_one_message_before_any_work(cli, words, message):
    status, output, error = cli("train", *words.split())
    assert (status, output, error.count("\n")) == (2, "", 1)
    assert message in error
    assert not list(Path().iterdir())


def test_an_optimizer_that_needs_a_closure_trains(cli):
    lbfgs = "optimizer=adam", "optimizer._target_=torch.optim.LBFGS", "~optimizer.weight_decay"
    assert cli("train", *SMALL, *lbfgs, "optimizer.steps=6", "out=run")[0] == 0
    losses = EventAccumulator("run").Reload().Scalars("tier1/loss")
    assert losses[-1].value < losses[0].value
