"""Write a release's table from its source: `python -m tests.tools.release 3.7 PATH-TO-TRITON-ASCEND`.

The source is parsed and never imported. Where it keeps its changes to Triton as a patch, apply that first.
"""

import ast
import json
import sys
from functools import cache
from pathlib import Path

TABLES = Path(__file__).parent.parent.parent / "triton_ascend_lint" / "target" / "tables"
LANGUAGE = "triton.language"
BACK_END = f"{LANGUAGE}.extra.cann"
MODULES = (LANGUAGE, f"{LANGUAGE}.math", f"{BACK_END}.libdevice", f"{BACK_END}.extension")


def parse(path):
    return ast.parse(path.read_bytes()).body


def flattened(body):
    for node in body:
        yield from flattened(node.body + node.orelse) if isinstance(node, (ast.If, ast.Try)) else [node]


def parameters(function):
    given = function.args
    names = [each.arg for each in (*given.posonlyargs, *given.args)]
    names += [f"*{given.vararg.arg}"] if given.vararg else []
    names += [each.arg for each in given.kwonlyargs] + ([f"**{given.kwarg.arg}"] if given.kwarg else [])
    return [each for each in names if each != "self" and not each.startswith("_")]


def signature(value):
    """Of a function, or of a class that a `for` runs over."""
    if isinstance(value, ast.ClassDef):
        made = next((parameters(each) for each in value.body if getattr(each, "name", "") == "__init__"), [])
        return made if "step" in made and "arg1" in made else None
    return parameters(value) if isinstance(value, ast.FunctionDef) else None


def decorators(function):
    return {ast.unparse(getattr(each, "func", each)).rpartition(".")[2]: each for each in function.decorator_list}


def class_in(body, name):
    return next(each for each in body if isinstance(each, ast.ClassDef) and each.name == name)


class Tree:
    """A module is a dict from each name to its `def` or `class`, to another module, or to None."""

    def __init__(self, root):
        self.root, self.modules = root, {}

    @cache  # noqa: B019
    def file_of(self, dotted):
        is_ascend = dotted.startswith(BACK_END)
        folder = self.root / ("third_party/ascend/language/cann" if is_ascend else "python")
        stem = folder.joinpath(*dotted.removeprefix(BACK_END).split("."))
        return next((each for each in (stem / "__init__.py", stem.with_suffix(".py")) if each.is_file()), None)

    def module(self, dotted):
        if dotted not in self.modules and (path := self.file_of(dotted)):
            names = self.modules[dotted] = {}
            for node in flattened(parse(path)):
                self._run(node, names, dotted if path.stem == "__init__" else dotted.rpartition(".")[0])
        return self.modules.get(dotted)

    def _run(self, node, names, package):
        if isinstance(node, (ast.FunctionDef, ast.ClassDef)):
            names[node.name] = node
        elif isinstance(node, ast.ImportFrom):
            base = package.rsplit(".", node.level - 1)[0] if node.level else ""
            origin = ".".join(filter(None, (base, node.module)))
            inner = (self.module(origin) if origin.startswith(LANGUAGE) else None) or {}
            for each in node.names:
                own = self.module(f"{origin}.{each.name}") if origin.startswith(LANGUAGE) else None
                names.update(inner if each.name == "*" else {each.asname or each.name: inner.get(each.name) or own})
            if node.level == 1 and node.module:
                names.setdefault(node.module, inner)
        elif isinstance(node, (ast.Assign, ast.AnnAssign)):
            for target in getattr(node, "targets", None) or [node.target]:
                if isinstance(target, ast.Name):
                    names[target.id] = self._value(node.value, names)
                elif isinstance(target, ast.Attribute) and isinstance(owner := self._value(target.value, names), dict):
                    owner[target.attr] = self._value(node.value, names)

    def _value(self, node, names):
        if isinstance(node, ast.Attribute):
            owner = self._value(node.value, names)
            return owner.get(node.attr) if isinstance(owner, dict) else None
        return names.get(node.id) if isinstance(node, ast.Name) else None


def options_in(compiler):
    """The fields of `NPUOptions`, and those that it sets on itself."""
    options = class_in(parse(compiler), "NPUOptions")
    calls = [each for each in ast.walk(options) if isinstance(each, ast.Call)]
    added = [each.args[1].value for each in calls if ast.unparse(each.func) == "object.__setattr__"]
    return sorted({*(each.target.id for each in options.body if isinstance(each, ast.AnnAssign)), *added})


def config_in(autotuner):
    methods = class_in(parse(autotuner), "Config").body
    return parameters(next(each for each in methods if getattr(each, "name", "") == "__init__"))


def checked_dtypes(function):
    check = decorators(function).get("_check_dtype")
    return check and ast.literal_eval([*check.args, *(each.value for each in check.keywords)][0])


def table_of(root):
    tree = Tree(root)
    # The back end's package adds names to the other modules.
    for each in (LANGUAGE, BACK_END):
        tree.module(each)
    public = {each: {k: v for k, v in sorted(tree.module(each).items()) if k[0] != "_"} for each in MODULES}
    functions = {
        f"{module}.{name}": value
        for module, names in public.items()
        for name, value in names.items()
        if isinstance(value, ast.FunctionDef)
    }
    members = {each.name: each for each in functions.values() if "_tensor_member_fn" in decorators(each)}
    tensor = tree.module(f"{LANGUAGE}.core")["tensor"].body
    methods = {each.name: parameters(each) for each in tensor if isinstance(each, ast.FunctionDef)}
    methods.update({name: parameters(each)[1:] for name, each in members.items()})
    modules = {module: {name: signature(each) for name, each in names.items()} for module, names in public.items()}
    return {
        "modules": {**modules, "tensor methods": {k: v for k, v in sorted(methods.items()) if k[0] != "_"}},
        "dtypes": {name: found for name, each in functions.items() if (found := checked_dtypes(each))},
        "jit_methods": sorted(name for name, each in members.items() if "jit" in decorators(each)),
        "options": options_in(root / "third_party/ascend/backend/compiler.py"),
        "config": config_in(root / "python/triton/runtime/autotuner.py"),
    }


def as_text(value, indent=""):
    """A line for each name, so that two releases can be compared with `diff`."""
    if not isinstance(value, dict):
        return json.dumps(value)
    rows = (f"{indent} {json.dumps(name)}: {as_text(each, indent + ' ')}" for name, each in value.items())
    return "{\n" + ",\n".join(rows) + f"\n{indent}}}"


if __name__ == "__main__":
    name, source = sys.argv[1:]
    (TABLES / f"{name}.json").write_text(as_text(table_of(Path(source))) + "\n", encoding="utf-8")
