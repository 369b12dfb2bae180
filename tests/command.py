"""Run `tal` as a user would, and a few kernels to run it on."""

import io
import json
import sys
from typing import NamedTuple

from tests.marked import HEADER
from triton_ascend_lint.cli.main import status_of_command

SUM = (
    HEADER
    + """@triton.jit
def total(x_ptr, out_ptr, n, B: tl.constexpr):
    cols = tl.arange(0, B)
    x = tl.load(x_ptr + cols, mask=cols < n, other=0.0)
    tl.store(out_ptr, tl.sum(x, 0))
"""
)
LAUNCH = "\n\ndef run(x, out):\n    total[(1,)](x.half(), out, 100, B=128)\n"
#: TAL102 on line 10, TAL101 there, and nothing.
WARNED, WRONG, CLEAN = SUM, SUM + LAUNCH, SUM.replace("other=0.0)", "other=0.0).to(tl.float32)")
#: TAL301 on line 9, with a safe fix.
SAFELY_FIXABLE = CLEAN.replace("other=0.0", "care_padding=False")
#: TAL401 on line 9.
HINTED = (
    HEADER
    + """@triton.jit
def pick(x_ptr, n, B: tl.constexpr):
    cols = tl.arange(0, B)
    tl.store(x_ptr + cols, tl.where(cols < n, 1.0, 0.0))
"""
)
#: A kernel, and a launch of it that gets TAL501.
TILED = (
    HEADER
    + """@triton.jit
def double(x_ptr, n, B: tl.constexpr):
    at = tl.arange(0, B)
    tl.store(x_ptr + at, tl.load(x_ptr + at, mask=at < n) * 2.0, mask=at < n)
"""
)
OVERFLOWING = "\n\ndef run(x):\n    double[(1,)](x.float(), 100, B=131072)\n"


class Ran(NamedTuple):
    status: int
    raw: bytes
    err: str

    @property
    def out(self):
        return self.raw.decode()

    @property
    def json(self):
        return json.loads(self.out)


def run_in_process(*arguments, stdin=b""):
    streams = [io.TextIOWrapper(io.BytesIO(each), "utf-8", "backslashreplace") for each in (stdin, b"", b"")]
    saved = sys.stdin, sys.stdout, sys.stderr
    sys.stdin, sys.stdout, sys.stderr = streams
    try:
        status = status_of_command([str(each) for each in arguments])
    finally:
        sys.stdin, sys.stdout, sys.stderr = saved
    for each in streams[1:]:
        each.flush()
    return Ran(status, streams[1].buffer.getvalue(), streams[2].buffer.getvalue().decode())


def codes(*arguments, **options):
    ran = run_in_process("check", "--format", "json", *arguments, **options)
    assert ran.status in (0, 1), ran.err
    return [each["code"] for each in ran.json]
