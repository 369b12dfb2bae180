"""Hold well-formed directives against the code, and against what the rules found."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator

from triton_ascend_lint.kernel.analysis import Kernel
from triton_ascend_lint.lint.directives import Directives
from triton_ascend_lint.lint.report import Note
from triton_ascend_lint.signature import coerce
from triton_ascend_lint.signature.sizes import Contradiction
from triton_ascend_lint.signature.values import Tensor
from triton_ascend_lint.syntax.sizes import describe_range
from triton_ascend_lint.syntax.source import Span
from triton_ascend_lint.target.dtypes import in_order
from triton_ascend_lint.words import either, fault, words

Noted = tuple[Span, str, list[Note]]


def contradicted_dtypes(kernel: Kernel, directives: Directives) -> Iterator[Noted]:
    for name, declaration in directives.declarations.get(kernel.function.node, {}).items():
        for launch in (each for each in kernel.launches if name in each.arguments):
            tensor, site = coerce.present(launch.arguments[name].value), launch.arguments[name].site or launch.site
            stated = coerce.narrowed(tensor.element, launch.facts).stated if isinstance(tensor, Tensor) else frozenset()
            if others := stated - declaration.dtypes:
                declared, given = ("|".join(in_order(each)) for each in (declaration.dtypes, others))
                message = fault(
                    "contradicted-declaration",
                    "`{name}` is declared as {declared}, but a launch passes {given}",
                    name=name,
                    declared=declared,
                    given=given,
                )
                note = Note(site, words("passes `{text}` as `{name}`", text=site.text, name=name))
                yield declaration.span, message, [note]


def contradicted_sizes(found: Iterable[Contradiction], checked: str) -> Iterator[Noted]:
    """In the file `checked`. A comment's is reported at the comment, and any other where the code contradicts it."""
    for size, site, bounds in sorted(found, key=lambda each: (each.site.path, each.site.span, each.found)):
        path, span = size.comment or (site.path, site.span)
        if path == checked:
            message = fault(
                "contradicted-size",
                "`{size}` is stated, but the code shows `{found}`",
                size=str(size),
                found=size.name + describe_range(*bounds),
            )
            note = Note(site, words("`{name}` gets its value here", name=size.name))
            yield span, message, [note] if size.comment else []


def unused_suppressions(directives: Directives, completed: Collection[str]) -> Iterator[Noted]:
    """Only those of the rules that ran to their end can be judged."""
    unused: dict[Span, list[str]] = {}
    for each in directives.suppressions:
        if not each.used and each.code in completed:
            unused.setdefault(each.span, []).append(each.code)
    for span, codes in unused.items():
        yield span, fault("unused-suppression", "this comment suppresses no {codes} finding", codes=either(codes)), []
