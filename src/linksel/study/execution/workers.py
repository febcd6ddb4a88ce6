"""Sharing tasks between this process and others, on this machine or on a Dask cluster."""

import atexit
import gc
import os
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor, Executor, Future
from functools import lru_cache
from importlib import import_module
from itertools import islice
from multiprocessing import connection
from queue import SimpleQueue
from typing import Any, TypeVar

from joblib import Parallel, delayed, effective_n_jobs, parallel_config
from joblib.externals.loky import ProcessPoolExecutor

from linksel.errors import InputError, import_extra

CONNECT_TIMEOUT_S = 10
IDLE_S = 60
Item = TypeVar("Item")
Outcome = TypeVar("Outcome")


def start_early(jobs: int) -> None:
    """Let the workers import what fitting needs while this process does the same."""
    if jobs and (workers := effective_n_jobs(jobs) - 1):
        for _ in range(workers):
            _pool(workers)[0].submit(_import_fitting)


def _import_fitting() -> None:
    import_module("linksel.study.execution.runner")


def on_this_machine(function: Callable[[Item], Outcome], items: Iterable[Item], jobs: int) -> Iterator[Outcome]:
    """`function` of each item, in any order. This process is one of the `jobs`, so none waits for another to start."""
    remaining, lock, stop = iter(items), threading.Lock(), threading.Event()
    results: SimpleQueue[Future[Outcome]] = SimpleQueue()
    handed_out = collected = 0

    def feed(pool: Executor) -> None:
        nonlocal handed_out
        try:
            pool.submit(os.getpid).result()
        except (BrokenExecutor, RuntimeError):  # the program is ending, or this worker is lost; the others go on
            return
        while True:
            with lock:
                if not (taken := [] if stop.is_set() else list(islice(remaining, 1))):
                    return
                future = pool.submit(function, taken[0])
                handed_out += 1
            results.put(future if future.exception() is None else _failed(future, stop))

    for _ in range(jobs - 1):
        threading.Thread(target=feed, args=[_pool(jobs - 1)[0]], daemon=True).start()
    try:
        while True:
            with lock:
                own = list(islice(remaining, 1))
            yield from map(function, own)
            while collected < handed_out and not (own and results.empty()):
                collected += 1
                yield results.get().result()
            if not own:
                return
    finally:
        stop.set()


def _failed(future: Future[Outcome], stop: threading.Event) -> Future[Outcome]:
    stop.set()
    _pool.cache_clear()
    return future


@lru_cache(maxsize=1)
def _pool(workers: int) -> tuple[Executor, Any]:
    """The workers, and the end of a pipe that stays open for as long as this process wants them."""
    watched, held = connection.Pipe(duplex=False)
    return ProcessPoolExecutor(workers, timeout=IDLE_S, initializer=_end_with_parent, initargs=[watched]), held


def _end_with_parent(watched: Any) -> None:
    """However the parent ends, even by SIGKILL, the system closes its end of the pipe."""

    def watch() -> None:
        connection.wait([watched])
        os._exit(0)

    threading.Thread(target=watch, daemon=True).start()
    gc.set_threshold(100_000)  # as in the command's own process
    atexit.register(gc.freeze)


def on_a_cluster(function: Callable[[Item], Outcome], items: Iterable[Item], scheduler: str) -> Iterator[Outcome]:
    """`function` of each item, in any order, by the workers of a Dask scheduler."""
    try:
        # As the default, a client that failed to connect would stay behind, and hang the caller's own use of Dask.
        client = import_extra("distributed", "dask").Client(scheduler, timeout=CONNECT_TIMEOUT_S, set_as_default=False)
    except InputError:
        raise
    except (OSError, ValueError) as error:
        raise InputError(f"no Dask scheduler answers at {scheduler}: {error}") from error
    # A task carries its own rows and nothing is scattered, so the scheduler can rerun whatever a lost worker held.
    with client, parallel_config(backend="dask", client=client, n_jobs=-1, wait_for_workers_timeout=60):
        yield from Parallel(return_as="generator_unordered", batch_size=1)(delayed(function)(item) for item in items)
