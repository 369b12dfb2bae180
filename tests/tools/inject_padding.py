"""Put padding faults into a temporary copy of the corpus, and count how many tal finds.

    python -m tests.tools.inject_padding [--kind KIND] [--rounds N] [--seed N] [--misses]

Each round makes one change in every kernel that has a place for one, and checks the copy. A change counts as found
when it causes a new TAL301, TAL302, TAL303 or TAL307 error or warning in its kernel, or through a call to it.

| Kind | Change |
|---|---|
| `mask` | Drop the `mask=` (and `other=`) or the `boundary_check=` of an access |
| `other` | Where a load is padded for a reduction: remove an `other=` that is not zero, or turn a zero into 1 |
| `where` | Replace `tl.where(mask, x, constant)` by `x`, where `mask` masks a load and the result is reduced |

The places are chosen from the syntax alone, so a change may be harmless: the sizes divide, or another operand is still
padded with zero. `tests/recorded/harmless_injections.json` holds the model-labelled ones, with the reason, for
`--kind other --kind where --rounds 2`. Any other change that is not found counts as missed.
"""

import argparse
import ast
import json
import random
import shutil
import tempfile
from collections import Counter
from pathlib import Path
from typing import NamedTuple

from tests.marked import checked
from tests.tools.corpus import DEFAULT_ROOT, ascend_files

HARMLESS = Path(__file__).parent.parent / "recorded" / "harmless_injections.json"
CODES = "TAL301,TAL302,TAL303,TAL307"
REDUCTIONS = {"sum", "max", "min", "argmax", "argmin", "reduce"}


class Injection(NamedTuple):
    function: ast.FunctionDef
    call: ast.Call
    replacement: ast.expr


def called(node):
    return node.func.attr if isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute) else ""


def argument(call, name, position):
    named = [each.value for each in call.keywords if each.arg == name]
    return next(iter(named + call.args[position : position + 1]), None)


def is_literal(node):
    return all(each.id == "float" for each in ast.walk(node) if isinstance(each, ast.Name))


def is_zero(node):
    return isinstance(node, ast.Constant) and node.value == 0


def without(call, positional, *names):
    return ast.Call(call.func, call.args[:positional], [each for each in call.keywords if each.arg not in names])


def reduced_calls(function):
    """The calls whose value reaches a reduction by assignments alone, with no `tl.where`, `tl.dot` or load between."""
    assigned = {}
    for node in ast.walk(function):
        if isinstance(node, ast.Assign | ast.AugAssign):
            target = node.targets[0] if isinstance(node, ast.Assign) else node.target
            assigned.setdefault(getattr(target, "id", ""), []).append(node)
    pending = [each.args[0] for each in ast.walk(function) if called(each) in REDUCTIONS and each.args]
    seen = set()
    while pending:
        node = pending.pop()
        if node in seen:
            continue
        seen.add(node)
        if isinstance(node, ast.Name):
            earlier = [each for each in assigned.get(node.id, ()) if each.end_lineno < node.lineno]
            for statement in sorted(earlier, key=lambda each: -each.lineno):
                pending.append(statement.value)
                if isinstance(statement, ast.Assign):
                    break
        elif called(node) not in {"where", "dot", "load", *REDUCTIONS}:
            pending += (each for each in ast.iter_child_nodes(node) if isinstance(each, ast.expr))
    return {each for each in seen if isinstance(each, ast.Call)}


def dropped_masks(function):
    for call in ast.walk(function):
        if called(call) in ("load", "store") or called(call).startswith("atomic_"):
            position = 1 if called(call) == "load" else 2
            if argument(call, "mask", position) or argument(call, "boundary_check", 3):
                yield call, without(call, position, "mask", "other", "boundary_check", "padding_option")


def spoiled_others(function):
    for call in reduced_calls(function):
        if called(call) == "load" and argument(call, "mask", 1) and (other := argument(call, "other", 2)):
            bare = without(call, 2, "other")
            bare.keywords += [ast.keyword("other", ast.Constant(1))] if is_zero(other) else []
            yield call, bare


def removed_wheres(function):
    masks = [argument(each, "mask", 1) for each in ast.walk(function) if called(each) == "load"]
    parts = {ast.unparse(part) for mask in masks if mask for part in ast.walk(mask) if isinstance(part, ast.expr)}
    for call in reduced_calls(function):
        on_a_mask = called(call) == "where" and len(call.args) == 3 and ast.unparse(call.args[0]) in parts
        if on_a_mask and is_literal(call.args[2]) and not is_literal(call.args[1]):
            yield call, call.args[1]


KINDS = {"mask": dropped_masks, "other": spoiled_others, "where": removed_wheres}


def places(text, kind, chance):
    """For each kernel of a file, its possible changes in a random order."""
    for function in ast.walk(ast.parse(text)):
        if isinstance(function, ast.FunctionDef) and any(
            "jit" in ast.unparse(each) for each in function.decorator_list
        ):
            found = [Injection(function, *each) for each in KINDS[kind](function)]
            found.sort(key=lambda each: (each.call.lineno, each.call.col_offset))
            yield chance.sample(found, len(found))


def changed(text, injections):
    """Every line keeps its number."""
    lines = text.encode().split(b"\n")
    for _, call, replacement in injections:
        first, last = call.lineno - 1, call.end_lineno - 1
        new = f"({ast.unparse(replacement)}{chr(10) * (last - first)})".encode()
        lines[first : last + 1] = (lines[first][: call.col_offset] + new + lines[last][call.end_col_offset :]).split(
            b"\n"
        )
    return b"\n".join(lines).decode()


def reported(paths):
    """Each finding, as its code and every line that it points at."""
    findings = [each for each in checked(paths, select=CODES, isolated=True).findings if each.severity != "hint"]
    return {
        (each.code, each.path, each.span.line): [(Path(at.path).resolve(), at.span.line) for at in (each, *each.notes)]
        for each in findings
    }


def outcomes(root, kind, rounds, seed):
    """Each change that was made, as its place and whether it was found."""
    chance = random.Random(seed)
    texts = {path: path.read_text(encoding="utf-8") for path in ascend_files(root)}
    plans = {path: [each for each in places(text, kind, chance) if each] for path, text in texts.items()}
    before = reported([path for path in plans if plans[path]])
    for number in range(rounds):
        chosen = {path: [each[number] for each in plan if number < len(each)] for path, plan in plans.items()}
        for path, injections in chosen.items():
            path.write_text(changed(texts[path], injections), encoding="utf-8")
        paths = [path for path in chosen if chosen[path]]
        new = [lines for key, lines in reported(paths).items() if key not in before] if paths else []
        pointed = {place for lines in new for place in lines}
        for path in paths:
            for function, call, _ in chosen[path]:
                node = call if kind == "mask" else function
                found = any((path, line) in pointed for line in range(node.lineno, node.end_lineno + 1))
                yield f"{path.relative_to(root).as_posix()}:{call.lineno}", found


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--corpus", type=Path, default=DEFAULT_ROOT)
    parser.add_argument("--kind", choices=KINDS, action="append")
    parser.add_argument("--rounds", type=int, default=1)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--misses", action="store_true", help="list the changes that were not found")
    options = parser.parse_args()
    harmless = json.loads(HARMLESS.read_text(encoding="utf-8"))
    for kind in options.kind or KINDS:
        counts = Counter()
        with tempfile.TemporaryDirectory() as folder:
            root = shutil.copytree(options.corpus, Path(folder).resolve() / "corpus")
            for place, found in outcomes(root, kind, options.rounds, options.seed):
                outcome = "found" if found else "harmless" if place in harmless[kind] else "missed"
                counts[outcome] += 1
                if options.misses and outcome == "missed":
                    print(f"missed {kind} {place}")
        faults = counts["found"] + counts["missed"]
        print(
            f"{kind}: {counts.total()} changes, {counts['harmless']} read as harmless; "
            f"found {counts['found']} of the other {faults} ({counts['found'] / max(faults, 1):.0%})"
        )


if __name__ == "__main__":
    main()
