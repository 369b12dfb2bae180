"""Kernels and projects of any size, for the benchmark and for tests of the limits."""

from tests.marked import HEADER

START = HEADER + "@triton.jit\ndef k(x_ptr, out_ptr, n, B: tl.constexpr{}):\n    cols = tl.arange(0, B)\n"
LOAD = "    x = tl.load(x_ptr + cols, mask=cols < n, other=0.0)\n"
TOTAL = "    tl.store(out_ptr, tl.sum(x, 0))\n"
_STEPS = (
    "    y{0} = tl.load(x_ptr + cols + {0} * n, mask=cols < n, other=0.0)\n",
    "    z{0} = y{0} * x + x\n",
    "    x = tl.where(z{0} > 0, z{0}, x)\n",
    "    if n > {0}:\n        x = x - y{0}\n",
    "    tl.store(out_ptr + {0}, tl.sum(y{0}, 0))\n",
)


def kernel(body, parameters=""):
    """Its last line sums `x`, which has the caller's dtype unless `body` changes that."""
    return START.format(parameters) + LOAD + body + TOTAL


def long_kernel(statements):
    return kernel("".join(_STEPS[index % len(_STEPS)].format(index // len(_STEPS)) for index in range(statements)))


def many_launches(count):
    launch = "\n\ndef run{0}(x, out):\n    k[({0} + 1,)](x.half(), out, {0}, B=16 * ({0} + 1))\n"
    return kernel("") + "".join(map(launch.format, range(count)))


def many_files(count):
    files = {"__init__.py": ""}
    for number in range(count):
        files[f"k{number}.py"] = long_kernel(20)
        files[f"api{number}.py"] = f"from .k{number} import k\n\n\ndef run(x, out):\n    k[(1,)](x, out, 100, B=128)\n"
    return files
