"""Remove the upcasts before sums from a copy of the corpus, and count how many of those sums tal then reports.

    python -m tests.tools.inject_precision [CORPUS]

Which sums become narrow is worked out here from the syntax, without tal's engine. A pointer that the launches make
fp32 anyway gives no fault, so each sum that tal left alone was read. `tests/recorded/harmless_upcasts.json` lists the
harmless ones with the reason (model-labelled); any other counts as a miss.
"""

import ast
import json
import shutil
import sys
import tempfile
from pathlib import Path

from tests.marked import checked
from tests.tools.corpus import DEFAULT_ROOT, ascend_files

HARMLESS = Path(__file__).parent.parent / "recorded" / "harmless_upcasts.json"
# What an expression is once the upcasts are gone. Of two operands, the later kind wins.
LITERAL, LOADED, EXPOSED, OTHER = range(4)
_KEEPING = {"abs", "exp", "exp2", "trans", "reshape", "broadcast_to", "expand_dims"}


def _called(node: ast.AST) -> str:
    return getattr(node.func, "attr", getattr(node.func, "id", "")) if isinstance(node, ast.Call) else ""


def _is_upcast(node: ast.AST) -> bool:
    return _called(node) == "to" and ast.unparse(node).endswith(("(tl.float32)", "(dtype=tl.float32)"))


class _Remover(ast.NodeTransformer):
    """Follows straight-line code, and gives each expression a `kind`."""

    def __init__(self) -> None:
        self.kinds: dict[str, int] = {}

    def visit(self, node: ast.AST) -> ast.AST:
        if isinstance(node, ast.For | ast.While | ast.If):
            return self._block(node)
        self.generic_visit(node)
        if isinstance(node, ast.Assign | ast.AugAssign):
            self._assign(node)
        elif _is_upcast(node) and node.func.value.kind in (LOADED, EXPOSED):
            node = node.func.value
            node.kind = EXPOSED
        else:
            node.kind = self._kind(node)
        return node

    def _block(self, node: ast.For | ast.While | ast.If) -> ast.AST:
        stored = (each for each in ast.walk(node) if isinstance(each, ast.Name) and isinstance(each.ctx, ast.Store))
        before, after = self.kinds, self.kinds | {each.id: OTHER for each in stored}
        for block in (node.body, node.orelse):
            self.kinds = dict(before if isinstance(node, ast.If) else after)
            block[:] = map(self.visit, block)
        self.kinds = after
        return node

    def _assign(self, node: ast.Assign | ast.AugAssign) -> None:
        kind = node.value.kind
        if isinstance(node, ast.AugAssign):
            kind = OTHER if isinstance(node.op, ast.Div) else max(kind, node.target.kind)
        for target in getattr(node, "targets", None) or [node.target]:
            # A literal that is assigned becomes a scalar, which promotes.
            known = isinstance(target, ast.Name) and kind != LITERAL
            self.kinds.update({each.id: kind if known else OTHER for each in ast.walk(target) if hasattr(each, "id")})

    def _kind(self, node: ast.AST) -> int:
        name = _called(node)
        if name == "load" or isinstance(node, ast.Constant):
            return LOADED if name else LITERAL
        if isinstance(node, ast.Name):
            return self.kinds.get(node.id, OTHER)
        if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Add | ast.Sub | ast.Mult):
            return max(node.left.kind, node.right.kind)
        if isinstance(node, ast.UnaryOp | ast.Subscript):
            return (node.operand if isinstance(node, ast.UnaryOp) else node.value).kind
        if name == "where" and len(node.args) == 3:
            return max(node.args[1].kind, node.args[2].kind)
        return node.args[0].kind if name in _KEEPING and node.args else OTHER


def _sums(function: ast.AST) -> list[ast.Call]:
    found = (each for each in ast.walk(function) if _called(each) in ("sum", "cumsum") and each.args)
    return sorted(found, key=lambda each: (each.lineno, each.col_offset))


def _kernels(tree: ast.AST) -> list[ast.FunctionDef]:
    functions = (each for each in ast.walk(tree) if isinstance(each, ast.FunctionDef))
    return [each for each in functions if any("jit" in ast.unparse(decorator) for decorator in each.decorator_list)]


def inject(path: Path) -> dict[tuple[int, int], str]:
    """Rewrite a file. Gives the new place of each sum that lost its upcast, with a name for it."""
    tree = ast.parse(path.read_bytes())
    exposed = [[each.args[0].kind == EXPOSED for each in _sums(_marked(kernel))] for kernel in _kernels(tree)]
    if not any(map(any, exposed)):
        return {}
    text = ast.unparse(tree)
    path.write_text(text, encoding="utf-8")
    return {
        (call.lineno, call.col_offset + 1): f"{kernel.name}, sum {number}"
        for kernel, flags in zip(_kernels(ast.parse(text)), exposed, strict=True)
        for number, (call, is_exposed) in enumerate(zip(_sums(kernel), flags, strict=True), 1)
        if is_exposed
    }


def _marked(kernel: ast.FunctionDef) -> ast.FunctionDef:
    _Remover().visit(kernel)
    for call in _sums(kernel):
        # A sum in the head of a loop or branch is not followed.
        call.args[0].kind = getattr(call.args[0], "kind", OTHER)
    return kernel


def main() -> None:
    harmless = {name for names in json.loads(HARMLESS.read_text(encoding="utf-8")).values() for name in names}
    with tempfile.TemporaryDirectory() as folder:
        root = Path(shutil.copytree(sys.argv[1] if sys.argv[1:] else DEFAULT_ROOT, Path(folder, "corpus")))
        sums = {(str(path), *place): name for path in ascend_files(root) for place, name in inject(path).items()}
        result = checked(sorted({path for path, _, _ in sums}), select="TAL101,TAL102", isolated=True)
    reported = {(each.path, *each.span[:2]) for each in result.findings}
    left = {place: name for place, name in sums.items() if place not in reported}
    missed = {place: name for place, name in left.items() if name not in harmless}
    for (path, *_), name in missed.items():
        print(f"missed in {Path(path).relative_to(root)}: {name}")
    found = len(sums) - len(left)
    print(f"{len(sums)} sums lost their upcast, {len(left) - len(missed)} of them harmlessly")
    print(f"found {found} of {found + len(missed)} faults ({found / (found + len(missed)):.1%})")


if __name__ == "__main__":
    main()
