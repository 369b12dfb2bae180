"""What stands for a finding in baselines and CI fingerprints when it is on a comment or a file, not an expression.

Format version 1 used the message there. The texts below are therefore part of that format: never reword them.
"""

from __future__ import annotations

import re
from typing import Any

from triton_ascend_lint.words import Words

_NOT_VALID = "the file is not valid {encoding}"
_VERSION_1 = {
    "file-too-large": "the file is larger than the limit of {limit} MiB",
    "unknown-encoding": "the coding line names an unknown encoding, `{encoding}`",
    "undecodable": _NOT_VALID + "; it looks like GBK, so add `# coding: gbk` as its first line or save it as UTF-8",
    "nul-byte": "the file holds a NUL byte",
    "too-deep-to-parse": "an expression is nested too deeply to parse",
    "too-deep-to-analyse": "the code is nested too deeply to analyse",
    "too-many-brackets": "brackets are nested deeper than the limit of {limit}",
    "parser-refusal": "{reason}",
    "syntax-error": "syntax error: {reason}",
    "gave-up": "`{kernel}` was not analysed to its end: {reason}",
    "unknown-directive": "unknown directive `{name}`",
    "directive-without-list": "`{kind}` needs a list in brackets, as in `# tal: {kind}[{example}]`",
    "unknown-rule": "unknown rule `{name}`",
    "unused-suppression": "this comment suppresses no {codes} finding",
    "misplaced-declaration": "`dtype` belongs above or on the `def` of a kernel",
    "missing-dtype": "`{name}` needs a dtype, as in `{name}=fp16|bf16`",
    "unknown-parameter": "`{kernel}` has no parameter `{name}`",
    "unknown-dtype": "unknown dtype `{name}`",
    "contradicted-declaration": "`{name}` is declared as {declared}, but a launch passes {given}",
}
_NEAREST = "; did you mean `{nearest}`?"
_NOTHING_NEAR = {"unknown-directive": "; use `ignore[...]`, `ignore-file[...]` or `dtype[...]`"}
_OTHER_UNDECODABLE = re.compile(
    r"the file is (?:UTF-16, which Python cannot read; save it as UTF-8"
    r"|not valid (\S+); save it as UTF-8, or name its encoding in a coding line)"
)


def identity_of(code: str, message: str) -> str:
    """A fault that version 1 did not have is its id and its arguments. A plain string can only stand for itself."""
    if not isinstance(message, Words) or not message.id:
        return str(message)
    if code not in ("TAL001", "TAL002") or message.id not in _VERSION_1:
        return " ".join([message.id, *_data_in(message)])
    inner = message.arguments.get("problem", message).arguments
    arguments = {name: " or ".join(_data_in(value)) for name, value in {**inner, **message.arguments}.items()}
    if isinstance(reason := inner.get("reason"), Words):
        arguments["reason"] = reason  # Why analysis gave up, in English. Those texts are part of the format too.
    ending = _NEAREST if "nearest" in arguments else _NOTHING_NEAR.get(message.id, "")
    return (_VERSION_1[message.id] + ending).format_map(arguments)


def _data_in(value: Any) -> list[str]:
    if isinstance(value, Words):
        value = [each for _, each in sorted(value.arguments.items())]
    return [part for each in value for part in _data_in(each)] if isinstance(value, list) else [str(value)]


def upgraded(expression: str) -> str:
    """A baseline may hold any of three texts for a file that does not decode. They are all one fault now."""
    old = _OTHER_UNDECODABLE.fullmatch(expression)
    return _VERSION_1["undecodable"].format(encoding=old[1] or "UTF-8") if old else expression


def without_suggestion(expression: str) -> str:
    """The nearest name changes when a release or a plugin adds rules, while the fault stays the same."""
    return expression.partition(_NEAREST.partition("{")[0])[0]
