"""The slips of layout: a last axis that is strided, transposed or short. Each gives None where it has no place."""

from __future__ import annotations

import ast
import random
import re
from collections.abc import Callable

from tests.tools.ub_subjects import Subject

#: Changes a node in place, and says whether it could.
Edit = Callable[[ast.AST], bool]


def strided(subject: Subject, rng: random.Random) -> Subject | None:
    return _planted(subject, rng, _stride)


def transposed(subject: Subject, rng: random.Random) -> Subject | None:
    return _planted(subject, rng, _transpose)


def short(subject: Subject, rng: random.Random) -> Subject | None:
    """One block becomes 2 or 4 and another takes its lanes, so the tile is no larger."""
    pairs = [(a, b) for a in subject.blocks for b in subject.blocks if a != b and subject.size(a) >= 8]
    if not pairs:
        return None
    (last, other), length = rng.choice(pairs), rng.choice((2, 2, 4))
    return subject.resized(**{last: length, other: subject.size(other) * subject.size(last) // length})


def _planted(subject: Subject, rng: random.Random, edit: Edit) -> Subject | None:
    places = [(index, at) for index, each in enumerate(subject.functions) for at in range(len(_nodes(each["text"])))]
    rng.shuffle(places)
    trees = [_nodes(each["text"]) for each in subject.functions]
    for index, at in places:
        if edit(trees[index][at]):
            return subject.rewritten(index, ast.unparse(trees[index][0]))
    return None


def _nodes(text: str) -> list[ast.AST]:
    return list(ast.walk(ast.parse(text)))


def _called(node: ast.AST) -> str:
    return getattr(node.func, "attr", "") if isinstance(node, ast.Call) else ""


def _strides(node: ast.AST) -> list[ast.expr]:
    """Those of a block pointer."""
    if _called(node) != "make_block_ptr":
        return []
    given = [*node.args[2:3], *(each.value for each in node.keywords if each.arg == "strides")]
    return getattr(given[0], "elts", []) if given else []


def _stride(node: ast.AST) -> bool:
    if strides := _strides(node):
        strides[-1] = ast.BinOp(strides[-1], ast.Mult(), ast.Constant(2))
        return True
    if _called(node) not in ("load", "store") or not node.args or not isinstance(node.args[0], ast.BinOp):
        return False
    address = ast.unparse(node.args[0])
    node.args[0] = ast.parse(f"{address} + tl.arange(0, ({address}).shape[-1])", mode="eval").body
    return True


def _transpose(node: ast.AST) -> bool:
    if len(strides := _strides(node)) > 1:
        strides[-2:] = strides[:-3:-1]
        return True
    if not isinstance(node, ast.BinOp) or not isinstance(node.op, ast.Add):
        return False
    # Of `rows[:, None] * stride + cols[None, :]`, the stride goes to the columns.
    rows = node.left.right if isinstance(node.left, ast.BinOp) and isinstance(node.left.op, ast.Add) else node.left
    if not isinstance(rows, ast.BinOp) or not isinstance(rows.op, ast.Mult):
        return False
    if not ast.unparse(rows.left).endswith("[:, None]") or not re.search(r"\[None, :\]", ast.unparse(node.right)):
        return False
    node.right, rows.right = ast.BinOp(node.right, ast.Mult(), rows.right), ast.Constant(1)
    return True
