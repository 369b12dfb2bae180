/** Find the `tal` to run. */

import { homedir } from "node:os";
import * as path from "node:path";
import { PVSC_EXTENSION_ID, PythonExtension } from "@vscode/python-extension";
import { extensions, l10n, workspace } from "vscode";
import which from "which";
import { settings } from "./settings";

export interface Program {
  command: string;
  cwd: string;
}

/** Throws an error that says what to do when there is none. */
export async function findTal(): Promise<Program> {
  const named = settings().path;
  const folder = workspace.workspaceFolders?.[0]?.uri.fsPath ?? homedir();
  const candidates = named ? [resolved(named, folder)] : [...(await inEnvironment()), "tal"];
  const found = await Promise.all(candidates.map((each) => which(each, { all: true, nothrow: true })));
  const programs = found.flatMap((each) => each ?? []);
  const command = programs.find((each) => workspace.isTrusted || isOutsideWorkspace(each));
  if (command) {
    // A version manager's shim chooses its program by the working folder.
    return { command, cwd: workspace.isTrusted ? folder : homedir() };
  }
  if (named && !programs.length) {
    throw new Error(l10n.t("`tal.path` is {0}, which is not a program.", named));
  }
  if (!workspace.isTrusted) {
    throw new Error(l10n.t("No tal was found outside this untrusted workspace. Trust it, or put tal on the `PATH`."));
  }
  throw new Error(
    l10n.t(
      "tal was not found. Run `python -m pip install .` in a clone of triton-ascend-lint, with the selected Python, or set `tal.path`.",
    ),
  );
}

/** The Python extension, if there is one. The workspace has a say in its environment. */
export async function python(): Promise<PythonExtension | undefined> {
  return workspace.isTrusted && extensions.getExtension(PVSC_EXTENSION_ID) ? PythonExtension.api() : undefined;
}

async function inEnvironment(): Promise<string[]> {
  const environments = (await python())?.environments;
  const selected = environments?.getActiveEnvironmentPath(workspace.workspaceFolders?.[0]);
  const interpreter = selected && (await environments?.resolveEnvironment(selected))?.executable.uri?.fsPath;
  // On Windows, conda keeps its programs one folder below the interpreter.
  return interpreter ? ["", "Scripts"].map((each) => path.join(path.dirname(interpreter), each, "tal")) : [];
}

function resolved(named: string, folder: string): string {
  const expanded = named.replace(/^~(?=[\\/])/, homedir).replace(/^\$\{workspaceFolder\}/, ".");
  return path.basename(expanded) === expanded ? expanded : path.resolve(folder, expanded);
}

function isOutsideWorkspace(program: string): boolean {
  const ways = (workspace.workspaceFolders ?? []).map((each) => path.relative(each.uri.fsPath, program));
  return path.isAbsolute(program) && ways.every((each) => each.startsWith(`..${path.sep}`) || path.isAbsolute(each));
}
