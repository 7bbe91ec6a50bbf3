import copy
import subprocess
import sys
from pathlib import Path

import pytest
import torch
from torch import nn

import hybrid_sched as hs
from hybrid_sched.flowshop.dataset import labelled_table
from hybrid_sched.selection.metrics import score
from hybrid_sched.selection.sketch import share_seen, sketch
from hybrid_sched.zoo import registry
from hybrid_sched.zoo.cards import card_text

SELECTORS = ["flowshop_selector", "one_tier_selector", "two_tier_selector"]
SHIPPED = sorted(["dispatch_policy", "ffsp_policy", "shop_policy", "shop_selector", *SELECTORS])


@pytest.fixture
def own_registry(monkeypatch):
    monkeypatch.setattr(registry, "_MODELS", dict(registry._MODELS))


def test_listing():
    assert hs.list_models(pretrained=True) == SHIPPED
    assert hs.list_models("*selector*", pretrained=True) == sorted([*SELECTORS, "shop_selector"])
    assert hs.list_models("*hopfield") == ["hopfield", "rbf_hopfield"]
    weights = Path(registry.__file__).with_name("weights")
    assert sum(file.stat().st_size for file in weights.iterdir()) < 5e6


@pytest.mark.parametrize("name", hs.list_models())
def test_every_entry_is_an_ordinary_module(name, tmp_path, device):
    model = hs.create_model(name, pretrained=name in SHIPPED).to(device, torch.float64)
    twin = hs.create_model(name).double()
    twin.load_state_dict(copy.deepcopy(model).state_dict())
    hs.save_model(twin, tmp_path / "m")
    loaded = hs.load_model(tmp_path / "m")
    torch.testing.assert_close(loaded.state_dict(), model.cpu().state_dict(), rtol=0, atol=0)
    assert loaded.settings == model.settings
    if name in SELECTORS:
        shops = hs.generate(1, jobs=30)
        assert loaded.select(shops) == model.to(device).select(shops)


@pytest.mark.parametrize("name", SELECTORS)
def test_the_shipped_selectors_beat_the_single_best_as_their_cards_say(name):
    model = hs.create_model(name, pretrained=True)
    table = labelled_table(hs.generate(seed=77), feature_names=model.feature_names)
    scores = score(
        table, model.picks(table.features), hs.HEURISTICS.index(model.card["single_best"])
    )
    assert scores["hit_rate"] == pytest.approx(model.card["scores"]["hit_rate"], abs=0.012)
    assert scores["hit_rate"] > scores["single_best_hit_rate"] + 0.01
    assert scores["cost"] < scores["single_best_cost"]


def test_training_further_voids_the_cards_scores(table):
    model = hs.create_model("one_tier_selector", pretrained=True).fit_table(table, 1)
    assert "Hit rate" not in card_text(model)
    assert share_seen(table.features, model.card["trained_on"]) == 1


def test_selecting_needs_neither_lightning_nor_hydra():
    program = (
        "import sys, hybrid_sched as hs;"
        "hs.create_model('two_tier_selector', pretrained=True).select(hs.generate(1));"
        "assert not {'lightning', 'hydra', 'omegaconf', 'pandas'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", program], check=True)


@pytest.mark.parametrize(
    ("name", "settings", "message"),
    [
        ("two_teir_selector", {}, "Did you mean 'two_tier_selector'"),
        ("two_teir_selector", {"pretrained": True}, "Did you mean"),
        ("hopfield", {"pretrained": True}, "no pretrained weights"),
        ("one_tier_selector", {"pretrained": True, "hidden": 9}, "drop hidden"),
        ("two_tier_selector", {"depth": 9}, "depth"),
    ],
)
def test_bad_requests_are_explained(name, settings, message):
    with pytest.raises(hs.InputError, match=message):
        hs.create_model(name, **settings)


@pytest.mark.usefixtures("own_registry")
def test_a_plain_module_can_join(tmp_path):
    class Leaky(nn.Sequential):
        def __init__(self, slope=0.1):
            super().__init__(nn.Linear(1, 4), nn.LeakyReLU(slope))

    with pytest.raises(hs.InputError, match="register_model"):
        hs.save_model(Leaky(), tmp_path / "m")
    with pytest.raises(hs.InputError, match="taken"):
        hs.register_model("hopfield")(Leaky)
    hs.register_model("leaky")(Leaky)
    with pytest.raises(hs.InputError, match="'slope'"):
        hs.save_model(Leaky(0.5), tmp_path / "m")
    hs.save_model(hs.create_model("leaky", slope=0.5), tmp_path / "m")
    assert hs.load_model(tmp_path / "m")[1].negative_slope == 0.5


@pytest.mark.parametrize("rows", [100, 20_000])
def test_a_sketch_tells_how_many_rows_were_seen(rows):
    features = torch.rand(3 * rows, 8, generator=torch.Generator().manual_seed(0))
    first, second, unseen = features.chunk(3)
    both = sketch(second, sketch(first))
    assert (share_seen(first, both), share_seen(unseen, both)) == (1, 0)
    assert share_seen(features, both) == pytest.approx(2 / 3, abs=0.08)
