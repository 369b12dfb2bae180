"""Type into a file through a real `tal server`, and measure what that costs it. Linux only."""

import gc
import itertools
import os
import re
import time
from pathlib import Path

import libcst

from tests.lsp_client import WATCHES_FILES, Editor, uri
from triton_ascend_lint.lsp.session import DEBOUNCE_SECONDS


class Typist:
    """Each edit gives a text that the server has never seen. Times are in seconds."""

    def __init__(self, path):
        self._name, self._original = str(path), path.read_text(encoding="utf-8").split("\n")
        self._now, self._numbers = list(self._original), itertools.count(1)
        self.lines = len(self._original) - 1
        self._in_kernels = self._lines_like(r" +\w+ = tl\.program_id\(")
        self._in_host = self._lines_like(r" +\w+ = \w+\.shape\[")
        self._process = Path("/proc", str((client := Editor(WATCHES_FILES)).process.pid))
        self.client = client
        client.type(self._name, "\n".join(self._now))
        client.diagnostics(self._name)

    def _lines_like(self, pattern):
        return itertools.cycle([at for at, each in enumerate(self._original) if re.match(pattern, each)])

    def _type(self, line):
        self._now[line] = f"{self._original[line]} + {next(self._numbers)}"
        self.client.unclaimed.clear()
        self.client.type(self._name, "\n".join(self._now))

    def _cpu_time(self):
        return sum(int(each.read_text().split()[0]) for each in self._process.glob("task/*/schedstat")) / 1e9

    def _cost_of(self, line, is_hurried=False):
        """The server's CPU time, from the keystroke to the diagnostics."""
        start = self._cpu_time()
        self._type(line)
        if is_hurried:
            # This request does not wait for a pause in the typing.
            self.client.request("tal/kernel", {"uri": uri(self._name), "line": line})
        else:
            self.client.diagnostics(self._name)
        return self._cpu_time() - start

    def edit(self, is_hurried=False):
        """Of each kernel in turn."""
        return self._cost_of(next(self._in_kernels), is_hurried)

    def edit_host(self):
        return self._cost_of(next(self._in_host))

    def hover(self):
        """By the clock. It is asked for just after the analysis of an edit has begun."""
        self._type(line := next(self._in_kernels))
        time.sleep(DEBOUNCE_SECONDS + 0.005)
        below = next(at for at in itertools.count(line + 1) if re.match(r" +\w+ = ", self._now[at]))
        place = {"line": below, "character": self._now[below].index(" = ")}
        start = time.perf_counter()
        assert self.client.ask("hover", self._name, position=place)
        waited = time.perf_counter() - start
        self.client.diagnostics(self._name)
        return waited

    def parse(self, clock):
        gc.disable()
        start = clock()
        libcst.parse_module("\n".join(self._original))
        spent = clock() - start
        gc.enable()
        return spent

    def megabytes(self):
        return int((self._process / "statm").read_text().split()[1]) * os.sysconf("SC_PAGESIZE") / 2**20
