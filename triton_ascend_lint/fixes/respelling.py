"""Fixes that write what a release lacks as that release spells it."""

from __future__ import annotations

from triton_ascend_lint.fixes import edits
from triton_ascend_lint.kernel.trace import Op, Trace
from triton_ascend_lint.lint.checked_file import CheckedFile
from triton_ascend_lint.lint.report import Change, Remedy
from triton_ascend_lint.queries.api_gaps import Gap, cast_with_overflow_mode, import_statements
from triton_ascend_lint.signature.launch import ConfigCall
from triton_ascend_lint.target import api
from triton_ascend_lint.target.release import Release


def respelled(file: CheckedFile, gap: Gap, wanted: tuple[Release, ...]) -> Remedy | None:
    """A fix that works in all of the `wanted` releases."""
    is_chosen = file.target.release_chosen
    if gap.op and gap.keyword == "care_padding":
        # In the other releases it is what saves the zero fill.
        return edits.remedy(edits.remove_keyword(gap.op, gap.keyword), safe=len(gap.releases) == len(wanted))
    if gap.op and gap.keyword == "overflow_mode" and gap.op.name == "cast":
        return edits.remedy(_other_cast(file, gap.op, wanted), safe=is_chosen)
    if gap.op:
        return None
    if gap.trace is None:
        return edits.remedy(_moved_import(file, gap, wanted), safe=is_chosen)
    for name in api.homes(gap.name, wanted[0]):
        if all(api.has_name(name, release) for release in wanted) and (
            written := _through_imports(file, gap.trace, name)
        ):
            return edits.remedy(edits.replace(gap.site, written), safe=is_chosen)
    return None


def _through_imports(file: CheckedFile, trace: Trace, name: str) -> str | None:
    """The shortest way to write a dotted name with what the file imports."""
    through_tl = edits.spell(trace.ops[0], name.removeprefix(f"{api.LANGUAGE}.")) if trace.ops else None
    spellings = [through_tl] if through_tl else []
    for use in file.imports:
        if not use.guarded and name.startswith(use.name + ".") and use.bound_as:
            spellings.append(use.bound_as + name.removeprefix(use.name))
    return min(spellings, key=lambda each: each.count("."), default=None)


def _moved_import(file: CheckedFile, gap: Gap, wanted: tuple[Release, ...]) -> list[Change] | None:
    """Point an import statement at the one module that has all that the file takes through it."""
    module, *names = next(each for each in import_statements(file.imports) if any(use.site == gap.site for use in each))
    # Without `as`, the file spells the module out at each use.
    if not module.site.text.startswith(module.name) or module.bound_as == module.name:
        return None
    used = names or [use for trace in file.traces for use in trace.api_uses]
    members = {use.name.removeprefix(module.name) for use in used if use.name.startswith(module.name + ".")}
    # What nothing is seen to use goes to the module of the same name.
    candidates = [each for each in api.module_names(wanted[0]) if members or each in api.homes(module.name, wanted[0])]
    for each in candidates:
        if all(api.has_name(each + member, release) for member in members or [""] for release in wanted):
            return edits.replace(module.site, each + module.site.text.removeprefix(module.name))
    return None


def move_into_dict(call: ConfigCall, names: list[str]) -> list[Change] | None:
    """Write keywords of `triton.Config` as items of its dict."""
    first, removals = call.kwargs, [edits.remove_argument(call.keywords[name][0]) for name in names]
    items = ", ".join(f'"{name}": {call.keywords[name][1].text}' for name in names)
    if first is None or "#" in items or any(call.keywords[name][1].form in ("Tuple", "NamedExpr") for name in names):
        return None
    if first.form == "Dict":
        start = first._replace(start=first.start + 1, end_line=first.line, end=first.start + 1)
        added: edits.Step = edits.replace(start, items + (", " if first.text.strip("{} \n") else ""))
    else:
        added = edits.wrap(
            first, "{**(" if first.form == "IfExp" else "{**", f"{')' * (first.form == 'IfExp')}, {items}}}"
        )
    fix = edits.remedy(added, *removals, safe=True)
    return list(fix.changes) if fix else None


def _other_cast(file: CheckedFile, op: Op, wanted: tuple[Release, ...]) -> list[Change] | None:
    """A cast with `overflow_mode`, in the spelling that takes it."""
    spelling = cast_with_overflow_mode(wanted)
    operand, dtype = op.site_of("input"), op.site_of("dtype")
    if spelling is None or operand is None or dtype is None or "input" in op.keywords or "#" in op.site.text:
        return None
    named = [site.text for site in op.keywords.values()]
    unnamed = [site.text for name in list(op.args)[1:] if name not in op.keywords and (site := op.site_of(name))]
    rest = ", ".join([*unnamed, *named])
    if spelling != ".to":
        function = _through_imports(file, op.trace, spelling)
        return edits.replace(op.site, f"{function}({operand.text}, {rest})") if function else None
    receiver = operand.text if operand.text.isidentifier() else f"({operand.text})"
    return None if op.operand.constexpr else edits.replace(op.site, f"{receiver}.to({rest})")
