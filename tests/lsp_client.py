"""A small editor: it speaks the protocol to `tal server` over its standard streams."""

import itertools
import json
import queue
import re
import subprocess
import sys
import threading
from pathlib import Path

_PATIENCE_SECONDS = 60
EVERYWHERE = {"start": {"line": 0, "character": 0}, "end": {"line": 99, "character": 0}}
WATCHES_FILES = {"workspace": {"didChangeWatchedFiles": {"dynamicRegistration": True}}}


class Editor:
    def __init__(self, capabilities=None, env=None, flags=(), **start):
        command = [sys.executable, "-m", "triton_ascend_lint", "server", *flags]
        self.process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=env)
        self.texts, self.unclaimed = {}, []
        self._incoming, self._numbers = queue.Queue(), itertools.count(1)
        threading.Thread(target=self._read, daemon=True).start()
        start |= {"processId": None, "rootUri": Path.cwd().as_uri(), "capabilities": capabilities or {}}
        self.capabilities = self.request("initialize", start)["capabilities"]
        self.notify("initialized", {})

    def _read(self):
        while header := self.process.stdout.readline():
            if not (length := re.fullmatch(rb"Content-Length: (\d+)\r\n", header)):
                break
            while self.process.stdout.readline().strip():
                pass
            self._incoming.put(json.loads(self.process.stdout.read(int(length[1]))))
        self._incoming.put(header)

    def _send(self, **message):
        body = json.dumps({"jsonrpc": "2.0", **message}).encode()
        self.process.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        self.process.stdin.flush()

    def wait_for(self, accepts):
        while not (found := [each for each in self.unclaimed if accepts(each)]):
            message = self._incoming.get(timeout=_PATIENCE_SECONDS)
            assert isinstance(message, dict), f"the server ended, or wrote outside the protocol: {message}"
            if "id" in message and "method" in message:
                self._send(id=message["id"], result=None)
            self.unclaimed.append(message)
        self.unclaimed.remove(found[0])
        return found[0]

    def notify(self, method, params):
        self._send(method=method, params=params)

    def begin(self, method, params):
        number = next(self._numbers)
        self._send(id=number, method=method, params=params)
        return number

    def answer(self, number):
        return self.wait_for(lambda each: each.get("id") == number and "method" not in each)

    def request(self, method, params):
        answer = self.answer(self.begin(method, params))
        assert "error" not in answer, answer
        return answer["result"]

    def ask(self, method, name, **params):
        return self.request(f"textDocument/{method}", {"textDocument": {"uri": uri(name)}, **params})

    def type(self, name, text):
        document = {"uri": uri(name), "version": next(self._numbers)}
        if "#" in name:
            self.change_cells(name.partition("#")[0], textContent=[{"document": document, "changes": [{"text": text}]}])
        elif name in self.texts:
            self.notify("textDocument/didChange", {"textDocument": document, "contentChanges": [{"text": text}]})
        else:
            self.notify("textDocument/didOpen", {"textDocument": {**document, "languageId": "python", "text": text}})
        self.texts[name] = text

    def open_notebook(self, name, texts):
        """A text that starts with `# ` is Markdown. Returns a name for each cell."""
        names = [f"{name}#{number}" for number in range(len(texts))]
        self.texts.update(zip(names, texts, strict=True))
        cells, items = zip(*map(self.cell, names), strict=True)
        notebook = {"uri": uri(name), "notebookType": "jupyter-notebook", "version": 0, "cells": cells}
        self.notify("notebookDocument/didOpen", {"notebookDocument": notebook, "cellTextDocuments": items})
        return names

    def cell(self, name):
        kind, language = (1, "markdown") if self.texts[name].startswith("# ") else (2, "python")
        item = {"uri": uri(name), "languageId": language, "version": 0, "text": self.texts[name]}
        return {"kind": kind, "document": uri(name)}, item

    def change_cells(self, name, **cells):
        notebook = {"uri": uri(name), "version": next(self._numbers)}
        self.notify("notebookDocument/didChange", {"notebookDocument": notebook, "change": {"cells": cells}})

    def diagnostics(self, name):
        def is_for_it(message):
            return message.get("method") == "textDocument/publishDiagnostics" and message["params"]["uri"] == uri(name)

        return self.wait_for(is_for_it)["params"]["diagnostics"]

    def apply(self, name, action):
        """Positions are in UTF-16."""
        lines = re.findall(r"[^\r\n]*(?:\r\n|\r|\n|\Z)", self.texts[name])
        data = self.texts[name].encode("utf-16-le")

        def offset(position):
            return len("".join(lines[: position["line"]]).encode("utf-16-le")) + 2 * position["character"]

        for edit in sorted(action["edit"]["changes"][uri(name)], key=lambda each: -offset(each["range"]["start"])):
            start, end = offset(edit["range"]["start"]), offset(edit["range"]["end"])
            data = data[:start] + edit["newText"].encode("utf-16-le") + data[end:]
        self.type(name, data.decode("utf-16-le"))

    def quit(self):
        self.request("shutdown", None)
        self.notify("exit", None)
        return self.process.wait(_PATIENCE_SECONDS)


def uri(name):
    path, is_cell, cell = str(name).partition("#")
    address = Path(path).absolute().as_uri()
    return f"vscode-notebook-cell:{address.removeprefix('file://')}#{cell}" if is_cell else address


def codes(diagnostics):
    return [each.get("code") for each in diagnostics]


def actions(editor, name, **context):
    return editor.ask("codeAction", name, range=EVERYWHERE, context={"diagnostics": [], **context})
