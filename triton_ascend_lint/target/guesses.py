"""Everything that tal guesses from a name, because the code itself cannot tell. Renaming matters only for these."""

from __future__ import annotations

import re


def _table(words: str) -> frozenset[str]:
    return frozenset(words.split())


# Matched against the words of a variable's name.
#: A shape does not say which axis is the batch: sizes that change from call to call, and those that a model fixes.
PER_CALL = _table("batch batches bsz token tokens seqlen seq seqs reqs requests task tasks jobs")
#: A sequence length, as the name of a parameter only: in host code these also name a tensor and autograd's context.
LENGTHS = _table("t ctx")
#: A part of a size, which follows that size unless something rounds it.
SHARES = _table("per block tile core cores programs")
COUNTS = _table("len rows elements numel")
#: Whole names that by custom are a tensor's size, and never a number of cores.
SIZE_LETTERS = _table("B M N T NT")
PER_MODEL = _table(
    "max stride per block tile chunk dim hidden head heads vocab expert experts channels features cols columns groups"
    " core cores programs width topk rank cache table weight weights bias gamma beta scale w spec speculative cos sin"
    " splits layers classes"
)
#: Sizes whose ordinary lengths differ widely.
VOCABULARY = _table("vocab vocabulary logits probs classes words")
HIDDEN = _table("hidden features")
EXPERTS = _table("expert experts topk")
HEADS = _table("head heads")
#: A parameter that holds the id which stands for "none", unless it is an id like any other, as a pad token and
#: the `padding_idx` of an embedding are.
MARKERS = _table("ignore ignored pad invalid sentinel")
ORDINARY_IDS = _table("token padding")
#: A function or method that looks at how a tensor is laid out.
LAYOUT_TESTS = _table("contiguous stride strides dense")
#: `.to(x)` takes a device or a dtype, and `x` may be a parameter that no call shows.
DEVICES = _table("dev device devices rank npu cuda cpu")
DTYPES = _table("type dtype")

#: A test of which device there is, and one that allows for Ascend's.
NPU = _table("npu ascend")
DEVICE_TESTS = NPU | _table("cuda hip rocm amd nvidia gpu xpu")
#: Packages that work only with a GPU.
GPU_MODULES = (
    *("apex", "bitsandbytes", "cuda", "cupy", "cutlass", "flash_attn", "flashinfer", "pycuda", "pynvml", "torch.cuda"),
    *("triton.language.extra.cuda", "triton.language.extra.hip", "xformers"),
)
#: Device properties that count cores.
CORE_COUNTS = _table("num_vectorcore num_aicore vector_core_num cube_core_num multi_processor_count")
#: What a package that is not in the project exports under these names.
REEXPORTS = {"triton": "triton", "tl": "triton.language"}
#: The ends of the names of modules outside Triton that stand for its libdevice.
LIBDEVICES = ("libdevice", "tldevice")
#: The end of the name of a decorator that tunes, such as a library's own `autotune`.
TUNER = "autotune"
#: The starts of the names of decorators that hand a function to a framework, which may call it with anything.
REGISTERING = ("register", "custom_op", "triton_op", "impl")
#: Methods that change the list, dict or set that they are called on.
MUTATORS = _table("append extend update add pop popitem insert setdefault remove discard clear sort reverse")

#: Tests, benchmarks and examples, whose calls do not show what users pass.
TEST_FOLDERS = _table("test tests testing benchmark benchmarks example examples")
TEST_FUNCTION = "test_"
TEST_PREFIXES = (TEST_FUNCTION, "bench_", "conftest")
TEST_SUFFIX = "_test.py"
#: A folder or file that `tal init` takes to be for Ascend.
ASCEND_PATH = re.compile(r"ascend(?!ing)|(?<![a-z])(?:npu|cann)s?(?![a-z])", re.IGNORECASE)


def says(name: str, table: frozenset[str]) -> bool:
    """Whether a whole word of a name is in a table: `npu_id` says "npu", and `input` does not."""
    return any(word.lower() in table for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", name))
