"""Check files in worker processes, where there is enough work to pay for starting them."""

from __future__ import annotations

import gc
import os
import signal
from collections.abc import Callable, Iterator, Mapping
from typing import NamedTuple

from triton_ascend_lint.host.project import IndexEntries, Project
from triton_ascend_lint.lint.findings import FileResult
from triton_ascend_lint.lint.settings import Settings

_BYTES_WORTH_A_WORKER = 100_000
_MAX_DEFAULT_WORKERS = 8
# About 150 MB.
_OBJECTS_BETWEEN_COLLECTIONS = 800_000


class Job(NamedTuple):
    path: str
    data: bytes
    settings: Settings
    root: str


class Checker:
    """Checks files one after another. Analysis makes many cycles, which are cheapest to collect in batches."""

    def __init__(self, project_at: Callable[[str], Project]) -> None:
        self._project_at = project_at

    def __call__(self, job: Job) -> FileResult:
        from triton_ascend_lint.lint.analyse import check_file

        if gc.get_count()[0] > _OBJECTS_BETWEEN_COLLECTIONS:
            gc.collect()
        return check_file(job.path, job.data, job.settings, self._project_at(job.root))


def worker_count(jobs: list[Job], asked: int | None) -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    worthwhile = sum(len(job.data) for job in jobs) // _BYTES_WORTH_A_WORKER
    return max(1, min(asked or min(cores, _MAX_DEFAULT_WORKERS), worthwhile, len(jobs)))


_checker: Checker


def _start_worker(overlays: Mapping[str, bytes], indexes: dict[str, IndexEntries]) -> None:
    import threading

    global _checker
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    gc.disable()
    _checker = Checker({root: Project(root, overlays, index) for root, index in indexes.items()}.__getitem__)


def _exit_with_parent() -> None:
    from multiprocessing import parent_process

    if parent := parent_process():
        parent.join()
        os._exit(1)


def _check_batch(batch: list[Job]) -> list[FileResult]:
    return [_checker(job) for job in batch]


def in_workers(
    jobs: list[Job], count: int, overlays: Mapping[str, bytes], projects: Mapping[str, Project]
) -> Iterator[tuple[Job, FileResult]]:
    """Neighbouring files go to one worker together, since they parse the same modules."""
    from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
    from multiprocessing import active_children

    size = max(1, min(16, len(jobs) // (count * 6)))
    batches = [jobs[start : start + size] for start in range(0, len(jobs), size)]
    indexes = {root: projects[root].entries for root in {job.root for job in jobs}}
    others, done = set(active_children()), 0
    pool = ProcessPoolExecutor(count, initializer=_start_worker, initargs=(dict(overlays), indexes))
    try:
        for results in pool.map(_check_batch, batches):
            yield from zip(batches[done], results, strict=True)
            done += 1
    except BrokenExecutor:
        left = [job for batch in batches[done:] for job in batch]
        fault = f"a worker process died, so {len(left)} files from {left[0].path} on were not checked; try `--jobs 1`"
        yield left[0], FileResult(faults=(fault,))
    finally:
        if done < len(batches):
            for worker in set(active_children()) - others:
                worker.kill()
        pool.shutdown(cancel_futures=True)
