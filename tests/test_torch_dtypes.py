"""The dtype that tal gives a host expression is the one that torch gave it."""

import json
import textwrap

import pytest

from tests.launched import passed_dtypes
from tests.tools.record_torch import RECORDED, SETUP
from triton_ascend_lint.target.dtypes import BY_TORCH_NAME

ANSWERS = json.loads(RECORDED.read_text(encoding="utf-8"))


@pytest.mark.parametrize("expression", ANSWERS)
def test_agrees_with_torch(expression, tmp_path):
    body = textwrap.indent(f"{SETUP}kernel[(1,)]({expression})", "    ")
    # On an NPU this conversion gives fp32.
    expected = "fp32 fp64" if expression == "f.double()" else BY_TORCH_NAME[ANSWERS[expression]]
    assert passed_dtypes(f"def run():\n{body}", tmp_path) == expected
