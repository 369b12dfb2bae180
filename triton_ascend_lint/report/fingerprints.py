"""Identifiers by which a CI service follows a finding from commit to commit."""

from __future__ import annotations

import hashlib
import json
from collections import Counter
from collections.abc import Iterator

from triton_ascend_lint.lint.baseline import entry_for
from triton_ascend_lint.lint.findings import Finding


def with_fingerprints(findings: list[Finding], root: str) -> Iterator[tuple[Finding, str]]:
    """Like a baseline's entry, a fingerprint survives moved lines. Copies of one fault are numbered."""
    copies: Counter[tuple[str, ...]] = Counter()
    for finding in findings:
        identity = entry_for(finding, root).identity
        copies[identity] += 1
        yield finding, hashlib.sha256(json.dumps([*identity, copies[identity]]).encode()).hexdigest()[:32]
