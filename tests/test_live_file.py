"""After any edits, the editor's check of a file gives what a fresh one does."""

import ast
import random
import re
from contextlib import suppress

import pytest

from tests.command import LAUNCH, SUM, WRONG
from tests.marked import FIXTURES, HEADER, options_of
from triton_ascend_lint.config.reading import Configs, Overrides
from triton_ascend_lint.lint import registry
from triton_ascend_lint.lsp.buffers import Buffers, Editing
from triton_ascend_lint.plugin import Report, Severity, rule
from triton_ascend_lint.run import analyse, interruption, judging
from triton_ascend_lint.run.runner import Run

EVERY_RULE = Overrides(select="ALL", isolated=True)
FILES = sorted(path for folder in ("rules", "guide", "projects") for path in (FIXTURES / folder).rglob("*.py"))
SWAPS = [
    *(("float32", "float16"), ("float16", "float32"), ("half()", "float()"), ("int32", "int64"), ("128", "65536")),
    *(("tl.sum", "tl.max"), (", other=0.0", ""), ("mask=", "other="), (" < ", " > "), ("@triton.jit", "")),
]
INSERTED = ["", "# note", "# tal: ignore[TAL101]", "# tal: size[n<=64]", "tl = 1", "return 1", "extra = 2", "\n" * 70]


def edited(text, chance):
    lines = text.split("\n")
    at, kind = chance.randrange(len(lines)), chance.randrange(7)
    indent, names = re.match(r"\s*", lines[at])[0], re.findall(r"def (\w+)", text) or ["print"]
    swaps = [(number, *swap) for number, line in enumerate(lines) for swap in SWAPS if swap[0] in line]
    if kind == 0:
        del lines[at]
    elif kind == 1:
        lines.insert(at, chance.choice(lines))
    elif kind == 2:
        lines.insert(at, indent + chance.choice(INSERTED))
    elif kind == 3:
        lines.insert(at, f"{indent}{chance.choice(names)}(x)")
    elif kind == 4:
        lines[at] = re.sub(r"\b\d+\b", str(chance.choice([1, 3, 64, 1 << 16])), lines[at], count=1)
    elif swaps:
        at, old, new = chance.choice(swaps)
        lines[at] = lines[at].replace(old, new, 1)
    return "\n".join(lines)


def parses(text):
    try:
        return bool(ast.parse(text))
    except SyntaxError:
        return False


def fresh(editing, path):
    """With its fixes untried, as the editor's are."""
    run = Run(Configs(editing.overrides), editing.texts)
    job = run.job(path)
    rules = judging.rules_for(job.settings, path)
    file, _ = analyse.analyse(job, run.project(job.root))
    return judging.graded(judging.judged(file, rules, job.settings, judging.reports_of), rules).findings


def compare_after_edits(path, seed, count):
    """Every third check is first interrupted."""
    text, chance, buffers = path.read_text(encoding="utf-8"), random.Random(f"{seed} {path.name}"), Buffers()
    options = options_of(text)
    overrides = EVERY_RULE._replace(
        chip=options.get("chip", ()), release=options.get("release", "").replace("9.9", "3.6")
    )
    for number in range(count + 1):
        editing = Editing({str(path): text}, 0, overrides)
        if number % 3 == 2:
            turns = iter(range(chance.randrange(40), -1000, -1))
            before = interruption.is_unwanted.set(lambda turns=turns: next(turns) <= 0)
            with suppress(interruption.Interrupted):
                buffers.check(editing, str(path))
            interruption.is_unwanted.reset(before)
        checked = buffers.check(editing, str(path))
        if parses(text) and checked.analysed:
            assert checked.analysed.version and not checked.problems, text
            assert checked.findings == fresh(editing, str(path)), f"after {number} edits:\n{text}"
        if parses(after := edited(text, chance)):
            text = after
        else:
            buffers.check(Editing({str(path): after}, 0, overrides), str(path))


@pytest.mark.parametrize("path", FILES, ids=lambda each: each.relative_to(FIXTURES).as_posix())
def test_a_fixture_after_seeded_edits(path):
    compare_after_edits(path, seed=0, count=2)


def test_a_long_run_of_edits(project):
    helper = "@triton.jit\ndef summed(x):\n    return tl.sum(x, 0)\n\n\n"
    callers = (WRONG.removeprefix(HEADER).replace("tl.sum(x, 0)", "summed(x)").replace("total", each) for each in "ab")
    text = WRONG + "\nLIMIT: tl.constexpr = 128\n\n" + helper + "\n\n".join(callers).replace("B=128", "B=LIMIT")
    for seed in range(4):
        compare_after_edits(project("k.py", text), seed, count=25)


class Typing:
    def __init__(self, folder):
        self.buffers, self.texts, self.folder = Buffers(), {}, folder

    def __call__(self, text, name="k.py"):
        """Returns the check of k.py."""
        self.texts = {**self.texts, str(self.folder / name): text}
        return self.buffers.check(Editing(self.texts), str(self.folder / "k.py"))


def two_kernels(first=WRONG):
    return first + "\n\n" + WRONG.removeprefix(HEADER).replace("total", "second").replace("def run", "def go")


@pytest.mark.parametrize(
    ("old", "new", "kept"),
    [
        ("    x = ", "    y = 1\n    x = ", [False, True]),
        ("B=128", "B=256", [False, True]),
        ("import torch\n", "# A comment.\n\nimport torch\n", [True, True]),
    ],
)
def test_an_edit_analyses_only_the_kernels_that_it_affects(tmp_path, old, new, kept):
    typing = Typing(tmp_path)
    before, after = typing(two_kernels()), typing(two_kernels(WRONG.replace(old, new)))
    assert [a is b for a, b in zip(before.analysed.kernels, after.analysed.kernels, strict=True)] == kept
    assert after.findings == fresh(after.editing, str(tmp_path / "k.py"))


def test_a_launch_in_another_file_counts_even_while_that_is_half_typed(tmp_path):
    typing, launch = Typing(tmp_path), "from k import total" + LAUNCH
    typing(SUM)
    for text, code in [("", "TAL102"), (launch, "TAL101"), (launch + "x = (", "TAL101"), ("x = 1", "TAL102")]:
        assert [each.code for each in typing(text, "api.py").findings] == [code]


def test_a_plugin_may_compare_kernels_and_name_lines(tmp_path, monkeypatch):
    @rule("ORG001", "longer-than-the-first", Severity.WARNING)
    def longer(file):
        first, *others = file.traces
        for each in (each for each in others if len(each.ops) > len(first.ops)):
            yield Report(each.ops[-1], f"longer than the kernel on line {first.kernel.node.lineno}")

    monkeypatch.setattr(registry, "load", lambda: registry.Registry([longer], []))
    typing = Typing(tmp_path)
    assert not typing(two_kernels()).findings
    (found,) = typing(two_kernels(WRONG.replace("tl.sum(x, 0)", "x"))).findings
    assert (found.kernel, found.message) == ("second", "longer than the kernel on line 7")
