import json
import subprocess
import sys
from pathlib import Path

import pytest
import torch

import hybrid_sched as hs
from hybrid_sched import executors
from hybrid_sched.flowshop.dataset import shards, splits

GRID = ["data.jobs=[10,20]", "data.machines=[3]", "data.seed=4"]


@pytest.fixture
def small_shards(monkeypatch):
    """Two replicates each."""
    monkeypatch.setattr(shards, "SHARD_JOBS", 1)


@pytest.fixture
def generate(cli, small_shards):
    return lambda *words: cli("generate", *GRID, "executor.workers=1", *words)


def contents(folder):
    return {path.name: path.read_bytes() for path in Path(folder).iterdir()}


def test_the_default_dataset_is_the_papers_suite(cli, device):
    assert cli("generate", "out=shops", "data.seed=3", f"device={device}")[0] == 0
    stored, shops = hs.load_dataset("shops"), hs.generate(seed=3)
    assert list(stored) == shops
    assert torch.equal(stored.tardy, hs.label(shops))
    assert torch.equal(stored.features, hs.features(shops))


def test_only_missing_damaged_and_added_shards_are_made(generate):
    generate("out=whole", "data.replicates=9")
    generate("out=grown", "data.replicates=7")
    Path("grown/shard-00000.safetensors").unlink()
    damaged = Path("grown/shard-00001.safetensors")
    damaged.write_bytes(damaged.read_bytes()[:-1] + b"\xff")
    with pytest.raises(hs.InputError, match=r"shard-00000.*generate"):
        hs.load_dataset("grown")
    assert "Shards: 5, of which 4 new" in generate("out=grown", "data.replicates=9")[1]
    assert contents("grown") == contents("whole")
    assert len(set(hs.load_dataset("whole"))) == 9 * 40


def test_another_dataset_is_replaced_only_when_asked(generate):
    generate("out=shops", "data.replicates=4")
    before = contents("shops")
    for change in ("data.replicates=2", "data.seed=5"):
        assert "overwrite=true" in generate("out=shops", change)[2]
    assert contents("shops") == before
    assert generate("out=shops", "data.replicates=2", "data.seed=5", "overwrite=true")[0] == 0
    assert len(contents("shops")) == 2


def test_training_on_a_dataset_equals_training_on_the_suite(cli):
    cli("generate", "data.seed=4", "out=shops")
    for out, data in {"read": ["data.path=shops"], "drawn": ["data.seed=4"]}.items():
        assert cli("train", *data, "optimizer.generations=5", "reports=1", f"out={out}")[0] == 0
    assert Path("read/metrics.json").read_text() == Path("drawn/metrics.json").read_text()
    assert "drop data.seed=" in cli("train", "data.path=shops", "data.seed=9")[2]


def test_a_long_dataset_streams_and_is_scored_whole(cli, generate, monkeypatch):
    monkeypatch.setattr(splits, "WINDOW_SHARDS", 2)
    generate("out=shops", "data.replicates=11")
    assert (
        cli("train", "data.path=shops", "optimizer.generations=9", "reports=1", "out=run")[0] == 0
    )
    stored, model = hs.load_dataset("shops"), hs.load_model("run")
    picks = [hs.HEURISTICS.index(name) for name in model.select(stored)]
    costs = stored.tardy[range(len(stored)), picks] / stored.features[:, 0]
    assert model.card["instances"] == {"train": 240, "val": 120, "test": 200}
    assert model.card["scores"]["cost"] == pytest.approx(costs[1:400:2].mean())
    scores = json.loads(cli("evaluate", "run", "data.path=shops", "--json")[1])
    assert scores["cost"] == pytest.approx(costs.mean())


def test_a_stored_dataset_opens():
    stored = hs.load_dataset(Path(__file__).parent / "format_1" / "shops")
    assert (len(stored), stored[1].due.tolist()[:2]) == (4, [88, 88])
    assert torch.equal(stored.tardy, hs.label(stored))


def test_local_processes_give_the_same_shards(cli, generate, monkeypatch):
    monkeypatch.setattr(executors, "TASKS_A_PROCESS", 1)
    generate("out=one", "data.replicates=6")
    assert cli("generate", *GRID, "out=two", "data.replicates=6", "executor.workers=2")[0] == 0
    assert contents("one") == contents("two")


ON_RAY = """
import os, signal, sys
from pathlib import Path
from hybrid_sched.cli import main
from hybrid_sched.flowshop.dataset import shards, writer

def deadly(recipe, numbers, device, marker=Path("killed").resolve(), make=shards.make_shards):
    if numbers == [2] and not marker.exists():
        marker.touch()
        os.kill(os.getpid(), signal.SIGKILL)
    return make(recipe, numbers, device)

writer.make_shards, shards.SHARD_JOBS = deadly, 1
sys.exit(main(sys.argv[1:]))
"""


def test_ray_gives_the_same_shards_though_a_worker_is_killed(generate):
    pytest.importorskip("ray")
    generate("out=local", "data.replicates=10")
    words = "generate", *GRID, "out=remote", "executor=ray", "executor.workers=2"
    subprocess.run([sys.executable, "-c", ON_RAY, *words], check=True, timeout=240)
    assert Path("killed").exists()
    assert contents("remote") == contents("local")
