"""Run generated kernels on Triton's CPU interpreter, before and after their fixes, and compare the outputs.

`harm.py` starts this with the Python that has torch and triton-ascend. It needs nothing of tal.
"""

import itertools
import json
import os
import runpy
import sys
import warnings
from pathlib import Path

from tests.tools.fix_kernels import RESIDUE, TORCH, WRITTEN, generated

#: The error, beside the output's largest magnitude, up to which an output of each dtype is right.
_RIGHT = {"fp16": 4e-3, "bf16": 3e-2, "fp32": 4e-3}
#: A weight and its residue together hold about twice as many bits.
_RIGHT_WITH_RESIDUE = 2e-5
#: The interpreter takes a maximum lane by lane in Python, so a kernel with one is run on this block size.
_SHORT = 64


def outputs(function, kernel, seed, scale, go, flag, is_padded=True, is_wide=False):
    """In float64. None if the kernel does not run."""
    import torch

    chance = torch.Generator().manual_seed(seed)

    def tensor(dtype, scale):
        values = torch.randn(kernel.block, generator=chance) * scale
        values = (values if dtype[0] != "i" else (values * 4).round().clamp(-127, 127)).to(getattr(torch, TORCH[dtype]))
        return values.to(torch.int32 if dtype[0] == "i" else torch.float32) if is_wide else values

    inputs = [tensor(kernel.dtype, scale) for _ in "xy"]
    made = [tensor(each.dtype, each.is_state) for each in kernel.outputs]
    # A flag that drops the mask is only for whole blocks.
    n = kernel.block if flag and "None if FLAG" in kernel.source else kernel.n
    try:
        function[(1,)](*inputs, *made, n, go, flag, kernel.block if is_padded else n)
    except Exception:
        return None
    return [each[:n].double() for each in made]


def error(found, expected):
    same = (found == expected) | (found.isnan() & expected.isnan())
    scale = expected.nan_to_num(0, 0, 0).abs().max().clamp(min=1e-6)
    return float(((found - expected).abs() / scale).nan_to_num(float("inf")).masked_fill(same, 0).max())


def compared(kernel, before, after, ideal, written):
    """For each output: `kept`, `mended`, `wrong` in both versions, or `worse`."""
    for number, (dtype, held_to, _) in enumerate(kernel.outputs):
        if (right := written if held_to == WRITTEN else ideal) is None:
            continue
        old, new, expected = (
            each[number] + each[number - 1] if held_to == RESIDUE else each[number] for each in (before, after, right)
        )
        limit = _RIGHT_WITH_RESIDUE if held_to == RESIDUE else 0 if held_to == WRITTEN else _RIGHT.get(dtype, 0)
        old, new = error(old, expected), error(new, expected)
        if old <= limit:
            yield number, "kept" if new <= limit else "worse"
        else:
            yield number, "mended" if new <= limit else "wrong"


def main():
    os.environ["TRITON_INTERPRET"] = "1"
    warnings.simplefilter("ignore")
    for seed, *paths in json.load(sys.stdin):
        kernel, outcomes, third = generated(seed), [], Path(paths[0]).with_suffix(".ideal")
        if "tl.dot" not in kernel.source and ("tl.max" in kernel.source or "tl.min" in kernel.source):
            kernel = kernel._replace(block=_SHORT, n=kernel.n - kernel.block + _SHORT)
        third.write_text(kernel.ideal_source, encoding="utf-8")
        old, new, right = (runpy.run_path(str(each))["k"] for each in (*paths, third))
        for scale, go, flag in itertools.product((0.5, 30), (0, 1), (False, True)):
            if (before := outputs(old, kernel, seed, scale, go, flag)) is None:
                continue
            after = outputs(new, kernel, seed, scale, go, flag)
            ideal = outputs(right, kernel, seed, scale, go, flag, is_padded=False, is_wide=True)
            is_meant = any(each.held_to == WRITTEN for each in kernel.outputs)
            written = outputs(right, kernel, seed, scale, go, flag, is_padded=False) if is_meant else None
            found = compared(kernel, before, after, ideal, written) if after else [("all", "worse")]
            outcomes += ([outcome, f"output {n} at {scale=}, {go=}, FLAG={flag}"] for n, outcome in found)
        print(json.dumps([Path(paths[0]).name, outcomes]), flush=True)


if __name__ == "__main__":
    main()
