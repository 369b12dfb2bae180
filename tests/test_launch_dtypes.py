"""How a dtype travels through host code to a launch. `fixtures/launch_flows.txt` holds the cases."""

import pytest

from tests.launched import passed_dtypes
from tests.marked import FIXTURES


def cases():
    for case in (FIXTURES / "launch_flows.txt").read_text(encoding="utf-8").split("\n## ")[1:]:
        heading, _, code = case.partition("\n")
        name, _, expected = heading.partition(": ")
        yield pytest.param(code, expected, id=name)


@pytest.mark.parametrize(("code", "expected"), list(cases()))
def test_flow(code, expected, tmp_path):
    assert passed_dtypes(code, tmp_path) == expected
