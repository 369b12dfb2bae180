"""The compiler's processes: start them, ask them under a time limit, and leave none behind."""

from __future__ import annotations

import json
import os
import shlex
import shutil
import signal
import subprocess
import tempfile
import threading
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from triton_ascend_lint.compile.answers import answer_of
from triton_ascend_lint.compile.request import Answer, Attempt, Function
from triton_ascend_lint.errors import UsageError, reason_of
from triton_ascend_lint.target.api import has_option
from triton_ascend_lint.target.platforms import Chip
from triton_ascend_lint.target.release import RELEASES, Release, release_named
from triton_ascend_lint.words import words

REQUIREMENTS = ("triton-ascend==3.2.0", "ascendnpu-ir==1.2.0", "pybind11", "numpy<2.4")
INSTALL = f"python3.11 -m venv .tal-compiler && .tal-compiler/bin/pip install {shlex.join(REQUIREMENTS)}"
_WORKER = os.path.join(os.path.dirname(__file__), "worker.py")
_START_SECONDS = 120


class Identity(NamedTuple):
    version: str
    #: Stock Triton has only the front end.
    is_ascend: bool
    has_back_end: bool
    #: Changes when the installation does.
    stamp: str

    @property
    def release(self) -> Release | None:
        return release_named(self.version)


class _Worker:
    """It leads a process group, so that one signal ends it, its fork and the compiler's programs."""

    def __init__(self, python: str, folder: str) -> None:
        environment = {**os.environ, "TMPDIR": folder, "TRITON_CACHE_DIR": "cache", "PYTHONDONTWRITEBYTECODE": "1"}
        self._process = subprocess.Popen(
            [python, _WORKER],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            cwd=folder,
            env=environment,
            start_new_session=True,
        )
        self.timed_out = False

    def hear(self, request: object, seconds: float) -> dict[str, Any]:
        """All that it says up to the end of a request, merged. With no request, what it says as it starts."""
        heard: dict[str, Any] = {}
        timer = threading.Timer(seconds, self._time_out)
        timer.start()
        assert self._process.stdin and self._process.stdout
        try:
            with suppress(OSError, ValueError):
                if request:
                    self._process.stdin.write(json.dumps(request).encode() + b"\n")
                    self._process.stdin.flush()
                while "exit" not in heard and (request or not heard) and (line := self._process.stdout.readline()):
                    heard.update(json.loads(line) if line.startswith(b"{") else {})
        finally:
            timer.cancel()
        return heard

    def _time_out(self) -> None:
        self.timed_out = True
        self.kill()

    def kill(self) -> None:
        with suppress(OSError):
            if self._process.returncode is None:
                os.killpg(self._process.pid, signal.SIGKILL)

    def close(self) -> None:
        self.kill()
        with suppress(OSError), self._process:
            pass


class Compiler:
    """A context. `answer` may be called from several threads, and each call gets a process of its own."""

    def __init__(self, python: str, seconds: float) -> None:
        # Not the real path: a virtual environment's Python is a link, and goes by where the link is.
        self._given, self._python, self.seconds = python, os.path.abspath(shutil.which(python) or python), seconds
        self._lock, self._is_closed = threading.Lock(), False
        self._workers: list[_Worker] = []
        self._idle: list[_Worker] = []

    def __enter__(self) -> Compiler:
        """Raises `UsageError` when that Python has no compiler."""
        self._folder = tempfile.mkdtemp(prefix="tal-")
        try:
            self.identity = self._identified()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *error: object) -> None:
        self.stop()
        for each in self._workers:
            each.close()
        shutil.rmtree(self._folder, ignore_errors=True)

    def stop(self) -> None:
        """End every process, which also ends the calls that wait for one."""
        with self._lock:
            self._is_closed = True
            for each in self._workers:
                each.kill()

    def _identified(self) -> Identity:
        try:
            worker, said = (
                self._started() if os.name == "posix" else (None, {"error": words("the compiler runs only on Linux")})
            )
        except OSError as error:
            worker, said = None, {"error": reason_of(error)}
        if worker and "version" in said:
            self._idle.append(worker)
            identity = Identity(**said)
            if identity.is_ascend or (identity.release and identity.release.is_stock_front_end):
                return identity
            said = {
                "error": words(
                    "it has stock Triton {version}, which stands in for no release that tal knows",
                    version=identity.version,
                )
            }
        raise UsageError(
            words(
                "no usable compiler in {python} ({reason}). This makes one, "
                "for `--python .tal-compiler/bin/python` or the config's `compiler-python`: {command}",
                python=self._given,
                reason=said.get("error", words("it is no Python that runs")),
                command=INSTALL,
            )
        )

    def _started(self) -> tuple[_Worker, dict[str, Any]]:
        with self._lock:
            if self._is_closed:
                raise InterruptedError
            self._workers.append(worker := _Worker(self._python, self._folder))
        return worker, worker.hear(None, _START_SECONDS)

    def answer(self, functions: list[Function], attempt: Attempt, chip: Chip, front_end_only: bool = False) -> Answer:
        if unknown := [
            name for name in attempt["options"] if not any(has_option(name, each) for each in RELEASES.values())
        ]:
            return Answer("frontend", words("KeyError: no release has the launch option `{name}`", name=unknown[0]))
        with self._lock:
            worker = self._idle.pop() if self._idle else None
        worker = worker or self._started()[0]
        with tempfile.TemporaryDirectory(dir=self._folder, ignore_cleanup_errors=True) as folder:
            # These default to what suits the machine's own NPU.
            is_95 = chip.name == "910_95"
            defaults = {
                "compile_on_910_95": is_95,
                "multibuffer": chip.multibuffer,
                "enable_auto_bind_sub_block": not is_95,
            }
            options = {**defaults, **attempt["options"]}
            request = {**attempt, "functions": functions, "options": options, "arch": chip.arch, "folder": folder}
            heard = worker.hear({**request, "front_end_only": front_end_only}, self.seconds)
            logs = {
                each.stem: each.read_text(encoding="utf-8", errors="replace") for each in Path(folder).glob("*.log")
            }
        if self._is_closed:
            raise InterruptedError
        with self._lock:
            (self._idle.append if "exit" in heard and not worker.timed_out else self._workers.remove)(worker)
        if worker not in self._workers:
            worker.close()
        return answer_of(heard, logs, functions, self.seconds if worker.timed_out and "exit" not in heard else None)
