"""Run folders that are old, damaged, busy or someone else's."""

import shutil
from pathlib import Path

import numpy as np
import pytest
import torch
from hybrid_sched.trainers import folder, phased

import hybrid_sched as hs
from hybrid_sched.io.files import claimed

HERE = Path(__file__).parent
STORED = sorted(path.parent.name for path in HERE.glob("format_2/*/config.yaml"))
SMALL = ["data.replicates=2", "data.validation_replicates=1", "data.jobs=[10]", "reports=2"]
QUICK = [*SMALL, "optimizer.generations=2", "model.hidden=2"]
MARKS = "from pathlib import Path\nPath('ran').touch()\nfrom torch.optim import Adam\n"


@pytest.fixture
def old_runs(cli, monkeypatch):
    """The working folder holds the runs that commit 8048440 wrote, each stopped after 3 steps."""
    for name in ("format_1", "format_2"):
        shutil.copytree(HERE / name, name)
    monkeypatch.chdir("format_2")


@pytest.mark.usefixtures("old_runs")
@pytest.mark.parametrize("name", STORED)
def test_each_kind_of_stored_run_goes_on_from_its_weights(cli, monkeypatch, name):
    stored = torch.load(f"{name}/checkpoints/last.ckpt", weights_only=True)["state_dict"]
    step, firsts = phased.PhasedModule.training_step, []

    def watched(module, batch):
        if not firsts:
            torch.testing.assert_close(module.state_dict(), stored, rtol=0, atol=0)
        firsts.append(module.span.start)
        step(module, batch)

    monkeypatch.setattr(phased.PhasedModule, "training_step", watched)
    assert cli("train", f"resume={name}")[0] == 0
    assert firsts[:2] == [3, 5]
    assert hs.load_model(name).state_dict().keys() == {k.removeprefix("model.") for k in stored}


@pytest.mark.usefixtures("old_runs")
def test_no_flipped_bit_changes_a_checkpoint_unnoticed():
    path, run = Path("two_tier", folder.CHECKPOINT), Path("two_tier")
    content, whole, refused = path.read_bytes(), folder.stored_checkpoint(run), 0
    for bit in np.random.default_rng(0).integers(8 * len(content), size=600).tolist():
        flipped = bytearray(content)
        flipped[bit // 8] ^= 1 << bit % 8
        path.write_bytes(flipped)
        try:
            found = folder.stored_checkpoint(run)
        except hs.InputError:
            refused += 1
            continue
        assert repr(found) == repr(whole)  # the bit was padding
        torch.testing.assert_close(found["state_dict"], whole["state_dict"], rtol=0, atol=0)
    assert refused > 300


def test_a_damaged_config_is_refused_and_the_checkpoint_has_a_copy(cli):
    cli("train", *QUICK, "out=run")
    path = Path("run/config.yaml")
    content = path.read_bytes()
    cuts = [content[:end] for end in range(0, len(content), 37)]
    for damaged in [*cuts, content.replace(b"generations: 2", b"generations: 3"), b"\xff[\x00"]:
        path.write_bytes(damaged)
        status, _, error = cli("train", "resume=run")
        assert (status, error.count("\n"), "config.yaml is damaged" in error) == (2, 1, True)
    path.unlink()
    assert cli("train", "resume=run")[0] == 0
    assert path.read_bytes() == content


@pytest.mark.usefixtures("old_runs")
def test_a_cut_config_without_a_checksum_is_refused(cli):
    path = Path("two_tier/config.yaml")
    content = path.read_bytes()
    for end in range(0, len(content) - 5, 53):
        path.write_bytes(content[:end])
        status, _, error = cli("train", "resume=two_tier")
        assert (status, error.count("\n"), path.read_bytes()) == (2, 1, content[:end])
        assert not Path("two_tier/model.safetensors").exists()


@pytest.mark.usefixtures("old_runs")
@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        ("imports: []", "imports: [marks]"),
        ("hybrid_sched.trainers.selector.SelectorTask", "marks.Adam"),
        ("hybrid_sched.flowshop.dataset.SuiteSplits", "marks.Adam"),
        ("torch.optim.Adam", "marks.Adam"),
        ("torch.optim.Adam", "torch.optim.adam.torch.hub.load"),
    ],
)
def test_resuming_runs_no_code_that_the_folder_names(cli, monkeypatch, ours, theirs):
    Path("marks.py").write_text(MARKS)
    monkeypatch.syspath_prepend(Path.cwd())
    path = Path("dataset/config.yaml")
    path.write_text(path.read_text().replace(ours, theirs))
    status, _, error = cli("train", "resume=dataset")
    assert (status, "If you trust it" in error, Path("ran").exists()) == (2, True, False)


def test_code_that_the_user_names_again_is_run(cli, monkeypatch):
    Path("own_optimizer.py").write_text(MARKS)
    monkeypatch.syspath_prepend(Path.cwd())
    own = "optimizer._target_=own_optimizer.Adam", "imports=own_optimizer"
    cli("train", *SMALL, "optimizer=adam", "optimizer.steps=2", *own, "out=run")
    advice = cli("train", "resume=run")[2].partition("add: ")[2].replace("'", "").split()
    assert cli("train", "resume=run", *advice, "optimizer.steps=4")[0] == 0
    assert folder.stored_checkpoint(Path("run"))["global_step"] == 8


@pytest.mark.usefixtures("old_runs")
def test_resuming_writes_through_no_link_in_the_folder(cli):
    Path("precious").write_text("mine")
    Path("table1/metrics.json").symlink_to("../precious")
    assert cli("train", "resume=table1")[0] == 0
    assert Path("precious").read_text() == "mine"


@pytest.mark.parametrize("command", ["train", "generate", "reproduce"])
def test_a_folder_that_another_command_is_writing_is_refused(cli, command):
    with claimed(Path("busy")):
        status, _, error = cli(command, "out=busy", "overwrite=true")
    assert (status, "Another command is writing" in error) == (2, True)
    assert not list(Path("busy").iterdir())


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("# @package _global_\nseeed: 3", "Did you mean 'seed'"),
        ("# @package _global_\nbatch_jobs: 3", "Unknown setting 'batch_jobs'"),
        ("# @package _global_\ndata: {seeed: 3}", "seeed"),
        ("# @package _global_\noptimizer: {generatons: 3}", "generatons"),
        ("seed: 3", "@package _global_"),
    ],
)
def test_an_unknown_key_in_an_experiment_is_refused(cli, text, message):
    Path("mine/experiment").mkdir(parents=True)
    Path("mine/experiment/typo.yaml").write_text(text)
    status, _, error = cli("train", "--config-dir", "mine", "experiment=typo")
    assert (status, message in error) == (2, True)


def test_a_key_that_others_refer_to_is_no_mistake(cli):
    assert "hidden: 3" in cli("train", "+width=3", "model.hidden=${width}", "--cfg")[1]


def test_overwriting_a_run_keeps_its_files_modes_and_links(cli):
    cli("train", *QUICK, "out=run")
    Path("run/metrics.json").rename("scores.json")
    Path("run/metrics.json").symlink_to("../scores.json")
    private = [Path("scores.json"), Path("run", folder.CHECKPOINT), Path("run/model.safetensors")]
    for path in private:
        path.chmod(0o600)
    assert cli("train", *QUICK, "out=run", "seed=1", "overwrite=true")[0] == 0
    assert [path.stat().st_mode & 0o777 for path in private] == [0o600] * 3
    assert Path("run/metrics.json").is_symlink()
