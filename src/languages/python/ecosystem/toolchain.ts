import { join } from "node:path";
import { WORKSPACE_ROOT } from "../../../sandbox/workspace.ts";
import type { Project, Provision } from "../../../ecosystems/ecosystem.ts";
import { filesBelow, textOf } from "../../../ecosystems/files.ts";
import { combine } from "../../../ecosystems/provision.ts";
import { askTool, toolchainOf } from "../../../ecosystems/toolchains.ts";
import { provide, type Tool } from "../../../ecosystems/versions.ts";

export const PYTHON: Tool = {
  name: "Python",
  packages: ["python", "pip"],
  unwatched: [
    ["3.7", "2018-06"],
    ["3.8", "2019-10"],
  ],
  releases: [
    ["3.9", "2020-10"],
    ["3.10", "2021-10"],
    ["3.11", "2022-10"],
    ["3.12", "2023-10"],
    ["3.13", "2024-10"],
    ["3.14", "2025-10"],
  ],
  versionFiles: [".python-version", "runtime.txt"],
  spelling: "python",
  hint: "Python is not installed: sudo apt-get install python3 python3-venv",
};

const REQUIRES = /(?:^requires-python|\bpython_requires|^python(?:_version)?)\s*=\s*["']?([<>=~^!\d][^"'\n#]*)/m;

export async function toolchain(project: Project): Promise<Provision | string> {
  const { fix, directory } = project;
  const asked = await askTool("python3", [
    "-I",
    "-S",
    "-c",
    "import sys; print(sys.executable); print(sys.version.split()[0])",
  ]);
  const [program, version = ""] = asked?.split("\n") ?? [];
  const manifests = ["pyproject.toml", "setup.cfg", "setup.py", "Pipfile"].map((name) =>
    textOf(fix.base, directory, name),
  );
  const range = REQUIRES.exec((await Promise.all(manifests)).join("\n"))?.[1];
  const machine = program ? { ...toolchainOf(program), version } : undefined;
  const python = await provide(project, PYTHON, machine, range && npmRange(range));
  if (typeof python === "string") return python;
  // Each revision imports its own files, whether or not the project itself can be installed.
  const files = await filesBelow(fix.base, directory);
  const hasSourceFolder = files.some((file) => /^src\/.*\.py$/.test(file)) && !files.includes("src/__init__.py");
  const folders = [...(hasSourceFolder ? ["src"] : []), ""].map((folder) => join(WORKSPACE_ROOT, directory, folder));
  return combine(python, { env: { PYTHONPATH: folders.join(":"), PYTHONUNBUFFERED: "1" } });
}

function npmRange(specifiers: string): string {
  return specifiers
    .replace(/!=[^,]*/g, "")
    .replace(/~= *(\d+\.\d+\.\d+)/g, "~$1")
    .replaceAll("~=", "^")
    .replace(/==+|,/g, " ")
    .replace(/>(?!=)/g, ">=");
}
