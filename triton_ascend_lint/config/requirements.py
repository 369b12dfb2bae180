"""Read what a project's files require of triton-ascend. `setup.py` is parsed, and never run."""

from __future__ import annotations

import ast
import configparser
import os
import re
import warnings
from collections.abc import Iterator
from contextlib import suppress
from urllib.parse import unquote, urlsplit

from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet
from packaging.utils import canonicalize_name, parse_wheel_filename
from packaging.version import Version

from triton_ascend_lint.config.toml import parse_toml
from triton_ascend_lint.errors import UsageError

_PACKAGE = "triton-ascend"


def specifiers_in(path: str, text: str) -> Iterator[SpecifierSet]:
    """A broken file is another tool's to report, and requires nothing."""
    read = {"pyproject.toml": _in_pyproject, "setup.cfg": _in_setup_cfg, "setup.py": _in_setup_py}
    with suppress(UsageError, configparser.Error, SyntaxError, ValueError, RecursionError):
        for line in read.get(os.path.basename(path), _in_list)(text):
            # Each of packaging's errors is a `ValueError`.
            with suppress(ValueError):
                if "ascend" in line.lower() and canonicalize_name((found := Requirement(line)).name) == _PACKAGE:
                    yield _of_wheel(found.url) if found.url else found.specifier


def _of_wheel(url: str) -> SpecifierSet:
    return SpecifierSet(f"=={parse_wheel_filename(unquote(urlsplit(url).path).rpartition('/')[2])[1]}")


def _in_list(text: str) -> list[str]:
    """pip's format, whose comments and options follow a space."""
    lines = re.sub(r"\\\r?\n", " ", text).splitlines()
    return [re.split(r"(?:^|\s)(?:#|--?[a-zA-Z])", each)[0].strip() for each in lines]


def _in_setup_cfg(text: str) -> list[str]:
    parser = configparser.ConfigParser(interpolation=None, strict=False)
    parser.read_string(text)
    return [line for section in parser.values() for value in section.values() for line in _in_list(value)]


def _in_setup_py(text: str) -> list[str]:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        nodes = list(ast.walk(ast.parse(text)))
    # A piece of an f-string is no whole requirement.
    pieces = {each for node in nodes if isinstance(node, ast.JoinedStr) for each in node.values}
    constants = (each.value for each in nodes if isinstance(each, ast.Constant) and each not in pieces)
    return [line for each in constants if isinstance(each, str) for line in _in_list(each)]


def _in_pyproject(text: str) -> Iterator[str]:
    """Every build tool has lists of its own, so any string may be a requirement."""
    pending: list[tuple[str, object]] = [("", parse_toml(text, ""))]
    for key, value in pending:
        is_own = canonicalize_name(key) == _PACKAGE
        if isinstance(value, dict):
            pending += [(key, value.get("version"))] if is_own else value.items()
        elif isinstance(value, list):
            pending += [(key, each) for each in value]
        elif isinstance(value, str):
            yield from (_PACKAGE + _from_poetry(each.strip()) for each in value.split("||")) if is_own else [value]


def _from_poetry(constraint: str) -> str:
    short = re.fullmatch(r"([~^]?)(\d[\w.*+]*)", constraint)
    if short is None:
        return constraint
    if not short[1]:
        return f"=={short[2]}"
    fixed = Version(short[2]).release[: 1 if short[1] == "^" else 2]
    return f">={short[2]},=={'.'.join(map(str, fixed))}.*"
