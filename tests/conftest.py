from pathlib import Path

import matplotlib
import pytest
import torch
from hypothesis import settings

import hybrid_sched as hs
from hybrid_sched.cli import main
from hybrid_sched.flowshop.dataset import labelled_table

matplotlib.use("agg")
settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

needs_cuda = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")


@pytest.fixture(params=["cpu", pytest.param("cuda", marks=needs_cuda)])
def device(request):
    return request.param


@pytest.fixture(scope="session")
def shared_data():
    folder = Path(__file__).parents[2] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("the benchmark data is not in ../shared/data")
    return folder


@pytest.fixture(scope="session")
def table():
    return labelled_table(hs.generate(replicates=1, seed=5))


@pytest.fixture
def cli(tmp_path, monkeypatch, capsys):
    """Runs a command in an empty folder, and returns its status, output and error output."""
    monkeypatch.chdir(tmp_path)

    def run(*words):
        return main([str(word) for word in words]), *capsys.readouterr()

    return run
