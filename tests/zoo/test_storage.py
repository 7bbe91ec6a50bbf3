from pathlib import Path
from unittest.mock import Mock

import pytest
import torch
from safetensors.torch import save_file

import hybrid_sched as hs
from hybrid_sched.zoo import storage


@pytest.fixture
def path(tmp_path):
    hs.save_model(hs.create_model("two_tier_selector"), tmp_path / "model.safetensors")
    return tmp_path / "model.safetensors"


@pytest.mark.parametrize("name", ["one_tier_selector", "two_tier_selector"])
def test_a_model_comes_back_whole(name, table, tmp_path):
    model = hs.create_model(name, hidden=3, scaling="max").fit_table(table, 5)
    hs.save_model(model, tmp_path / "m")
    loaded, shops = hs.load_model(tmp_path / "m"), hs.generate(1, jobs=10)
    assert (type(loaded), loaded.settings) == (type(model), model.settings)
    assert torch.equal(loaded(table.features), model(table.features))
    assert loaded.select(shops) == model.select(shops)


def test_files_of_format_1_still_open():
    """These files stand for users' own: never write them again."""
    stored = Path(__file__).with_name("format_1")
    selector = hs.load_model(stored / "selector.safetensors")
    assert selector(torch.arange(1.0, 9)[None])[0].tolist() == pytest.approx(
        [0.99531, 0.99913, 0.99899], abs=1e-4
    )
    machines = hs.load_model(stored / "cascade.safetensors").assignment()
    assert "".join(map(str, machines)) == "102210111200022"


def test_nothing_is_replaced_unasked_or_left_half_written(path, monkeypatch):
    before, other = path.read_bytes(), hs.create_model("one_tier_selector")
    with pytest.raises(hs.InputError, match="exists"):
        hs.save_model(other, path)
    with pytest.raises(hs.InputError, match="does not exist"):
        hs.save_model(other, path.parent / "missing" / "m")
    with monkeypatch.context() as patch:
        patch.setattr("os.fsync", Mock(side_effect=OSError(28, "No space left on device")))
        with pytest.raises(OSError, match=r"Cannot write .* No space"):
            hs.save_model(other, path, overwrite=True)
    assert path.read_bytes() == before
    assert list(path.parent.iterdir()) == [path]
    hs.save_model(other, path, overwrite=True)
    assert type(hs.load_model(path)) is type(other)


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: b"",
        lambda data: data[:-9],
        lambda data: data[:-9] + bytes([data[-9] ^ 1]) + data[-8:],
        lambda data: data.replace(b"all-edd-skip", b"all-edd-skiq"),
    ],
)
def test_a_damaged_file_is_refused(path, damage):
    path.write_bytes(damage(path.read_bytes()))
    with pytest.raises(hs.InputError, match="damaged"):
        hs.load_model(path)


def test_missing_foreign_and_newer_files_are_refused(path, monkeypatch):
    with pytest.raises(hs.InputError, match="no model file"):
        hs.load_model(path.with_name("absent"))
    with monkeypatch.context() as patch:
        patch.setattr(storage, "FORMAT_VERSION", 99)
        hs.save_model(hs.load_model(path), path, overwrite=True)
    with pytest.raises(hs.InputError, match="Upgrade"):
        hs.load_model(path)
    save_file({"weight": torch.ones(1)}, path)
    with pytest.raises(hs.InputError, match="not a hybrid_sched model"):
        hs.load_model(path)
