"""Edits that change no meaning change no finding: comments, the names of locals, and the order of arms and functions.

Each edit rewrites a fixture's tree. A statement keeps its first line number as a tag, by which findings are compared.
"""

import ast
import random
import re
from collections import Counter

import pytest

from tests.marked import FIXTURES, checked, options_of
from triton_ascend_lint.target.guesses import SIZE_LETTERS

# Printing a tree drops `# tal:` comments from both sides alike. The fixtures of TAL001 and TAL002 need their text.
PATHS = sorted(path for path in FIXTURES.glob("[rg]*/*.py") if not path.name.startswith(("tal001", "tal002")))
PATHS += sorted(FIXTURES.glob("field/*_bad.py"))
COMMENTS = (
    *("configs.append(c)", "global X", "Config( break", "set_default_dtype", "tl.foo = 1", "import torch_npu"),
    *("TRITON_ALL_BLOCKS_PARALLEL", "@triton.jit", "k[grid](x)", 'hasattr(tl, "foo")', "return", '"""'),
)
#: Filled with the names of the file, since a search of the text would look for those.
NAMED_COMMENTS = ("{}.append(c)", "global {}", "{}[0] = 1", "{}.update(a=1)", "del {}", "tl.{} = 1")
NEW_NAMES = ("input_{}", "stddev_{}", "jitter_{}", "v{}")
#: The words that tal guesses by: counts, the sizes of a model, and devices.
GUESSED = frozenset(
    """
    batch batches bsz token tokens seqlen seq seqs reqs requests len rows elements numel max stride per block tile chunk
    dim hidden head heads vocab expert experts channels features cols columns groups core cores programs width topk rank
    cache table weight weights bias gamma beta scale w spec speculative cos sin device dev npu
    """.split()  # noqa: SIM905
)


def statements(tree):
    return [node for node in ast.walk(tree) if isinstance(node, ast.stmt)]


def commented(tree, rng):
    """Comments go after the code of each line, and so inside every function and statement."""
    names = sorted({getattr(node, "id", None) or getattr(node, "attr", "X") for node in ast.walk(tree)})
    text = ast.unparse(tree)
    strings = (node for node in ast.walk(ast.parse(text)) if isinstance(node, ast.Constant | ast.JoinedStr))
    in_strings = {line for node in strings for line in range(node.lineno, node.end_lineno)}
    lines = []
    for number, line in enumerate(text.split("\n"), 1):
        own = re.findall(r"[A-Za-z_]\w*", line) or names
        named = [each.format(rng.choice(pool)) for each in NAMED_COMMENTS for pool in (own, names)]
        lines.append(line if number in in_strings else f"{line}  # {'; '.join(rng.sample([*COMMENTS, *named], 8))}")
    return "\n".join(lines)


def renamed(tree, rng):
    fixed = {node.arg for node in ast.walk(tree) if isinstance(node, ast.arg)}
    for node in statements(tree):
        if isinstance(node, ast.Global | ast.Nonlocal | ast.Import | ast.ImportFrom):
            fixed.update(each if isinstance(each, str) else each.asname or each.name for each in node.names)
        elif isinstance(node, ast.FunctionDef | ast.ClassDef):
            fixed.add(node.name)
    serial = iter(range(1 << 20))
    for function in (node for node in statements(tree) if isinstance(node, ast.FunctionDef)):
        names = [node for each in function.body for node in ast.walk(each) if isinstance(node, ast.Name)]
        local = sorted({node.id for node in names if isinstance(node.ctx, ast.Store)} - fixed - SIZE_LETTERS)
        plain = (name for name in local if GUESSED.isdisjoint(map(str.lower, re.findall("[A-Z]?[a-z]+|[A-Z]+", name))))
        new = {name: rng.choice(NEW_NAMES).format(next(serial)) for name in plain}
        for node in names:
            node.id = new.get(node.id, node.id)
    return ast.unparse(tree)


def swapped(tree, rng):
    for node in ast.walk(tree):
        if isinstance(node, ast.If | ast.IfExp) and node.orelse:
            node.test, node.body, node.orelse = ast.UnaryOp(ast.Not(), node.test), node.orelse, node.body
    return ast.unparse(tree)


def reordered(tree, rng):
    """A function stays where it is if its name is bound twice, or is needed while the module is still loading."""
    functions = [node for node in tree.body if isinstance(node, ast.FunctionDef)]
    at_load = [node for node in tree.body if node not in functions]
    at_load += [part for node in functions for part in (*node.decorator_list, node.args)]
    uses = Counter(node.id for part in at_load for node in ast.walk(part) if isinstance(node, ast.Name))
    uses.update(node.name for node in functions)
    runs = [[]]
    for index, node in enumerate(tree.body):
        if node in functions and uses[node.name] == 1:
            runs[-1].append(index)
        else:
            runs.append([])
    for run in runs:
        for index, node in zip(run, rng.sample([tree.body[each] for each in run], len(run)), strict=True):
            tree.body[index] = node
    return ast.unparse(tree)


def findings(path, tree, text):
    """Each as its code, severity and kernel, and the line that its statement has in the fixture."""
    tags = {}
    for before, after in zip(statements(tree), statements(ast.parse(text)), strict=True):
        first = min(each.lineno for each in (after, *getattr(after, "decorator_list", ())))
        tags.update(dict.fromkeys(range(first, after.end_lineno + 1), before.lineno))
    options = {"select": "ALL", **options_of(path.read_text(encoding="utf-8"))}
    result = checked(path, sources={str(path): text}, isolated=True, **options)
    assert not result.faults
    return Counter((each.code, str(each.severity), each.kernel, tags[each.span.line]) for each in result)


def after(path, edits):
    tree = ast.parse(path.read_bytes())
    texts = [edit(tree, random.Random(path.name)) for edit in edits]
    return findings(path, tree, texts[-1] if texts else ast.unparse(tree))


def changes(path, before, edits):
    found = after(path, edits)
    return [("lost", *each) for each in before - found] + [("gained", *each) for each in found - before]


@pytest.mark.parametrize("path", PATHS, ids=lambda path: path.stem)
def test_no_finding_changes(path):
    """All edits at once, which is quick. A failure also says what each does alone."""
    before, edits = after(path, []), [renamed, swapped, reordered, commented]
    assert not changes(path, before, edits), "\n".join(
        f"{each.__name__}: {changes(path, before, [each])}" for each in edits
    )
