"""Work in threads that Ctrl-C can stop.

Python interrupts only the main thread. So that thread waits here, and on Ctrl-C or an error it
tells the others to stop. They ask `told_to_stop` between their steps.
"""

import signal
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager
from contextvars import ContextVar
from threading import Event, current_thread, main_thread

_WAKE_SECONDS = 0.1
"""Windows cannot interrupt a wait, so the waiting thread wakes this often."""

_stop: ContextVar[Event | None] = ContextVar("stop", default=None)


def in_threads[Task, Outcome](
    work: Callable[[Task], Outcome], tasks: Sequence[Task], threads: int
) -> list[Outcome]:
    """Apply `work` to each task, with up to `threads` at once, and return the outcomes in order.

    After Ctrl-C or an error, no further task begins. The exception is raised once those under way
    have returned.
    """
    stop = _stop.get() or Event()  # threads that start threads of their own share one signal
    pool = ThreadPoolExecutor(threads, initializer=_stop.set, initargs=(stop,))
    try:
        futures = [pool.submit(work, task) for task in tasks]
        outcomes = []
        for future in futures:
            while wait([future], timeout=_WAKE_SECONDS).not_done:
                pass
            outcomes.append(future.result())
        return outcomes
    except BaseException:
        pool.shutdown(wait=False, cancel_futures=True)
        stop.set()
        raise
    finally:
        pool.shutdown()


def told_to_stop() -> bool:
    """Whether this thread works for an `in_threads` that is ending early."""
    stop = _stop.get()
    return stop is not None and stop.is_set()


def stop_if_told() -> None:
    """For work that has nothing to give until it is done: end it as Ctrl-C would."""
    if told_to_stop():
        raise KeyboardInterrupt


@contextmanager
def ctrl_c_deferred() -> Iterator[None]:
    """Hold Ctrl-C back until the block ends. LLVM's callbacks into Python would swallow it."""
    handler, pressed = signal.getsignal(signal.SIGINT), []
    if current_thread() is not main_thread() or not callable(handler):
        yield
        return
    signal.signal(signal.SIGINT, lambda *details: pressed.append(details))
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, handler)
        if pressed:
            handler(*pressed[0])
