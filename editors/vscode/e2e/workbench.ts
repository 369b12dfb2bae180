/** A real VS Code: code-server on the loopback address, in a headless Chromium. */

import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, mkdirSync, writeFileSync } from "node:fs";
import * as path from "node:path";
import { createInterface } from "node:readline";
import { chromium, type Locator, type Page } from "playwright-core";
import which from "which";

const OFFLINE = ["--disable-quic", "--disable-background-networking", "--disable-component-update", "--disable-sync"];
const SETTINGS = {
  "workbench.startupEditor": "none",
  "workbench.secondarySideBar.defaultVisibility": "hidden",
  "workbench.enableExperiments": false,
  "chat.disableAIFeatures": true,
  "extensions.ignoreRecommendations": true,
  "telemetry.telemetryLevel": "off",
  "editor.minimap.enabled": false,
  "files.autoSave": "off",
  "security.workspace.trust.startupPrompt": "never",
  "terminal.integrated.gpuAcceleration": "off",
};

export function write(file: string, content: string | object, mode?: number): void {
  mkdirSync(path.dirname(file), { recursive: true });
  writeFileSync(file, typeof content === "string" ? content : JSON.stringify(content), { mode });
}

export class Workbench {
  constructor(readonly page: Page) {}

  async sees(selector: string, text: string | RegExp): Promise<Locator> {
    const found = this.page.locator(selector, { hasText: text }).filter({ visible: true }).first();
    await found.waitFor();
    return found;
  }

  async seesNo(selector: string, text: string): Promise<void> {
    await this.page.locator(selector, { hasText: text }).first().waitFor({ state: "hidden" });
  }

  async command(title: string): Promise<void> {
    await this.pick(`>${title}`, title);
  }

  async open(name: string): Promise<void> {
    await this.pick(name, name);
    await this.sees(".tab.active", name);
  }

  /** Soon after the cursor moves, VS Code asks for code actions by itself, and drops a request that is under way. */
  async openQuickFixes(): Promise<void> {
    for (let tries = 1; ; tries++) {
      await this.page.keyboard.press("Control+Period");
      try {
        return await this.page.locator(".action-widget").first().waitFor({ timeout: 10_000 });
      } catch (error) {
        if (tries === 3) {
          throw error;
        }
        console.log("the menu of quick fixes did not open; asking again");
      }
    }
  }

  private async pick(typed: string, label: string): Promise<void> {
    await this.page.keyboard.press("F1");
    await this.page.locator(".quick-input-box input").fill(typed);
    await (await this.sees(".quick-input-list .monaco-list-row", label)).click();
  }

  async screenshot(name: string): Promise<void> {
    await this.page.screenshot({ path: path.join("out", "screenshots", `${name}.png`) });
  }
}

/** Opens `folder` with the packaged extension installed. All of the editor's own files go into `home`. */
export async function withWorkbench(home: string, folder: string, use: (bench: Workbench) => Promise<void>) {
  const program = await which(process.env.CODE_SERVER ?? "code-server");
  // conda's code-server runs the first `node` on the PATH, and needs its own.
  const PATH = [path.dirname(program), process.env.PATH].join(path.delimiter);
  // With VSCODE_CLI, the editor keeps this PATH and does not ask a login shell for one.
  const env = {
    ...process.env,
    PATH,
    VSCODE_CLI: "1",
    EXTENSIONS_GALLERY: "{}",
    XDG_CONFIG_HOME: home,
    XDG_DATA_HOME: home,
  };
  const places = ["--user-data-dir", home, "--extensions-dir", path.join(home, "extensions")];
  write(path.join(home, "User", "settings.json"), SETTINGS);
  execFileSync(program, [...places, "--install-extension", path.resolve("tal.vsix")], { env });

  const flags = [
    "--bind-addr=127.0.0.1:0",
    "--auth=none",
    "--disable-telemetry",
    "--disable-update-check",
    "--disable-proxy",
  ];
  const browser = await chromium.launch({
    executablePath: await which(process.env.CHROMIUM ?? "chromium"),
    args: OFFLINE,
  });
  const server = spawn(program, [...places, ...flags], { env, detached: true, stdio: ["ignore", "pipe", "inherit"] });
  const ended = once(server, "exit");
  const page = await browser.newPage({ viewport: { width: 1200, height: 720 } });
  const bench = new Workbench(page);
  try {
    page.setDefaultTimeout(90_000);
    await page.goto(`${await addressIn(server.stdout)}?folder=${encodeURIComponent(folder)}`);
    await use(bench);
  } catch (error) {
    await bench.screenshot("failure");
    console.error(await page.locator(".statusbar").ariaSnapshot());
    cpSync(path.join(home, "logs"), path.join("out", "logs"), { recursive: true });
    throw error;
  } finally {
    await browser.close();
    if (server.pid && server.exitCode === null) {
      // Its whole group, which holds the extension host and tal.
      process.kill(-server.pid);
    }
    await ended;
  }
}

async function addressIn(log: NodeJS.ReadableStream): Promise<string> {
  for await (const line of createInterface(log)) {
    const address = /listening on (http:\/\/127\.0\.0\.1:\d+\/)/.exec(line)?.[1];
    if (address) {
      setImmediate(() => log.resume());
      return address;
    }
  }
  throw new Error("code-server ended before it listened");
}
