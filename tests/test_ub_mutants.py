"""TAL501, TAL506 and their advice against the compiler's recorded answers for slips in our own kernels."""

import pytest

from tests.tools import ub_mutants, ub_subjects


@pytest.fixture(scope="module")
def answers():
    oracle, kernels = ub_mutants.Recorded(), ub_subjects.own(0, ub_mutants.RECORDED_KERNELS)
    return ub_mutants.compare([each for one in kernels for each in ub_mutants.mutants_of(one, oracle, 0)], oracle)


@pytest.mark.parametrize(
    ("question", "share"),
    [
        (ub_mutants.QUIET, 1),
        (ub_mutants.BOUND, 1),
        (ub_mutants.FOUND, 0.85),
        (ub_mutants.ADVISED, 0.9),
        (ub_mutants.COMPILES, 0.95),
    ],
)
def test_share(answers, question, share):
    missed = [(mutant.subject.name, mutant.kind) for holds, mutant in answers[question] if not holds]
    assert len(answers[question]) > 30
    assert len(missed) <= (1 - share) * len(answers[question]), missed


@pytest.mark.parametrize("kind", ["slip: strided", "slip: transposed", "slip: short", "buffer: cc", "buffer: cbuf"])
def test_each_kind_is_planted_and_found(answers, kind):
    assert any(holds for holds, _ in answers[f"  {kind}"])
