"""Where independent tasks run: on this machine's cores, or on a Ray cluster.

An executor yields each task with its outcome, and keeps only a few under way.
"""

import os
import signal
import sys
from collections import deque
from collections.abc import Callable, Generator, Sequence
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import ExitStack
from importlib.util import find_spec
from logging import ERROR
from multiprocessing import get_context, parent_process
from threading import Thread
from typing import Any
from unittest.mock import patch

import torch

from hybrid_sched.budget import cores
from hybrid_sched.compute import one_thread
from hybrid_sched.errors import InputError, whole_number

Work = Callable[[Any, str], Any]
"""Takes a task, and the name of the device to run it on."""

Done = Generator[tuple[Any, Any]]
Executor = Callable[[Work, Sequence[Any], torch.device], Done]

TASKS_A_PROCESS = 4
"""With fewer, starting a process takes longer than it saves."""

WINDOWS_PROCESSES = 61
"""The most that a process pool may have there."""


class Local:
    """Processes on `workers` cores; by default on all. A GPU's tasks run one after another."""

    def __init__(self, workers: int | None = None) -> None:
        self.workers = cores() if workers is None else whole_number("workers", workers, most=1024)

    def __call__(self, work: Work, tasks: Sequence[Any], device: torch.device) -> Done:
        workers = min(self.workers, len(tasks) // TASKS_A_PROCESS)
        if sys.platform == "win32":
            workers = min(workers, WINDOWS_PROCESSES)
        if workers < 2 or device.type != "cpu":
            yield from ((task, work(task, str(device))) for task in tasks)
            return
        pool = ProcessPoolExecutor(workers, get_context("spawn"), _follow_parent)
        try:
            yield from _in_flight(
                lambda task: pool.submit(_alone, work, "cpu", task), tasks, 2 * workers
            )
        except BrokenProcessPool:
            raise OSError("A worker was killed. Run the same command to go on.") from None
        finally:
            pool.shutdown(cancel_futures=True)


class Ray:
    """The cluster at `address`, or one of its own that only this machine can reach.

    Ray runs the tasks of a lost worker again. Outcomes come back to the caller, so the workers
    need the package but no shared disk. With `cuda`, each task gets one of the GPUs. With `cuda:N`,
    a cluster of its own has only that one.
    """

    def __init__(self, address: str | None = None, workers: int | None = None) -> None:
        self.address, self.workers = address, Local(workers).workers
        if find_spec("ray") is None:
            raise InputError("executor=ray needs Ray: pip install 'hybrid-sched[ray]'.")

    def __call__(self, work: Work, tasks: Sequence[Any], device: torch.device) -> Done:
        with ExitStack() as stack:
            stack.enter_context(patch.dict(os.environ, self._environment(device)))
            import ray

            settings: dict[str, Any] = {"address": self.address or "local", "logging_level": ERROR}
            if self.address is None:
                settings |= {"num_cpus": self.workers, "include_dashboard": False}
                settings |= {"_node_ip_address": "127.0.0.1"}
                # Ray read the loopback switch on import, which may have come before we set it.
                stack.enter_context(patch("ray._private.ray_constants.ENABLE_RAY_CLUSTER", False))
            # Without a dashboard, Ray's API server has only the usage module. Even with reports
            # off, that asks the cloud providers' metadata addresses where it is, so it is not run.
            with patch("ray._private.services.start_api_server", return_value=(None, None)):
                stack.enter_context(ray.init(**settings))
            # By default Ray replaces a GPU's worker after each task, and the new one loads torch.
            gpus = int(device.type == "cuda")
            remote = ray.remote(num_gpus=gpus, max_calls=0, max_retries=10)(_alone)
            width = 2 * max(int(ray.cluster_resources().get("CPU", 0)), self.workers)

            def submit(task: Any) -> Future[Any]:
                # A task sees only its own GPU, whatever that one's number is here.
                future: Future[Any] = remote.remote(work, device.type, task).future()
                return future

            yield from _in_flight(submit, tasks, width)

    def _environment(self, device: torch.device) -> dict[str, str]:
        """The variables that Ray and its processes are started with."""
        variables = {"RAY_USAGE_STATS_ENABLED": "0"}
        if self.address is None:
            variables["RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER"] = "0"  # Ray then binds to loopback
        if self.address is None and device.type == "cuda" and device.index is not None:
            visible = os.environ.get("CUDA_VISIBLE_DEVICES")
            own = visible.split(",")[device.index] if visible else str(device.index)
            variables["CUDA_VISIBLE_DEVICES"] = own
        return variables


def _in_flight(submit: Callable[[Any], Future[Any]], tasks: Sequence[Any], width: int) -> Done:
    running: deque[tuple[Any, Future[Any]]] = deque()
    for place, task in enumerate(tasks, 1):
        running.append((task, submit(task)))
        while len(running) >= (width if place < len(tasks) else 1):
            oldest, future = running.popleft()
            yield oldest, future.result()


def _alone(work: Work, device: str, task: Any) -> Any:
    with one_thread():
        return work(task, device)


def _follow_parent() -> None:
    """Leave Ctrl-C to the parent, and end when it does, however it ends."""

    def wait() -> None:
        if (parent := parent_process()) is not None:
            parent.join()
            os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    Thread(target=wait, daemon=True).start()
