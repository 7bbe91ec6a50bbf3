"""Where independent tasks run: on this machine's cores, or on a Ray cluster.

An executor yields each task with its outcome, and keeps only a few under way.
"""

import os
import signal
from collections import deque
from collections.abc import Callable, Generator, Sequence
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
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

Work = Callable[[Any], Any]
Done = Generator[tuple[Any, Any], None, None]
Executor = Callable[[Work, Sequence[Any], torch.device], Done]

TASKS_A_PROCESS = 4
"""With fewer, starting a process takes longer than it saves."""


class Local:
    """Processes on `workers` cores; by default on all. A GPU's tasks run one after another."""

    def __init__(self, workers: int | None = None) -> None:
        self.workers = cores() if workers is None else whole_number("workers", workers, most=1024)

    def __call__(self, work: Work, tasks: Sequence[Any], device: torch.device) -> Done:
        workers = min(self.workers, len(tasks) // TASKS_A_PROCESS)
        if workers < 2 or device.type != "cpu":
            yield from ((task, work(task)) for task in tasks)
            return
        pool = ProcessPoolExecutor(workers, get_context("spawn"), _follow_parent)
        try:
            yield from _in_flight(lambda task: pool.submit(_alone, work, task), tasks, 2 * workers)
        except BrokenProcessPool:
            raise OSError("A worker was killed. Run the same command to go on.") from None
        finally:
            pool.shutdown(cancel_futures=True)


class Ray:
    """The cluster at `address`, or one of its own that only this machine can reach.

    Ray runs the tasks of a lost worker again. Outcomes come back to the caller, so the workers
    need the package but no shared disk.
    """

    def __init__(self, address: str | None = None, workers: int | None = None) -> None:
        self.address, self.workers = address, Local(workers).workers
        os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
        if address is None:
            os.environ["RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER"] = "0"  # Ray then binds to loopback
        if find_spec("ray") is None:
            raise InputError("executor=ray needs Ray: pip install 'hybrid-sched[ray]'.")

    def __call__(self, work: Work, tasks: Sequence[Any], device: torch.device) -> Done:
        import ray

        settings: dict[str, Any] = {"address": self.address or "local", "logging_level": ERROR}
        if self.address is None:
            settings |= {"num_cpus": self.workers, "include_dashboard": False}
            settings |= {"_node_ip_address": "127.0.0.1"}
        # Without a dashboard, Ray's API server has only the usage module. Even with reports off,
        # that asks the cloud providers' metadata addresses where it is, so it is not started.
        with patch("ray._private.services.start_api_server", return_value=(None, None)):
            cluster = ray.init(**settings)
        with cluster:
            remote = ray.remote(num_gpus=int(device.type == "cuda"), max_retries=10)(_alone)
            width = 2 * max(int(ray.cluster_resources().get("CPU", 0)), self.workers)
            yield from _in_flight(lambda task: remote.remote(work, task).future(), tasks, width)


def _in_flight(submit: Callable[[Any], Future[Any]], tasks: Sequence[Any], width: int) -> Done:
    running: deque[tuple[Any, Future[Any]]] = deque()
    for place, task in enumerate(tasks, 1):
        running.append((task, submit(task)))
        while len(running) >= (width if place < len(tasks) else 1):
            oldest, future = running.popleft()
            yield oldest, future.result()


def _alone(work: Work, task: Any) -> Any:
    with one_thread():
        return work(task)


def _follow_parent() -> None:
    """Leave Ctrl-C to the parent, and end when it does, however it ends."""

    def wait() -> None:
        if (parent := parent_process()) is not None:
            parent.join()
            os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    Thread(target=wait, daemon=True).start()
