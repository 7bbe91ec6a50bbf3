import json
from pathlib import Path

import pytest
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

import hybrid_sched as hs

TRAIN = ["train", "experiment=rbf_hopfield", "out=run", "reports=4"]


def metrics():
    return json.loads(Path("run/metrics.json").read_text())


def test_table_1(cli):
    status, output, _ = cli(*TRAIN)
    assert status == 0
    assert "17.500" in output
    assert (metrics()["objective"], metrics()["loads"]) == (17.5, [59, 61, 65])
    assert hs.load_model("run/model.safetensors").assignment().tolist() == metrics()["assignment"]
    events = EventAccumulator("run").Reload()
    assert events.Scalars("best/cost")[-1].value == 17.5
    assert events.Scalars("load/2")[-1].value == 65
    assert [image.step for image in events.Images("assignment")] == [250, 500, 750, 1000]


def test_the_ga_improves_a_generated_instance(cli, device):
    words = (
        "optimizer=ga optimizer.generations=200 data=random data.jobs=20 model.objective=makespan"
    )
    assert cli(*TRAIN, *words.split(), "model.restarts=2", f"device={device}")[0] == 0
    costs = [point.value for point in EventAccumulator("run").Reload().Scalars("best/cost")]
    assert metrics()["bound"] <= metrics()["objective"] == costs[-1] < costs[0]


def test_a_file(cli):
    Path("my, jobs.txt").write_text("p p_cmax 3 2\n4 3 1 0\n")
    words = ["data=file", "data.path=my, jobs.txt", "data.format=pcmax", "optimizer.steps=20"]
    assert cli(*TRAIN, *words)[0] == 0
    assert metrics()["loads"] == [4, 4]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("data=file", "data.path"),
        ("data=file data.path=none data.format=braun", "no file"),
        ("data=suite", "data=table1"),
        ("model=two_tier", "model"),
        ("model.objective=speed", "makespan, balance"),
    ],
)
def test_a_mistake_gets_one_message_before_any_work(cli, words, message):
    status, _, error = cli(*TRAIN, *words.split())
    assert (status, error.count("\n")) == (2, 1)
    assert message in error
    assert not list(Path().iterdir())
