"""Runs in the compiler's own Python, which need not have tal: it imports only the standard library and Triton.

It says what it is, and then reads one request a line. Each is compiled in a fork, since some kernels abort the process.
A fork reports each stage that it enters, and leaves what the compiler's programs print in the request's folder.
"""

from __future__ import annotations

import contextlib
import functools
import importlib
import inspect
import json
import os
import re
import select
import shutil
import signal
import subprocess
import sys
import traceback
import types
from collections.abc import Callable
from importlib import metadata
from pathlib import Path
from typing import Any

_WITH_LINES = ["--mlir-print-debuginfo", "--mlir-print-local-scope", "--mlir-disable-threading"]
_MASK_PASS, _LOOP_PASS, _LAST_PASS = "discrete-mask-access-conversion", "triton-to-unstructure", "convert-hivm-to-std"
_MISSING = object()
#: As `lifting.py` writes them.
_CONSTEXPR, _DEFAULT = "_tal_constexpr", "_tal_default_"


class _Finished(BaseException):
    """Holds what to say when the adapter has failed, or the back end has run. What follows that needs a device."""


def _find(dotted: str) -> Any:
    module, _, name = dotted.rpartition(".")
    with contextlib.suppress(ImportError):
        return importlib.import_module(dotted)
    return getattr(_find(module), name, _MISSING) if module else _MISSING


class Lifted:
    """The kernel and its helpers, each defined in a file of its own on the lines that it had."""

    def __init__(self, request: dict[str, Any]) -> None:
        self._triton = importlib.import_module("triton")
        self._constexpr = self._triton.language.constexpr
        #: The names that this release has nothing for.
        self.missing: dict[str, str] = {}
        self.functions: list[Any] = []
        spaces: list[dict[str, Any]] = []
        for index, each in enumerate(request["functions"]):
            path, text = Path(request["folder"], f"tal_{index}.py"), "\n" * (each["line"] - 1) + each["text"] + "\n"
            path.write_text(text, encoding="utf-8")
            spaces.append({"__name__": path.stem, _CONSTEXPR: self._constexpr, "__annotations__": {}})
            spaces[-1].update(dict.fromkeys(re.findall(_DEFAULT + r"\w+", each["text"])))
            exec(compile(text, str(path), "exec"), spaces[-1])
            self.functions.append(spaces[-1].pop(each["name"]))
        self.functions = [self._triton.jit(each) for each in self.functions]
        for function, space, names in zip(self.functions, spaces, request["globals"], strict=False):
            for name, each in names.items():
                self._bind(space, name, each)
            # A call of a helper reads its defaults from the function, which had to exist before they could.
            defaults = {name: space[_DEFAULT + name] for name in function.arg_names if _DEFAULT + name in space}
            by_keyword = {name: defaults.pop(name) for name in function.fn.__kwdefaults__ or ()}
            function.fn.__defaults__, function.fn.__kwdefaults__ = tuple(defaults.values()), by_keyword

    def _bind(self, space: dict[str, Any], name: str, bound: dict[str, Any]) -> None:
        if (value := self.value(bound)) is _MISSING:
            self.missing[name] = bound["dotted"][0]
            return
        is_constant = "literal" in bound or "items" in bound or isinstance(value, self._triton.language.dtype)
        form = bound.get("form", "wrapped")
        space[name] = self._constexpr(value) if is_constant and form == "wrapped" else value
        if form == "annotated":
            space["__annotations__"][name] = self._constexpr

    def value(self, bound: dict[str, Any]) -> Any:
        if "dotted" in bound:
            return next((each for each in map(_find, bound["dotted"]) if each is not _MISSING), _MISSING)
        if "module" in bound:
            module = types.ModuleType("lifted")
            for name, each in bound["module"].items():
                self._bind(vars(module), name, each)
            return module
        if "items" in bound:
            return tuple(map(self.value, bound["items"]))
        return self.functions[bound["function"]] if "function" in bound else bound["literal"]

    def explained(self, error: BaseException) -> dict[str, Any]:
        """The innermost message, and the function and the line of each call on the way to it, innermost first."""
        places: list[tuple[int, int]] = []
        while True:
            sources = [each.src for each in self.functions]
            if getattr(error, "src", None) in sources and hasattr(node := getattr(error, "node", None), "lineno"):
                places.insert(0, (sources.index(vars(error)["src"]), getattr(node, "lineno", 1) - 1))
            if error.__cause__ is None:
                break
            error = error.__cause__
        message = str(getattr(error, "error_message", None) or f"{type(error).__name__}: {error}")
        if (unbound := re.search(r"(\w+) is not defined", message)) and unbound[1] in self.missing:
            return {"missing": self.missing[unbound[1]], "places": places}
        return {"error": message, "places": places}


class Compiler:
    def __init__(self) -> None:
        os.environ["TRITON_DISABLE_LINE_INFO"] = "0"
        os.environ.pop("TRITON_INTERPRET", None)
        if (package := _find("ascendnpuir")) is not _MISSING:
            os.environ["PATH"] = f"{Path(package.__file__).parent / 'bin'}{os.pathsep}{os.environ.get('PATH', '')}"
        self._triton = importlib.import_module("triton")
        self._ascend = _find("triton.backends.ascend.compiler")
        self._back_end = shutil.which("bishengir-compile") if self._ascend is not _MISSING else None
        for name, function in vars(self._ascend).items() if self._back_end else ():
            # Each of these starts the back end to ask what it can do, which need not be asked for every kernel.
            if name.startswith("_check_bishengir") and not inspect.signature(function).parameters:
                setattr(self._ascend, name, cached := functools.cache(function))
                cached()

    def identity(self) -> dict[str, Any]:
        is_ascend = self._ascend is not _MISSING
        files = list(filter(None, [self._triton.__file__, self._back_end]))
        version = self._triton.__version__
        with contextlib.suppress(metadata.PackageNotFoundError):
            version = metadata.version("triton-ascend") if is_ascend else version
        switches = sorted(each for each in os.environ.items() if each[0].startswith("TRITON_"))
        stamp = repr([*((each, os.stat(each).st_mtime_ns) for each in files), switches])
        return {"version": version, "is_ascend": is_ascend, "has_back_end": bool(self._back_end), "stamp": stamp}

    def compile(self, request: dict[str, Any], lifted: Lifted, enter: Callable[[str], None]) -> None:
        compiler, target_type = importlib.import_module("triton.compiler"), _find("triton.backends.compiler.GPUTarget")
        if self._ascend is _MISSING:
            target, options = target_type("cuda", 90, 32), {}
            backend = compiler.make_backend(target)
            _as_on_ascend()
        else:
            os.environ["TRITON_ASCEND_ARCH"] = request["arch"]
            target, options = target_type("npu", request["arch"], 0), request["options"]
            backend = self._ascend.AscendBackend(target)
        parsed = backend.parse_options(options)
        module = self._front_end(compiler, backend, target, parsed, request, lifted)
        if self._ascend is not _MISSING and not request.get("front_end_only"):
            self._later_stages(
                backend, module, {"target": target, "hash": "tal", **vars(parsed)}, parsed, request, enter
            )

    def _front_end(
        self, compiler: Any, backend: Any, target: Any, options: Any, request: dict[str, Any], lifted: Lifted
    ) -> Any:
        ir, kernel = _find("triton._C.libtriton.ir"), lifted.functions[0]
        context = ir.context()
        dialects = map(_find, ("triton._C.libtriton.buffer_ir", "triton._C.libtriton.ascend.ir"))
        for each in (ir, *dialects, backend):
            if hasattr(each, "load_dialects"):
                each.load_dialects(context)
        constants = {name: lifted.value(each) for name, each in request["constants"].items()}
        # From 3.5 on a constant has its place in the signature, and these two functions take more.
        if "target" in inspect.signature(compiler.ASTSource.make_ir).parameters:
            signature = {name: request["signature"].get(name, "constexpr") for name in kernel.arg_names}
            hooks, leading = backend.get_codegen_implementation(options), [target]
        else:
            names = [each.name for each in kernel.params if not each.is_constexpr]
            signature = {name: request["signature"].get(name, "i32") for name in names}
            hooks, leading = backend.get_codegen_implementation(), []
        source = compiler.ASTSource(kernel, signature, constants)
        module = source.make_ir(*leading, options, hooks, backend.get_module_map(), context)
        # Release 3.2.0 makes slices that are valid only once its first passes have folded their sizes.
        if request.get("front_end_only") and not module.verify():
            raise RuntimeError("the front end made IR that is not valid")
        return module

    def _later_stages(
        self,
        backend: Any,
        module: Any,
        facts: dict[str, Any],
        options: Any,
        request: dict[str, Any],
        enter: Callable[[str], None],
    ) -> None:
        """The release's own stages, so that its programs get the very flags that it gives them."""
        stages: dict[str, Any] = {}
        takes_language = len(inspect.signature(backend.add_stages).parameters) > 2
        backend.add_stages(stages, options, *[_find("triton.backends.compiler.Language.TRITON")] * takes_language)
        self._ascend.NPUUtils = lambda: types.SimpleNamespace(get_arch=lambda: request["arch"])
        self._ascend.subprocess = types.SimpleNamespace(
            **{**vars(subprocess), "run": functools.partial(_run, request["folder"])}
        )
        for name, stage in stages.items():
            if name not in ("ttir", "ttadapter") and not self._back_end:
                return
            enter({"ttir": "frontend", "ttadapter": "adapter"}.get(name, "backend"))
            module = stage(module, facts)


def _as_on_ascend() -> None:
    """Ascend's patch lifts stock Triton's need for powers of two, large tiles in `tl.dot`, and masks around `and`."""
    semantic, mask = _find("triton.language.semantic.TritonSemantic"), _find("triton.language.int1")
    semantic.logical_and = lambda self, a, b: self.and_(self.cast(a, mask), self.cast(b, mask))
    semantic.logical_or = lambda self, a, b: self.or_(self.cast(a, mask), self.cast(b, mask))
    _find("triton._utils").is_power_of_two = lambda _: True
    _find("triton.backends.nvidia.compiler").min_dot_size = lambda _: lambda *_: (1, 1, 1)


def _run(folder: str, command: list[str], **options: Any) -> Any:
    program = os.path.basename(command[0])
    if program == "triton-adapter-opt":
        name, dumps = "adapter", [f"--mlir-print-ir-before={_MASK_PASS}", f"--mlir-print-ir-after={_LOOP_PASS}"]
    elif program.startswith("bishengir-compile") and len(command) > 2:
        name, dumps = "backend", [f"--mlir-print-ir-{each}={_LAST_PASS}" for each in ("before", "after")]
    else:
        return subprocess.run(command, **options)
    with open(os.path.join(folder, f"{name}.log"), "wb") as log:
        flags = [each for each in (*dumps, *_WITH_LINES, "--mlir-print-ir-module-scope") if each not in command]
        ran = subprocess.run([*command, *flags], stdout=log, stderr=log, env=options.get("env"))
    if name == "backend":
        raise _Finished({"done": True, "back_end_status": ran.returncode})
    if ran.returncode:
        raise _Finished({"adapter_status": ran.returncode})
    return ran


def _in_fork(compiler: Compiler, request: dict[str, Any], say: Callable[[dict[str, Any]], None]) -> None:
    log = os.open(os.path.join(request["folder"], "python.log"), os.O_WRONLY | os.O_CREAT)
    for stream in (1, 2):
        os.dup2(log, stream)
    lifted = None
    try:
        compiler.compile(request, lifted := Lifted(request), lambda stage: say({"stage": stage}))
        sys.stdout.flush()
        say({"done": True})
    except _Finished as finished:
        say(finished.args[0])
    except Exception as error:
        traceback.print_exc()
        say(lifted.explained(error) if lifted else {"error": f"{type(error).__name__}: {error}"})


def main() -> None:
    answers = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)

    def say(message: dict[str, Any]) -> None:
        print(json.dumps(message), file=answers, flush=True)

    try:
        compiler = Compiler()
    except Exception as error:
        return say({"error": f"{type(error).__name__}: {error}"})
    say(compiler.identity())
    for line in sys.stdin:
        ended, alive = os.pipe()
        if (child := os.fork()) == 0:
            try:
                _in_fork(compiler, json.loads(line), say)
            finally:
                os._exit(0)
        os.close(alive)
        # tal sends nothing while it waits, so input now means that it has died.
        if ended not in select.select([ended, sys.stdin], [], [])[0]:
            os.killpg(0, signal.SIGKILL)
        os.close(ended)
        say({"exit": os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])})


if __name__ == "__main__":
    # The modules beside this one are tal's, and must not stand in for others.
    sys.path[:] = [each for each in sys.path if each != os.path.dirname(os.path.realpath(__file__))]
    main()
