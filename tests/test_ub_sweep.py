"""TAL501 against the compiler's recorded answers for generated kernels."""

import pytest

from tests.tools.ub_sweep import CHIPS, replay


@pytest.fixture(scope="module")
def cases(tmp_path_factory):
    return replay(tmp_path_factory.mktemp("sweep"))


def test_covers_200_kernels(cases):
    assert len({each.seed for each in cases if each.answer == "ok"}) >= 200


@pytest.mark.parametrize("chip", CHIPS)
def test_no_error_for_a_kernel_that_compiles(cases, chip):
    assert not [each for each in cases if each.chip == chip and each.answer == "ok" and each.reported]


@pytest.mark.parametrize("chip", CHIPS)
def test_reports_most_overflows(cases, chip):
    reported = [each.reported for each in cases if each.chip == chip and isinstance(each.answer, int)]
    assert sum(reported) >= 0.8 * len(reported) > 0


def test_never_claims_more_than_the_compiler_asks_for(cases):
    assert not [each for each in cases if isinstance(each.answer, int) and each.claimed > each.answer]
