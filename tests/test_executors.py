import os
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import nullcontext
from types import SimpleNamespace

import pytest
import torch

from hybrid_sched import executors


def echo(task, device):
    return device


def test_windows_gets_no_more_processes_than_it_allows(monkeypatch):
    sizes = []
    monkeypatch.setattr(executors, "sys", SimpleNamespace(platform="win32"))
    monkeypatch.setattr(
        executors, "ProcessPoolExecutor", lambda n, *_: sizes.append(n) or ThreadPoolExecutor(1)
    )
    assert len(list(executors.Local(200)(echo, range(1000), torch.device("cpu")))) == 1000
    assert sizes == [61]


def test_ray_on_the_second_gpu_when_it_was_imported_first(monkeypatch):
    """Ray's own code decides its address. Only the cluster is a stand-in."""
    ray, seen = pytest.importorskip("ray"), {}
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "4,6")
    monkeypatch.setattr("ray._private.ray_constants.ENABLE_RAY_CLUSTER", True)
    monkeypatch.setattr("ray._private.services.node_ip_address_from_perspective", lambda _: "lan")

    def init(**settings):
        seen.update(gpus=os.environ["CUDA_VISIBLE_DEVICES"])
        seen.update(address=ray._private.services.get_node_ip_address())
        return nullcontext()

    def remote(**options):
        def submit(function, *arguments):
            (future := Future()).set_result(function(*arguments))
            return SimpleNamespace(future=lambda: future)

        seen.update(options)
        return lambda function: SimpleNamespace(remote=lambda *given: submit(function, *given))

    for name, stand_in in {"init": init, "remote": remote, "cluster_resources": dict}.items():
        monkeypatch.setattr(ray, name, stand_in)
    assert list(executors.Ray()(echo, [7], torch.device("cuda:1"))) == [(7, "cuda")]
    assert (seen["gpus"], seen["num_gpus"], seen["max_calls"]) == ("6", 1, 0)
    assert seen["address"] in ("127.0.0.1", "::1")
    assert os.environ["CUDA_VISIBLE_DEVICES"] == "4,6"
