"""`tal verify`, and the files that it reads."""

import json
import pickle
import random
import sys
from pathlib import Path

import ml_dtypes
import numpy as np
import pytest
from safetensors.numpy import save_file

GOLDEN = np.random.default_rng(0).uniform(1, 5, (6, 20))


@pytest.fixture(autouse=True)
def files(project):
    np.save("golden.npy", GOLDEN)
    np.save("good.npy", GOLDEN.astype(np.float16))
    np.save("bad.npy", np.where(np.arange(20) < 16, GOLDEN, np.nan).astype(np.float16))


def test_statuses_and_words(tal):
    assert tal("verify", "good.npy", "golden.npy").status == 0
    ran = tal("verify", "bad.npy", "golden.npy", "--benchmark", "good.npy", "--level", "l2", "--plot", "errors.png")
    assert ran.status == 1 and Path("errors.png").read_bytes().startswith(b"\x89PNG")
    for words in ("FAIL by the ratio standard at L2", "[0, 16]", "tail of axis 1", "TAL307", "limit <= 1.2"):
        assert words in ran.out


def test_json_is_strict(tal):
    ran = tal("verify", "bad.npy", "golden.npy", "--format", "JSON")
    report = json.loads(ran.out, parse_constant=pytest.fail)
    assert report["verdict"] == "fail" and report["worst_elements"][0]["actual"] == "nan"


@pytest.mark.parametrize("dtype", ["float16", "bfloat16", "float8_e5m2", "float8_e4m3fn"])
@pytest.mark.parametrize("form", ["npy", "fortran", "npz", "safetensors", "bin", "bits"])
def test_formats(tal, dtype, form):
    array = GOLDEN.astype(getattr(ml_dtypes, dtype, dtype))
    name = "输出 a." + (form if form in ("npz", "safetensors", "bin") else "npy")
    {
        "npy": lambda: np.save(name, array),
        "fortran": lambda: np.save(name, np.asfortranarray(array)),
        "npz": lambda: np.savez_compressed(name, y=array),
        "safetensors": lambda: save_file({"y": array}, name),
        "bin": lambda: array.tofile(name),
        "bits": lambda: np.save(name, array.view(f"u{array.itemsize}")),
    }[form]()
    named = form in ("bin", "bits") or (dtype == "float8_e4m3fn" and form != "safetensors")
    ran = tal("verify", name, "golden.npy", "--format", "json", *["--dtype", dtype] * named)
    assert (ran.status, ran.json["dtype"], ran.json["shape"]) == (0, dtype, [6, 20])


def test_raw_files(tal):
    GOLDEN.astype(np.float16).tofile("a.bin")
    GOLDEN.astype(np.float32).tofile("g.bin")
    given = ("verify", "a.bin", "g.bin", "--dtype", "fp16", "--shape", "6x20")
    assert "--golden-dtype" in tal(*given).err
    assert tal(*given, "--golden-dtype", "fp32").status == 0


def test_several_tensors(tal):
    np.savez("a.npz", y=GOLDEN.astype(np.float16), z=GOLDEN.astype(np.float16))
    np.savez("g.npz", y=GOLDEN, w=GOLDEN)
    ran = tal("verify", "a.npz", "g.npz")
    assert ran.status == 1 and "`z` has no partner" in ran.out and "`w` has no partner" in ran.out
    assert tal("verify", "a.npz", "g.npz", "--key", "y").status == 0
    assert "--key" in tal("verify", "a.npz", "golden.npy").err


def test_folders(tal, project):
    for name, source in {"a/1": "good", "g/1": "golden", "a/sub/2": "good", "g/sub/2": "golden"}.items():
        project(f"{name}.npy", Path(f"{source}.npy").read_bytes())
    ran = tal("verify", "a", "g")
    assert ran.status == 0 and "2 cases (2 pass" in ran.out and "does not reach L1" in ran.out
    project("a/3.npy", Path("good.npy").read_bytes())
    ran = tal("verify", "a", "g", "--format", "json")
    assert ran.status == 1 and "no partner" in ran.json["cases"][1]["problems"][0]
    project("g/3.npy", b"")
    ran = tal("verify", "a", "g")
    assert ran.status == 2 and "empty" in ran.err and "2 pass" in ran.out


class Trap:
    def __reduce__(self):
        return open, ("sprung", "w")


@pytest.mark.parametrize(
    ("name", "make", "cause"),
    [
        ("x.npy", lambda good: b"", "empty"),
        ("x.npy", lambda good: good[:-3], "truncated"),
        ("x.npy", lambda good: good[:40], "truncated"),
        ("x.npy", lambda good: good + b"00", "wrongly sized"),
        ("x.npy", lambda good: good.replace(b"(6, 20)", b"(20, 6)"), "shapes differ"),
        ("x.npy", lambda good: good.replace(b"'<f2'", b"'|O' "), "never loaded"),
        ("x.npy", lambda good: pickle.dumps(Trap()), "not a .npy file"),
        ("x.pt", lambda good: pickle.dumps(Trap(), 2), "torch"),
        ("x.npz", lambda good: good, "damaged"),
        ("x.safetensors", lambda good: good, "damaged"),
        ("x.bin", lambda good: good, "--dtype"),
        ("x.txt", lambda good: good, "does not end in"),
    ],
)
def test_bad_files(tal, project, name, make, cause):
    project(name, make(Path("good.npy").read_bytes()))
    ran = tal("verify", name, "golden.npy")
    assert ran.status == 2 and cause in ran.err and ran.err.count("\n") == 1 and not Path("sprung").exists()


@pytest.mark.parametrize("flags", [["--level", "L7"], ["--dtype", "fp61"], ["--shape", "a"], ["--plot", "no/x.png"]])
def test_bad_flags(tal, flags):
    ran = tal("verify", "good.npy", "golden.npy", *flags)
    assert ran.status == 2 and flags[1] in ran.err


def test_mutated_files_never_crash(tal, project):
    np.savez_compressed("good.npz", y=GOLDEN)
    save_file({"y": GOLDEN}, "good.safetensors")
    chance = random.Random(0)
    for suffix in ("npy", "npz", "safetensors") * 60:
        data = bytearray(Path(f"good.{suffix}").read_bytes())
        for _ in range(chance.randint(1, 3)):
            data[chance.randrange(-100, 128)] = chance.randrange(256)
        project(f"x.{suffix}", bytes(data))
        assert tal("verify", f"x.{suffix}", "golden.npy").status in (0, 1, 2)


def test_torch_files(tal):
    torch = pytest.importorskip("torch")
    torch.save({"y": torch.tensor(GOLDEN).bfloat16()}, "a.pt")
    assert tal("verify", "a.pt", "golden.npy", "--format", "json").json["dtype"] == "bfloat16"


def test_without_the_extra(tal, monkeypatch):
    for name in [each for each in sys.modules if each.startswith("triton_ascend_lint.verify")]:
        monkeypatch.delitem(sys.modules, name)
    monkeypatch.setitem(sys.modules, "ml_dtypes", None)
    ran = tal("verify", "good.npy", "golden.npy")
    assert ran.status == 2 and "needs ml_dtypes" in ran.err and "[verify]" in ran.err
