/** Keep one `tal server` running, and ask it what the protocol has no request for. */

import { type CodeAction, type CodeActionKind, commands, EventEmitter, l10n, type TextDocument, window } from "vscode";
import { LanguageClient, type CodeAction as SentAction, State } from "vscode-languageclient/node";
import { findTal, type Program } from "./program";
import { settings } from "./settings";

export type Target = { chips: string[]; releases: string[]; notice: string } | { problem: string };

export interface Kernel {
  name: string;
  isHelper: boolean;
}

/** The schemes leave out the old side of a diff. */
export const DOCUMENTS = ["file", "untitled", "vscode-notebook-cell"].map((scheme) => ({ scheme, language: "python" }));

export class Server {
  program: Program | undefined;
  /** Why nothing is being checked. */
  problem: string | undefined;
  private client: LanguageClient | undefined;
  private turn = Promise.resolve();
  private readonly output = window.createOutputChannel("tal");
  private readonly changes = new EventEmitter<void>();
  readonly onDidChange = this.changes.event;

  /** Restarts take turns, so that no server is left behind. */
  restart(): Promise<void> {
    this.turn = this.turn.then(() => this.stop()).then(() => this.start());
    return this.turn;
  }

  async stop(): Promise<void> {
    const client = this.client;
    this.client = this.program = undefined;
    // One that has crashed or hangs cannot be shut down, and the client then kills it.
    await client?.dispose().catch((error) => this.output.appendLine(String(error)));
  }

  private async start(): Promise<void> {
    try {
      this.program = await findTal();
      await this.connect(this.program);
    } catch (error) {
      this.report(error instanceof Error ? error.message : String(error));
      void this.offerHelp();
    }
  }

  private async connect({ command, cwd }: Program): Promise<void> {
    const { chip, release, language } = settings();
    const client = new LanguageClient(
      "tal",
      { command, args: ["server"], options: { cwd } },
      {
        documentSelector: DOCUMENTS,
        outputChannel: this.output,
        initializationOptions: { chip, release, language, ruleLink: "command:tal.showRule?%22{code}%22" },
      },
    );
    this.client = client;
    client.onDidChangeState(({ newState }) => {
      if (client === this.client) {
        this.report(newState === State.Stopped ? l10n.t("The server has stopped. Its output says why.") : undefined);
      }
    });
    this.output.appendLine(`${command} server`);
    await client.start().catch(() => {
      throw new Error(l10n.t("{0} did not start as a language server. Its output says why.", command));
    });
    this.report(undefined);
  }

  private report(problem: string | undefined): void {
    this.problem = problem;
    this.changes.fire();
  }

  private async offerHelp(): Promise<void> {
    const [open, again] = [l10n.t("Open Settings"), l10n.t("Try Again")];
    const choice = await window.showWarningMessage(this.problem ?? "", open, again);
    if (choice === open) {
      await commands.executeCommand("workbench.action.openSettings", "tal.path");
    } else if (choice === again) {
      await this.restart();
    }
  }

  target(document: TextDocument): Promise<Target | null> {
    return this.ask("tal/target", { uri: document.uri.toString() });
  }

  kernelAt(document: TextDocument, line: number): Promise<Kernel | null> {
    return this.ask("tal/kernel", { uri: document.uri.toString(), line });
  }

  rulePage(code: string): Promise<string | null> {
    return this.ask("tal/rulePage", { code });
  }

  /** Those of one kind that hold for the whole document. */
  async actions(document: TextDocument, kind: CodeActionKind): Promise<CodeAction[]> {
    const start = { line: 0, character: 0 };
    const sent = await this.ask<SentAction[]>("textDocument/codeAction", {
      textDocument: { uri: document.uri.toString() },
      range: { start, end: start },
      context: { diagnostics: [], only: [kind.value] },
    });
    const converter = this.client?.protocol2CodeConverter;
    return converter && sent ? Promise.all(sent.map((each) => converter.asCodeAction(each))) : [];
  }

  private async ask<Answer>(method: string, params: object): Promise<Answer | null> {
    await this.turn;
    return this.client?.isRunning() ? this.client.sendRequest(method, params) : null;
  }
}
