"""Run the analysis on a thread of its own, and drop whatever an edit or a cancelled request has made useless."""

from __future__ import annotations

import asyncio
import time
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import TypeVar

from triton_ascend_lint.config.reading import Overrides
from triton_ascend_lint.lsp.buffers import Buffers, Checked, Editing
from triton_ascend_lint.run import interruption

Result = TypeVar("Result")


class OutdatedError(Exception):
    """Something was edited before the work was done."""


class Checks:
    """Used from the event loop."""

    def __init__(self) -> None:
        self.editing = Editing({})
        #: By path. It may be of an earlier moment.
        self.latest: dict[str, Checked] = {}
        self._buffers = Buffers()
        self._thread = ThreadPoolExecutor(1)
        self._quiet_at = 0.0

    def configure(self, overrides: Overrides) -> None:
        self.editing = self.editing._replace(overrides=overrides)

    def changed(self, texts: Mapping[str, str], *, on_disk: bool, delay: float) -> None:
        """`delay` is how long to wait for another keystroke."""
        self.editing = self.editing._replace(texts=texts, epoch=self.editing.epoch + on_disk)
        self.latest = {path: each for path, each in self.latest.items() if path in texts}
        self._quiet_at = time.monotonic() + delay

    async def run(self, editing: Editing, work: Callable[[Buffers], Result]) -> Result:
        """Raises `OutdatedError` once `editing` is past."""
        is_awaited = True

        def on_thread() -> Result:
            interruption.is_unwanted.set(lambda: not is_awaited or editing is not self.editing)
            try:
                interruption.allow()
                return work(self._buffers)
            except interruption.Interrupted:
                raise OutdatedError from None

        try:
            result = await asyncio.get_running_loop().run_in_executor(self._thread, on_thread)
        finally:
            is_awaited = False
        if editing is not self.editing:
            raise OutdatedError
        return result

    async def fresh(self, path: str, *, after_typing: bool) -> Checked | None:
        """The check of the text as it is on return; None for a file that is not open by then."""
        while path in self.editing.texts:
            if path in self.latest and self.latest[path].editing is self.editing:
                return self.latest[path]
            if after_typing and (wait := self._quiet_at - time.monotonic()) > 0:
                await asyncio.sleep(wait)
            else:
                await self._try(self.editing, path)
        return None

    async def _try(self, editing: Editing, path: str) -> None:
        with suppress(OutdatedError):
            self.latest[path] = await self.run(editing, lambda buffers: buffers.check(editing, path))
