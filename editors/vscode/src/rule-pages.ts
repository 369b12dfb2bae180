/** A rule's page comes from the server, so it needs no network and matches the installed tal and its plugins. */

import { commands, type Disposable, l10n, Uri, workspace } from "vscode";
import type { Server } from "./server";

const SCHEME = "tal-rule";

export function showRulePages(server: Server): Disposable[] {
  return [
    workspace.registerTextDocumentContentProvider(SCHEME, {
      provideTextDocumentContent: async ({ query }) =>
        (await server.rulePage(query)) ?? l10n.t("tal has no page for {0}.", query),
    }),
    commands.registerCommand("tal.showRule", (code: string) =>
      commands.executeCommand(
        "markdown.showPreviewToSide",
        Uri.from({ scheme: SCHEME, path: `/${code}.md`, query: code }),
      ),
    ),
  ];
}
