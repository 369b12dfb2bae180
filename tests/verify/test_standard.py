"""The standard's own functions: its test vectors, and each fault of the reference scripts."""

import json
import math
import subprocess
import sys
from pathlib import Path

import ml_dtypes
import numpy as np
import pytest

from triton_ascend_lint import verify
from triton_ascend_lint.verify import VerifyError

VECTORS = json.loads((Path(__file__).parent.parent / "data" / "precision_vectors.json").read_text())
NAN, INF = math.nan, math.inf


def half(*values):
    return np.array(values, np.float16)


def decoded(given):
    if isinstance(given, dict):
        return np.array(decoded(given["values"])).astype(getattr(ml_dtypes, given["dtype"], given["dtype"]))
    if isinstance(given, list):
        return [decoded(each) for each in given]
    return float(given) if given in ("inf", "-inf", "nan") else given


@pytest.mark.parametrize("vector", VECTORS["vectors"], ids=lambda each: each["id"])
def test_vector(vector):
    result = getattr(verify, vector["function"])(**{name: decoded(each) for name, each in vector["args"].items()})
    json.dumps(result)  # Plain Python values only.
    for key, expected in vector["expected"].items():
        found, expected = (
            result if key == "return" else result[key],
            expected if isinstance(expected, dict) else decoded(expected),
        )
        if isinstance(expected, float):
            assert found == pytest.approx(expected, rel=VECTORS["rel_tol"], abs=vector.get("abs_tol", {}).get(key, 0))
        else:
            assert found == expected and type(found) is type(expected), key


def test_half_precision_input_is_widened_first():
    assert verify.calculate_rmse(half(1e-4), half(0)) == pytest.approx(1e-4, rel=1e-3)
    assert verify.calculate_rmse(half(300), half(0)) == 300


@pytest.mark.parametrize(
    "function",
    [verify.calculate_mare, verify.check_precision_threshold, verify.check_inf_nan_consistency, verify.judge],
)
def test_shapes_never_broadcast(function):
    with pytest.raises(VerifyError, match=r"\(4, 1\).*\(4,\)"):
        function(np.ones((4, 1)), np.ones(4))


@pytest.mark.parametrize("dtype", ["torch.float16", np.float16, np.dtype("float16"), "fp16", "FLOAT16"])
def test_every_spelling_of_a_dtype_gets_its_own_limits(dtype):
    assert verify.get_threshold_by_dtype(dtype) == 2**-10


@pytest.mark.parametrize("dtype", ["int8", "float17", "", None, complex])
def test_a_dtype_without_limits_is_an_error(dtype):
    with pytest.raises(VerifyError, match="dtype"):
        verify.get_threshold_by_dtype(dtype)


def test_levels():
    assert verify.check_precision_ratio(half(1), half(1), half(1), "l2")["thresholds_used"]["mare_ratio"] == 2
    with pytest.raises(VerifyError, match="L3"):
        verify.check_precision_ratio(half(1), half(1), half(1), "L3")


def test_dtype_overrides_the_arrays_own():
    assert verify.check_precision_threshold([1.0], [1.0], dtype="HiFloat32")["threshold"] == 2**-11


@pytest.mark.parametrize(("golden", "third"), [((1, NAN), (1, 2)), ((1, INF), (1, 2)), ((1, 2), (1, INF))])
def test_a_non_finite_element_fails_the_ratio_standard(golden, third):
    result = verify.check_precision_ratio(half(900, 2), half(*golden), half(*third))
    assert result["is_pass"] is False and len(result["failure_reasons"]) == 3


def test_a_nan_fails_the_threshold_standard():
    assert verify.check_precision_threshold(half(1, NAN), half(1, NAN))["is_pass"] is False


def test_a_nan_at_a_small_element_is_an_error():
    assert verify.calculate_error_count(half(NAN, NAN), half(0, 1), 2**-11, 2**-16) == 1


def test_small_values_need_a_benchmark():
    assert set(verify.check_small_value_precision(half(0), half(0), None)) == {
        "is_pass",
        "error",
        "npu_dtype",
        "golden_dtype",
    }
    assert not verify.should_use_small_value_standard(half(), half())
    assert not verify.should_use_small_value_standard(half(1), half(1), 0)


def test_matching_the_benchmark_passes_whatever_the_golden_is():
    assert verify.check_inf_nan_consistency(half(NAN), half(INF), half(NAN), is_before_910a=False)["is_pass"] is True


def test_samples_are_flat_indices():
    output = np.array([[1, 2, 3], [4, NAN, 6]])
    samples = verify.check_inf_nan_consistency(output, np.ones((2, 3)))["sample_special_values"]
    assert samples["indices"] == [4] and samples["golden_values"] == [1.0]
    assert verify.check_inf_nan_consistency(half(1), half(1))["is_pass"] is None


def test_the_bootstrap_is_seeded_privately_and_takes_the_right_ranks():
    samples = np.random.default_rng(1).uniform(0.5, 1.5, 201)
    before = np.random.get_state()[1].copy()
    result = verify.calculate_confidence_interval(samples, seed=7)
    medians = np.sort(np.median(np.random.default_rng(7).choice(samples, (2000, 201)), axis=1))
    assert (result["ci_lower"], result["ci_upper"], result["n_bootstrap"]) == (medians[49], medians[-50], 2000)
    assert (np.random.get_state()[1] == before).all()
    assert verify.check_systematic_error(samples * 2, threshold=2.5)["is_pass"]
    assert not verify.check_systematic_error(samples * 2)["is_pass"]


@pytest.mark.parametrize("bad", [NAN, -1.0])
def test_the_bootstrap_rejects_bad_samples(bad):
    with pytest.raises(VerifyError, match="NaN or negative"):
        verify.analyze_recheck_ratios([1.0] * 200 + [bad])


def test_empty_input_is_an_error():
    with pytest.raises(VerifyError, match="empty"):
        verify.calculate_mere(half(), half())
    with pytest.raises(VerifyError, match="empty"):
        verify.check_precision_ratio_batch([])


def test_a_small_batch_never_certifies_its_level():
    result = verify.check_precision_ratio_batch([(half(1), half(1), half(1))] * 3, "L0")
    assert result["pass_rate"] == 1 and result["mare_ratio_max"] == 1 and not result["certifies_level"]
    assert "5,000 cases, not 3" in result["note"]


@pytest.mark.parametrize("dtype", ["bfloat16", "float8_e4m3fn", "float8_e5m2", "float16"])
def test_torch_tensors(dtype):
    torch = pytest.importorskip("torch")
    tensor = torch.tensor([[1.0, 2.0], [3.0, 4.0]], requires_grad=True).to(getattr(torch, dtype)).t()
    result = verify.check_precision_threshold(tensor, [[1.0, 3.0], [2.0, 4.0]])
    assert result["npu_dtype"] == dtype and result["mare"] == 0


def test_the_linter_does_not_import_numpy(project):
    project("k.py", "import triton\n@triton.jit\ndef k(): pass\n")
    code = "import sys, triton_ascend_lint as t; t.check('.'); sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
