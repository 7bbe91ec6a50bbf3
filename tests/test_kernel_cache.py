"""The cache of kernels, on a copy of the package with one small kernel added."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import hybrid_sched as hs

HELPER = """
from hybrid_sched.compiled.kernels import helper

@helper
def bonus() -> int:
    return 1
"""
KERNEL = """
from hybrid_sched.compiled.kernels import kernel
from hybrid_sched.toy_helper import bonus

@kernel
def total(number: int) -> int:
    return number + bonus()
"""
FULL_DISK = """
import resource, signal
signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
resource.setrlimit(resource.RLIMIT_FSIZE, (3000, 3000))  # room for an index, but not for code
"""


@pytest.fixture
def package(tmp_path):
    ignored = shutil.ignore_patterns("__pycache__", "weights")
    copy = shutil.copytree(Path(hs.__file__).parent, tmp_path / "hybrid_sched", ignore=ignored)
    (copy / "toy_helper.py").write_text(HELPER)
    (copy / "toy.py").write_text(KERNEL)
    return copy


def run(package, prelude="", **variables):
    """The kernel's answer, and whether it was compiled."""
    script = f"{prelude}\nfrom hybrid_sched.toy import total\nprint(total(10))"
    settings = {k: v for k, v in os.environ.items() if k != "NUMBA_CACHE_DIR"} | variables
    done = subprocess.run(
        [sys.executable, "-B", "-c", script],
        cwd=package.parent,
        env=settings,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    return int(done.stdout), "Compiling" in done.stderr


def test_a_change_to_a_helpers_file_is_noticed_even_after_a_full_disk(package):
    assert [run(package), run(package)] == [(11, True), (11, False)]
    (package / "toy_helper.py").write_text(HELPER.replace("return 1", "return 2"))
    assert [run(package, FULL_DISK), run(package)] == [(12, True), (12, True)]


def test_damaged_files_are_compiled_again(package):
    run(package)
    for pattern in ("*.nbi", "*.nbc"):
        (file,) = package.rglob(pattern)
        file.write_bytes(file.read_bytes()[:100])
        assert run(package) == (11, True)
    content = bytearray(file.read_bytes())
    content[len(content) // 2] ^= 1
    file.write_bytes(content)
    assert [run(package), run(package)] == [(11, True), (11, False)]


def test_it_needs_no_writable_folder(package):
    (blocked := package / "__pycache__").write_text("a file, so that no folder can be made here")
    assert run(package, HOME=str(blocked), XDG_CACHE_HOME=str(blocked)) == (11, True)
