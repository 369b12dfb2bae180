/** Run `tal compile` on the kernel under the cursor, as a task. */

import { env, l10n, ProcessExecution, Task, TaskScope, tasks, window, workspace } from "vscode";
import type { Server } from "./server";
import { settings } from "./settings";

export async function compileKernel(server: Server): Promise<unknown> {
  if (!workspace.isTrusted) {
    return window.showWarningMessage(l10n.t("Compiling runs the kernel's code, so it needs a trusted workspace."));
  }
  const editor = window.activeTextEditor;
  const kernel = editor && (await server.kernelAt(editor.document, editor.selection.active.line));
  if (!editor || !kernel || !server.program) {
    return window.showWarningMessage(server.problem ?? l10n.t("Put the cursor in a Triton kernel first."));
  }
  if (kernel.isHelper) {
    return window.showWarningMessage(l10n.t("`{0}` is a helper. Compile a kernel that calls it.", kernel.name));
  }
  const notebook = workspace.notebookDocuments.find((each) =>
    each.getCells().some((cell) => cell.document === editor.document),
  );
  const file = notebook ?? editor.document;
  if (file.isUntitled || (file.isDirty && !(await file.save()))) {
    return window.showWarningMessage(l10n.t("Save the file first, since the compiler reads it from disk."));
  }
  const { chip, language } = settings();
  const flags = [
    `--kernel=${kernel.name}`,
    ...chip.map((each) => `--chip=${each}`),
    ...(language === "auto" ? [] : [`--language=${language}`]),
  ];
  // As a locale, the editor's language yields to the project's config.
  const options = { cwd: server.program.cwd, env: { LANGUAGE: env.language } };
  const execution = new ProcessExecution(server.program.command, ["compile", ...flags, file.uri.fsPath], options);
  return tasks.executeTask(
    new Task({ type: "tal" }, TaskScope.Workspace, l10n.t("Compile {0}", kernel.name), "tal", execution, []),
  );
}
