"""Notebooks as their programs save them. A cell is its code, or a pair of its kind and its text."""

import json


def _cells(cells):
    for each in cells:
        kind, text = ("code", each) if isinstance(each, str) else each
        ran = {"execution_count": None, "outputs": []} if kind == "code" else {}
        yield {"cell_type": kind, "metadata": {}, "source": text.splitlines(keepends=True), **ran}


def jupyter(cells):
    """nbformat's writer: sorted keys, one space, cells with ids."""
    listed = [{**each, "id": f"c{number}"} for number, each in enumerate(_cells(cells))]
    notebook = {"cells": listed, "metadata": {"kernelspec": {"language": "python"}}, "nbformat": 4, "nbformat_minor": 5}
    return (json.dumps(notebook, indent=1, sort_keys=True, ensure_ascii=False) + "\n").encode()


def colab(cells):
    """The format comes first, the indentation is two spaces, and no line end follows."""
    listed = [{**each, "metadata": {"id": f"c{number}"}} for number, each in enumerate(_cells(cells))]
    notebook = {"nbformat": 4, "nbformat_minor": 0, "metadata": {"colab": {"provenance": []}}, "cells": listed}
    return json.dumps(notebook, indent=2, ensure_ascii=False).encode()


def vscode_on_windows(cells):
    """CRLF, both in the file and in its cells."""
    pairs = (("code", each) if isinstance(each, str) else each for each in cells)
    return jupyter([(kind, text.replace("\n", "\r\n")) for kind, text in pairs]).replace(b"\n", b"\r\n")


def one_line(cells):
    """As Kaggle and scripts write it: each source is one string, and all that is not ASCII is escaped."""
    listed = [{**each, "source": "".join(each["source"])} for each in _cells(cells)]
    return json.dumps({"metadata": {}, "nbformat_minor": 4, "nbformat": 4, "cells": listed}).encode()


def with_bom(cells):
    return b"\xef\xbb\xbf" + jupyter(cells)


WRITERS = [jupyter, colab, vscode_on_windows, one_line, with_bom]
