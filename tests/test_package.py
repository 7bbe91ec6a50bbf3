import inspect
import os
import re
import shutil
import subprocess
import sys
from functools import cached_property
from importlib import import_module
from pathlib import Path

import pytest

import hybrid_sched as hs
from hybrid_sched.cli import COMMANDS

ROOT = Path(__file__).parents[1]


def python(*arguments, **options):
    command = [sys.executable, *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, text=True, check=False, **options)
    assert done.returncode == 0, done.stderr
    return done


@pytest.mark.parametrize("words", [["--help"], *([command, "--help"] for command in COMMANDS)])
def test_help_loads_no_heavy_library(words):
    done = python("-X", "importtime", "-m", "hybrid_sched", *words)
    loaded = {line.split("|")[-1].strip() for line in done.stderr.splitlines()}
    assert "hybrid-sched" in done.stdout
    assert "hybrid_sched.cli" in loaded
    assert not loaded & {"torch", "numpy", "hydra", "lightning"}


def test_every_public_name_loads():
    assert all(getattr(hs, name) is not None for name in hs.__all__)
    assert not hasattr(hs, "nothing")


def test_the_wheel_trains_from_any_folder(tmp_path):
    source, site = tmp_path / "source", tmp_path / "site"
    shutil.copytree(
        ROOT, source, ignore=shutil.ignore_patterns(".*", "*.egg-info", "runs", "build")
    )
    python("-m", "pip", "install", "--no-deps", "--no-build-isolation", "--target", site, source)
    for folder, inside in [("hybrid_sched", ""), ("conf", "conf"), ("trainers", "trainers")]:
        for file in (source / folder).rglob("*.*"):
            if "__pycache__" not in file.parts:
                assert (site / "hybrid_sched" / inside / file.relative_to(source / folder)).exists()
    assert [path.name for path in site.glob("*/__init__.py")] == ["__init__.py"]
    words = ["train", "out=run", "data.replicates=2", "optimizer.generations=2"]
    python(
        site / "bin/hybrid-sched", *words, cwd=tmp_path, env=os.environ | {"PYTHONPATH": str(site)}
    )
    assert hs.load_model(tmp_path / "run/model.safetensors").trained


def test_every_public_name_explains_its_arguments():
    packages = [
        hs,
        *(import_module(f"hybrid_sched.{name}") for name in ("env", "learning", "nn", "optim")),
    ]
    named = [getattr(package, name) for package in packages for name in package.__all__]
    for each in filter(callable, named):
        methods = vars(each) if inspect.isclass(each) else {}
        own = [getattr(each, name) for name in methods if not name.startswith("_")]
        for function in [each, *filter(inspect.isroutine, own)]:
            if isinstance(function, cached_property) or function is hs.InputError:
                continue
            assert function.__doc__, function
            for name in inspect.signature(function).parameters.keys() - {"self", "args", "kwargs"}:
                assert re.search(rf"`{name}`|\b{name}:", function.__doc__), (function, name)
