import { commands, type ExtensionContext, workspace } from "vscode";
import { compileKernel } from "./compile";
import { fixNotebooksOnSave } from "./fix-on-save";
import { python } from "./program";
import { showRulePages } from "./rule-pages";
import { Server } from "./server";
import { showStatus } from "./status";

let running: Server | undefined;

export async function activate({ subscriptions }: ExtensionContext): Promise<void> {
  const server = new Server();
  running = server;

  async function begin(): Promise<void> {
    await server.restart();
    (await python())?.environments.onDidChangeActiveEnvironmentPath(() => server.restart(), null, subscriptions);
  }

  subscriptions.push(
    ...showStatus(server),
    ...showRulePages(server),
    fixNotebooksOnSave(server),
    commands.registerCommand("tal.restart", () => server.restart()),
    commands.registerCommand("tal.compileKernel", () => compileKernel(server)),
    workspace.onDidChangeConfiguration((change) => change.affectsConfiguration("tal") && server.restart()),
    workspace.onDidGrantWorkspaceTrust(begin),
  );
  await begin();
}

export function deactivate(): Promise<void> | undefined {
  return running?.stop();
}
