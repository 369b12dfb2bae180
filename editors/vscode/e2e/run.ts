/** Use the packaged extension as an author would. Needs tal, code-server and Chromium; see docs/editors.md. */

import assert from "node:assert/strict";
import { existsSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import * as path from "node:path";
import which from "which";
import { type Workbench, withWorkbench, write } from "./workbench";

const EXAMPLE = readFileSync("../../examples/rms_norm.py", "utf8");
const [PROBLEM, LINE, STATUS] = [".markers-panel .monaco-list-row", ".view-line", ".statusbar-item"];
const COMPILER = process.env.TAL_COMPILER_PYTHON;
const OVERFLOW = "fp16 sum overflows";

const scratch = mkdtempSync(path.join(tmpdir(), "tal-vscode-"));
const home = path.join(scratch, "home");
const folder = path.join(scratch, "kernels");
/** The workspace's own tal leaves this file when it is run. */
const mark = path.join(scratch, "ran");

function configure(settings: object): void {
  write(path.join(folder, ".vscode", "settings.json"), settings);
}

function makeWorkspace(): void {
  const cells = `%pip install triton-ascend\n${EXAMPLE}`.trim().split("\n\n\n");
  const code = cells.map((source) => ({ cell_type: "code", source, metadata: {}, outputs: [], execution_count: null }));
  write(path.join(folder, "norms.ipynb"), {
    cells: [{ cell_type: "markdown", source: "# RMS norm", metadata: {} }, ...code],
    metadata: { language_info: { name: "python" } },
    nbformat: 4,
    nbformat_minor: 2,
  });
  write(path.join(folder, "rms_norm.py"), EXAMPLE);
  write(path.join(folder, "unfixed.py"), EXAMPLE);
  const compiler = COMPILER ? `compiler-python = '${COMPILER}'` : "";
  write(path.join(folder, "tal.toml"), `chip = "a2"\nrelease = "3.2.0"\n${compiler}`);
  write(path.join(folder, ".venv", "tal"), `#!/bin/sh\ntouch '${mark}'\nexec '${which.sync("tal")}' "$@"\n`, 0o755);
  configure({ "tal.path": ".venv/tal" });
}

/** Microsoft's Python extension needs a gallery. This one selects the workspace's environment through the same API. */
function installPythonStandIn(): void {
  const at = path.join(home, "extensions", "ms-python.python-0.0.0");
  const manifest = { publisher: "ms-python", name: "python", version: "0.0.0", main: "main.js", activationEvents: [] };
  const capabilities = { untrustedWorkspaces: { supported: true } };
  write(path.join(at, "package.json"), { ...manifest, capabilities, engines: { vscode: "^1.90.0" } });
  write(
    path.join(at, "main.js"),
    `exports.activate = () => ({ environments: {
      getActiveEnvironmentPath: () => ({ path: ${JSON.stringify(path.join(folder, ".venv", "python"))} }),
      resolveEnvironment: async ({ path }) => ({ executable: { uri: { fsPath: path } } }),
      onDidChangeActiveEnvironmentPath: new (require("vscode").EventEmitter)().event,
    } });`,
  );
}

async function fix(bench: Workbench, name: string): Promise<void> {
  await (await bench.sees(PROBLEM, OVERFLOW)).dblclick();
  await bench.sees(LINE, /x:\sfp16\[4096\]/);
  await bench.openQuickFixes();
  await bench.sees(".action-widget .monaco-list-row.focused", /Fix TAL101.*tl\.float32/);
  await bench.screenshot(`${name}-fix`);
  await bench.page.keyboard.press("Enter");
  await bench.sees(LINE, ".to(tl.float32)");
  await bench.seesNo(PROBLEM, OVERFLOW);
}

const STEPS: Record<string, (bench: Workbench) => Promise<void>> = {
  async "an untrusted workspace is checked, but not by the program that it names"(bench) {
    await bench.sees(STATUS, "Restricted Mode");
    await bench.open("rms_norm.py");
    await bench.command("View: Focus Problems");
    await bench.sees(PROBLEM, OVERFLOW);
    await bench.sees(STATUS, "tal: a2 · 3.2.0");
    assert(!existsSync(mark));
  },

  async "once trusted, its program is run"(bench) {
    await bench.command("Workspaces: Manage Workspace Trust");
    await (await bench.sees(".workspace-trust-editor .monaco-button", /^Trust/)).click();
    await bench.seesNo(STATUS, "Restricted Mode");
    await bench.page.keyboard.press("Escape");
    await bench.open("rms_norm.py");
    await ran(bench);
  },

  async "a hover shows the finding and the dtype, and a code opens its page"(bench) {
    await (await bench.sees(PROBLEM, OVERFLOW)).dblclick();
    await bench.sees(LINE, /x:\sfp16\[4096\]/);
    await bench.screenshot("file");
    await bench.page.keyboard.press("ArrowUp");
    await bench.page.keyboard.press("Home");
    await bench.command("Show or Focus Hover");
    await bench.sees(".monaco-hover", "dtype: fp16");
    await bench.screenshot("hover");
    await bench.page.keyboard.press("Escape");
    await (await bench.sees(`${PROBLEM} a`, "TAL101")).click();
    await bench.page.frameLocator("iframe.webview").frameLocator("#active-frame").getByText("Why it matters").waitFor();
    await bench.screenshot("rule-page");
    await bench.command("View: Close Editor");
  },

  async "a finding in a file is fixed"(bench) {
    await fix(bench, "file");
  },

  async "the kernel under the cursor goes to tal compile"(bench) {
    await bench.command("tal: Compile the Kernel under the Cursor");
    await bench.sees(".xterm-rows", /compile\s--kernel=rms_kernel/);
    await bench.sees(".xterm-rows", COMPILER ? /ok\son\sa2/ : /no\susable\scompiler/);
    await bench.screenshot("compile");
    assert.match(readFileSync(path.join(folder, "rms_norm.py"), "utf8"), /\.to\(tl\.float32\)/);
  },

  async "a finding in a notebook's cell is fixed"(bench) {
    await bench.open("norms.ipynb");
    await bench.command("View: Focus Problems");
    await (await bench.sees(PROBLEM, OVERFLOW)).dblclick();
    await bench.page.locator(".notebook-editor .squiggly-error").first().waitFor();
    await bench.screenshot("notebook");
    await fix(bench, "notebook");
    await bench.page.keyboard.press("Control+z");
    await bench.sees(PROBLEM, OVERFLOW);
  },

  async "the settings choose the target and Chinese"(bench) {
    configure({ "tal.path": ".venv/tal", "tal.language": "zh", "tal.chip": ["a3"] });
    await (await bench.sees(PROBLEM, /fp16.*溢出/)).dblclick();
    await bench.sees(STATUS, "tal: a3 · 3.2.0");
    await bench.screenshot("chinese");
  },

  async "the server restarts"(bench) {
    rmSync(mark);
    await bench.command("tal: Restart the Server");
    await ran(bench);
    await (await bench.sees(PROBLEM, /fp16.*溢出/)).dblclick();
  },

  async "a program that is missing is named"(bench) {
    configure({ "tal.path": "nowhere/tal" });
    await bench.sees(".notification-list-item", "nowhere/tal, which is not a program");
    await bench.sees(STATUS, "tal: not checking");
    await bench.screenshot("missing");
  },

  async "with no setting, the selected environment comes before the PATH"(bench) {
    rmSync(mark);
    configure({});
    await ran(bench);
    await bench.sees(PROBLEM, OVERFLOW);
  },

  async "saving applies the safe fixes, in a notebook that starts with Markdown and in a file"(bench) {
    configure({
      "[python]": { "editor.codeActionsOnSave": { "source.fixAll.tal": "explicit" } },
      "notebook.codeActionsOnSave": { "notebook.source.fixAll.tal": "explicit" },
      "tal.chip": ["910_95"],
    });
    await bench.sees(STATUS, "tal: 910_95");
    await fixBySaving(bench, "norms.ipynb");
    await bench.open("unfixed.py");
    await fixBySaving(bench, "unfixed.py");
  },
};

async function fixBySaving(bench: Workbench, name: string): Promise<void> {
  await (await bench.sees(PROBLEM, OVERFLOW)).dblclick();
  await bench.page.keyboard.press("Control+s");
  await bench.seesNo(PROBLEM, OVERFLOW);
  const isFixed = () => readFileSync(path.join(folder, name), "utf8").includes("tl.sum(x.to(tl.float32) * x, axis=0)");
  await until(bench, isFixed, `${name} was not saved with its fix`);
}

async function ran(bench: Workbench): Promise<void> {
  await until(bench, () => existsSync(mark), "the workspace's tal was not run");
}

async function until(bench: Workbench, holds: () => boolean, failure: string): Promise<void> {
  for (let tries = 0; !holds(); tries++) {
    assert(tries < 600, failure);
    await bench.page.waitForTimeout(100);
  }
}

async function main(): Promise<void> {
  try {
    makeWorkspace();
    installPythonStandIn();
    rmSync("out/screenshots", { recursive: true, force: true });
    await withWorkbench(home, folder, async (bench) => {
      for (const [title, step] of Object.entries(STEPS)) {
        await step(bench);
        console.log(`ok: ${title}`);
      }
    });
  } finally {
    rmSync(scratch, { recursive: true, force: true, maxRetries: 5 });
  }
}

void main();
