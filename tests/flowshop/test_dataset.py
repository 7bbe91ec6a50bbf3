"""A stored dataset as a torch Dataset."""

import pickle
from pathlib import Path

import pytest
import torch
from torch.utils.data import ConcatDataset, DataLoader, random_split

import hybrid_sched as hs
from hybrid_sched.flowshop.dataset import collate, shards

GRID = "data.jobs=[5,12]", "data.machines=[2,3]", "executor.workers=1", "out=shops"


@pytest.fixture
def stored(cli, monkeypatch):
    monkeypatch.setattr(shards, "SHARD_JOBS", 1)
    cli("generate", *GRID, "data.replicates=5")
    return hs.load_dataset("shops")


def shops_in(batch):
    return [
        hs.FlowShopProblem(*jobs[mask].T, machines)
        for jobs, mask, machines in zip(batch.jobs, batch.mask, batch.machines, strict=True)
    ]


@pytest.mark.parametrize("workers", [0, 2])
def test_shuffled_batches_hold_each_shop_once_with_its_own_labels(stored, workers):
    random, found = torch.Generator().manual_seed(0), []
    for batch in DataLoader(stored, 64, shuffle=True, generator=random, num_workers=workers):
        shops = shops_in(batch)
        assert torch.equal(batch.tardy, hs.label(shops))
        assert torch.equal(batch.features, hs.features(shops))
        assert not batch.jobs[~batch.mask].any()
        found += shops
    assert found != list(stored)
    assert (len(found), set(found)) == (400, set(stored))


def test_it_works_with_torchs_own_tools(stored):
    part, _ = random_split(stored, [0.1, 0.9], torch.Generator().manual_seed(0))
    expected = [list(stored)[index] for index in part.indices]
    for dataset in (part, ConcatDataset([part]), pickle.loads(pickle.dumps(part))):
        assert shops_in(next(iter(DataLoader(dataset, 40, collate_fn=stored.collate)))) == expected
    assert next(iter(DataLoader(part, 40, collate_fn=list))) == expected
    assert stored[-1].tardy.tolist() == stored.tardy[-1].tolist()
    with pytest.raises(IndexError):
        stored[400]
    with pytest.raises(hs.InputError, match="labels"):
        collate(hs.generate(1, jobs=10))


def test_a_shard_that_was_replaced_is_not_misread(cli, stored):
    cli("generate", *GRID, "data.replicates=6")
    assert Path("shops/shard-00002.safetensors").exists()
    with pytest.raises(hs.InputError, match="has changed"):
        stored[399]
