"""Check files in worker processes, where there is enough work to pay for starting them."""

from __future__ import annotations

import gc
import os
import signal
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING, Any

from triton_ascend_lint.lint.findings import FileResult
from triton_ascend_lint.project.index import IndexEntries, Project
from triton_ascend_lint.run.job import Job
from triton_ascend_lint.words import words

if TYPE_CHECKING:
    from multiprocessing.connection import Connection

_BYTES_WORTH_A_WORKER = 100_000
_MAX_DEFAULT_WORKERS = 8
# About 150 MB.
_OBJECTS_BETWEEN_COLLECTIONS = 800_000


class Checker:
    """Checks files one after another. Analysis makes many cycles, which are cheapest to collect in batches."""

    def __init__(self, project_at: Callable[[str], Project]) -> None:
        self._project_at = project_at

    def __call__(self, job: Job) -> FileResult:
        from triton_ascend_lint.run.checking import check_file

        if gc.get_count()[0] > _OBJECTS_BETWEEN_COLLECTIONS:
            # What outlives one collection is mostly cached trees, which are slow to go through each time.
            gc.collect(0 if gc.get_count()[1] < 3 else 2)
        return check_file(job, self._project_at(job.root))


def default_worker_count() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return min(cores, _MAX_DEFAULT_WORKERS)


def worker_count(jobs: list[Job], asked: int | None) -> int:
    worthwhile = sum(len(job.data) for job in jobs) // _BYTES_WORTH_A_WORKER
    return max(1, min(asked or default_worker_count(), worthwhile, len(jobs)))


def _work(
    pipe: Connection, batches: list[list[Job]], overlays: Mapping[str, bytes], indexes: dict[str, IndexEntries]
) -> None:
    """Check each batch whose number arrives, until the parent ends this process."""
    import threading

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    gc.disable()
    checker = Checker({root: Project(root, overlays, index) for root, index in indexes.items()}.__getitem__)
    with suppress(EOFError, OSError, MemoryError):
        while True:
            pipe.send([checker(job) for job in batches[pipe.recv()]])


def _exit_with_parent() -> None:
    from multiprocessing import parent_process

    if parent := parent_process():
        parent.join()
        os._exit(1)


@contextmanager
def _ctrl_c_deferred() -> Iterator[None]:
    """A new worker must not be interrupted before it has chosen to ignore that."""
    before = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT}) if os.name == "posix" else None
    try:
        yield
    finally:
        if before is not None:
            signal.pthread_sigmask(signal.SIG_SETMASK, before)


def in_workers(
    jobs: list[Job], count: int, overlays: Mapping[str, bytes], projects: Mapping[str, Project]
) -> Iterator[tuple[Job, FileResult]]:
    """Neighbouring files go to one worker together, since they parse the same modules.

    `ProcessPoolExecutor` is not used, because before Python 3.12 it can hang for good when a worker dies.
    """
    from multiprocessing import Pipe, Process

    size = max(1, min(16, len(jobs) // (count * 6)))
    batches = [jobs[start : start + size] for start in range(0, len(jobs), size)]
    indexes = {root: projects[root].entries for root in {job.root for job in jobs}}
    workers, pipes = [], []
    try:
        with _ctrl_c_deferred():
            for _ in range(count):
                ours, theirs = Pipe()
                worker = Process(target=_work, args=(theirs, batches, dict(overlays), indexes), daemon=True)
                worker.start()
                theirs.close()
                workers.append(worker)
                pipes.append(ours)
        yield from _dealt_out(batches, pipes)
    finally:
        for worker in workers:
            worker.kill()
            worker.join()


def _dealt_out(batches: list[list[Job]], idle: list[Connection]) -> Iterator[tuple[Job, FileResult]]:
    from multiprocessing.connection import wait

    waiting, busy, lost = list(reversed(range(len(batches)))), dict[Any, int](), list[Job]()
    while busy or (idle and waiting):
        while idle and waiting:
            pipe = idle.pop()
            busy[pipe] = waiting.pop()
            # A worker that has died shows when its pipe is read.
            with suppress(OSError):
                pipe.send(busy[pipe])
        ready = wait(list(busy))
        for pipe in [each for each in busy if each in ready]:
            batch = batches[busy.pop(pipe)]
            try:
                results = pipe.recv()
            except (EOFError, OSError):
                lost += batch
            else:
                idle.append(pipe)
                yield from zip(batch, results, strict=True)
    if lost := lost + [job for number in waiting for job in batches[number]]:
        fault = words(
            "a worker process died, so {count} files from {path} on were not checked; try `--jobs 1`",
            count=len(lost),
            path=lost[0].path,
        )
        yield from ((job, FileResult(faults=(fault,))) for job in lost)
