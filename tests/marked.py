"""Kernel fixtures, with their expected findings marked inline.

`# expect: TAL101:error, TAL401:hint` marks the line where those findings start. Only `field/` may omit a severity.
`TAL401:doubt` marks one that only `tal status` lists.
`# options: --chip a2 --release 3.5 --extend-select TAL109` gives flags. No unmarked error or warning may appear,
nor an unmarked hint of a rule that the file marks or is named after.
"""

import re
from pathlib import Path
from unittest import mock

from triton_ascend_lint import Severity, check
from triton_ascend_lint.target.release import RELEASES

FIXTURES = Path(__file__).parent.parent / "fixtures"
HEADER = "import torch\nimport triton\nimport triton.language as tl\n\n\n"


def options_of(text):
    flags = " ".join(re.findall(r"^# options: (.*)", text, re.MULTILINE))
    return {flag.replace("-", "_"): value for flag, value in re.findall(r"--([\w-]+) (\S+)", flags)}


def marks_of(text):
    """From each (line, code) to its severity, or to an empty string."""
    marks = {}
    for number, line in enumerate(text.split("\n"), 1):
        for code, severity in re.findall(r"([A-Z]+\d+)(?::(\w+))?", line.partition("# expect:")[2]):
            marks[number, code] = severity
    return marks


def checked(paths, **options):
    """`--release 9.9` is a release without the zero fill, since no real one lacks it."""
    made_up = {"9.9": RELEASES["3.6"]._replace(zero_padding=False)} if "9.9" in options.get("release", "") else {}
    with mock.patch.dict(RELEASES, made_up):
        return with_every_place(check(paths, **options))


def with_every_place(result):
    """As the rules found them: not gathered by cause, and with what only `tal status` lists."""
    if not any(path.endswith((".ipynb", ".md")) for path in result.files):
        result.findings = [each for path in result.files for each in result.by_file[path].findings]
    return result


def findings_of(path, **options):
    options = {**options_of(path.read_text(encoding="utf-8")), **options}
    least = Severity(options.pop("min_severity", "hint"))
    result = checked(path, **options)
    assert not result.faults
    return [each for each in result.findings if each.severity.rank >= least.rank]


def check_text(text, folder, **options):
    """Check a snippet that leaves out its imports. Line numbers include the five lines of `HEADER`."""
    path = folder / "kernel.py"
    path.write_text(HEADER + text, encoding="utf-8")
    return findings_of(path, **options)
