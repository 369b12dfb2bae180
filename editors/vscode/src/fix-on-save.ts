/** On saving a notebook, VS Code asks only its first cell for fixes, and the client answers only for Python cells. */

import { CodeActionKind, type Disposable, languages, type TextDocument, workspace } from "vscode";
import { DOCUMENTS, type Server } from "./server";

const FIX_NOTEBOOK = CodeActionKind.Notebook.append("source.fixAll.tal");

export function fixNotebooksOnSave(server: Server): Disposable {
  return languages.registerCodeActionsProvider(
    { notebookType: "jupyter-notebook" },
    {
      provideCodeActions(cell, _range, { only }) {
        const python = only?.contains(FIX_NOTEBOOK) && !isPython(cell) && cellsBeside(cell).find(isPython);
        return python ? server.actions(python, FIX_NOTEBOOK) : [];
      },
    },
    { providedCodeActionKinds: [FIX_NOTEBOOK] },
  );
}

function isPython(cell: TextDocument): boolean {
  return languages.match(DOCUMENTS, cell) > 0;
}

function cellsBeside(cell: TextDocument): TextDocument[] {
  const notebooks = workspace.notebookDocuments.map((notebook) => notebook.getCells().map((each) => each.document));
  return notebooks.find((cells) => cells.includes(cell)) ?? [];
}
