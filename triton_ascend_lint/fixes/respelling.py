"""Fixes that write what a release lacks as that release spells it."""

from __future__ import annotations

from triton_ascend_lint.fixes import edits
from triton_ascend_lint.kernel.trace import Op, Trace
from triton_ascend_lint.lint.checked_file import CheckedFile
from triton_ascend_lint.lint.report import Change, Remedy
from triton_ascend_lint.queries.api_gaps import OTHER_CAST, Gap, import_statements
from triton_ascend_lint.target import api
from triton_ascend_lint.target.platforms import Release


def respelled(file: CheckedFile, gap: Gap, wanted: tuple[Release, ...]) -> Remedy | None:
    """A fix that works in all of the `wanted` releases."""
    is_chosen = file.target.release_chosen
    if gap.op and gap.keyword == "care_padding":
        # In the other releases it is what saves the zero fill.
        return edits.remedy(edits.remove_keyword(gap.op, gap.keyword), safe=len(gap.releases) == len(wanted))
    if gap.op and gap.keyword == "overflow_mode" and gap.name in OTHER_CAST:
        works = not any(api.lacks_keyword(OTHER_CAST[gap.name], gap.keyword, release) for release in wanted)
        return edits.remedy(_other_cast(gap.op), safe=is_chosen) if works else None
    if gap.op:
        return None
    if gap.trace is None:
        return edits.remedy(_moved_import(file, gap, wanted), safe=is_chosen)
    for name in api.homes(gap.name, wanted[0]):
        if all(api.has(name, release) for release in wanted) and (written := _through_imports(file, gap.trace, name)):
            # Only the modules that a file imports are sure to be loaded.
            is_loaded = written.count(".") == 1 or ".math." in name
            return edits.remedy(edits.replace(gap.site, written), safe=is_chosen and is_loaded)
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
        if all(api.has(each + member, release) for member in members or [""] for release in wanted):
            return edits.replace(module.site, each + module.site.text.removeprefix(module.name))
    return None


def _other_cast(op: Op) -> list[Change] | None:
    """`x.to(...)` as `tl.cast(x, ...)`, or the other way round."""
    operand, dtype = op.site_of("input"), op.site_of("dtype")
    if operand is None or dtype is None or "input" in op.keywords or "#" in op.site.text:
        return None
    named = [site.text for site in op.keywords.values()]
    unnamed = [site.text for name in list(op.args)[1:] if name not in op.keywords and (site := op.site_of(name))]
    rest = ", ".join([*unnamed, *named])
    if op.api == ".to":
        function = edits.spell(op, "cast")
        return edits.replace(op.site, f"{function}({operand.text}, {rest})") if function else None
    receiver = operand.text if operand.text.isidentifier() else f"({operand.text})"
    return None if op.operand.constexpr else edits.replace(op.site, f"{receiver}.to({rest})")
