"""Spreads a large lint over several processes."""

import os
import sys
import threading
from collections.abc import Callable
from typing import Any, TypeVar

_Result = TypeVar("_Result")
_LEAST_PER_PROCESS = 100
_MOST_PROCESSES = 8
_job: Callable[[int], Any]


def _run(number: int) -> Any:
    return _job(number)


def map_in_processes(job: Callable[[int], _Result], count: int) -> list[_Result]:
    """Run `job` for each number below `count`, and keep the order. It forks, to share what has been read."""
    global _job
    can_fork = sys.platform == "linux" and threading.active_count() == 1
    processes = min(len(os.sched_getaffinity(0)), count // _LEAST_PER_PROCESS, _MOST_PROCESSES) if can_fork else 1
    if processes < 2:
        return [job(number) for number in range(count)]
    from concurrent.futures import ProcessPoolExecutor
    from multiprocessing import get_context

    _job = job
    with ProcessPoolExecutor(processes, get_context("fork")) as pool:
        return list(pool.map(_run, range(count), chunksize=25))
