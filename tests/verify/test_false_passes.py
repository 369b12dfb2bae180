"""No benchmark, container or encoding makes a grossly wrong output pass."""

import os
import zipfile
from pathlib import Path

import ml_dtypes
import numpy as np
import pytest
from safetensors.numpy import save_file

from triton_ascend_lint import verify
from triton_ascend_lint.verify import judge

DTYPES = {"float16": np.float16, "bfloat16": ml_dtypes.bfloat16, "float32": np.float32}
GOLDEN = np.random.default_rng(0).uniform(1, 5, (10, 20))
RIGHT, ZEROS = GOLDEN.astype(np.float16), np.zeros((10, 20), np.float16)


def a_golden(random):
    shape = (int(random.integers(2, 9)), int(random.integers(30, 90)))
    plain = random.standard_normal(shape)
    choices = [plain, np.maximum(plain, 0), plain * 10.0 ** random.integers(-2, 3, shape), plain * 0.3 + 100]
    return choices[random.integers(len(choices))]


def spoiled(random, golden):
    """Returns the output, and where it is wrong."""
    wrong = random.random(golden.shape) < random.choice([0.3, 0.99, 1.0])
    values = [0.0, np.nan, np.inf, 60000.0, golden * 1.5, -golden, random.permutation(golden.T).T * 3]
    return np.where(wrong, values[random.integers(len(values))], golden), wrong


def benchmarks(random, golden, output, wrong):
    yield None
    yield from (golden, output, np.zeros_like(golden), output * 1.001)
    for value in (np.nan, np.inf, -np.inf, 60000.0):
        yield np.where(wrong, value, golden)
        yield np.where(random.random(golden.shape) < 0.02, value, golden)
        yield np.full_like(golden, value)


@pytest.mark.parametrize("seed", range(int(os.environ.get("TAL_VERIFY_SEEDS", 60))))
def test_no_benchmark_excuses_a_grossly_wrong_output(seed):
    random, dtype = np.random.default_rng(seed), list(DTYPES.values())[seed % 3]
    golden = a_golden(random)
    output, wrong = spoiled(random, golden)
    assert judge(golden.astype(dtype), golden, golden.astype(dtype)).passed
    for benchmark in benchmarks(random, golden, output, wrong):
        given = [output.astype(dtype), golden, None if benchmark is None else benchmark.astype(dtype)]
        for standard in (None, "threshold", "mixed"):
            assert not judge(*given, level="L0", standard=standard).passed


def saved(random, array, stem):
    """In a container and an encoding picked at random."""
    form, order = random.choice(["npy", "npz", "safetensors", "bin"]), random.choice(["<", ">"])
    if form != "bin" and random.random() < 0.6:
        array = array.view(f"{random.choice(['i', 'u'])}{array.itemsize}")
    if form in ("npy", "npz") and array.dtype.kind in "iuf":
        array = np.asarray(array.astype(array.dtype.newbyteorder(order)), order=random.choice(["C", "F"]))
    path = Path(f"{stem}.{form}")
    path.parent.mkdir(parents=True, exist_ok=True)
    {
        "npy": lambda: np.save(path, array),
        "npz": lambda: np.savez(path, y=array),
        "safetensors": lambda: save_file({"y": array}, path),
        "bin": lambda: array.tofile(path),
    }[form]()
    return path


@pytest.mark.parametrize("seed", range(int(os.environ.get("TAL_VERIFY_SEEDS", 60))))
def test_no_container_or_encoding_changes_a_verdict(tal, seed):
    random, name = np.random.default_rng(seed), list(DTYPES)[seed % 3]
    golden = a_golden(random)
    wide = random.choice([name, "float32", "float64"])
    expected = golden.astype(DTYPES.get(wide, wide))
    for label, values in (("right", golden), ("wrong", spoiled(random, golden)[0])):
        output = values.astype(DTYPES[name])
        paths = [saved(random, each, f"{label}/{role}/case") for role, each in (("a", output), ("g", expected))]
        flags = ["--dtype", name, "--golden-dtype", wide, "--shape", ",".join(map(str, golden.shape))]
        ran = tal("verify", *(each.parent if seed % 2 else each for each in paths), *flags, "--format", "json")
        assert ran.json["verdict"] == judge(output, expected).verdict
        assert label == "right" or ran.status == 1


def test_a_benchmark_that_is_not_finite_leaves_the_golden_to_judge():
    benchmark, output = RIGHT.copy(), RIGHT.copy()
    benchmark[0] = np.nan
    assert "judged against the golden alone" in judge(output, GOLDEN, benchmark).notes[0]
    assert judge(output, GOLDEN, benchmark).passed
    output[0, 3] *= np.float16(1.02)
    assert judge(output, GOLDEN, benchmark).verdict == "review"
    output[0, 3] = 0
    report = judge(output, GOLDEN, benchmark)
    assert report.verdict == "fail" and report.worst_elements[0].index == (0, 3)


def test_one_wild_element_of_the_benchmark_excuses_no_lesser_error():
    benchmark = RIGHT.copy()
    benchmark[0, 0] = 60000
    assert judge(RIGHT, GOLDEN, benchmark).passed
    assert judge((GOLDEN * 1.04).astype(np.float16), GOLDEN, benchmark).verdict == "review"


def test_cancellation_is_no_gross_error():
    x, w = (each.astype(ml_dtypes.bfloat16) for each in np.random.default_rng(0).standard_normal((2, 128, 128)))
    golden = x.astype(np.float64) @ w.astype(np.float64)
    output = (x[:, :, None] * w).astype(np.float32).sum(1).astype(x.dtype)
    report = judge(output, golden, output)
    assert report.checks[0].npu > 1 and report.passed and not report.warnings


@pytest.mark.parametrize(
    ("actual", "golden", "benchmark", "options", "words"),
    [
        (60000, 0, 0, {}, "60,000 where the golden is 0, at [2, 3]"),
        (np.inf, 2, np.inf, {}, "inf where the golden is 2"),
        (np.inf, 2, 2, {"lenient": True}, "inf where the golden is 2"),
    ],
)
def test_a_tolerated_gross_error_is_told(tal, actual, golden, benchmark, options, words):
    arrays = [RIGHT.copy(), GOLDEN.copy(), RIGHT.copy()]
    for folder, array, value in zip("agb", arrays, (actual, golden, benchmark), strict=True):
        array[2, 3] = value
        os.mkdir(folder)
        np.save(f"{folder}/y.npy", array)
    report = judge(*arrays, **options)
    assert report.passed and words in report.warnings[0] and words in str(report)
    ran = tal("verify", "a", "g", "--benchmark", "b", *(f"--{each}" for each in options))
    assert ran.status == 0 and words in ran.out


def test_a_golden_below_every_limit_is_told():
    report = judge(ZEROS.astype(np.float32), GOLDEN * 1e-13)
    assert report.passed and "too small" in report.warnings[0]


def test_integers_that_are_not_bits_stay_integers():
    counts = np.arange(1000, 1100, dtype=np.int32)
    for dtype in ("float32", "float16"):
        assert judge(counts, counts, dtype=dtype).rule == "equal" and not judge(counts + 1, counts, dtype=dtype)
    assert judge([1, 2], [1.0, 2.0001], dtype="float16").passed


def test_the_functions_decode_bits_too():
    right, wrong = RIGHT.view(np.uint16), (RIGHT * np.float16(1.01)).view(np.uint16)
    assert judge(right, GOLDEN, dtype="fp16") and not judge(wrong, right, dtype="fp16")
    assert not verify.check_precision_threshold(wrong, right, dtype="fp16")["is_pass"]
    assert not verify.quick_check(wrong, right, dtype="fp16")


def test_big_endian_bfloat16(tal):
    np.save("g.npy", GOLDEN)
    np.save("a.npy", GOLDEN.astype(ml_dtypes.bfloat16).view(np.uint16).astype(">u2"))
    Path("v.npy").write_bytes(Path("a.npy").read_bytes().replace(b">u2", b">V2"))
    assert tal("verify", "a.npy", "g.npy", "--dtype", "bf16").status == 0 == tal("verify", "v.npy", "g.npy").status


@pytest.fixture
def batch(project):
    for folder, array in (("a", RIGHT), ("g", GOLDEN)):
        os.mkdir(folder)
        np.save(f"{folder}/one.npy", array)


@pytest.mark.parametrize("inside", ["linked", ".hidden"])
def test_every_subfolder_is_judged(tal, batch, inside):
    for folder, array in (("a", ZEROS), ("g", GOLDEN)):
        os.mkdir(f"far_{folder}")
        np.save(f"far_{folder}/two.npy", array)
        os.symlink(f"../far_{folder}", f"{folder}/{inside}")
        os.symlink(".", f"{folder}/again")
    ran = tal("verify", "a", "g")
    assert ran.status == 1 and f"{inside}/two: FAIL" in ran.out and "2 cases" in ran.out


def test_files_of_an_unknown_suffix_are_reported(tal, batch, project):
    project("a/.DS_Store", "")
    project("a/._one.npy", "")
    assert tal("verify", "a", "g").status == 0
    project("a/two.dat", "")
    ran = tal("verify", "a", "g")
    assert ran.status == 1 and "two.dat: REVIEW: it was not judged" in ran.out


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        (["a/one.npy", "g/one.npy", "--benchmark", ""], "`--benchmark` is empty"),
        (["", "g/one.npy"], "ACTUAL is empty"),
        (["a", "g", "--standard", ""], "unknown standard"),
        (["a/one.npy", "./a/one.npy"], "the output and the golden are the same file"),
        (["a", "g", "--benchmark", "a/"], "the output and the benchmark are the same folder"),
        (["a", "twin"], "the output and the golden are the same file"),
    ],
)
def test_arguments_that_compare_nothing(tal, batch, given, cause):
    os.mkdir("twin")
    os.symlink("../a/one.npy", "twin/one.npy")
    ran = tal("verify", *given)
    assert ran.status == 2 and cause in ran.err


def test_single_tensors_of_different_names(tal):
    np.savez("a.npz", dq=RIGHT)
    np.savez("g.npz", dk=GOLDEN)
    np.savez("unnamed.npz", GOLDEN)
    np.savez("both.npz", out=RIGHT, ref=GOLDEN)
    ran = tal("verify", "a.npz", "g.npz")
    assert ran.status == 1 and "REVIEW" in ran.out and "`dq`" in ran.out and "`dk`" in ran.out
    assert tal("verify", "a.npz", "g.npz", "--key", "dq", "--key", "dk").status == 0
    assert tal("verify", "a.npz", "unnamed.npz").status == 0
    assert tal("verify", "both.npz", "both.npz", "--key", "out", "--key", "ref").status == 0
    assert "same file" in tal("verify", "both.npz", "both.npz", "--key", "out").err


def test_empty_arrays(tal):
    np.save("a.npy", RIGHT[:0])
    np.save("g.npy", GOLDEN[:0])
    ran = tal("verify", "a.npy", "g.npy")
    assert ran.status == 1 and ran.out.startswith("REVIEW") and "empty" in ran.out


def test_members_that_are_no_tensors_are_named(tal):
    for name, array in (("a.npz", RIGHT), ("g.npz", GOLDEN)):
        np.savez(name, y=array, label="rms")
        with zipfile.ZipFile(name, "a") as archive:
            archive.writestr("notes.txt", "a run of some kernel")
    ran = tal("verify", "a.npz", "g.npz", "--format", "json")
    assert ran.status == 2 and "`label` in a.npz" in ran.err and "`notes.txt` in a.npz" in ran.err
    assert ran.json["verdict"] == "review" and ran.json["cases"][0]["outputs"]["y"]["verdict"] == "pass"
    assert tal("verify", "a.npz", "g.npz", "--key", "y").status == 0
