"""Run tal on four real kernel libraries, which are downloaded into `.corpus` and never imported.

python -m tests.tools.corpus                 findings by rule, crashes, and what is left unknown
python -m tests.tools.corpus --whole         the same for every file, GPU kernels included
python -m tests.tools.corpus --sample 100    every error, and a seeded sample of the rest, to read
python -m tests.tools.corpus --diff A [B]    the findings that appear and vanish between two revisions
python -m tests.tools.corpus --fix           on a copy: the fixes parse, add no fault, and settle
"""

import argparse
import ast
import io
import json
import os
import random
import shutil
import subprocess
import sys
import tempfile
import zipfile
from collections import Counter
from contextlib import contextmanager
from pathlib import Path

from triton_ascend_lint import check
from triton_ascend_lint.config.reading import Configs, Overrides
from triton_ascend_lint.kernel.traits import Trait
from triton_ascend_lint.kernel.values import NOT_A_NUMBER
from triton_ascend_lint.project.prefilter import shows_kernels
from triton_ascend_lint.report.style import uncoloured
from triton_ascend_lint.report.summary import statistics_table
from triton_ascend_lint.report.text import full
from triton_ascend_lint.run.analyse import analyse
from triton_ascend_lint.run.runner import Run

REPOSITORY = Path(__file__).parent.parent.parent
DEFAULT_ROOT = (REPOSITORY / ".corpus").resolve()
WHEELS = {
    "fla": "fla-core==0.6.2",
    "flag_gems": "flag-gems==5.0.2",
    "liger_kernel": "liger-kernel==0.8.7",
    "vllm_ascend": "vllm-ascend==0.23.0",
}
_ASCEND_PARTS = {"vllm_ascend", "_ascend", "triton_ascend", "triton_ascend.py"}
_HINTS_PER_RULE = 10


def download(root=DEFAULT_ROOT):
    missing = [wheel for package, wheel in WHEELS.items() if not (root / package).exists()]
    if not missing:
        return
    with tempfile.TemporaryDirectory() as folder:
        platform = ["--only-binary=:all:", "--python-version", "3.11", "--platform", "manylinux_2_34_x86_64"]
        command = [sys.executable, "-m", "pip", "download", "-q", "--no-deps", "-d", folder, *platform, *missing]
        subprocess.run(command, check=True)
        for wheel in Path(folder).glob("*.whl"):
            with zipfile.ZipFile(wheel) as archive:
                archive.extractall(root, [name for name in archive.namelist() if name.endswith(".py")])


def all_files(root):
    return sorted(path for package in WHEELS for path in (Path(root) / package).rglob("*.py"))


def ascend_files(root):
    return [path for path in all_files(root) if _ASCEND_PARTS & set(path.relative_to(root).parts)]


def print_overview(files):
    result = check(files, jobs=None)
    print(f"{result.kernels} kernels in {len(files)} files, {len(result.faults)} crashes", *result.faults, sep="\n")
    print(*statistics_table(result.findings, uncoloured), sep="\n")
    values, operands, run = {}, {}, Run(Configs(Overrides()), {})
    for job in (run.job(str(path)) for path in files if shows_kernels(str(path), path.read_bytes())):
        for trace in analyse(job, run.project(job.root), "names")[0].traces:
            seen = [(values, each.site, each.value) for each in trace.names if each.is_assignment]
            seen += [(operands, op.site, op.operand) for op in trace.find(Trait.REDUCES, Trait.SCANS) if op.args]
            for table, site, value in seen:
                if value.types is not NOT_A_NUMBER:
                    # A place counts as unknown if any launch leaves it so.
                    place = (site.source.path, site.span)
                    table[place] = table.get(place) or value.types.reason
    for title, table in (("assigned values", values), ("operands of reductions", operands)):
        reasons = Counter(filter(None, table.values()))
        print(f"\n{title}: {reasons.total()} of {len(table)} unknown ({reasons.total() / len(table):.1%})")
        print(*(f"{count:>5}  {reason}" for reason, count in reasons.most_common(8)), sep="\n")
    return bool(result.faults)


def print_sample(files, warnings, seed):
    chance, groups = random.Random(seed), {}
    for finding in check(files, jobs=None):
        groups.setdefault(finding.code if finding.severity == "hint" else finding.severity, []).append(finding)
    for key, findings in sorted(groups.items()):
        size = {"error": len(findings), "warning": warnings}.get(key, _HINTS_PER_RULE)
        picked = sorted(chance.sample(findings, min(size, len(findings))), key=findings.index)
        print(f"== {key}: {len(picked)} of {len(findings)}")
        print(*full(picked, lambda path: Path(path).read_text(encoding="utf-8").split("\n"), uncoloured), sep="\n")


@contextmanager
def environment_at(revision):
    """One in which Python imports tal as it was then. With no revision, as it is in the working tree."""
    with tempfile.TemporaryDirectory() as folder:
        source = Path(folder) if revision else REPOSITORY
        if revision:
            archive = subprocess.run(
                ["git", "archive", "--format=zip", revision], cwd=REPOSITORY, stdout=subprocess.PIPE, check=True
            )
            zipfile.ZipFile(io.BytesIO(archive.stdout)).extractall(folder)
        yield {**os.environ, "PYTHONPATH": os.pathsep.join([str(source), str(source / "rules")])}


def findings_at(revision, files):
    with environment_at(revision) as env:
        command = [sys.executable, "-m", "triton_ascend_lint", "check", "--no-cache", "--format", "json", *files]
        found = json.loads(subprocess.run(command, cwd=DEFAULT_ROOT, env=env, capture_output=True).stdout)
    return {"{path}:{line}:{column}: {severity}[{code}]".format(**each): each["message"] for each in found}


def print_difference(files, old, new=None):
    before, after = findings_at(old, files), findings_at(new, files)
    for key in sorted(before.keys() ^ after.keys()):
        print(f"+ {key}: {after[key]}" if key in after else f"- {key}: {before[key]}")
    print(f"{len(after.keys() - before.keys())} appear, {len(before.keys() - after.keys())} vanish")


def fixes_go_wrong(files):
    with tempfile.TemporaryDirectory() as folder:
        root = Path(shutil.copytree(DEFAULT_ROOT, Path(folder, "corpus")))
        copies = [root / each.relative_to(DEFAULT_ROOT) for each in files]

        def faults():
            return Counter(
                (each.path, each.kernel, each.code) for each in check(copies, jobs=None) if each.severity != "hint"
            )

        def fix():
            command = [sys.executable, "-m", "triton_ascend_lint", "check", "--fix", "--unsafe-fixes", *copies]
            assert subprocess.run(command, cwd=root, stdout=subprocess.DEVNULL).returncode < 2
            return [each.read_bytes() for each in copies]

        before, first = faults(), fix()
        for path, data in zip(copies, first, strict=True):
            ast.parse(data, path)
        added, settled = faults() - before, fix() == first
    print(f"new errors and warnings: {list(added) or 'none'}; a second run changes {'nothing' if settled else 'more'}")
    return bool(added) or not settled


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--whole", action="store_true")
    parser.add_argument("--sample", type=int, metavar="WARNINGS")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--diff", nargs="+", metavar="REVISION")
    parser.add_argument("--fix", action="store_true")
    options = parser.parse_args()
    download()
    files = (all_files if options.whole else ascend_files)(DEFAULT_ROOT)
    if options.diff:
        return print_difference(files, *options.diff[:2])
    if options.sample is not None:
        return print_sample(files, options.sample, options.seed)
    return fixes_go_wrong(files) if options.fix else print_overview(files)


if __name__ == "__main__":
    sys.exit(main())
