import { workspace } from "vscode";

export interface Settings {
  path: string;
  chip: string[];
  release: string[];
  language: string;
}

/** In an untrusted workspace VS Code leaves out the workspace's `tal.path`, as the manifest asks. */
export function settings(): Settings {
  const section = workspace.getConfiguration("tal");
  return {
    path: section.get("path", ""),
    chip: section.get("chip", []),
    release: section.get("release", []),
    language: section.get("language", "auto"),
  };
}
