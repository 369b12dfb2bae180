/** The status bar's item: what the active file is checked for, or why it is not checked. */

import { type Disposable, l10n, languages, StatusBarAlignment, ThemeColor, window, workspace } from "vscode";
import { DOCUMENTS, type Server, type Target } from "./server";

export function showStatus(server: Server): Disposable[] {
  const item = window.createStatusBarItem("target", StatusBarAlignment.Right);
  item.name = "tal";
  item.command = { title: "tal", command: "workbench.action.openSettings", arguments: ["@ext:triton-ascend-lint.tal"] };
  let latest = 0;

  async function update(): Promise<void> {
    const turn = ++latest;
    const target = await activeTarget(server);
    if (turn !== latest) {
      return;
    }
    if (!target) {
      return item.hide();
    }
    if ("problem" in target) {
      item.text = `$(warning) ${l10n.t("tal: not checking")}`;
      item.tooltip = target.problem;
      item.backgroundColor = new ThemeColor("statusBarItem.warningBackground");
    } else {
      const [chips, releases] = [target.chips.join(", "), target.releases.join(", ")];
      item.text = `tal: ${chips} · ${releases}`;
      item.tooltip =
        `${l10n.t("Chips: {0}. Releases of triton-ascend: {1}.", chips, releases)}\n${target.notice}`.trim();
      item.backgroundColor = undefined;
    }
    item.show();
  }

  const configs = workspace.createFileSystemWatcher("**/{*.toml,requirements*.txt}");
  const events = [
    server.onDidChange,
    window.onDidChangeActiveTextEditor,
    languages.onDidChangeDiagnostics,
    configs.onDidChange,
    configs.onDidCreate,
    configs.onDidDelete,
  ];
  // The client gathers changes on disk for a quarter of a second before it tells the server.
  let timer: NodeJS.Timeout | undefined;
  function updateSoon(): void {
    clearTimeout(timer);
    timer = setTimeout(update, 500);
  }
  return [item, configs, ...events.map((each) => each(updateSoon))];
}

async function activeTarget(server: Server): Promise<Target | null> {
  const document = window.activeTextEditor?.document;
  if (!document || !languages.match(DOCUMENTS, document)) {
    return null;
  }
  // A restart drops the request, and its end asks again.
  return server.problem ? { problem: server.problem } : server.target(document).catch(() => null);
}
