"""Inference agrees with the real compiler's front end on random expressions, replayed from recordings."""

import json

import pytest

from tests.command import run_in_process
from tests.marked import HEADER
from tests.tools.differential import CONSTANTS, DTYPES, RECORDINGS, kernel_source

PER_FILE = 100
TENSORS = [f"torch.empty(512, dtype=torch.{each})" for each in DTYPES.values()]
ARGUMENTS = ", ".join([*TENSORS, "512", "0.125", *map(repr, CONSTANTS.values())])


def inferred(cases, release, path):
    """The dtypes and the shape of each case's result."""
    kernels = [kernel_source(f"case_{index}", text) for index, (text, _, _) in enumerate(cases)]
    launches = [f"def run_{index}():\n    case_{index}[(1,)]({ARGUMENTS})\n" for index in range(len(cases))]
    path.write_text(HEADER + "\n\n".join(kernels + launches), encoding="utf-8")
    ran = run_in_process("inspect", path, "--format", "json", "--release", release)
    assert ran.status == 0, ran.err
    return [(each["dtypes"], each["shape"]) for each in ran.json if each["name"] == "result"]


@pytest.fixture(scope="module", params=RECORDINGS)
def compared(request, tmp_path_factory):
    recorded = [json.loads(line) for line in RECORDINGS[request.param].read_text(encoding="utf-8").splitlines()]
    ours = []
    for at in range(0, len(recorded), PER_FILE):
        path = tmp_path_factory.mktemp("differential") / "kernels.py"
        ours += inferred(recorded[at : at + PER_FILE], request.param, path)
    return list(zip(recorded, ours, strict=True))


def is_known(dtypes, shape):
    return len(dtypes) == 1 and shape is not None and None not in shape


def is_wrong(dtype, shape, our_dtypes, our_shape):
    if our_dtypes and dtype not in our_dtypes:
        return True
    if our_shape is None:
        return False
    return len(our_shape) != len(shape) or any(a not in (None, b) for a, b in zip(our_shape, shape, strict=True))


def test_inference_is_never_wrong(compared):
    assert len(compared) >= 3000
    assert not [(case, ours) for case, ours in compared if is_wrong(*case[1:], *ours)]


def test_inference_is_rarely_unknown(compared):
    unknown = [case for case, ours in compared if not is_known(*ours)]
    assert len(unknown) <= 0.02 * len(compared), unknown
